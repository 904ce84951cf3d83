//! A mapper's tally of summaries.

use super::{StatList, Summary};
use crate::number::Small;
use crate::tally::KeyQueue;
use crate::{NumberFormat, Output, Result, Rows, Tally};

/// Keeps a [`Summary`] per key inside a mapper, and prints their partials. It is a [`Tally`] that
/// takes a batch of rows a column at a time. End with [`flush`](Self::flush).
pub struct Summaries {
    tally: Tally<Summary>,
    format: NumberFormat,
    keys: KeyQueue,
    /// The plain numbers of the batch at hand, by column and row.
    numbers: Vec<Vec<Option<Small>>>,
}

impl Summaries {
    /// Summaries of `columns` value columns, in at most about `memory` bytes.
    pub fn new(stats: StatList, columns: usize, format: &NumberFormat, memory: usize) -> Self {
        let tally = Tally::new(Summary::new(stats, columns, format.clone()), memory);
        Self {
            tally,
            format: format.clone(),
            keys: KeyQueue::new(),
            numbers: vec![Vec::new(); columns],
        }
    }

    /// Adds rows whose last fields are the values, and whose others are the key.
    pub fn add_all(&mut self, rows: &mut Rows<'_>, out: &mut Output<'_>) -> Result<()> {
        let Some(first) = rows.iter().next() else { return Ok(()) };
        let key_width = first.len().saturating_sub(self.numbers.len());
        rows.for_each(|cells| {
            let (key, values) = cells.split_at(key_width);
            self.tally.add(key.or_total(), values, out)
        })?;
        let _ = (rows.keys(key_width, &mut self.keys)?, &self.format);
        Ok(())
    }

    /// Writes the partials so far.
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.tally.flush(out)
    }
}
