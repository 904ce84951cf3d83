//! Many numbers of one scale, as their units.

/// A list is first looked at for repeats when it fills at this length.
const LEAST_TO_COMPACT: usize = 512;

/// Numbers that occur so often on average are better counted.
const MANY_OCCURRENCES: usize = 8;

/// How many singles are counted, to tell whether sorting them all would pay.
const WATCHED: usize = 32;

/// How wide a range may be, for each number in it, for its counters or its bitmap to take no more
/// than the numbers do.
const COUNTERS_PER_NUMBER: u64 = 2;
const BITS_PER_NUMBER: u64 = 32;

/// Numbers are appended as they come, which is all that selection needs. Only where they repeat
/// much are they counted instead, so that memory follows the number of different ones.
#[derive(Clone, Default)]
pub(crate) struct Units {
    /// One occurrence each, in no order.
    pub singles: Vec<i64>,
    /// With their counts. Those before `ordered` ascend strictly.
    pub counted: Vec<(i64, u64)>,
    ordered: usize,
}

impl Units {
    /// Returns the heap bytes that this added.
    #[inline]
    pub fn push(&mut self, units: i64) -> usize {
        let added =
            if self.singles.len() == self.singles.capacity() { self.make_room(1) } else { 0 };
        self.singles.push(units);
        added
    }

    /// Readies the list for `more` singles. Returns the heap bytes that this added.
    #[inline(never)]
    pub fn make_room(&mut self, more: usize) -> usize {
        let before = self.heap_bytes();
        if self.singles.len() + more > self.singles.capacity() {
            self.compact_if_repetitive();
            self.singles.reserve(
                more.max(self.singles.capacity().min(MANY_OCCURRENCES * LEAST_TO_COMPACT)),
            );
        }
        self.heap_bytes() - before
    }

    pub fn push_counted(&mut self, units: i64, count: u64) {
        self.counted.push((units, count));
        if self.counted.len() > LEAST_TO_COMPACT.max(2 * self.ordered) {
            self.order_counted();
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.singles.capacity() * size_of::<i64>()
            + self.counted.capacity() * size_of::<(i64, u64)>()
    }

    pub fn is_empty(&self) -> bool {
        self.singles.is_empty() && self.counted.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (i64, u64)> {
        self.singles.iter().map(|&units| (units, 1)).chain(self.counted.iter().copied())
    }

    /// Multiplies every number by `factor`. The caller knows that all will fit.
    pub fn multiply(&mut self, factor: i64) {
        let counted = self.counted.iter_mut().map(|(units, _)| units);
        self.singles.iter_mut().chain(counted).for_each(|units| *units *= factor);
    }

    /// Counts the singles if each seems to occur [`MANY_OCCURRENCES`] times or more.
    pub fn compact_if_repetitive(&mut self) {
        let len = self.singles.len();
        if len < LEAST_TO_COMPACT {
            return;
        }
        // Among 2√n of n numbers that each occur k times, about 2k pairs are equal.
        let mut sample = self.singles[len - 2 * len.isqrt()..].to_vec();
        sample.sort_unstable();
        let equal_pairs = sample.windows(2).filter(|pair| pair[0] == pair[1]).count();
        if equal_pairs >= (2 * MANY_OCCURRENCES).min(sample.len() / MANY_OCCURRENCES)
            && (span(&self.singles, COUNTERS_PER_NUMBER).is_some() || self.is_worth_sorting())
        {
            self.count_singles();
        }
    }

    /// A few frequent numbers make many pairs too. But one that occurs k times is 1/k of a different
    /// number each time, so the mean of that over some singles is the share of different ones.
    fn is_worth_sorting(&self) -> bool {
        let step = self.singles.len() / WATCHED;
        let mut watched: [i64; WATCHED] = std::array::from_fn(|index| self.singles[index * step]);
        watched.sort_unstable();
        let place = |units: i64| watched[..WATCHED - 1].partition_point(|&other| other < units);
        let mut counts = [0_u32; WATCHED];
        for &units in &self.singles {
            let at = place(units);
            counts[at] += u32::from(watched[at] == units);
        }
        let shares = watched.iter().map(|&units| f64::from(counts[place(units)]).recip());
        shares.sum::<f64>() * MANY_OCCURRENCES as f64 <= WATCHED as f64
    }

    /// Leaves each number once, in `counted`, ascending.
    pub fn compact(&mut self) {
        self.count_singles();
        self.order_counted();
    }

    fn count_singles(&mut self) {
        let mut singles = std::mem::take(&mut self.singles);
        match span(&singles, COUNTERS_PER_NUMBER) {
            Some((lowest, width)) => {
                let mut counts = vec![0u32; width];
                singles.iter().for_each(|&units| counts[(units - lowest) as usize] += 1);
                for (offset, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
                    self.push_counted(lowest + offset as i64, count.into());
                }
            }
            None => {
                singles.sort_unstable();
                for same in singles.chunk_by(|a, b| a == b) {
                    self.push_counted(same[0], same.len() as u64);
                }
            }
        }
        singles.clear();
        self.singles = singles;
    }

    fn order_counted(&mut self) {
        // The stable sort merges runs that are in order already, as these mostly are.
        self.counted.sort_by_key(|&(units, _)| units);
        self.counted.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            kept.1 = kept.1.saturating_add(if same { next.1 } else { 0 });
            same
        });
        self.ordered = self.counted.len();
    }

    /// The number of different singles.
    pub fn distinct_singles(&mut self) -> usize {
        let Some((lowest, width)) = span(&self.singles, BITS_PER_NUMBER) else {
            self.singles.sort_unstable();
            return self.singles.chunk_by(|a, b| a == b).count();
        };
        let mut seen = vec![0u64; width.div_ceil(64)];
        for offset in self.singles.iter().map(|&units| (units - lowest) as usize) {
            seen[offset / 64] |= 1 << (offset % 64);
        }
        seen.iter().map(|bits| bits.count_ones() as usize).sum()
    }

    /// The singles that would stand at `places`, which ascend, if they were sorted.
    pub fn select_singles(&mut self, places: &[u64]) -> impl Iterator<Item = i64> {
        let mut settled = 0;
        places.iter().map(move |&place| {
            let rest = &mut self.singles[settled..];
            let (_, &mut found, _) = rest.select_nth_unstable(place as usize - settled);
            settled = place as usize + 1;
            found
        })
    }
}

/// The lowest of `numbers` and the width of their range, if that is at most `per_number` for each.
fn span(numbers: &[i64], per_number: u64) -> Option<(i64, usize)> {
    let first = *numbers.first()?;
    let (low, high) =
        numbers.iter().fold((first, first), |(low, high), &n| (low.min(n), high.max(n)));
    let count = u64::from(u32::try_from(numbers.len()).ok()?);
    (high.abs_diff(low) < per_number * count).then(|| (low, high.abs_diff(low) as usize + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a list of numbers too far apart for counters is counted.
    fn is_counted(number: impl Fn(i64) -> i64) -> bool {
        let singles = (0..10_000).map(|at| number(at) << 20).collect();
        let mut list = Units { singles, ..Units::default() };
        list.compact_if_repetitive();
        assert_eq!(list.iter().map(|(_, count)| count).sum::<u64>(), 10_000);
        list.singles.is_empty()
    }

    #[test]
    fn one_frequent_number_does_not_make_a_list_repetitive() {
        assert!(is_counted(|at| at % 50));
        assert!(!is_counted(|at| if at % 5 < 2 { 0 } else { at }));
    }
}
