//! A hash table from byte strings to group numbers, built for many look-ups of short keys.
//!
//! Keys are numbered in order of arrival, so frequent ones, which arrive early, share cache lines,
//! and so does the state that is kept under their numbers. A sparse index leads to the numbers. A
//! key of up to 15 bytes is compared as two integers; a longer one lives in an arena.

mod batch;

use std::hash::{BuildHasher, Hasher, RandomState};

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;

use crate::Text;
use crate::simd::prefetch;
use crate::size::DEFAULT_MEMORY;

/// A short key: its bytes, zeros, and its length in the last byte, which tells `a` from `a\0`.
/// A long key: its hash, then [`LONG`] and its offset in the arena.
type Packed = [u64; 2];

const LONGEST_SHORT: usize = 15;
const LENGTH_SHIFT: u32 = u64::BITS - 8;
const LONG: u64 = 1 << 63;

/// The bytes of the length before each key in the arena.
const LENGTH_BYTES: usize = size_of::<u32>();

const FIRST_INDEX_SLOTS: usize = 256;

/// An index with fewer slots stays in the cache, and so can afford to be very sparse.
const CACHED_INDEX_SLOTS: usize = 1 << 17;

/// A collision costs a mispredicted branch, so while memory allows the index has so many slots a key.
const CACHED_SLOTS_PER_KEY: usize = 16;
const SLOTS_PER_KEY: usize = 3;

/// A vector of more bytes is worth not moving again.
const SMALL_VECTOR: usize = 256 << 10;

/// How far a vector may pass its owner's memory before the owner notices.
const OVERSHOOT: usize = 1 << 20;

/// An index slot that leads nowhere.
const VACANT: u32 = u32::MAX;

/// How many keys ahead a slot is prefetched while the index is rebuilt.
const AHEAD: usize = 32;

/// Gives each different key a number.
pub struct KeyTable {
    /// Open addressing with linear probing. The length is a power of two.
    index: Vec<u32>,
    /// As bytes, so that a short key can be lent as text.
    keys: Vec<[[u8; 8]; 2]>,
    /// Long keys, each after its length as a `u32`.
    arena: Vec<u8>,
    /// Random, so that no input can be built to collide.
    seeds: [u64; 3],
    long_key_seeds: SharedSeed,
    /// The bytes that the caller means to keep the table within.
    pub memory: usize,
}

impl KeyTable {
    /// An empty table that means to stay within `memory` bytes.
    pub fn new(memory: usize) -> Self {
        let random = RandomState::new();
        let seeds = [0, 1, 2].map(|n| random.hash_one(n));
        Self {
            index: vec![VACANT; FIRST_INDEX_SLOTS],
            keys: Vec::new(),
            arena: Vec::new(),
            seeds,
            long_key_seeds: SharedSeed::from_u64(random.hash_one(3)),
            memory,
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    /// The memory in use.
    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.index) + size_of_val(&*self.keys) + self.arena.len()
    }

    /// The number of `key`. A new key gets the next one, which is the table's length so far.
    #[inline(always)]
    pub fn number(&mut self, key: Text<'_>) -> usize {
        let packed = self.pack(key);
        let likely = self.index[self.first_slot(packed)] as usize;
        if self
            .keys
            .get(likely)
            .map(|&key| words(key))
            .is_some_and(|[low, high]| low == packed[0] && high == packed[1])
        {
            return likely;
        }
        self.search_further(packed[0], packed[1], &key)
    }

    #[cold]
    #[inline(never)]
    fn search_further(&mut self, low: u64, high: u64, key: &[u8]) -> usize {
        self.search([low, high], key)
    }

    /// The number of `key`, if it has one.
    #[inline]
    pub fn get(&self, key: Text<'_>) -> Option<usize> {
        self.probe(self.pack(key), &key).ok()
    }

