//! Numbers of any size and scale, with repeats.

use std::collections::BTreeMap;

use super::{Census, OVERHEAD, Units};
use crate::number::{Decimal, LARGEST_SCALE, Number, POWERS_OF_TEN, Small};

#[derive(Clone, Default)]
pub(crate) struct NumberBag {
    /// Small numbers, by scale. Equal ones may stand under different scales.
    small: Vec<Units>,
    big: BTreeMap<Decimal, u64>,
    heap_bytes: usize,
}

impl NumberBag {
    #[inline]
    pub fn add(&mut self, number: &Number, count: u64) {
        match number {
            Number::Small(small) if count == 1 => {
                self.heap_bytes += self.at_scale(small.scale).push(small.units);
            }
            Number::Small(small) => {
                self.change(small.scale, |list| list.push_counted(small.units, count));
            }
            Number::Big(big) => {
                let total = self.big.entry((**big).clone()).or_insert_with(|| {
                    self.heap_bytes += 2 * OVERHEAD + big.heap_bytes();
                    0
                });
                *total = total.saturating_add(count);
            }
        }
    }

    pub fn add_singles(&mut self, scale: u8, singles: impl ExactSizeIterator<Item = i64>) {
        self.change(scale, |list| {
            list.make_room(singles.len());
            list.singles.extend(singles);
        });
    }

    pub fn add_list(&mut self, scale: u8, theirs: Units) {
        if self.at_scale(scale).is_empty() {
            return self.change(scale, |list| *list = theirs);
        }
        self.add_singles(scale, theirs.singles.into_iter());
        for (units, count) in theirs.counted {
            self.change(scale, |list| list.push_counted(units, count));
        }
    }

    pub fn merge(&mut self, other: Self) {
        let lists = other.small.into_iter().zip(0..).filter(|(list, _)| !list.is_empty());
        lists.for_each(|(list, scale)| self.add_list(scale, list));
        other.big.into_iter().for_each(|(big, count)| self.add(&Number::Big(big.into()), count));
    }

    #[inline]
    fn at_scale(&mut self, scale: u8) -> &mut Units {
        let scale = usize::from(scale);
        if scale >= self.small.len() {
            self.heap_bytes += (scale + 1 - self.small.len()) * size_of::<Units>();
            self.small.resize(scale + 1, Units::default());
        }
        &mut self.small[scale]
    }

    fn change(&mut self, scale: u8, change: impl FnOnce(&mut Units)) {
        let list = self.at_scale(scale);
        let before = list.heap_bytes();
        change(list);
        let after = list.heap_bytes();
        self.heap_bytes = (self.heap_bytes + after).saturating_sub(before);
    }

    pub fn heap_bytes(&self) -> usize {
        self.heap_bytes
    }

    /// Each scale that has numbers, with its list.
    pub fn lists(&mut self) -> impl Iterator<Item = (u8, &mut Units)> {
        (0..).zip(&mut self.small).filter(|(_, list)| !list.is_empty())
    }

    /// The numbers and their counts, in no order. One may come several times.
    pub fn iter(&self) -> impl Iterator<Item = (Number, u64)> {
        let small = self.small.iter().zip(0..).flat_map(|(list, scale)| {
            list.iter().map(move |(units, count)| (Number::Small(Small { units, scale }), count))
        });
        small.chain(self.big_numbers())
    }

    fn big_numbers(&self) -> impl Iterator<Item = (Number, u64)> {
        self.big.iter().map(|(big, &count)| (Number::Big(big.clone().into()), count))
    }

    /// Has `census` see all the numbers. `distinct` says whether that count is wanted.
    pub fn survey(&mut self, census: &mut Census, distinct: bool) {
        self.unify_scales();
        let has_big = !self.big.is_empty();
        let mut lists = self.lists();
        if let (Some((scale, list)), None, false) = (lists.next(), lists.next(), has_big)
            && list.counted.is_empty()
        {
            census.count = list.singles.len() as u64;
            let places = &census.places[..census.places.partition_point(|&at| at < census.count)];
            let found = list.select_singles(places);
            census.found.extend(found.map(|units| Number::Small(Small { units, scale })));
            census.distinct = if distinct { list.distinct_singles() as u64 } else { 0 };
            return;
        }
        drop(lists);
        self.lists().for_each(|(_, list)| list.compact());
        self.ascending().for_each(|(number, count)| census.see(number, count));
    }

    /// Moves each list to the largest scale, if it fits there.
    fn unify_scales(&mut self) {
        let Some(largest) = self.small.iter().rposition(|list| !list.is_empty()) else { return };
        for scale in 0..largest {
            let (list, factor) = (&mut self.small[scale], POWERS_OF_TEN[largest - scale]);
            if !list.is_empty() && list.iter().all(|(units, _)| units.checked_mul(factor).is_some())
            {
                let mut list = std::mem::take(list);
                list.multiply(factor);
                self.add_list(largest as u8, list);
            }
        }
    }

    /// The numbers of compacted lists, ascending.
    fn ascending(&self) -> impl Iterator<Item = (Number, u64)> {
        let lists = self.small.iter().zip(0..).filter(|(list, _)| !list.is_empty());
        let mut lists: Vec<_> = lists.map(|(list, scale)| (&list.counted[..], scale)).collect();
        let mut big = self.big_numbers().peekable();
        std::iter::from_fn(move || {
            let heads = lists.iter_mut().filter_map(|(list, scale)| {
                Some((Small { units: list.first()?.0, scale: *scale }, list))
            });
            let Some((small, list)) =
                heads.min_by_key(|(small, _)| small.units_at(LARGEST_SCALE as u8))
            else {
                return big.next();
            };
            let small = Number::Small(small);
            big.next_if(|(big, _)| *big < small)
                .or_else(|| Some((small, list.split_off_first()?.1)))
        })
    }
}
