//! Every value of a key, for exact quantiles and distinct counts.

mod numbers;
mod spill;
mod units;

use std::collections::HashSet;

use foldhash::fast::RandomState;
pub(super) use numbers::NumberBag;
pub(super) use spill::{Spill, SpillReader};
pub(super) use units::Units;

use crate::number::Number;

/// What a text or a big number costs beyond its bytes: its node, its allocation and slack.
const OVERHEAD: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Bag {
    pub numbers: NumberBag,
    /// Numbers that were spelt in some longer way. They count only if the key has no text.
    pub respelt: NumberBag,
    /// Texts, and all that would be text among texts. They count only if the key has text.
    pub texts: HashSet<Box<[u8]>, RandomState>,
    text_bytes: usize,
}

impl Bag {
    pub fn add_text(&mut self, text: &[u8]) {
        if !self.texts.contains(text) {
            self.text_bytes += OVERHEAD + text.len();
            self.texts.insert(text.into());
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.numbers.merge(other.numbers);
        self.respelt.merge(other.respelt);
        other.texts.iter().for_each(|text| self.add_text(text));
    }

    pub fn heap_bytes(&self) -> usize {
        self.numbers.heap_bytes() + self.respelt.heap_bytes() + self.text_bytes
    }

    /// Has `census` see all the values. `distinct` says whether that count is wanted.
    pub fn survey(&mut self, census: &mut Census, has_text: bool, distinct: bool) {
        if !has_text {
            self.numbers.merge(std::mem::take(&mut self.respelt));
        }
        self.numbers.survey(census, distinct);
        census.distinct += if has_text { self.texts.len() as u64 } else { 0 };
    }
}

/// What one look at all of a key's values finds.
#[derive(Clone, Default)]
pub(super) struct Census {
    /// The places, counted from 0 in ascending order, whose numbers are wanted. They ascend.
    places: Vec<u64>,
    found: Vec<Number>,
    /// How many numbers there are, and how many different values.
    pub count: u64,
    pub distinct: u64,
    last: Option<Number>,
}

impl Census {
    pub fn of_places(mut places: Vec<u64>) -> Self {
        places.sort_unstable();
        places.dedup();
        Self { places, ..Self::default() }
    }

    /// Takes the next number in ascending order. It may equal the last.
    pub fn see(&mut self, number: Number, count: u64) {
        self.count = self.count.saturating_add(count);
        while self.places.get(self.found.len()).is_some_and(|&place| place < self.count) {
            self.found.push(number.clone());
        }
        self.distinct += u64::from(self.last.as_ref() != Some(&number));
        self.last = Some(number);
    }

    /// The number at one of the places that were asked for.
    pub fn at(&self, place: u64) -> Option<&Number> {
        self.found.get(self.places.binary_search(&place).ok()?)
    }
}
