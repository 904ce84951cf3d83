//! The statistics of one key, as an [`Aggregate`].

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::column::{Column, Value};
use super::list::Needs;
use super::{Figures, Stat, StatList, partial};
use crate::number::Small;
use crate::{Aggregate, Cells, Decimal, Error, NumberFormat, Partials, Result, Text};

/// All that must be kept of one key's values to compute some statistics, for each value column.
#[derive(Clone)]
pub struct Summary {
    plan: Rc<Plan>,
    columns: SmallVec<[Column; 1]>,
    /// Whether it holds other summaries, whose missing values have been counted already.
    merged: bool,
}

/// What all the summaries of a task share.
struct Plan {
    stats: StatList,
    needs: Needs,
    header: String,
    format: NumberFormat,
}

impl Summary {
    /// An empty summary of `columns` value columns, whose numbers are spelled in `format`.
    pub fn new(stats: StatList, columns: usize, format: NumberFormat) -> Self {
        let plan = Plan { needs: stats.needs(), header: partial::header(&stats), stats, format };
        Self { plan: Rc::new(plan), columns: smallvec![Column::default(); columns], merged: false }
    }

    /// The statistics of the first column, then of the next. With `decimals`, all but counts are
    /// rounded to that many places.
    pub fn figures(mut self, decimals: Option<u16>) -> Figures {
        self.settle();
        Figures::new(&self.columns, &self.plan.stats, decimals.map(usize::from))
    }

    /// The first column's value of `stat`, or of the first statistic, to rank keys by. It need not
    /// be among the summary's statistics, if they keep what it takes.
    pub fn score(&mut self, stat: Option<&Stat>) -> Result<Option<Decimal>> {
        self.settle();
        let (Some(stat), Some(column)) =
            (stat.or(self.plan.stats.iter().next()), self.columns.first())
        else {
            return Ok(None);
        };
        if !self.plan.needs.has(stat.needs()) {
            return Err(Error::usage(format!(
                "cannot rank by {stat} with only {}; add it to --stats",
                self.plan.stats
            )));
        }
        Ok(column.statistic(&stat.kind, &column.moments(), Figures::PRECISION))
    }

    pub(super) fn stats(&self) -> &StatList {
        &self.plan.stats
    }

    pub(super) fn width(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn require_width(&self, width: usize) -> Result<()> {
        if width == self.width() {
            return Ok(());
        }
        Err(Error::new(format!(
            "this line has {width} value column(s) but the first had {}; if keys have several fields add --key-fields N",
            self.width()
        )))
    }

    /// Adds a number to one column, and returns the heap bytes that this added.
    #[inline(always)]
    pub(super) fn add_small(&mut self, column: usize, number: Small) -> usize {
        self.columns[column].add_small(number, self.plan.needs)
    }

    /// Adds any value to one column.
    pub(super) fn add_to(&mut self, column: usize, text: Text<'_>) -> Result<()> {
        let value = Value::read(text, &self.plan.format, self.plan.needs)?;
        self.columns[column].add(value, self.plan.needs);
        Ok(())
    }

    fn settle(&mut self) {
        self.columns.iter_mut().for_each(|column| column.settle(self.plan.needs));
    }
}

impl Aggregate for Summary {
    /// A field for each column.
    type Item<'a> = Cells<'a>;

    /// Adds a value to each column, or if any is bad, to none.
    fn add(&mut self, cells: Cells<'_>) -> Result<()> {
        let plan = &*self.plan;
        if cells.len() != self.width() {
            return Err(Error::fatal(format!(
                "a summary of {} columns was given {}",
                self.width(),
                cells.len()
            )));
        }
        let mut values = SmallVec::<[Value<'_>; 8]>::new();
        for text in cells.iter() {
            values.push(Value::read(text, &plan.format, plan.needs)?);
        }
        self.columns
            .iter_mut()
            .zip(values)
            .for_each(|(column, value)| column.add(value, plan.needs));
        Ok(())
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.require_width(other.width())?;
        self.merged = true;
        self.columns
            .iter_mut()
            .zip(other.columns)
            .try_for_each(|(ours, theirs)| ours.merge(theirs, self.plan.needs))
    }

    fn write_partial(mut self, partials: &mut Partials<'_, '_>) -> Result<()> {
        // The key of a bad record that was skipped has a summary, but no row. One that is merged
        // may count no row either, and yet hold a piece of a table of values.
        if !self.merged && self.columns.iter().all(|column| column.count + column.missing == 0) {
            return Ok(());
        }
        self.settle();
        let missing: u64 = self.columns.iter().map(|column| column.missing).sum();
        if missing > 0 && !self.merged {
            partials.out.counter("tabmill", "Missing values", missing as i64);
        }
        partial::write(&self.plan.header, &self.columns, self.plan.needs, partials)
    }

    fn read_partial(&self, text: Text<'_>) -> Result<Self> {
        let (header, plan) = (text.split_at_each(b'\t').next().unwrap_or_default(), &*self.plan);
        if header != plan.header {
            let theirs = partial::read_header(header)?;
            if !theirs.needs().has(plan.needs) {
                return Err(Error::new(format!(
                    "this partial was made for {theirs}, which is not enough for {}; give every stage the same --stats",
                    plan.stats
                )));
            }
        }
        let fields = partial::unseal(text)?.split_at_each(b'\t').skip(1);
        let columns =
            fields.map(|field| partial::read_column(field, plan.needs)).collect::<Result<_>>()?;
        Ok(Self { plan: self.plan.clone(), columns, merged: true })
    }

    #[inline(always)]
    fn heap_bytes(&self) -> usize {
        match &*self.columns {
            [column] => column.heap_bytes(),
            columns => size_of_val(columns) + columns.iter().map(Column::heap_bytes).sum::<usize>(),
        }
    }
}
