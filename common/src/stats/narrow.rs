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

/// The state of so many rows is prefetched while as many others are added.
const AHEAD: usize = 32;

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

    /// The loop for this column, and for numbers that are all `ALIGNED` to its scale or are not.
    fn adder<const ALIGNED: bool>(&self) -> Adder {
        match (self.has_extremes, self.has_squares, self.lists.is_some()) {
            (_, false, true) => add_each::<ALIGNED, true, false, true>,
            (_, true, true) => add_each::<ALIGNED, true, true, true>,
            (false, false, _) => add_each::<ALIGNED, false, false, false>,
            (false, true, _) => add_each::<ALIGNED, false, true, false>,
            (true, false, _) => add_each::<ALIGNED, true, false, false>,
            (true, true, _) => add_each::<ALIGNED, true, true, false>,
        }
    }
}

/// One value column of all groups.
struct Sums<'a> {
    /// From the column's first pair in the first group on.
    pairs: &'a mut [Pair],
    stride: usize,
    scale: u8,
    lists: &'a mut [Units],
    /// How much those have grown.
    list_bytes: usize,
}

impl Sums<'_> {
    #[inline(always)]
    fn prefetch(&self, group: usize) {
        let first = self.pairs.as_ptr().wrapping_add(group * self.stride);
        prefetch(first);
        prefetch(first.wrapping_add(self.stride - 1));
        if let Some(list) = self.lists.get(group) {
            prefetch(list);
        }
    }
}

type Adder = fn(&mut Sums<'_>, &[u32], &[i64], &[u8]) -> Option<usize>;

/// Adds numbers to their groups, up to the first that does not fit. Returns the row of that.
fn add_each<const ALIGNED: bool, const EXTREMES: bool, const SQUARES: bool, const LISTS: bool>(
    sums: &mut Sums<'_>,
    groups: &[u32],
    units: &[i64],
    scales: &[u8],
) -> Option<usize> {
    let (pairs, stride, our_scale) = (&mut *sums.pairs, sums.stride, sums.scale);
    let len = 1 + usize::from(EXTREMES) + usize::from(SQUARES);
    let mut try_add = |group: usize, mut units: i64, scale: u8| {
        if !ALIGNED {
            let factor = POWERS_OF_TEN.get(usize::from(our_scale.wrapping_sub(scale)))?;
            units = units.checked_mul(*factor)?;
        }
        let ours = &mut pairs[group * stride..][..len];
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
            sums.list_bytes += sums.lists[group].push(units);
        }
        Some(())
    };
    let (units, scales) = (&units[..groups.len()], &scales[..groups.len()]);
    (0..groups.len()).find(|&row| {
        try_add(groups[row] as usize, units[row], scales[row]).is_none()
            && scales[row] != NumberColumn::NONE
    })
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
        let (stride, layout) = (self.empty.len(), &mut self.columns[column]);
        let has_lists = layout.lists.is_some();
        let add_each = match numbers.one_scale() == Some(layout.scale) {
            true => layout.adder::<true>(),
            false => layout.adder::<false>(),
        };
        let waits = column == 0 && size_of_val(&*self.pairs) > CACHED || has_lists;
        let (step, mut start) = (if waits { AHEAD } else { groups.len() }, 0);
        let lists = layout.lists.as_deref_mut().unwrap_or_default();
        let pairs = self.pairs.get_mut(layout.first..).unwrap_or_default();
        let mut sums = Sums { pairs, stride, scale: layout.scale, lists, list_bytes: 0 };
        while start < groups.len() {
            let end = groups.len().min(start + step);
            groups[end..].iter().take(AHEAD).for_each(|&group| sums.prefetch(group as usize));
            while start < end {
                let (units, scales) = (&numbers.units[start..end], &numbers.scales[start..end]);
                let misfit = add_each(&mut sums, &groups[start..end], units, scales);
                left.extend(misfit.map(|row| start + row));
                start = misfit.map_or(end, |row| start + row + 1);
            }
        }
        self.list_bytes += sums.list_bytes;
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
