//! A mapper's statistics: a batch of rows at a time, a column at a time.

use super::StatList;
use super::list::Needs;
use super::shape::Wanted;
use super::states::States;
use super::value::{FieldValue, is_shortest};
use crate::number::{NumberColumn, NumberFormat};
use crate::rows::Rows;
use crate::tally::{Groups, KeyQueue};
use crate::{Output, Result};

/// Keeps statistics per key inside a mapper, and prints their partials. End with
/// [`flush`](Self::flush).
pub struct Summaries {
    groups: Groups<States>,
    needs: Vec<Needs>,
    format: NumberFormat,
    keys: KeyQueue,
    numbers: Vec<NumberColumn>,
}

/// A field that is no plain number: its column, its row and what it is.
type Unusual<'a> = (usize, usize, FieldValue<'a>);

impl Summaries {
    /// Summaries of these value columns, each a name and its statistics, in at most about `memory`
    /// bytes. Only partials of the same names will merge.
    pub fn new<'c>(
        columns: impl IntoIterator<Item = (&'c String, &'c StatList)>,
        format: &NumberFormat,
        memory: usize,
    ) -> Self {
        let wanted =
            |(name, stats): (&String, &StatList)| Wanted::new(Some(name.clone()), stats.clone());
        let shape: Vec<_> = columns.into_iter().map(wanted).collect();
        Self {
            needs: shape.iter().map(|wanted| wanted.needs).collect(),
            format: format.clone(),
            keys: KeyQueue::default(),
            numbers: shape.iter().map(|_| NumberColumn::default()).collect(),
            groups: Groups::new(States::new(shape), memory),
        }
    }

    /// Adds rows whose last fields are the values, and whose others are the key.
    pub fn add_all(&mut self, rows: &mut Rows<'_>, out: &mut Output<'_>) -> Result<()> {
        let key_width = rows.width().saturating_sub(self.needs.len());
        let unusual = self.read(rows, key_width)?;
        self.groups.state().start(out.may_pack());
        rows.add_to(&mut self.groups, key_width, &mut self.keys, out, |states, groups| {
            for (column, numbers) in self.numbers.iter().enumerate() {
                states.add_all(column, numbers, groups);
            }
            for (column, row, value) in unusual {
                states.add(column, groups[row] as usize, value);
            }
            Ok(())
        })
    }

    /// Reads the plain numbers into their columns, and returns the other values. A row in which any
    /// value is bad is rejected, and has no values at all.
    fn read<'r>(&mut self, rows: &mut Rows<'r>, key_width: usize) -> Result<Vec<Unusual<'r>>> {
        let (mut unusual, mut bad) = (Vec::new(), Vec::new());
        for (column, (numbers, &needs)) in self.numbers.iter_mut().zip(&self.needs).enumerate() {
            let cell = key_width + column;
            rows.numbers(cell, &self.format, numbers, &mut self.keys);
            if needs.tells_spellings_apart() {
                let texts = rows.texts(cell, &mut self.keys);
                for (row, text) in texts.iter().enumerate() {
                    if numbers.get(row).is_some_and(|small| !is_shortest(small, text)) {
                        numbers.scales[row] = NumberColumn::NONE;
                    }
                }
            }
            for row in numbers.gaps() {
                match FieldValue::read(
                    rows.field(cell, row),
                    &self.format,
                    needs,
                    rows.holds_text(cell),
                ) {
                    Ok(value) => unusual.push((column, row, value)),
                    Err(error) => bad.push((row, error)),
                }
            }
        }
        bad.sort_by_key(|&(row, _)| row);
        bad.dedup_by_key(|&mut (row, _)| row);
        unusual.retain(|(_, row, _)| bad.binary_search_by_key(row, |&(row, _)| row).is_err());
        for (row, error) in bad {
            self.numbers.iter_mut().for_each(|numbers| numbers.scales[row] = NumberColumn::NONE);
            rows.reject(row, error)?;
        }
        Ok(unusual)
    }

    /// Writes the partials so far.
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.groups.flush(out)?;
        let missing = std::mem::take(&mut self.groups.state().missing);
        if missing > 0 {
            out.counter("tabmill", "Missing values", missing.cast_signed());
        }
        Ok(())
    }
}
