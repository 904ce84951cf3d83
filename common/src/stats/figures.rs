//! From all that is kept of a key's values to its statistics.

use super::Stat;
use super::bag::{Census, SpillReader};
use super::column::{Among, ColumnSummary};
use super::list::{Needs, StatKind};
use super::shape::Wanted;
use crate::number::{Decimal, Number, Precision, QUOTIENT_DIGITS as DIGITS, Small};
use crate::{Emit, Error, Fields, Result};

/// All the values of one key, summed up for each value column.
#[derive(Clone, Copy)]
pub struct Summary<'a> {
    pub(super) shape: &'a [Wanted],
    pub(super) columns: &'a [ColumnSummary],
    pub(super) ranked_by: Option<&'a Stat>,
}

impl<'a> Summary<'a> {
    /// The statistics of the first column, then of the next. With `decimals`, all but counts are
    /// rounded to that many places.
    pub fn figures(self, decimals: Option<u16>) -> Figures<'a> {
        Figures { summary: self, decimals: decimals.map(usize::from) }
    }

    /// One of a column's statistics, if it has a value. Panics if there is no such column.
    #[inline]
    pub fn figure(self, column: usize, stat: &Stat) -> Option<Number> {
        self.columns[column].statistic(&stat.kind, None)
    }

    /// How many values the first column has, missing ones too.
    pub fn rows(self) -> u64 {
        self.columns.first().map_or(0, |column| column.count + column.missing)
    }

    /// What keys are [ranked by](super::Summarizer::ranking_by), in the first column.
    pub fn score(self) -> Option<Number> {
        let stat = self.ranked_by.or_else(|| self.shape.first()?.stats.iter().next())?;
        self.columns.first()?.statistic(&stat.kind, None)
    }
}

/// The statistics of one key, which are emitted as tab-separated fields.
pub struct Figures<'a> {
    summary: Summary<'a>,
    decimals: Option<usize>,
}

impl Emit for Figures<'_> {
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        for (wanted, column) in self.summary.shape.iter().zip(self.summary.columns) {
            for stat in wanted.stats.iter() {
                let value = column.statistic(&stat.kind, self.decimals);
                match (value, self.decimals.filter(|_| !stat.kind.is_count())) {
                    (Some(value), Some(decimals)) => {
                        Decimal::from(&value).fixed(decimals).emit(fields)
                    }
                    (value, _) => value.emit(fields),
                }?;
                fields.tab();
            }
        }
        fields.bytes.pop();
        Ok(())
    }
}

impl ColumnSummary {
    /// Readies the column for `stats`, once it has all of its key's values. If those were spilled,
    /// `spill` is their reader and this column's number.
    #[inline]
    pub(super) fn finish<'s>(
        &mut self,
        stats: impl Iterator<Item = &'s Stat> + Clone,
        needs: Needs,
        spill: Option<(&mut SpillReader<'_>, usize)>,
    ) -> Result<()> {
        if self.more.is_none() && !needs.has(Needs::VALUES) {
            return Ok(());
        }
        let count = self.count;
        let census = |approximate| {
            let ranks = stats.clone().filter_map(|stat| stat.kind.rank(approximate));
            let places = ranks.filter(|_| count > 0).map(|rank| place(rank, count).0);
            Census::of_places(places.flat_map(|place| [place, place + 1]).collect())
        };
        let more = self.more.get_or_insert_default();
        if let Some(sketch) = &more.quantiles {
            more.approximate = census(true);
            sketch.ascending().for_each(|(number, count)| more.approximate.see(number, count));
        }
        let among = if more.has_text { Among::Texts } else { Among::Numbers };
        if let Some(sketch) = more.distinct[among as usize].take() {
            more.sketch(Among::Any).merge(&sketch);
        }
        if needs.has(Needs::VALUES) {
            more.exact = census(false);
            if let Some((spill, column)) = spill {
                spill.survey(column, &mut more.exact, more.has_text)?;
            } else {
                let distinct = stats.clone().any(|stat| stat.kind == StatKind::Distinct);
                more.values.survey(&mut more.exact, more.has_text, distinct);
            }
            if !more.has_text && more.exact.count != count {
                return Err(Error::new(format!(
                    "this key's partials count {count} numbers but list {}, so a line of them is missing or doubled; \
                     merge each stored file whole, and once",
                    more.exact.count
                )));
            }
        }
        let total = if more.has_text { &mut self.count } else { &mut self.missing };
        *total += std::mem::take(&mut more.missing_or_text);
        Ok(())
    }

