//! A mapper's tally of summaries.

use super::{StatList, Summary};
use crate::number::Small;
use crate::tally::KeyQueue;
use crate::{Cells, Emit, NumberFormat, Output, Result, Tally};

/// Keeps a [`Summary`] per key inside a mapper, and prints their partials. It is a [`Tally`] that
/// adds ordinary numbers in batches. End with [`flush`](Self::flush).
pub struct Summaries {
    tally: Tally<Summary>,
    format: NumberFormat,
    columns: usize,
    keys: KeyQueue,
    /// A number per column for each queued key.
    numbers: Vec<Small>,
}

impl Summaries {
    /// Summaries of `columns` value columns, in at most about `memory` bytes.
    pub fn new(stats: StatList, columns: usize, format: &NumberFormat, memory: usize) -> Self {
        let tally = Tally::new(Summary::new(stats, columns, format.clone()), memory);
        Self { tally, format: format.clone(), columns, keys: KeyQueue::new(), numbers: Vec::new() }
    }

    /// Adds a value to each column of `key`.
    #[inline(always)]
    pub fn add(&mut self, key: impl Emit, values: Cells<'_>, out: &mut Output<'_>) -> Result<()> {
        let queued = self.numbers.len();
        for text in values.iter() {
            let Some(number) = self.format.parse_plain(text) else { break };
            self.numbers.push(number);
        }
        if self.numbers.len() - queued != self.columns || values.len() != self.columns {
            self.numbers.truncate(queued);
            return self.add_unusual(key, values, out);
        }
        let is_full = self.keys.push(key).inspect_err(|_| self.numbers.truncate(queued))?;
        if is_full { self.add_queued(out) } else { Ok(()) }
    }

    #[inline(never)]
    fn add_unusual(
        &mut self,
        key: impl Emit,
        values: Cells<'_>,
        out: &mut Output<'_>,
    ) -> Result<()> {
        self.tally.add(key, values, out)
    }

    #[inline(never)]
    fn add_queued(&mut self, out: &mut Output<'_>) -> Result<()> {
        let (numbers, columns) = (&self.numbers[..], self.columns);
        let result = self.keys.drain(|keys| match columns {
            1 => {
                self.tally.update_all(keys, |row, summary| summary.add_small(0, numbers[row]), out)
            }
            _ => {
                let add_row = |row, summary: &mut Summary| {
                    (0..columns).map(|at| summary.add_small(at, numbers[row * columns + at])).sum()
                };
                self.tally.update_all(keys, add_row, out)
            }
        });
        self.numbers.clear();
        result
    }

    /// Writes the partials so far.
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.add_queued(out)?;
        self.tally.flush(out)
    }
}
