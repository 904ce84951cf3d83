//! The state of all of a mapper's groups, in machine words.
//!
//! A batch is added a value column at a time, but the words of one group lie side by side. So only
//! the first column waits for memory, and the others find the group in the cache.

use super::bag::Units;
use super::column::ColumnSummary;
use super::list::Needs;
use super::moments::Running;
use crate::number::{NumberColumn, POWERS_OF_TEN, Small};
use crate::simd::prefetch;
use crate::tally::grow_column;

/// A scale is taken on only if it leaves the numbers below this, so that many fit in a sum.
const ROOMY: u64 = 1 << 53;

/// How many rows ahead a group's state is prefetched.
const AHEAD: usize = 24;

/// State of this size stays in the cache without that.
const CACHED: usize = 128 << 10;

/// Two words: a count and a sum, a minimum and a maximum, or the halves of a sum of squares.
type Pair = [i64; 2];

const NO_EXTREMES: Pair = [i64::MAX, i64::MIN];

/// Every group's words. A number that does not fit is left for the caller to keep otherwise.
#[derive(Default)]
pub(super) struct Narrow {
    columns: Vec<ColumnLayout>,
    /// The pairs of an empty group, and those of all groups in turn.
    empty: Vec<Pair>,
    pairs: Vec<Pair>,
    groups: usize,
    list_bytes: usize,
}

/// What is kept of one value column.
struct ColumnLayout {
    /// Where in a group its pairs start: count and sum, then those of the next two that it has.
    first: usize,
    has_extremes: bool,
    has_squares: bool,
    /// Each group's numbers, if they are needed.
    lists: Option<Vec<Units>>,
    scale: u8,
    /// Whether a larger scale has proved too much for what is here.
    scale_is_final: bool,
}

impl ColumnLayout {
    fn squares(&self) -> usize {
        self.first + 1 + usize::from(self.has_extremes)
    }
}

impl Narrow {
    /// State for columns with these needs, and with or without their extremes.
    pub fn new(columns: impl Iterator<Item = (Needs, bool)>) -> Self {
        let mut empty = Vec::new();
        let layout = |(needs, extremes): (Needs, bool)| {
            // The extremes tell whether a list can take on a larger scale.
            let (has_extremes, has_squares) =
                (extremes || needs.has(Needs::VALUES), needs.has(Needs::SQUARES));
            let first = empty.len();
            empty.push([0; 2]);
            empty.extend(has_extremes.then_some(NO_EXTREMES));
            empty.extend(has_squares.then_some([0; 2]));
            let lists = needs.has(Needs::VALUES).then(Vec::new);
            ColumnLayout {
                first,
                has_extremes,
                has_squares,
                lists,
                scale: 0,
                scale_is_final: false,
            }
        };
        let columns = columns.map(layout).collect();
        Self { columns, empty, ..Self::default() }
    }

    pub fn grow(&mut self, groups: usize, expected: usize) {
        if groups * self.empty.len() > self.pairs.capacity() {
            self.pairs.reserve(expected.max(groups) * self.empty.len() - self.pairs.len());
        }
        (self.groups..groups).for_each(|_| self.pairs.extend(self.empty.iter().copied()));
        for lists in self.columns.iter_mut().filter_map(|column| column.lists.as_mut()) {
            self.list_bytes += (groups - self.groups) * size_of::<Units>();
            grow_column(lists, groups, expected, Units::default);
        }
        self.groups = groups;
    }

    pub fn clear(&mut self) {
        (self.pairs, self.groups, self.list_bytes) = (Vec::new(), 0, 0);
        for column in &mut self.columns {
            column.lists.iter_mut().for_each(|lists| *lists = Vec::new());
            (column.scale, column.scale_is_final) = (0, false);
        }
    }

