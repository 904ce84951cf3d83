//! The state of all of a mapper's groups: [`Narrow`] where it fits, and a [`ColumnSummary`] where not.

use super::column::ColumnSummary;
use super::list::Needs;
use super::narrow::Narrow;
use super::shape::Wanted;
use super::sketch::QuantileSketch;
use super::value::FieldValue;
use super::{StatList, packed, partial};
use crate::number::{Number, NumberColumn};
use crate::tally::{Accumulator, grow_column};
use crate::{Partials, Result, Text};

/// The statistics of some value columns, for every group.
pub struct States {
    shape: Vec<Wanted>,
    header: String,
    /// Whether partials are packed, once that is known.
    packs: Option<bool>,
    narrow: Narrow,
    rest: Vec<Rest>,
    /// The missing values that have been written and not yet reported.
    pub(super) missing: u64,
    /// Room to work in.
    left: Vec<usize>,
    taken: Vec<ColumnSummary>,
    packed: Vec<u8>,
}

/// What machine words do not hold of one value column, by group. Each is empty until it is needed.
#[derive(Clone, Default)]
struct Rest {
    missing: Vec<u64>,
    wide: Vec<Option<Box<ColumnSummary>>>,
    wide_bytes: usize,
}

impl States {
    /// State for columns that have no names.
    pub fn of(columns: &[StatList]) -> Self {
        Self::new(columns.iter().map(|stats| Wanted::new(None, stats.clone())).collect())
    }

    pub(super) fn new(shape: Vec<Wanted>) -> Self {
        Self {
            header: partial::header(&shape),
            packs: None,
            narrow: Narrow::default(),
            rest: vec![Rest::default(); shape.len()],
            shape,
            missing: 0,
            left: Vec::new(),
            taken: Vec::new(),
            packed: Vec::new(),
        }
    }

    /// Must come before the first group. Partials of text have extremes whatever they are for.
    #[inline]
    pub fn start(&mut self, packs: bool) {
        if self.packs.replace(packs).is_none() {
            let kept = |wanted: &Wanted| (wanted.needs, !packs || wanted.stats.has_extremes());
            self.narrow = Narrow::new(self.shape.iter().map(kept));
        }
    }

    /// Adds each row's plain number, if it has one, to the row's group.
    pub fn add_all(&mut self, column: usize, numbers: &NumberColumn, groups: &[u32]) {
        let (needs, mut left) = (self.shape[column].needs, std::mem::take(&mut self.left));
        match needs.has_sketch() {
            true => left.extend(0..groups.len()),
            false => self.narrow.add_all(column, numbers, groups, &mut left),
        }
        for row in left.drain(..) {
            let (Some(number), group) = (numbers.get(row), groups[row] as usize) else { continue };
            if self.narrow.is_nearly_full(column, group) {
                let full = self.narrow.take(column, group);
                self.widen(column, group, |wide| {
                    wide.merge(full).expect("rows cannot count to 63 bits")
                });
            }
            self.widen(column, group, |wide| _ = wide.add_small(number, needs));
        }
        self.left = left;
    }

    /// Adds a number that is not plain, or a missing one.
    pub fn add_number(
        &mut self,
        column: usize,
        group: usize,
        number: Option<Number>,
    ) -> Result<()> {
        if self.shape[column].needs.has(Needs::QUANTILE_SKETCH) {
            number.iter().try_for_each(QuantileSketch::admit)?;
        }
        self.add(column, group, number.map_or(FieldValue::Missing, FieldValue::Number));
        Ok(())
    }

    /// Adds text, to a column whose statistics do no arithmetic.
    pub fn add_text(&mut self, column: usize, group: usize, text: Option<Text<'_>>) {
        self.add(column, group, text.map_or(FieldValue::Missing, FieldValue::Text));
    }

    pub(super) fn add(&mut self, column: usize, group: usize, value: FieldValue<'_>) {
        if matches!(value, FieldValue::Missing) {
            let (missing, groups) = (&mut self.rest[column].missing, self.narrow.groups());
            grow_column(missing, groups, groups, || 0);
            missing[group] += 1;
        } else {
            let needs = self.shape[column].needs;
            self.widen(column, group, |wide| wide.add(value, needs));
        }
    }

    #[inline]
    fn widen(&mut self, column: usize, group: usize, change: impl FnOnce(&mut ColumnSummary)) {
        let Rest { wide, wide_bytes, .. } = &mut self.rest[column];
        if group >= wide.len() {
            wide.resize(self.narrow.groups(), None);
        }
        let wide = wide[group].get_or_insert_with(|| {
            *wide_bytes += size_of::<ColumnSummary>();
            Box::default()
        });
        let before = wide.heap_bytes();
        change(wide);
        *wide_bytes = (*wide_bytes + wide.heap_bytes()).saturating_sub(before);
    }
}

impl Accumulator for States {
    fn grow(&mut self, groups: usize, expected: usize) {
        self.narrow.grow(groups, expected);
    }

    fn bytes(&self) -> usize {
        let bytes =
            |rest: &Rest| size_of_val(&*rest.missing) + size_of_val(&*rest.wide) + rest.wide_bytes;
        self.narrow.bytes() + self.rest.iter().map(bytes).sum::<usize>()
    }

    /// What can be packed is; all else makes one partial of text.
    fn write_partials(&mut self, group: usize, partials: &mut Partials<'_, '_>) -> Result<()> {
        let packs = self.packs == Some(true);
        let mut packer = packed::Packer::new(&mut self.packed, self.shape.len());
        self.taken.clear();
        for (index, rest) in self.rest.iter_mut().enumerate() {
            let mut narrow = self.narrow.take(index, group);
            narrow.missing = rest.missing.get(group).copied().unwrap_or(0);
            let mut wide = rest.wide.get_mut(group).and_then(Option::take);
            for column in [Some(&mut narrow), wide.as_deref_mut()].into_iter().flatten() {
                self.missing += column.missing_so_far();
                if packs && packed::can_hold(column) {
                    packer.write(index, column, partials)?;
                } else if !column.is_empty() {
                    self.taken.resize(self.shape.len(), ColumnSummary::default());
                    self.taken[index].merge(std::mem::take(column))?;
                }
            }
        }
        packer.finish(partials)?;
        // The key of a bad record that was skipped has a group, but nothing in it.
        if self.taken.is_empty() {
            return Ok(());
        }
        let needs = self.shape.iter().map(|wanted| wanted.needs);
        partial::write(&self.header, &mut self.taken, needs, 0, partials)
    }

    fn clear(&mut self) {
        self.narrow.clear();
        self.rest.fill(Rest::default());
    }
}
