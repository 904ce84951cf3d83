//! No family of keys makes the table quadratic: these count the steps of searches, and time nothing.
//! And the pipeline numbers keys as single look-ups do.

use super::*;

const KEYS: u64 = 4000;

/// The slots that a search looks at, on average, in a table of `key` of each number.
fn mean_probes(key: impl Fn(u64) -> Vec<u8>) -> f64 {
    let keys: Vec<_> = (0..KEYS).map(key).collect();
    // With no memory to spare, the index is as full as it gets.
    let mut table = KeyTable::new(0);
    keys.iter().for_each(|key| _ = table.number(Text::new(key)));
    assert_eq!(table.len(), keys.len());
    let probes = keys.iter().zip(0..).map(|(key, number)| {
        let first = table.hash(table.pack(Text::new(key))) as usize;
        (first..).take_while(|slot| table.index[slot % table.index.len()] != number).count() + 1
    });
    probes.sum::<usize>() as f64 / KEYS as f64
}

/// Seeds are random and one may be unlucky, whereas crafted keys collide under all.
fn assert_scattered(key: impl Fn(u64) -> Vec<u8>) {
    assert!((0..5).any(|_| mean_probes(&key) < 4.0), "{} probes a search", mean_probes(&key));
}

#[test]
fn keys_that_share_all_but_two_bytes_scatter() {
    for (len, at) in [(2, 0), (8, 6), (15, 7), (15, 13), (16, 0), (16, 14), (40, 19), (300, 298)] {
        for filler in [0, 0xff] {
            assert_scattered(|n| {
                let mut key = vec![filler; len];
                key[at..at + 2].copy_from_slice(&n.to_le_bytes()[..2]);
                key
            });
        }
    }
}

#[test]
fn keys_that_cancel_the_published_seeds_of_foldhash_scatter() {
    // Under its fixed seeds these words make a factor zero, and so the hash, whatever comes first.
    let (short, long) = (0x3f84_d5b5_b547_0917, 0xc0ac_29b7_c97c_50dd);
    let bytes = |words: &[u64]| words.iter().flat_map(|word| word.to_ne_bytes()).collect();
    assert_scattered(|n| bytes(&[n, short]));
    assert_scattered(|n| bytes(&[n, n, long, long]));
}

#[test]
fn collisions_found_in_one_table_do_not_carry_over_to_the_next() {
    let known = KeyTable::new(0);
    for len in [8, 24] {
        let keys = (0..).map(|n| format!("{n:0len$}").into_bytes());
        let crowded = keys.filter(|key| known.hash(known.pack(Text::new(key))) % 8192 < 256);
        let crowded: Vec<_> = crowded.take(KEYS as usize).collect();
        assert_scattered(|n| crowded[n as usize].clone());
    }
}

#[test]
fn batches_too_large_for_the_cache_are_numbered_alike() {
    let (mut singly, mut batched) = (KeyTable::new(DEFAULT_MEMORY), KeyTable::new(DEFAULT_MEMORY));
    let (mut queue, mut numbers, mut prefetched) =
        (crate::tally::KeyQueue::default(), Vec::new(), 0);
    for n in (0..300_000).map(|n: usize| n * 7919 % 250_007) {
        if queue.push(format!("{n}{}", "\0".repeat(n % 20))).unwrap() {
            prefetched += usize::from(batched.is_beyond_cache());
            batched.number_all(queue.keys(), &mut numbers);
            let expected = queue.keys().iter().map(|key| singly.number(key) as u32);
            assert!(expected.eq(numbers.iter().copied()));
            queue.clear();
        }
    }
    assert!(prefetched > 100, "only {prefetched} batches took the path that prefetches");
}
