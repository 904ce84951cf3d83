//! Every value with its count, for exact quantiles and distinct counts.

use std::collections::{BTreeMap, HashSet};

use foldhash::fast::RandomState;

use crate::number::{LARGEST_SCALE, Small};
use crate::{Decimal, Number};

/// What a text or a big number costs beyond its bytes: its node, its allocation and slack.
const OVERHEAD: usize = 64;

#[derive(Clone, Default)]
pub(super) struct ValueTable {
    /// Small numbers by scale, as units and a count. They are appended as they come, and sorted and
    /// added up when a list fills, which costs less than hashing them and leaves them in order.
    small: Vec<Vec<(i64, u64)>>,
    big: BTreeMap<Decimal, u64>,
    texts: HashSet<Box<[u8]>, RandomState>,
    heap_bytes: usize,
}

impl ValueTable {
    #[inline(always)]
    pub fn add(&mut self, number: &Number, count: u64) {
        match number {
            Number::Small(small) => self.add_small(small.trimmed(), count),
            Number::Big(big) => self.add_big(big, count),
        }
    }

    #[inline(always)]
    fn add_small(&mut self, Small { units, scale }: Small, count: u64) {
        match self.small.get_mut(usize::from(scale)) {
            Some(list) if list.len() < list.capacity() => list.push((units, count)),
            _ => self.make_room(scale.into()).push((units, count)),
        }
    }

    #[inline(never)]
    fn make_room(&mut self, scale: usize) -> &mut Vec<(i64, u64)> {
        if scale >= self.small.len() {
            self.heap_bytes += (scale + 1 - self.small.len()) * size_of::<Vec<()>>();
            self.small.resize(scale + 1, Vec::new());
        }
        let list = &mut self.small[scale];
        if list.len() >= 256 {
            settle(list);
        }
        let capacity = list.capacity();
        if list.len() * 4 >= capacity {
            list.reserve_exact((capacity * 2).max(4) - list.len());
            // Sorting needs room too, and the allocator keeps the outgrown lists for a while.
            self.heap_bytes += (list.capacity() - capacity) * size_of::<(i64, u64)>() * 2;
        }
        list
    }

    fn add_big(&mut self, number: &Decimal, count: u64) {
        let total = self.big.entry(number.clone()).or_insert_with(|| {
            self.heap_bytes += 2 * OVERHEAD + number.heap_bytes();
            0
        });
        *total = total.saturating_add(count);
    }

    pub fn add_text(&mut self, text: &[u8]) {
        if !self.texts.contains(text) {
            self.heap_bytes += OVERHEAD + text.len();
            self.texts.insert(text.into());
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (scale, list) in other.small.into_iter().enumerate() {
            for (units, count) in list {
                self.add_small(Small { units, scale: scale as u8 }, count);
            }
        }
        other.big.iter().for_each(|(number, &count)| self.add_big(number, count));
        other.texts.iter().for_each(|text| self.add_text(text));
    }

    pub fn heap_bytes(&self) -> usize {
        self.heap_bytes
    }

    /// Leaves each number once, which all the methods below need.
    pub fn settle(&mut self) {
        self.small.iter_mut().for_each(settle);
    }

    pub fn distinct(&self) -> usize {
        self.small.iter().map(Vec::len).sum::<usize>() + self.big.len() + self.texts.len()
    }

    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.texts.iter().map(|text| &**text)
    }

    /// The numbers and their counts, in no one order.
    pub fn numbers(&self) -> impl Iterator<Item = (Number, u64)> {
        let small = self.small.iter().zip(0..).flat_map(|(list, scale)| {
            list.iter().map(move |&(units, count)| (Number::Small(Small { units, scale }), count))
        });
        small.chain(self.big_numbers())
    }

    fn big_numbers(&self) -> impl Iterator<Item = (Number, u64)> {
        self.big.iter().map(|(number, &count)| (Number::Big(Box::new(number.clone())), count))
    }

    /// The numbers and their counts, ascending.
    pub fn ascending(&self) -> impl Iterator<Item = (Number, u64)> {
        let lists = self.small.iter().zip(0..).filter(|(list, _)| !list.is_empty());
        let mut lists: Vec<_> = lists.map(|(list, scale)| (&list[..], scale)).collect();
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

fn settle(list: &mut Vec<(i64, u64)>) {
    // The stable sort merges runs that are sorted already, as most of the list is.
    list.sort_by_key(|&(units, _)| units);
    list.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        kept.1 = kept.1.saturating_add(if same { next.1 } else { 0 });
        same
    });
}
