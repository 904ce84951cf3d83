use std::io::Read;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::block::PackedBlock;
use super::{BlockSorter, Inbox};
use crate::streaming::{KeyCut, partition};

/// What Hadoop does between the tasks. It keeps no order among equal keys, so this reverses it.
fn shuffle(outputs: &[Vec<u8>], partitions: usize) -> Vec<Vec<u8>> {
    let mut blocks = Vec::new();
    for mut output in outputs.iter().map(Vec::as_slice) {
        blocks.extend(std::iter::from_fn(|| PackedBlock::receive(&mut output).unwrap()));
    }
    blocks.reverse();
    blocks.sort_by(|a, b| a.first_key.cmp(&b.first_key));
    let mut inputs = vec![Vec::new(); partitions];
    for mut block in blocks {
        let input = &mut inputs[partition::of_key(&block.first_key, partitions)];
        block.send(input).unwrap();
    }
    inputs
}

fn pack(lines: &[u8], partitions: usize, mappers: usize) -> Vec<u8> {
    let (mut packer, mut output) = (BlockSorter::new(partitions, KeyCut::default()), Vec::new());
    lines.chunks(7).for_each(|piece| packer.add_text(piece).unwrap());
    packer.end_text().unwrap();
    packer.finish(mappers, &mut output).unwrap();
    output
}

/// Keys that repeat, tie for long or are empty, with no value or one longer than a block.
fn line() -> impl Strategy<Value = Vec<u8>> {
    let key = (select(vec![0, 0, 9, 300]), vec(select(&b"\0a\xff"[..]), 0..4));
    (key, select(vec![None, Some(0), Some(3), Some(700)])).prop_map(|((stem, tail), value)| {
        let value = value.map(|length| [vec![b'\t'], vec![b'v'; length]].concat());
        [vec![b'k'; stem], tail, value.unwrap_or_default(), vec![b'\n']].concat()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn reducers_get_the_lines_that_a_plain_shuffle_gives(
        splits in vec(vec(line(), 0..60), 0..8),
        partitions in select(vec![1, 3, 300]),
        mappers in select(vec![1, 100_000, usize::MAX]),
    ) {
        let outputs: Vec<_> =
            splits.iter().map(|lines| pack(&lines.concat(), partitions, mappers)).collect();
        let key = |line: &[u8]| line.split(|byte| b"\t\n".contains(byte)).next().unwrap().to_vec();
        let mut expected = vec![Vec::new(); partitions];
        for mut line in splits.concat() {
            if !line.contains(&b'\t') {
                line.insert(line.len() - 1, b'\t');
            }
            expected[partition::of_key(&key(&line), partitions)].push(line);
        }
        for (input, mut expected) in shuffle(&outputs, partitions).iter().zip(expected) {
            let mut text = Vec::new();
            Inbox::of_blocks(&input[..], |_| {}).unwrap().read_to_end(&mut text).unwrap();
            let mut lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
            prop_assert!(lines.is_sorted_by_key(|line| key(line)));
            lines.sort();
            expected.sort();
            prop_assert!(lines == expected);
        }
    }
}

#[test]
fn a_reducer_holds_about_one_block_of_each_mapper() {
    // Each mapper has one hot key, and then keys that interleave with all the others'.
    let (mappers, claimed, block_size) = (40, 32 << 10, 1 << 10);
    let lines = |mapper: usize| {
        let spread = (0..2000).map(move |number| format!("k{number:04}-{mapper}\t1\n"));
        "hot\t1\n".repeat(2000) + &spread.collect::<String>()
    };
    let outputs: Vec<_> =
        (0..mappers).map(|mapper| pack(lines(mapper).as_bytes(), 1, claimed)).collect();
    let input = shuffle(&outputs, 1).concat();
    let (mut inbox, mut records) = (Inbox::of_blocks(&input[..], |_| {}).unwrap(), 0);
    while inbox.pair().is_some() {
        assert!(inbox.merge.bytes_held() <= mappers * block_size * 3 / 2);
        inbox.advance().unwrap();
        records += 1;
    }
    assert_eq!(records, mappers * 4000);
}
