//! The state of all of a mapper's groups for one value column, in machine words of one scale.

use super::bag::Units;
use super::column::Column;
use super::list::Needs;
use super::moments::Running;
use crate::number::{NumberColumn, POWERS_OF_TEN, Small};
use crate::simd::prefetch;
use crate::tally::grow_column;

/// A scale is taken on only if it leaves the numbers below this, so that many fit in a sum.
const ROOMY: u64 = 1 << 53;

/// How many rows ahead a group's state is prefetched.
const AHEAD: usize = 24;

/// Half a cache line. A group with no numbers has its minimum above its maximum.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Totals {
    count: u64,
    sum: i64,
    min: i64,
    max: i64,
}

const EMPTY: Totals = Totals { count: 0, sum: 0, min: i64::MAX, max: i64::MIN };

/// Columns by group number. A number that does not fit is left for the caller to keep otherwise.
#[derive(Default)]
pub(super) struct Narrow {
    scale: u8,
    /// Whether a larger scale has proved too much for what is here.
    scale_is_final: bool,
    totals: Vec<Totals>,
    /// These two are empty unless they are needed.
    squares: Vec<u128>,
    values: Vec<Units>,
    value_bytes: usize,
}

impl Narrow {
    pub fn grow(&mut self, groups: usize, expected: usize, needs: Needs) {
        grow_column(&mut self.totals, groups, expected, || EMPTY);
        if needs.has(Needs::SQUARES) {
            grow_column(&mut self.squares, groups, expected, || 0);
        }
        if needs.has(Needs::VALUES) {
            grow_column(&mut self.values, groups, expected, Units::default);
        }
    }

    pub fn groups(&self) -> usize {
        self.totals.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.totals)
            + size_of_val(&*self.squares)
            + size_of_val(&*self.values)
            + self.value_bytes
    }

    /// Adds each number to its group, and appends the rows whose number did not fit to `left`.
    pub fn add_all(&mut self, numbers: &NumberColumn, groups: &[u32], left: &mut Vec<usize>) {
        let scales = numbers.scales.iter().map(|&scale| scale & !NumberColumn::NONE);
        if let Some(scale) = scales.max().filter(|&scale| scale > self.scale) {
            self.try_rescale(scale, numbers);
        }
        match (self.squares.is_empty(), self.values.is_empty()) {
            (true, true) => self.add_each::<false, false>(numbers, groups, left),
            (false, true) => self.add_each::<true, false>(numbers, groups, left),
            (true, false) => self.add_each::<false, true>(numbers, groups, left),
            (false, false) => self.add_each::<true, true>(numbers, groups, left),
        }
    }

    #[inline(never)]
    fn add_each<const SQUARES: bool, const VALUES: bool>(
        &mut self,
        numbers: &NumberColumn,
        groups: &[u32],
        left: &mut Vec<usize>,
    ) {
        let (all_totals, squares) = (&mut self.totals[..], &mut self.squares[..]);
        let (values, our_scale, mut value_bytes) = (&mut self.values[..], self.scale, 0);
        let (first_totals, first_list) = (all_totals.as_ptr(), values.as_ptr());
        let mut try_add = |group: usize, units: i64, scale: u8| {
            let factor = POWERS_OF_TEN.get(usize::from(our_scale.wrapping_sub(scale)))?;
            let (units, totals) = (units.checked_mul(*factor)?, &mut all_totals[group]);
            let sum = totals.sum.checked_add(units)?;
            if SQUARES {
                squares[group] =
                    squares[group].checked_add(u128::from(units.unsigned_abs()).pow(2))?;
            }
            let (min, max) = (totals.min.min(units), totals.max.max(units));
            *totals = Totals { count: totals.count + 1, sum, min, max };
            if VALUES {
                value_bytes += values[group].push(units);
            }
            Some(())
        };
        let rows = groups.iter().zip(&numbers.units).zip(&numbers.scales).enumerate();
        for (row, ((&group, &units), &scale)) in rows {
            if let Some(&later) = groups.get(row + AHEAD) {
                prefetch(first_totals.wrapping_add(later as usize));
                if VALUES {
                    prefetch(first_list.wrapping_add(later as usize));
                }
            }
            if try_add(group as usize, units, scale).is_none() && scale != NumberColumn::NONE {
                left.push(row);
            }
        }
        self.value_bytes += value_bytes;
    }

    #[cold]
    fn try_rescale(&mut self, scale: u8, numbers: &NumberColumn) {
        let is_roomy = |small: Small| small.units_at(scale).unsigned_abs() < ROOMY.into();
        if self.scale_is_final
            || !(0..numbers.units.len()).filter_map(|row| numbers.get(row)).all(is_roomy)
        {
            return;
        }
        let factor = POWERS_OF_TEN[usize::from(scale - self.scale)];
        let square = u128::from(factor.unsigned_abs()).pow(2);
        let fits = |totals: &Totals| {
            totals.count == 0
                || [totals.sum, totals.min, totals.max]
                    .iter()
                    .all(|n| n.checked_mul(factor).is_some())
        };
        self.scale_is_final = !self.totals.iter().all(fits)
            || self.squares.iter().any(|sum| sum.checked_mul(square).is_none());
        if self.scale_is_final {
            return;
        }
        for Totals { sum, min, max, .. } in self.totals.iter_mut().filter(|totals| totals.count > 0)
        {
            (*sum, *min, *max) = (*sum * factor, *min * factor, *max * factor);
        }
        self.squares.iter_mut().for_each(|sum| *sum *= square);
        self.values.iter_mut().for_each(|list| list.multiply(factor));
        self.scale = scale;
    }

    /// Whether the group's sums are so large that numbers which fit by themselves may be left.
    pub fn is_nearly_full(&self, group: usize) -> bool {
        self.totals[group].sum.unsigned_abs() > 1 << 62
            || self.squares.get(group).is_some_and(|&sum| sum > 1 << 127)
    }

    /// Empties one group, and returns what it held.
    #[inline]
    pub fn take(&mut self, group: usize) -> Column {
        let Totals { count, sum, min, max } = std::mem::replace(&mut self.totals[group], EMPTY);
        let mut column = Column { count, ..Column::default() };
        if count == 0 {
            return column;
        }
        column.running =
            Running { sum: sum.into(), min: min.into(), max: max.into(), scale: self.scale };
        if let Some(sum) = self.squares.get_mut(group) {
            column.more().squares.add_sum(self.scale, std::mem::take(sum), 0);
        }
        if let Some(list) = self.values.get_mut(group) {
            self.value_bytes -= list.heap_bytes();
            column.more().values.numbers.add_list(self.scale, std::mem::take(list));
        }
        column
    }
}
