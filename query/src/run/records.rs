//! From batches to records, and back.

use tabmill::{Output, Result, Text};

use super::damaged;
use super::flow::Flow;
use crate::expr::{Expr, Frame, Graph};
use crate::step::Slot;
use crate::value::record::{self, Direction, RecordColumn};
use crate::value::{Numbers, Strings, StringsBuilder, Vector};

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

/// Gathers rows that come one at a time, and sends them down a flow.
pub struct Batches<'b, 's> {
    pub readers: Vec<Reader<'s>>,
    /// The values that come from no record.
    pub computed: Vec<(Expr, Numbers)>,
    len: usize,
    flow: &'b mut Flow<'s>,
}

impl<'b, 's> Batches<'b, 's> {
    pub fn new(
        readers: impl IntoIterator<Item = Reader<'s>>,
        computed: impl IntoIterator<Item = Expr>,
        flow: &'b mut Flow<'s>,
    ) -> Self {
        let computed = computed.into_iter().map(|expr| (expr, Numbers::default())).collect();
        Self { readers: readers.into_iter().collect(), computed, len: 0, flow }
    }

    /// Says that every reader and computed column has been given one more row.
    #[inline]
    pub fn end_row(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.len += 1;
        let is_full =
            self.len == BATCH_ROWS || self.readers.iter().any(|reader| reader.bytes > BATCH_BYTES);
        if is_full { self.flush(out) } else { Ok(()) }
    }

    /// These rows have no line in any file, so none can be skipped as a bad record.
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        let computed =
            self.computed.iter_mut().map(|(expr, numbers)| (*expr, std::mem::take(numbers).into()));
        let inputs = self.readers.iter_mut().flat_map(Reader::take).chain(computed).collect();
        let faults =
            self.flow.push(std::mem::take(&mut self.len), inputs, None, Vec::new(), out)?;
        faults.into_iter().next().map_or(Ok(()), |(_, error)| Err(tabmill::Error::fatal(error)))
    }
}
