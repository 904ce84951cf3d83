//! Many look-ups at once, as a pipeline.
//!
//! A look-up in a large table waits twice for memory: for the index, then for the key. So keys go
//! through three stages a step apart, and each stage prefetches what the next will need.

use std::ops::Range;

use super::{LONG, Packed, Table, words};
use crate::Texts;
use crate::simd::prefetch;

/// The keys that a stage takes at a time.
pub(super) const STEP: usize = 32;

/// The keys in one run of the pipeline.
const BATCH: usize = 1024;

/// Up to this size, the keys in frequent use stay in cache and prefetching only costs.
pub(super) const CACHE: usize = 8 << 20;

/// Up to this size all keys do. Between the two, it depends on how evenly keys are spread. Where a
/// few are frequent, they came early and found their first slot free, so misses are rare.
const NEAR_CACHE: usize = 512 << 10;

/// The state of each key in the pipeline.
pub(super) struct Lookups {
    keys: [Packed; BATCH],
    /// The keys whose likely number was not theirs.
    misses: [u16; BATCH],
    /// Whether there were many in the last batch.
    missed_often: bool,
}

impl Table {
    /// Puts the [number](Self::number) of each of `keys` in `numbers`.
    pub fn number_all(&mut self, keys: Texts<'_>, numbers: &mut Vec<u32>) {
        let fresh = || Box::new(Lookups { keys: [[0; 2]; _], misses: [0; _], missed_often: false });
        let mut lookups = self.lookups.take().unwrap_or_else(fresh);
        numbers.resize(keys.spans.len(), 0);
        for (spans, numbers) in keys.spans.chunks(BATCH).zip(numbers.chunks_mut(BATCH)) {
            let batch = Texts { spans, ..keys };
            let missed = match self.bytes() > if lookups.missed_often { NEAR_CACHE } else { CACHE }
            {
                true => self.find_likely::<true>(batch, numbers, &mut lookups),
                false => self.find_likely::<false>(batch, numbers, &mut lookups),
            };
            lookups.missed_often = missed > spans.len() / 20;
            for at in lookups.misses[..missed].iter().map(|&at| usize::from(at)) {
                numbers[at] = self.search(lookups.keys[at], batch.get(at).as_bytes()) as u32;
            }
        }
        self.lookups = Some(lookups);
    }

    /// Runs the pipeline, and returns the number of misses. No stage branches on what it loads.
    /// `numbers` hold first each key's hash, and then its likely number.
    #[inline(always)]
    fn find_likely<const LARGE: bool>(
        &self,
        batch: Texts<'_>,
        numbers: &mut [u32],
        lookups: &mut Lookups,
    ) -> usize {
        let Lookups { keys, misses, .. } = lookups;
        let (len, step) = (batch.spans.len(), if LARGE { STEP } else { BATCH / 4 });
        let mut missed = 0;
        for end in (step..len + 3 * step).step_by(step) {
            let stage = |behind: usize| -> Range<usize> {
                end.saturating_sub((behind + 1) * step).min(len)
                    ..end.saturating_sub(behind * step).min(len)
            };
            let texts = Texts { spans: &batch.spans[stage(0)], ..batch }.iter();
            for ((text, key), number) in texts.zip(&mut keys[stage(0)]).zip(&mut numbers[stage(0)])
            {
                *key = self.pack(text);
                *number = self.hash(*key);
                if LARGE {
                    prefetch(
                        self.index.as_ptr().wrapping_add(*number as usize & (self.index.len() - 1)),
                    );
                }
            }
            for number in &mut numbers[stage(1)] {
                *number = self.first_candidate(*number);
                if LARGE {
                    self.prefetch_key(*number);
                }
            }
            let missed_before = missed;
            for ((at, key), &number) in stage(2).zip(&keys[stage(2)]).zip(&numbers[stage(2)]) {
                let theirs = self.key_of(number);
                misses[missed % BATCH] = at as u16;
                missed += usize::from((theirs[0] ^ key[0]) | (theirs[1] ^ key[1]) != 0);
            }
            if LARGE {
                for at in misses[missed_before..missed].iter().map(|&at| usize::from(at)) {
                    self.prefetch_search(keys[at], numbers[at]);
                }
            }
        }
        missed
    }

    /// The key that has `number`. If there is none, some other key, or one that equals no key.
    #[inline(always)]
    fn key_of(&self, number: u32) -> Packed {
        let last = self.keys.len().wrapping_sub(1);
        self.keys.get(last.min(number as usize)).map_or([0, LONG], |&key| words(key))
    }

    #[inline(always)]
    fn prefetch_key(&self, number: u32) {
        // Prefetching an unmapped address is slow, so a vacant slot stands for the table's end.
        prefetch(self.keys.as_ptr().wrapping_add(self.keys.len().min(number as usize)));
    }

    /// Prefetches what a search looks at next: the likely key's bytes, or the next slot's key.
    #[inline(always)]
    fn prefetch_search(&self, key: Packed, likely: u32) {
        let offset = ((self.key_of(likely)[1] ^ LONG) as usize).min(self.arena.len());
        prefetch(self.arena.as_ptr().wrapping_add(offset));
        prefetch(self.arena.as_ptr().wrapping_add(offset + 48));
        self.prefetch_key(self.first_candidate(self.hash(key).wrapping_add(1)));
    }
}
