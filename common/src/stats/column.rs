//! What is kept of one column's values, and the statistics computed from it.

use super::list::{Kind, Needs};
use super::moments::{Moments, Running, Squares};
use super::sketch::{DistinctSketch, QuantileSketch};
use super::table::ValueTable;
use crate::number::{Precision, Small};
use crate::{Decimal, Error, Number, NumberFormat, Result, Text};

/// How many numbers are noted at a time.
const WAITING: usize = 64;

/// One field, read.
pub(super) enum Value<'a> {
    Missing,
    Number(Number),
    Text(Text<'a>),
}

impl<'a> Value<'a> {
    /// Text is a value only where no statistic does arithmetic.
    pub fn read(text: Text<'a>, format: &NumberFormat, needs: Needs) -> Result<Self> {
        if needs.has(Needs::NUMBERS) {
            let Some(number) = format.parse(text)? else { return Ok(Self::Missing) };
            if needs.has(Needs::QUANTILE_SKETCH) {
                QuantileSketch::admit(&number)?;
            }
            return Ok(Self::Number(number));
        }
        Ok(if format.is_missing(text) {
            Self::Missing
        } else {
            format.parse_present(text).map_or(Self::Text(text), Self::Number)
        })
    }
}

#[derive(Clone, Default)]
pub(super) struct Column {
    pub count: u64,
    pub missing: u64,
    running: Running,
    /// Absent for the default statistics of ordinary numbers, which keeps a tally's entries small.
    more: Option<Box<More>>,
}

#[derive(Clone, Default)]
pub(super) struct More {
    /// Of the numbers that are not in `running` and `squares`.
    pub moments: Moments,
    /// Numbers yet to be noted below. In a burst, the tables are found in the cache.
    waiting: Vec<Small>,
    squares: Squares,
    pub values: ValueTable,
    pub quantiles: Option<Box<QuantileSketch>>,
    pub distinct: Option<Box<DistinctSketch>>,
}

impl Column {
    /// Returns the heap bytes that this added.
    #[inline(always)]
    pub fn add_small(&mut self, number: Small, needs: Needs) -> usize {
        self.count += 1;
        let fits = self.running.try_add(number);
        if fits && Needs::NUMBERS.has(needs) { 0 } else { self.add_to_more(number, fits, needs) }
    }

    #[inline(never)]
    fn add_to_more(&mut self, number: Small, fitted: bool, needs: Needs) -> usize {
        if let Some(more) = self
            .more
            .as_mut()
            .filter(|more| fitted && more.waiting.len() + 1 < more.waiting.capacity())
        {
            more.waiting.push(number);
            return 0;
        }
        let before = self.heap_bytes();
        if !fitted {
            let full = std::mem::take(&mut self.running).moments();
            self.more().moments.merge(full);
            assert!(self.running.try_add(number), "one small number fits");
        }
        let more = self.more();
        more.waiting.push(number);
        if more.waiting.len() >= WAITING {
            more.note_waiting(needs);
        }
        self.heap_bytes().saturating_sub(before)
    }

    pub fn add(&mut self, value: Value<'_>, needs: Needs) {
        match value {
            Value::Missing => self.missing += 1,
            Value::Number(Number::Small(small)) => _ = self.add_small(small, needs),
            Value::Number(big) => {
                self.count += 1;
                self.more().moments.merge(Moments::of(Decimal::from(&big)));
                self.more().note(&big, needs);
            }
            Value::Text(text) => {
                self.count += 1;
                if needs.has(Needs::VALUES) {
                    self.more().values.add_text(&text);
                }
                if needs.has(Needs::DISTINCT_SKETCH) {
                    self.more().distinct.get_or_insert_default().add_text(&text);
                }
            }
        }
    }

    #[inline(always)]
    pub fn more(&mut self) -> &mut More {
        self.more.get_or_insert_default()
    }

    /// Gives an empty column the sum, minimum and maximum of its numbers.
    pub fn restore(&mut self, figures: [Number; 3]) {
        if let [Number::Small(sum), Number::Small(min), Number::Small(max)] = figures {
            self.running = Running::of([sum, min, max]);
        } else {
            let [sum, min, max] = figures.each_ref().map(Decimal::from);
            let moments = &mut self.more().moments;
            (moments.sum, moments.extremes) = (sum, Some((min, max)));
        }
    }

    pub fn parts(&self) -> Option<&More> {
        self.more.as_deref()
    }

    pub fn moments(&self) -> Moments {
        let mut moments = self.running.moments();
        if let Some(more) = &self.more {
            moments.squares = more.squares.total();
            moments.merge(more.moments.clone());
        }
        moments
    }