    /// The key that has `number`.
    #[inline]
    pub fn key(&self, number: usize) -> Text<'_> {
        let key = words(self.keys[number]);
        if key[1] & LONG != 0 {
            return long_key(&self.arena, key);
        }
        Text::within(
            self.keys[number..].as_flattened().as_flattened(),
            0..(key[1] >> LENGTH_SHIFT) as usize,
        )
    }

    /// Forgets all keys. The next ones may need the memory in other proportions, so it is freed.
    pub fn clear(&mut self) {
        (self.keys, self.arena) = (Vec::new(), Vec::new());
        self.index.fill(VACANT);
    }

    /// Forgets the newest key. No other was placed after it, so no search passes over its slot.
    pub(super) fn forget_newest(&mut self) {
        let Some(newest) = self.keys.pop() else { return };
        let mut slot = self.first_slot_of_stored(newest);
        while self.index[slot] as usize != self.keys.len() {
            slot = (slot + 1) & (self.index.len() - 1);
        }
        self.index[slot] = VACANT;
        if let [_, place @ (LONG..)] = words(newest) {
            self.arena.truncate((place & !LONG) as usize);
        }
    }

    #[inline]
    fn pack(&self, key: Text<'_>) -> Packed {
        if key.len() > LONGEST_SHORT {
            let mut hasher = FoldHasher::with_seed(self.seeds[2], &self.long_key_seeds);
            hasher.write(&key);
            // No key has this offset, so only `search` can find a long one.
            return [hasher.finish(), u64::MAX];
        }
        let bytes = key.head();
        [bytes as u64, (bytes >> 64) as u64 | (key.len() as u64) << LENGTH_SHIFT]
    }

    #[inline]
    fn hash(&self, [low, high]: Packed) -> u32 {
        let product = u128::from(low ^ self.seeds[0]) * u128::from(high ^ self.seeds[1]);
        // The middle bits of the folded product are the best mixed.
        ((product as u64 ^ (product >> 64) as u64) >> 24) as u32
    }

    #[inline]
    fn first_slot(&self, key: Packed) -> usize {
        self.hash(key) as usize & (self.index.len() - 1)
    }

    #[inline]
    fn first_slot_of_stored(&self, key: [[u8; 8]; 2]) -> usize {
        let [low, high] = words(key);
        self.first_slot([low, if high & LONG == 0 { high } else { u64::MAX }])
    }

    /// The number of the key, which is added if need be.
    #[inline(always)]
    fn search(&mut self, packed: Packed, key: &[u8]) -> usize {
        self.probe(packed, key).unwrap_or_else(|slot| self.insert(slot, packed, key))
    }

    /// The number of the key, or else the index slot where it belongs.
    #[inline(always)]
    fn probe(&self, [low, high]: Packed, key: &[u8]) -> Result<usize, usize> {
        let mask = self.index.len() - 1;
        let mut slot = self.first_slot([low, high]);
        while let Some(theirs) = self.keys.get(self.index[slot] as usize).copied().map(words) {
            let both_long = theirs[1] & high & LONG != 0;
            if theirs[0] == low
                && (theirs[1] == high || both_long && long_key(&self.arena, theirs) == *key)
            {
                return Ok(self.index[slot] as usize);
            }
            slot = (slot + 1) & mask;
        }
        Err(slot)
    }

    #[inline(never)]
    fn insert(&mut self, slot: usize, mut packed: Packed, key: &[u8]) -> usize {
        if key.len() > LONGEST_SHORT {
            packed[1] = LONG | self.arena.len() as u64;
            reserve(&mut self.arena, LENGTH_BYTES + key.len(), self.memory);
            self.arena.extend_from_slice(&(key.len() as u32).to_le_bytes());
            self.arena.extend_from_slice(key);
        }
        let number = self.keys.len();
        self.index[slot] = number as u32;
        reserve(&mut self.keys, 1, self.memory);
        self.keys.push(packed.map(u64::to_le_bytes));
        let is_cached = self.index.len() < CACHED_INDEX_SLOTS;
        let slots_per_key = if is_cached { CACHED_SLOTS_PER_KEY } else { SLOTS_PER_KEY };
        let sparse = number * slots_per_key > self.index.len()
            && self.bytes() + size_of_val(&*self.index) < self.memory;
        let is_three_quarters_full = number * 4 > self.index.len() * 3;
        if sparse || is_three_quarters_full {
            self.grow_index();
        }
        number
    }

    #[cold]
    fn grow_index(&mut self) {
        let slots = self.index.len() * 2;
        self.index.clear();
        reserve(&mut self.index, slots, self.memory);
        self.index.resize(slots, VACANT);
        for (number, &key) in self.keys.iter().enumerate() {
            if let Some(&later) = self.keys.get(number + AHEAD) {
                prefetch(self.index.as_ptr().wrapping_add(self.first_slot_of_stored(later)));
            }
            let mut slot = self.first_slot_of_stored(key);
            while self.index[slot] != VACANT {
                slot = (slot + 1) & (slots - 1);
            }
            self.index[slot] = number as u32;
        }
    }
}

#[inline]
fn words([low, high]: [[u8; 8]; 2]) -> Packed {
    [u64::from_le_bytes(low), u64::from_le_bytes(high)]
}

#[inline]
fn long_key(arena: &[u8], packed: Packed) -> Text<'_> {
    let start = (packed[1] & !LONG) as usize + LENGTH_BYTES;
    let len = arena[..start].last_chunk().map_or(0, |&len| u32::from_le_bytes(len));
    Text::within(arena, start..start + len as usize)
}

/// Makes room for `more` items. A vector that is no longer small takes all that it may need at once:
/// untouched memory is free, whereas moving it later would briefly need it twice.
#[inline]
pub(crate) fn reserve<T>(vector: &mut Vec<T>, more: usize, memory: usize) {
    let needed = vector.len() + more;
    if needed > vector.capacity() && needed * size_of::<T>() > SMALL_VECTOR {
        let ceiling = (memory.min(DEFAULT_MEMORY) + OVERSHOOT) / size_of::<T>();
        vector.reserve(more.max(ceiling.saturating_sub(vector.len())));
    }
}

#[cfg(test)]
mod tests;
