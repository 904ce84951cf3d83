//! The tally, against sorting.

use std::collections::BTreeMap;

use bstr::{BString, ByteSlice};

use super::Dice;
use super::harness::Pipe;
use super::lines::ended;
use crate::Counts;
use crate::engine::DEFAULT_MEMORY;
use crate::options::CountOptions;
use crate::split::Separators;

pub(super) fn count_options(dice: &mut Dice<'_>) -> CountOptions {
    CountOptions {
        memory: dice.pick(&[DEFAULT_MEMORY, 1, 1500, 4 << 10, DEFAULT_MEMORY]),
        no_combine: dice.one_in(8),
    }
}

/// Fails unless the `key TAB count` lines of `printed` add up to `keys`.
pub(super) fn assert_counts(printed: &[u8], keys: &[BString], options: &CountOptions) {
    let (mut counted, mut expected) = (BTreeMap::new(), BTreeMap::new());
    let mut printed_keys = Vec::new();
    for line in printed.lines() {
        let (key, count) = line.rsplit_once_str("\t").unwrap();
        *counted.entry(key.as_bstr()).or_insert(0) += count.to_str_lossy().parse::<u64>().unwrap();
        printed_keys.push(key.as_bstr());
    }
    keys.iter().for_each(|key| *expected.entry(key.as_bstr()).or_insert(0) += 1);
    assert_eq!(counted, expected, "{options:?}");
    if options.no_combine {
        assert_eq!(printed_keys, keys);
    } else if options.memory == DEFAULT_MEMORY {
        assert_eq!(printed_keys.len(), expected.len(), "a key came out twice with room to spare");
    }
}

/// Keys that differ only in their length, in trailing NULs or in one late byte.
pub fn check(dice: &mut Dice<'_>) {
    let options = count_options(dice);
    let stem = dice.pick(&[b'a', 0, 0xff, 0x80, 15]);
    let mut keys = dice.several(120, |dice| {
        let mut key = vec![stem; dice.pick(&[0, 1, 6, 7, 13, 14, 15, 16, 22, 30, 31, 62, 300])];
        key.extend(dice.text(&["\0", "a", "\x0f"], 2));
        key.retain(|byte| !byte.is_ascii_whitespace());
        BString::from(key)
    });
    keys.extend_from_within(..);
    count_both_ways(&Pipe::new(dice, ended(&keys)), keys, &options);
}

/// Counts the lines of `pipe` one at a time, and then as batches of words.
fn count_both_ways(pipe: &Pipe, mut keys: Vec<BString>, options: &CountOptions) {
    let singly = pipe.through(|input, out| {
        let mut counts = Counts::new(options);
        input.lines(out, |line, out| counts.add(line, out))?;
        counts.flush(out)
    });
    assert_counts(&singly.unwrap(), &keys, options);
    let batched = pipe.through(|input, out| {
        let mut counts = Counts::new(options);
        input.words(&Separators::default(), |words| counts.add_all(words, out))?;
        counts.flush(out)
    });
    keys.retain(|key| !key.is_empty());
    assert_counts(&batched.unwrap(), &keys, options);
}

/// So many keys that an aggregator looks ahead for them, in a field that some lines lack.
#[test]
fn looking_ahead_changes_no_count_and_no_place() {
    use crate::{Count, Task, aggregator};

    let keys: Vec<BString> =
        (0..30_000).map(|n| format!("{}{}", n % 9001, "k".repeat(n % 9001 % 40)).into()).collect();
    let line = |(n, key)| format!("{}{key}\n", if n % 7 == 0 { "" } else { "-\t" });
    let text: String = keys.iter().enumerate().map(line).collect();
    let count = |text: String| {
        let task = aggregator(Count(0), |line, tally, out| {
            tally.add(
                line.split_at_each(b'\t')
                    .last()
                    .filter(|key| !key.is_empty())
                    .ok_or_else(|| crate::Error::new("no key"))?,
                (),
                out,
            )
        });
        Pipe::whole(text).through(|input, out| task.run(input, out))
    };
    assert_counts(&count(text.clone()).unwrap(), &keys, &CountOptions::default());
    assert_eq!(count(text + "\nlast").unwrap_err().to_string(), "pipe, line 30001: no key");
}

#[test]
fn similar_keys_stay_apart() {
    super::dice::seeded(100, check);
}