    /// `None` if the statistic has no value. What is inexact is rounded to `decimals`, if given.
    #[inline]
    fn statistic(&self, kind: &StatKind, decimals: Option<usize>) -> Option<Number> {
        let whole = |count: u64| Some(Number::from(count));
        let more = self.more.as_deref();
        match kind {
            StatKind::Count => whole(self.count),
            StatKind::Missing => whole(self.missing),
            StatKind::Distinct => whole(more.map_or(0, |more| more.exact.distinct)),
            StatKind::ApproxDistinct => whole(
                more.and_then(|more| more.distinct[Among::Any as usize].as_ref())
                    .map_or(0, |hll| hll.estimate()),
            ),
            _ if self.count == 0 => None,
            _ => match self.in_words(kind, decimals) {
                Some(small) => Some(Number::Small(small)),
                None => self.in_decimals(kind, decimals).map(|value| Number::Big(value.into())),
            },
        }
    }

    /// The statistic, if machine words can compute it.
    #[inline]
    fn in_words(&self, kind: &StatKind, decimals: Option<usize>) -> Option<Small> {
        if self.more.as_ref().is_some_and(|more| more.moments.extremes.is_some()) {
            return None;
        }
        let small =
            |units: i128| Some(Small { units: units.try_into().ok()?, scale: self.running.scale });
        match kind {
            StatKind::Sum => small(self.running.sum),
            StatKind::Min => small(self.running.min),
            StatKind::Max => small(self.running.max),
            StatKind::Mean if decimals.is_none() => {
                small(self.running.sum)?.divide(self.count, DIGITS)
            }
            _ => None,
        }
    }

    #[inline(never)]
    fn in_decimals(&self, kind: &StatKind, decimals: Option<usize>) -> Option<Decimal> {
        if let StatKind::Quantile(rank) = kind {
            return self.quantile(rank, &self.more.as_ref()?.exact);
        }
        let precision = decimals.map_or(Precision::Digits(DIGITS), Precision::Decimals);
        let (moments, count) = (self.moments(), u128::from(self.count));
        let spread = || {
            (count > 1).then(|| {
                &(&moments.squares * &Decimal::new(count, 0)) - &(&moments.sum * &moments.sum)
            })
        };
        match kind {
            StatKind::Sum => Some(moments.sum),
            StatKind::Min => Some(moments.extremes?.0),
            StatKind::Max => Some(moments.extremes?.1),
            StatKind::Mean => Some(moments.sum.divide(count, precision)),
            StatKind::Variance => Some(spread()?.divide(count * (count - 1), precision)),
            StatKind::Stddev => Some(spread()?.divide_and_root(count * (count - 1), precision)),
            StatKind::ApproxQuantile(rank) => {
                let (min, max) = moments.extremes?;
                Some(self.quantile(rank, &self.more.as_ref()?.approximate)?.max(min).min(max))
            }
            _ => None,
        }
    }

    /// Interpolates between the two values around `rank`.
    fn quantile(&self, rank: &Decimal, census: &Census) -> Option<Decimal> {
        let (place, fraction) = place(rank, self.count);
        let below = Decimal::from(census.at(place)?);
        Some(match census.at(place + 1) {
            Some(above) => &below + &(&(&Decimal::from(above) - &below) * &fraction),
            None => below,
        })
    }
}

/// Where `rank` lies among `count` values: after this many, and by this fraction of the next step.
fn place(rank: &Decimal, count: u64) -> (u64, Decimal) {
    (rank * &Decimal::new(count - 1, 0)).split()
}
