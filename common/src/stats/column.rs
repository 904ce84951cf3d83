//! What is kept of one key's values in one column, whatever they are.

use super::bag::{Bag, Census};
use super::list::Needs;
use super::moments::{Moments, Running, Squares};
use super::sketch::{DistinctSketch, QuantileSketch};
use super::value::FieldValue;
use crate::number::{Decimal, Number, NumberColumn, Small};
use crate::{Error, Result};

#[derive(Clone, Default)]
pub(super) struct ColumnSummary {
    pub count: u64,
    pub missing: u64,
    pub running: Running,
    /// Absent for the default statistics of ordinary numbers.
    pub more: Option<Box<More>>,
}

#[derive(Clone, Default)]
pub(super) struct More {
    /// Of the numbers that are not in `running` and `squares`.
    pub moments: Moments,
    pub squares: Squares,
    pub has_text: bool,
    /// How many values are missing unless the key has text. They are in neither count yet.
    pub missing_or_text: u64,
    pub values: Bag,
    pub quantiles: Option<Box<QuantileSketch>>,
    /// By [`Among`].
    pub distinct: [Option<Box<DistinctSketch>>; 3],
    /// What the reducer found in `values`, and in `quantiles`.
    pub exact: Census,
    pub approximate: Census,
}

/// Where a value in a sketch of different values counts.
#[derive(Clone, Copy)]
pub(super) enum Among {
    Any,
    Numbers,
    Texts,
}

impl ColumnSummary {
    /// Returns whether the column's memory may have grown.
    #[inline]
    pub fn add_small(&mut self, number: Small, needs: Needs) -> bool {
        self.count += 1;
        let fits = self.running.try_add(number);
        let takes_more = !fits || !Needs::NUMBERS.has(needs);
        if takes_more {
            self.add_to_more(number, fits, needs);
        }
        takes_more
    }

    /// Adds the plain numbers of a batch.
    #[inline(never)]
    pub fn add_all_small(&mut self, numbers: &NumberColumn, needs: Needs) {
        if Needs::NUMBERS.has(needs)
            && Running::of_column(numbers).is_some_and(|batch| self.running.try_merge(batch))
        {
            self.count += (numbers.units.len() - numbers.gaps().count()) as u64;
            return;
        }
        for number in (0..numbers.units.len()).filter_map(|row| numbers.get(row)) {
            self.add_small(number, needs);
        }
    }

    #[inline(never)]
    fn add_to_more(&mut self, number: Small, fitted: bool, needs: Needs) {
        if !fitted {
            let full = std::mem::take(&mut self.running).moments();
            self.more().moments.merge(full);
            assert!(self.running.try_add(number), "one small number fits");
        }
        if needs.has(Needs::SQUARES) {
            self.more().squares.add(number);
        }
        self.more().note(&Number::Small(number), needs);
    }

    pub fn add(&mut self, value: FieldValue<'_>, needs: Needs) {
        match value {
            FieldValue::Missing => self.missing += 1,
            FieldValue::Number(Number::Small(small)) => _ = self.add_small(small, needs),
            FieldValue::Number(big) => {
                self.count += 1;
                self.more().moments.merge(Moments::of(Decimal::from(&big)));
                self.more().note(&big, needs);
            }
            FieldValue::Text(text) => {
                self.count += 1;
                self.more().has_text = true;
                self.more().note_text(&text, Among::Any, needs);
            }
            FieldValue::MissingOrText(text) => {
                self.more().missing_or_text += 1;
                self.more().note_text(&text, Among::Texts, needs);
            }
            FieldValue::NumberOrText(number, text) => {
                self.count += 1;
                if needs.has(Needs::VALUES) {
                    self.more().values.respelt.add(&number, 1);
                }
                if needs.has(Needs::DISTINCT_SKETCH) {
                    self.more().sketch(Among::Numbers).add(&number);
                }
                self.more().note_text(&text, Among::Texts, needs);
            }
        }
    }

    #[inline]
    pub fn more(&mut self) -> &mut More {
        self.more.get_or_insert_default()
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0 && self.missing == 0 && self.more.is_none()
    }

    /// The values that are missing, as far as the column has been seen.
    pub fn missing_so_far(&self) -> u64 {
        let among_numbers = self.more.as_ref().filter(|more| !more.has_text);
        self.missing + among_numbers.map_or(0, |more| more.missing_or_text)
    }

    pub fn moments(&self) -> Moments {
        let mut moments = self.running.moments();
        if let Some(more) = &self.more {
            moments.squares = more.squares.total();
            moments.merge(more.moments.clone());
        }
        moments
    }

    #[inline]
    pub fn merge_running(&mut self, theirs: Running) {
        if !self.running.try_merge(theirs) {
            self.more().moments.merge(theirs.moments());
        }
    }

    pub fn merge(&mut self, other: Self) -> Result<()> {
        self.count = add_counts(self.count, other.count)?;
        self.missing = add_counts(self.missing, other.missing)?;
        self.merge_running(other.running);
        let Some(theirs) = other.more else { return Ok(()) };
        let ours = self.more();
        ours.moments.merge(theirs.moments);
        theirs
            .squares
            .sums()
            .for_each(|(scale, low, carries)| ours.squares.add_sum(scale, low, carries));
        ours.has_text |= theirs.has_text;
        ours.missing_or_text = add_counts(ours.missing_or_text, theirs.missing_or_text)?;
        ours.values.merge(theirs.values);
        if let Some(sketch) = theirs.quantiles {
            ours.quantiles.get_or_insert_default().merge(&sketch)?;
        }
        for (ours, theirs) in ours.distinct.iter_mut().zip(theirs.distinct) {
            theirs.inspect(|sketch| ours.get_or_insert_default().merge(sketch));
        }
        Ok(())
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        self.more.as_ref().map_or(0, |more| more.heap_bytes())
    }
}

fn add_counts(ours: u64, theirs: u64) -> Result<u64> {
    let sum = ours.checked_add(theirs).filter(|&sum| sum < 1 << 63);
    sum.ok_or_else(|| Error::new("a count passes the limit of 63 bits"))
}

impl More {
    /// Keeps what is needed of `number` beyond its part in the moments.
    #[inline]
    fn note(&mut self, number: &Number, needs: Needs) {
        if needs.has(Needs::VALUES) {
            self.values.numbers.add(number, 1);
        }
        if needs.has(Needs::QUANTILE_SKETCH) {
            self.quantiles.get_or_insert_default().add(number);
        }
        if needs.has(Needs::DISTINCT_SKETCH) {
            self.sketch(Among::Any).add(number);
        }
    }

    fn note_text(&mut self, text: &[u8], among: Among, needs: Needs) {
        if needs.has(Needs::VALUES) {
            self.values.add_text(text);
        }
        if needs.has(Needs::DISTINCT_SKETCH) {
            self.sketch(among).add_text(text);
        }
    }

    pub fn sketch(&mut self, among: Among) -> &mut DistinctSketch {
        self.distinct[among as usize].get_or_insert_default()
    }

    pub fn has_sketch(&self) -> bool {
        self.quantiles.is_some() || self.distinct.iter().any(Option::is_some)
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        size_of::<Self>()
            + self.moments.heap_bytes()
            + self.squares.heap_bytes()
            + self.values.heap_bytes()
            + self.quantiles.as_ref().map_or(0, |sketch| sketch.heap_bytes())
            + self.distinct.iter().flatten().map(|sketch| sketch.heap_bytes()).sum::<usize>()
    }
}
