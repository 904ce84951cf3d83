//! The values of a key that has more than memory holds.

use super::{Bag, Census};
use crate::sort::{Keys, Sorter};
use crate::{Budget, Emit, Fields, Number, Result, Score, Text};

/// The first byte of a record's key.
const NUMBER: u8 = 0;
const TEXT: u8 = 1;

/// Bags that have been handed to a sort. A number's record is keyed by its value, and holds its
/// count and its digits. A count of 0 marks one that was [respelt](Bag::respelt).
pub(crate) struct Spill {
    sorter: Sorter,
    memory: usize,
    /// How many numbers were respelt.
    respelt: u64,
}

impl Spill {
    pub fn new(memory: usize) -> Self {
        Self { sorter: Sorter::new(Budget::new(memory)), memory, respelt: 0 }
    }

    pub fn add(&mut self, mut bag: Bag) -> Result<()> {
        bag.numbers.lists().for_each(|(_, list)| list.singles.sort_unstable());
        let mut record = Fields::default();
        let respelt = bag.respelt.iter().map(|(number, count)| {
            self.respelt = self.respelt.saturating_add(count);
            (number, 0)
        });
        for (number, count) in bag.numbers.iter().chain(respelt) {
            record.bytes.clear();
            record.bytes.push(NUMBER);
            number.write_rank(&mut record.bytes);
            let key_len = record.bytes.len();
            record.bytes.extend(count.to_le_bytes());
            number.emit(&mut record)?;
            let (key, value) = record.bytes.split_at(key_len);
            self.sorter.push(key, value)?;
        }
        bag.texts.iter().try_for_each(|text| self.sorter.push(&[&[TEXT], &**text].concat(), &[]))
    }

    /// Has `census` see all the values, as [`Bag::survey`] does.
    pub fn survey(self, census: &mut Census, has_text: bool) -> Result<()> {
        let sorted = self.sorter.finish();
        let mut merge = sorted.merge(&Keys::default(), self.memory / 4)?;
        let mut last_text = Vec::new();
        while let Some(record) = merge.record() {
            match record.value().split_first_chunk() {
                Some((&count, digits)) if !has_text || count != [0; 8] => {
                    let number = Number::parse_own(Text::new(digits)).expect("we wrote it");
                    census.see(number, u64::from_le_bytes(count));
                }
                None if has_text && record.key() != last_text => {
                    record.key().clone_into(&mut last_text);
                    census.distinct += 1;
                }
                _ => {}
            }
            merge.advance()?;
        }
        census.count = census.count.saturating_add(self.respelt);
        Ok(())
    }
}
