//! From batches to records, and back.

use tabmill::{Result, Text};

use crate::expr::{Expr, Frame, Graph};
use crate::step::Slot;
use crate::value::record::{self, Direction, RecordColumn, damaged};
use crate::value::{Strings, StringsBuilder, Vector};

/// The most rows, and about the most bytes of text, in a batch that is made of records.
pub const BATCH_ROWS: usize = 512;
pub const BATCH_BYTES: usize = 256 << 10;

/// Writes the records of one frame.
pub struct Writer<'w, 'a>(Vec<(&'w Vector<'a>, Direction)>);

impl<'w, 'a> Writer<'w, 'a> {
    pub fn new(layout: &[Slot], frame: &'w Frame<'_, 'a>) -> Self {
        Self(layout.iter().map(|slot| (frame.value(slot.value), slot.direction)).collect())
    }

    #[inline]
    pub fn write(&self, row: usize, into: &mut Vec<u8>) {
        self.0.iter().for_each(|&(vector, direction)| record::write(vector, row, direction, into));
    }

    /// The records of the first `len` rows.
    pub fn all<'r>(&self, len: usize) -> Strings<'r> {
        record::write_short(&self.0, len).unwrap_or_else(|| {
            let mut records = StringsBuilder::with_capacity(len);
            (0..len).for_each(|row| records.push_with(|into| self.write(row, into)));
            records.finish()
        })
    }
}

/// Reads records into columns.
pub struct Reader<'l> {
    layout: &'l [Slot],
    columns: Vec<RecordColumn>,
    /// The length of the records so far.
    pub bytes: usize,
}

impl<'l> Reader<'l> {
    pub fn new(layout: &'l [Slot], graph: &Graph) -> Self {
        Self {
            layout,
            columns: layout.iter().map(|slot| RecordColumn::new(graph[slot.value].ty)).collect(),
            bytes: 0,
        }
    }

    #[inline]
    pub fn read(&mut self, record: Text<'_>) -> Result<()> {
        self.bytes += record.len();
        let mut fields = self.columns.iter_mut().zip(self.layout);
        let rest =
            fields.try_fold(record, |rest, (column, slot)| column.read(rest, slot.direction));
        rest.filter(|rest| rest.is_empty()).map(drop).ok_or_else(damaged)
    }

    /// Reads a record, or else a row of NULLs.
    #[inline]
    pub fn read_or_nulls(&mut self, record: Option<Text<'_>>) -> Result<()> {
        match record {
            Some(record) => self.read(record),
            None => {
                self.columns.iter_mut().for_each(RecordColumn::push_null);
                Ok(())
            }
        }
    }

    /// The values so far. It is then empty.
    pub fn take<'a>(&mut self) -> Vec<(Expr, Vector<'a>)> {
        self.bytes = 0;
        let columns = self.columns.iter_mut().map(RecordColumn::take).zip(self.layout);
        columns.filter_map(|(vector, slot)| Some((slot.output?, vector))).collect()
    }
}