    pub fn merge(&mut self, other: Self, needs: Needs) -> Result<()> {
        let add = |a: u64, b| {
            a.checked_add(b)
                .filter(|&sum| sum < 1 << 63)
                .ok_or_else(|| Error::new("a count passes the limit of 63 bits"))
        };
        (self.count, self.missing) =
            (add(self.count, other.count)?, add(self.missing, other.missing)?);
        if !self.running.try_merge(other.running) {
            self.more().moments.merge(other.running.moments());
        }
        let Some(mut theirs) = other.more else { return Ok(()) };
        theirs.note_waiting(needs);
        let ours = self.more();
        ours.moments.merge(theirs.moments);
        ours.moments.squares = &ours.moments.squares + &theirs.squares.total();
        ours.values.merge(theirs.values);
        if let Some(sketch) = theirs.quantiles {
            ours.quantiles.get_or_insert_default().merge(&sketch)?;
        }
        if let Some(sketch) = theirs.distinct {
            ours.distinct.get_or_insert_default().merge(&sketch);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn heap_bytes(&self) -> usize {
        self.more.as_ref().map_or(0, |more| more.heap_bytes())
    }

    /// Readies the column for [`statistic`](Self::statistic) or for writing.
    pub fn settle(&mut self, needs: Needs) {
        if let Some(more) = &mut self.more {
            more.note_waiting(needs);
            more.values.settle();
        }
    }

    /// `None` if the statistic has no value. `moments` are the column's own.
    pub fn statistic(
        &self,
        kind: &Kind,
        moments: &Moments,
        precision: Precision,
    ) -> Option<Decimal> {
        let whole = |count: u64| Some(Decimal::new(count, 0));
        let count = u128::from(self.count);
        let spread = || {
            (count > 1).then(|| {
                &(&moments.squares * &Decimal::new(count, 0)) - &(&moments.sum * &moments.sum)
            })
        };
        let (parts, extremes) = (self.parts(), moments.extremes.as_ref());
        match kind {
            Kind::Count => whole(self.count),
            Kind::Missing => whole(self.missing),
            Kind::Distinct => whole(parts.map_or(0, |more| more.values.distinct() as u64)),
            Kind::ApproxDistinct => whole(
                parts.and_then(|more| more.distinct.as_ref()).map_or(0, |sketch| sketch.estimate()),
            ),
            _ if count == 0 => None,
            Kind::Sum => Some(moments.sum.clone()),
            Kind::Min => Some(extremes?.0.clone()),
            Kind::Max => Some(extremes?.1.clone()),
            Kind::Mean => Some(moments.sum.divide(count, precision)),
            Kind::Variance => Some(spread()?.divide(count * (count - 1), precision)),
            Kind::Stddev => Some(spread()?.divide_and_root(count * (count - 1), precision)),
            Kind::Quantile(rank) => self.quantile(rank, parts?.values.ascending()),
            Kind::ApproxQuantile(rank) => {
                let (min, max) = extremes?.clone();
                Some(self.quantile(rank, parts?.quantiles.as_ref()?.ascending())?.max(min).min(max))
            }
        }
    }

    /// Interpolates between the two values around `rank`.
    fn quantile(
        &self,
        rank: &Decimal,
        mut ascending: impl Iterator<Item = (Number, u64)>,
    ) -> Option<Decimal> {
        let (index, fraction) = (rank * &Decimal::new(self.count - 1, 0)).split();
        let mut passed = 0u64;
        let (below, _) = ascending.find(|&(_, count)| {
            passed = passed.saturating_add(count);
            passed > index
        })?;
        let below = Decimal::from(&below);
        Some(match ascending.next().filter(|_| passed == index + 1) {
            Some((above, _)) => &below + &(&(&Decimal::from(&above) - &below) * &fraction),
            None => below,
        })
    }
}

impl More {
    fn note_waiting(&mut self, needs: Needs) {
        for index in 0..self.waiting.len() {
            self.note(&Number::Small(self.waiting[index]), needs);
        }
        self.waiting.clear();
    }

    /// Keeps what is needed of `number` beyond its part in the sum and extremes.
    #[inline(always)]
    fn note(&mut self, number: &Number, needs: Needs) {
        if let (true, &Number::Small(small)) = (needs.has(Needs::SQUARES), number) {
            self.squares.add(small);
        }
        if needs.has(Needs::VALUES) {
            self.values.add(number, 1);
        }
        if needs.has(Needs::QUANTILE_SKETCH) {
            self.quantiles.get_or_insert_default().add(number);
        }
        if needs.has(Needs::DISTINCT_SKETCH) {
            self.distinct.get_or_insert_default().add(number);
        }
    }

    #[inline(always)]
    fn heap_bytes(&self) -> usize {
        size_of::<Self>()
            + self.waiting.capacity() * size_of::<Small>()
            + self.moments.heap_bytes()
            + self.squares.heap_bytes()
            + self.values.heap_bytes()
            + self.quantiles.as_ref().map_or(0, |sketch| sketch.heap_bytes())
            + self.distinct.as_ref().map_or(0, |sketch| sketch.heap_bytes())
    }
}
