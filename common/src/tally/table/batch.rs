//! Many look-ups at once.
//!
//! A look-up in a large table waits twice for memory: for the index, then for the key. So a batch
//! goes through three passes, and each prefetches what the next will need. No pass branches on what
//! it loads from the table. The few keys that are long, new or displaced are searched for last.

use super::{KeyTable, LONG, Packed, words};
use crate::simd::prefetch;
use crate::text::Texts;

/// A bit for each key of a batch.
type Mask = u64;

const BATCH: usize = Mask::BITS as usize;

/// Up to this size a table stays in cache, and passes only cost.
const CACHE: usize = 512 << 10;

impl KeyTable {
    /// Puts the [number](Self::number) of each of `keys` in `numbers`.
    pub fn number_all(&mut self, keys: Texts<'_>, numbers: &mut Vec<u32>) {
        numbers.resize(keys.spans.len(), 0);
        if !self.is_beyond_cache() {
            return self.number_each(keys, numbers);
        }
        let mut packed = [[0; 2]; BATCH];
        for (spans, numbers) in keys.spans.chunks(BATCH).zip(numbers.chunks_mut(BATCH)) {
            let batch = Texts { spans, ..keys };
            self.find_slots(batch, &mut packed, numbers);
            self.find_likely(numbers);
            let misses = self.find_misses(&packed, numbers);
            set_bits(misses).for_each(|at| self.prefetch_search(packed[at], numbers[at]));
            set_bits(misses)
                .for_each(|at| numbers[at] = self.search(packed[at], &batch.get(at)) as u32);
        }
    }

    pub(crate) fn is_beyond_cache(&self) -> bool {
        self.bytes() > CACHE && !self.keys.is_empty()
    }

    /// Prefetches what looking up `keys` will need, and hands `each` their likely numbers. The table
    /// must not be empty.
    #[inline]
    pub(crate) fn prefetch(&self, keys: Texts<'_>, mut each: impl FnMut(usize)) {
        let (mut packed, mut numbers) = ([[0; 2]; BATCH], [0; BATCH]);
        for spans in keys.spans.chunks(BATCH) {
            let numbers = &mut numbers[..spans.len()];
            self.find_slots(Texts { spans, ..keys }, &mut packed, numbers);
            self.find_likely(numbers);
            numbers.iter().for_each(|&number| each(number as usize));
        }
    }

    // Each loop stays a function of its own, so that it has all the registers.
    #[inline(never)]
    fn number_each(&mut self, keys: Texts<'_>, numbers: &mut [u32]) {
        keys.iter().zip(numbers).for_each(|(key, number)| *number = self.number(key) as u32);
    }

    #[inline(never)]
    fn find_slots(&self, batch: Texts<'_>, packed: &mut [Packed], slots: &mut [u32]) {
        for ((text, key), slot) in batch.iter().zip(packed).zip(slots) {
            *key = self.pack(text);
            *slot = self.first_slot(*key) as u32;
            prefetch(self.index.as_ptr().wrapping_add(*slot as usize));
        }
    }

    /// Replaces each slot with the number that it holds, or if it is vacant with the last.
    #[inline(never)]
    fn find_likely(&self, slots: &mut [u32]) {
        let last = self.keys.len() as u32 - 1;
        for slot in slots {
            *slot = self.index[*slot as usize].min(last);
            prefetch(self.keys.as_ptr().wrapping_add(*slot as usize));
        }
    }

    /// The keys whose likely number is not theirs.
    #[inline(never)]
    fn find_misses(&self, packed: &[Packed], likely: &[u32]) -> Mask {
        packed.iter().zip(likely).rfold(0, |misses, (key, &number)| {
            let theirs = words(self.keys[number as usize]);
            misses * 2 + Mask::from((theirs[0] ^ key[0]) | (theirs[1] ^ key[1]) != 0)
        })
    }

    /// Prefetches what a search looks at next: the likely key's bytes, or the next slot's key.
    #[inline]
    fn prefetch_search(&self, key: Packed, likely: u32) {
        // Prefetching an unmapped address is slow, so a vector's end stands in for those.
        let offset = ((words(self.keys[likely as usize])[1] ^ LONG) as usize).min(self.arena.len());
        prefetch(self.arena.as_ptr().wrapping_add(offset));
        prefetch(self.arena.as_ptr().wrapping_add(offset + 48));
        let next = self.index[(self.first_slot(key) + 1) & (self.index.len() - 1)];
        prefetch(self.keys.as_ptr().wrapping_add(self.keys.len().min(next as usize)));
    }
}

fn set_bits(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(at)
    })
}
