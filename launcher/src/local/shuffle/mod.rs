//! The shuffle: from lines in any order to each partition's lines in key order.
//!
//! Each thread has a [`Sorter`], which sorts small batches into runs and moves them to disk when
//! they outgrow its budget. Together the runs are [`Sorted`]. That is read in ranges of keys,
//! each a merge of its own, so even a single reducer is fed by all cores.
//!
//! Partitions and custom orders are folded into the sort key (see [`Order`]), so everything
//! here sorts by bytes.

mod batch;
mod merge;
mod record;
mod run;
mod sorter;
mod spill;

use std::io;

use self::merge::Merge;
pub use self::run::Keys;
use self::run::Run;
pub use self::sorter::Sorter;
use self::sorter::Tally;
use super::CHUNK;
use super::order::Order;
use crate::Result;
use crate::error::Context;

/// All the records of one or more sorters.
pub struct Sorted<'a> {
    order: &'a Order,
    runs: Vec<Run>,
    pub tally: Tally,
}

impl Sorted<'_> {
    /// Takes in the records of another sorter.
    pub fn absorb(&mut self, other: Self) {
        self.runs.extend(other.runs);
        self.tally.records += other.tally.records;
        self.tally.bytes += other.tally.bytes;
        self.tally.spilled_records += other.tally.spilled_records;
    }

    /// A partition as consecutive ranges, or none if it is empty. No key is in two ranges.
    pub fn ranges(&self, partition: usize) -> Result<Vec<Keys>> {
        let (from, to) = self.order.bounds(partition);
        let keys = Keys { from, to };
        let empty = on_disk(Merge::new(&self.runs, &keys, 0))?.is_done();
        Ok(if empty { Vec::new() } else { merge::divide(&self.runs, keys) })
    }

    /// The lines in a range, in order, as chunks of whole records. No chunk is empty.
    pub fn read(
        &self,
        keys: &Keys,
        memory: usize,
    ) -> impl Iterator<Item = Result<Vec<u8>>> + use<'_> {
        let mut merge = Some(Merge::new(&self.runs, keys, memory));
        std::iter::from_fn(move || {
            let chunk = merge.take()?.and_then(|mut rest| {
                let chunk = self.next_chunk(&mut rest)?;
                merge = Some(Ok(rest));
                Ok(chunk)
            });
            on_disk(chunk).transpose()
        })
    }

    fn next_chunk(&self, merge: &mut Merge<'_>) -> io::Result<Option<Vec<u8>>> {
        if merge.is_done() {
            return Ok(None);
        }
        let mut chunk = Vec::with_capacity(CHUNK);
        merge.take_while(|record| {
            record.copy_body_to(self.order.tag_len(record.layout.key), &mut chunk);
            // Stopping early lets most last lines fit.
            chunk.len() < CHUNK - 4096
        })?;
        Ok(Some(chunk))
    }
}

fn on_disk<T>(result: io::Result<T>) -> Result<T> {
    result.or_else(|cause| {
        let folder = tempfile::env::temp_dir();
        let place = format!("{} (set TMPDIR to use another folder)", folder.display());
        Err(cause).cannot("sort on disk in", place)
    })
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::local::framing::Framing;

    /// Keys that tie for long, differ by a trailing NUL, or outgrow a short header and a mark.
    fn key() -> impl Strategy<Value = Vec<u8>> {
        let stem = select(vec![0, 0, 0, 6, 7, 14, 253, 300]);
        let tail = vec(select(&b"\0a\xff"[..]), 0..5);
        (stem, tail).prop_map(|(stem, tail)| [vec![b'a'; stem], tail].concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 24,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn each_partition_comes_out_as_a_plain_sort_would_have_it(
            keys in vec(key(), 0..400),
            copies in select(vec![1, 120]),
            partitions in select(vec![1, 3, 300]),
            budget in select(vec![0, 1 << 30]),
        ) {
            let order = Order::by_bytes(partitions);
            let framing = Framing::new("\t", Some(1), Some("\t"));
            let line = |key: &Vec<u8>| [key, &b"\tvalue\n"[..]].concat();
            let block: Vec<u8> = keys.iter().flat_map(line).collect();

            let mut sorters = [(); 2].map(|()| Sorter::new(&order, budget));
            for copy in 0..copies {
                sorters[usize::from(copy % 5 == 4)].add(&block, &framing, None)?;
            }
            let [mut sorted, other] = sorters.map(Sorter::finish);
            sorted.absorb(other);

            let mut keys = keys;
            keys.sort();
            for partition in 0..partitions {
                let own = keys.iter().filter(|key| order.partition(key) == partition);
                let expected: Vec<_> = own.map(|key| line(key).repeat(copies)).collect();
                let ranges = sorted.ranges(partition)?;
                let chunks = ranges.iter().flat_map(|keys| sorted.read(keys, 0));
                prop_assert!(chunks.collect::<Result<Vec<_>>>()?.concat() == expected.concat());
            }
        }
    }
}
