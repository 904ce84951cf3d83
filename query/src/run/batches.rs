//! Makes batches of rows that come as records, one at a time.

use tabmill::{Output, Result};

use super::flow::Flow;
use super::records::{BATCH_BYTES, BATCH_ROWS, Reader};
use crate::expr::Expr;
use crate::value::Numbers;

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
