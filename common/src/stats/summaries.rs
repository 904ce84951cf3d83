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
        let mut all_plain = true;
        for (column, numbers) in self.numbers.iter_mut().enumerate() {
            numbers.clear();
            numbers.extend(rows.column(key_width + column).map(
                #[inline(always)]
                |text| {
                    let number = self.format.parse_plain(text);
                    all_plain &= number.is_some();
                    number
                },
            ));
        }
        if !all_plain {
            self.add_unusual(rows, key_width, out)?;
        }
        let keys = rows.keys(key_width, &mut self.keys)?;
        match &self.numbers[..] {
            [only] => self.tally.update_all(
                keys,
                #[inline(always)]
                |row, summary| add(summary, 0, &only[row]),
                out,
            ),
            all => {
                let add_row = |row: usize, summary: &mut Summary| {
                    all.iter()
                        .enumerate()
                        .map(|(column, numbers)| add(summary, column, &numbers[row]))
                        .sum()
                };
                self.tally.update_all(keys, add_row, out)
            }
        }
    }

    /// Adds, one by one, the rows in which any value is not a plain number. They may be bad.
    fn add_unusual(
        &mut self,
        rows: &mut Rows<'_>,
        key_width: usize,
        out: &mut Output<'_>,
    ) -> Result<()> {
        for (row, cells) in rows.iter().enumerate() {
            if self.numbers.iter().any(|numbers| numbers[row].is_none()) {
                self.numbers.iter_mut().for_each(|numbers| numbers[row] = None);
                let (key, values) = cells.split_at(key_width);
                self.tally
                    .add(key.or_total(), values, out)
                    .or_else(|error| rows.reject(row, error))?;
            }
        }
        Ok(())
    }

    /// Writes the partials so far.
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.tally.flush(out)
    }
}

/// Returns the heap bytes that this added.
#[inline(always)]
fn add(summary: &mut Summary, column: usize, number: &Option<Small>) -> usize {
    match *number {
        Some(number) => summary.add_small(column, number),
        None => 0,
    }
}
