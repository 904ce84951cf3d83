//! Sorting records by the bytes of their keys, in memory and beyond it.
//!
//! Each thread has a [`Sorter`], which sorts small batches into runs and moves them to disk when
//! they outgrow its budget. Together the runs are [`Sorted`]. That is read in ranges of keys, each
//! a [`Merge`] of its own, so all cores can read it at once.
//!
//! Any other order is folded into the key by whoever writes it.

mod batch;
mod merge;
mod record;
mod run;
mod sorter;
mod spill;

use std::io;

pub use self::merge::Merge;
pub use self::record::Record;
pub use self::run::Keys;
use self::run::Run;
pub use self::sorter::Sorter;
pub use self::spill::RunWriter;
use crate::{Error, Result};

/// All the records of one or more sorters.
#[derive(Default)]
pub struct Sorted {
    runs: Vec<Run>,
    /// How many records there are.
    pub records: u64,
    /// How many of them are on disk.
    pub spilled_records: u64,
}

impl Sorted {
    /// Takes in the records of another sorter. Of equal keys, its own come first.
    pub fn absorb(&mut self, other: Self) {
        self.runs.extend(other.runs);
        self.records += other.records;
        self.spilled_records += other.spilled_records;
    }

    /// `keys` as consecutive ranges of about equal size, or none if no record has such a key.
    pub fn ranges(&self, keys: Keys) -> Result<Vec<Keys>> {
        let empty = self.merge(&keys, 0)?.record().is_none();
        Ok(if empty { Vec::new() } else { merge::divide(&self.runs, keys) })
    }

    /// The records in a range, in order. Runs on disk share `memory` bytes of buffers.
    pub fn merge(&self, keys: &Keys, memory: usize) -> Result<Merge<'_>> {
        Merge::new(&self.runs, keys, memory).map_err(on_disk)
    }
}

#[cold]
fn on_disk(cause: io::Error) -> Error {
    Error::fatal(format!(
        "cannot sort on disk in {} (set TMPDIR to use another folder): {cause}",
        tempfile::env::temp_dir().display()
    ))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::budget::Budget;

    /// Keys that tie for long, differ by a trailing NUL, or outgrow a short header and a mark.
    fn key() -> impl Strategy<Value = Vec<u8>> {
        let stem = select(vec![0, 0, 0, 6, 7, 14, 15, 16, 253, 300]);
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
        fn ranges_come_out_as_a_plain_sort_would_have_them(
            mut keys in vec(key(), 0..400),
            copies in select(vec![1, 120]),
            budget in select(vec![0, 1 << 30]),
        ) {
            let mut sorters = [(); 2].map(|()| Sorter::new(Budget::new(budget)));
            for copy in 0..copies {
                for key in &keys {
                    sorters[usize::from(copy % 5 == 4)].push(key, b"value").unwrap();
                }
            }
            let [mut sorted, other] = sorters.map(Sorter::finish);
            sorted.absorb(other);
            let size: usize = keys.iter().map(|key| copies * (key.len() + 7)).sum();
            prop_assert!(sorted.spilled_records > 0 || budget > 0 || size < 1 << 20);

            keys.sort();
            let mut expected = keys.iter().flat_map(|key| std::iter::repeat_n(key, copies));
            for range in sorted.ranges(Keys::default()).unwrap() {
                let mut merge = sorted.merge(&range, 0).unwrap();
                while let Some(record) = merge.record() {
                    prop_assert_eq!(record.key(), expected.next().unwrap());
                    prop_assert_eq!(record.value(), b"value");
                    merge.advance().unwrap();
                }
            }
            prop_assert_eq!(expected.next(), None);
        }
    }
}