    pub fn groups(&self) -> usize {
        self.groups
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.pairs) + self.list_bytes
    }

    /// Adds each number to its group, and appends the rows whose number did not fit to `left`.
    pub fn add_all(
        &mut self,
        column: usize,
        numbers: &NumberColumn,
        groups: &[u32],
        left: &mut Vec<usize>,
    ) {
        let scales = numbers.scales.iter().map(|&scale| scale & !NumberColumn::NONE);
        if let Some(scale) = scales.max().filter(|&scale| scale > self.columns[column].scale) {
            self.try_rescale(column, scale, numbers);
        }
        let ColumnLayout { has_extremes, has_squares, ref lists, .. } = self.columns[column];
        let add_each = match (has_extremes, has_squares, lists.is_some()) {
            (_, false, true) => Self::add_each::<true, false, true>,
            (_, true, true) => Self::add_each::<true, true, true>,
            (false, false, _) => Self::add_each::<false, false, false>,
            (false, true, _) => Self::add_each::<false, true, false>,
            (true, false, _) => Self::add_each::<true, false, false>,
            (true, true, _) => Self::add_each::<true, true, false>,
        };
        add_each(self, column, numbers, groups, left);
    }

    fn add_each<const EXTREMES: bool, const SQUARES: bool, const LISTS: bool>(
        &mut self,
        column: usize,
        numbers: &NumberColumn,
        groups: &[u32],
        left: &mut Vec<usize>,
    ) {
        let (stride, mut list_bytes) = (self.empty.len(), 0);
        let &mut ColumnLayout { first, scale: our_scale, ref mut lists, .. } =
            &mut self.columns[column];
        let (pairs, lists) = (&mut self.pairs[..], lists.as_deref_mut().unwrap_or_default());
        let ahead = if size_of_val(pairs) > CACHED || LISTS { AHEAD } else { groups.len() };
        let (first_pair, first_list) = (pairs.as_ptr(), lists.as_ptr());
        let mut try_add = |group: usize, units: i64, scale: u8| {
            let factor = POWERS_OF_TEN.get(usize::from(our_scale.wrapping_sub(scale)))?;
            let units = units.checked_mul(*factor)?;
            let len = 1 + usize::from(EXTREMES) + usize::from(SQUARES);
            let ours = &mut pairs[group * stride + first..][..len];
            let sum = ours[0][1].checked_add(units)?;
            if SQUARES {
                let square = u128::from(units.unsigned_abs()).pow(2);
                ours[len - 1] = halves(whole(ours[len - 1]).checked_add(square)?);
            }
            ours[0] = [ours[0][0] + 1, sum];
            if EXTREMES {
                ours[1] = [ours[1][0].min(units), ours[1][1].max(units)];
            }
            if LISTS {
                list_bytes += lists[group].push(units);
            }
            Some(())
        };
        let rows = groups.iter().zip(&numbers.units).zip(&numbers.scales).enumerate();
        for (row, ((&group, &units), &scale)) in rows {
            if let Some(&later) = groups.get(row + ahead) {
                let ours = first_pair.wrapping_add(later as usize * stride + first);
                prefetch(ours);
                prefetch(ours.wrapping_add(stride - first - 1));
                if LISTS {
                    prefetch(first_list.wrapping_add(later as usize));
                }
            }
            if try_add(group as usize, units, scale).is_none() && scale != NumberColumn::NONE {
                left.push(row);
            }
        }
        self.list_bytes += list_bytes;
    }

    #[cold]
    fn try_rescale(&mut self, column: usize, scale: u8, numbers: &NumberColumn) {
        let (layout, stride) = (&mut self.columns[column], self.empty.len());
        let is_roomy = |small: Small| small.units_at(scale).unsigned_abs() < ROOMY.into();
        let mut batch = (0..numbers.units.len()).filter_map(|row| numbers.get(row));
        if layout.scale_is_final || !batch.all(is_roomy) {
            return;
        }
        let factor = POWERS_OF_TEN[usize::from(scale - layout.scale)];
        let rescale = |group: &[Pair]| {
            let [count, sum] = group[layout.first];
            let mut pairs = [[count, sum.checked_mul(factor)?], NO_EXTREMES, [0; 2]];
            if layout.has_extremes && count > 0 {
                let [min, max] = group[layout.first + 1];
                pairs[1] = [min.checked_mul(factor)?, max.checked_mul(factor)?];
            }
            if layout.has_squares {
                let square = u128::from(factor.unsigned_abs()).pow(2);
                pairs[2] = halves(whole(group[layout.squares()]).checked_mul(square)?);
            }
            Some(pairs)
        };
        if self.pairs.chunks(stride).any(|group| rescale(group).is_none()) {
            layout.scale_is_final = true;
            return;
        }
        for group in self.pairs.chunks_mut(stride) {
            let pairs = rescale(group).into_iter().flatten();
            let kept = pairs
                .zip([true, layout.has_extremes, layout.has_squares])
                .filter(|&(_, kept)| kept);
            group[layout.first..].iter_mut().zip(kept).for_each(|(old, (new, _))| *old = new);
        }
        layout.lists.iter_mut().flatten().for_each(|list| list.multiply(factor));
        layout.scale = scale;
    }

    /// Whether a group's sums are so large that numbers which fit by themselves may be left.
    pub fn is_nearly_full(&self, column: usize, group: usize) -> bool {
        let (layout, group) = (&self.columns[column], &self.pairs[group * self.empty.len()..]);
        group[layout.first][1].unsigned_abs() > 1 << 62
            || layout.has_squares && whole(group[layout.squares()]) > 1 << 127
    }

    /// Empties one column of a group, and returns what it held. Extremes that were not kept are 0.
    #[inline]
    pub fn take(&mut self, column: usize, group: usize) -> ColumnSummary {
        let (layout, pairs) =
            (&mut self.columns[column], &mut self.pairs[group * self.empty.len()..]);
        let [count, sum] = std::mem::take(&mut pairs[layout.first]);
        let mut taken = ColumnSummary { count: count.cast_unsigned(), ..ColumnSummary::default() };
        if count == 0 {
            return taken;
        }
        let [min, max] = match layout.has_extremes {
            true => std::mem::replace(&mut pairs[layout.first + 1], NO_EXTREMES),
            false => [0; 2],
        };
        taken.running =
            Running { sum: sum.into(), min: min.into(), max: max.into(), scale: layout.scale };
        if layout.has_squares {
            let sum = whole(std::mem::take(&mut pairs[layout.squares()]));
            taken.more().squares.add_sum(layout.scale, sum, 0);
        }
        if let Some(lists) = &mut layout.lists {
            self.list_bytes -= lists[group].heap_bytes();
            taken.more().values.numbers.add_list(layout.scale, std::mem::take(&mut lists[group]));
        }
        taken
    }
}

#[inline]
fn whole([low, high]: Pair) -> u128 {
    u128::from(low.cast_unsigned()) | u128::from(high.cast_unsigned()) << 64
}

#[inline]
fn halves(whole: u128) -> Pair {
    [whole as i64, (whole >> 64) as i64]
}
