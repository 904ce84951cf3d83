//! The values of a key that has more than memory holds.

use super::{Bag, Census};
use crate::budget::Budget;
use crate::number::Number;
use crate::sort::{Keys, Merge, Sorted, Sorter};
use crate::{Emit, Fields, Result, Score, Text};

/// What follows the column in a record's key.
const NUMBER: u8 = 0;
const TEXT: u8 = 1;

/// Bags that have been handed to a sort. All columns share it, and so its memory and its files.
///
/// A number's record is keyed by its column and its value, and holds its count and its digits. A
/// count of 0 marks one that was [respelt](Bag::respelt).
pub(crate) struct Spill {
    sorter: Sorter,
    /// How many numbers of each column were respelt.
    respelt: Vec<u64>,
}

impl Spill {
    pub fn new(columns: usize, memory: usize) -> Self {
        Self { sorter: Sorter::new(Budget::new(memory)), respelt: vec![0; columns] }
    }

    pub fn add(&mut self, column: usize, mut bag: Bag) -> Result<()> {
        bag.numbers.lists().for_each(|(_, list)| list.singles.sort_unstable());
        let (tag, mut record) = (tag(column, self.respelt.len()), Fields::default());
        let respelt = bag.respelt.iter().map(|(number, count)| {
            self.respelt[column] = self.respelt[column].saturating_add(count);
            (number, 0)
        });
        for (number, count) in bag.numbers.iter().chain(respelt) {
            record.bytes.clone_from(&tag);
            record.bytes.push(NUMBER);
            number.write_rank(&mut record.bytes);
            let key_len = record.bytes.len();
            record.bytes.extend(count.to_le_bytes());
            number.emit(&mut record)?;
            let (key, value) = record.bytes.split_at(key_len);
            self.sorter.push(key, value)?;
        }
        let mut keys = bag.texts.iter().map(|text| [&tag[..], &[TEXT], text].concat());
        keys.try_for_each(|key| self.sorter.push(&key, &[]))
    }

    pub fn finish(self) -> Spilled {
        Spilled { sorted: self.sorter.finish(), respelt: self.respelt }
    }
}

/// How the keys of a column start: with its number, in as few bytes as all `columns` allow.
fn tag(column: usize, columns: usize) -> Vec<u8> {
    column.to_be_bytes()[(columns - 1).leading_zeros() as usize / 8..].to_vec()
}

/// A spill that has all of its key's values.
pub(crate) struct Spilled {
    sorted: Sorted,
    respelt: Vec<u64>,
}

impl Spilled {
    /// Reads with `memory` bytes of buffers.
    pub fn read(&self, memory: usize) -> Result<SpillReader<'_>> {
        let merge = self.sorted.merge(&Keys::default(), memory)?;
        Ok(SpillReader { merge, respelt: &self.respelt })
    }
}

/// Goes through the columns of a spill, in ascending order.
pub(crate) struct SpillReader<'a> {
    merge: Merge<'a>,
    respelt: &'a [u64],
}

impl SpillReader<'_> {
    /// Has `census` see all the values of `column`, as [`Bag::survey`] does.
    pub fn survey(&mut self, column: usize, census: &mut Census, has_text: bool) -> Result<()> {
        let (tag, mut last_text) = (tag(column, self.respelt.len()), Vec::new());
        while let Some(record) = self.merge.record().filter(|it| it.key().starts_with(&tag)) {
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
            self.merge.advance()?;
        }
        census.count = census.count.saturating_add(self.respelt[column]);
        Ok(())
    }
}
