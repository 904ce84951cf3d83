//! A hash table from byte strings to values, built for many look-ups of short keys.
//!
//! Entries lie side by side in order of arrival, so frequent keys, which arrive early, share cache
//! lines. A sparse index of entry numbers leads to them. A key of up to 15 bytes lives in its entry
//! and is compared as two integers; a longer one lives in an arena.

mod batch;

use std::hash::{BuildHasher, Hasher, RandomState};

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;

use crate::{DEFAULT_MEMORY, Result, Text};

/// A short key: its bytes, zeros, and its length in the last byte, which tells `a` from `a\0`.
/// A long key: its hash, then [`LONG`] and its offset in the arena.
type Packed = [u64; 2];

const LONGEST_SHORT: usize = 15;
const LONG: u64 = 1 << 63;

/// An index slot that leads nowhere.
const VACANT: u32 = u32::MAX;

struct Entry<V> {
    key: Packed,
    value: V,
}

pub(crate) struct Table<V> {
    /// Open addressing with linear probing. The length is a power of two.
    index: Vec<u32>,
    entries: Vec<Entry<V>>,
    /// Long keys, each after its length as a `u32`.
    arena: Vec<u8>,
    /// Random, so that no input can be built to collide.
    seeds: [u64; 3],
    long_key_seeds: SharedSeed,
    /// The bytes that the caller means to keep the table within.
    memory: usize,
    lookups: Option<Box<batch::Lookups>>,
}

impl<V> Table<V> {
    pub fn new(memory: usize) -> Self {
        let random = RandomState::new();
        let seeds = [0, 1, 2].map(|n| random.hash_one(n));
        Self {
            index: vec![VACANT; 256],
            entries: Vec::new(),
            arena: Vec::new(),
            seeds,
            long_key_seeds: SharedSeed::from_u64(random.hash_one(3)),
            memory,
            lookups: None,
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The memory in use.
    #[inline(always)]
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.index) + size_of_val(&*self.entries) + self.arena.len()
    }

    /// The value of `key`, which `empty` makes if the key is new.
    #[inline(always)]
    pub fn value(&mut self, key: Text<'_>, empty: impl FnOnce() -> V) -> &mut V {
        let number = self.search(self.pack(key), &key, empty);
        &mut self.entries[number].value
    }

    #[inline(always)]
    #[cfg(feature = "rows")]
    pub fn get(&self, key: Text<'_>) -> Option<&V> {
        self.probe(self.pack(key), &key).ok().map(|number| &self.entries[number].value)
    }

    /// Hands over every key and value in order of arrival, and leaves the table empty.
    pub fn drain(&mut self, mut each: impl FnMut(Text<'_>, V) -> Result<()>) -> Result<()> {
        let result = self.entries.drain(..).try_for_each(|Entry { key, value }| {
            if key[1] & LONG != 0 {
                return each(long_key(&self.arena, key), value);
            }
            let mut bytes = [0; 32];
            bytes[..8].copy_from_slice(&key[0].to_le_bytes());
            bytes[8..16].copy_from_slice(&key[1].to_le_bytes());
            each(Text::within(&bytes, 0..usize::from(bytes[LONGEST_SHORT])), value)
        });
        // The next keys may be of another length, and need this memory in other proportions.
        (self.entries, self.arena) = (Vec::new(), Vec::new());
        self.index.fill(VACANT);
        result
    }

    #[inline(always)]
    fn pack(&self, key: Text<'_>) -> Packed {
        if key.len() > LONGEST_SHORT {
            let mut hasher = FoldHasher::with_seed(self.seeds[2], &self.long_key_seeds);
            hasher.write(&key);
            // No entry has this offset, so only `search` can find a long key.
            return [hasher.finish(), u64::MAX];
        }
        let bytes = key.head();
        [bytes as u64, (bytes >> 64) as u64 | (key.len() as u64) << 56]
    }

    #[inline(always)]
    fn hash(&self, [low, high]: Packed) -> u32 {
        let product = u128::from(low ^ self.seeds[0]) * u128::from(high ^ self.seeds[1]);
        ((product as u64 ^ (product >> 64) as u64) >> 24) as u32
    }

    #[inline(always)]
    fn first_candidate(&self, hash: u32) -> u32 {
        self.index[hash as usize & (self.index.len() - 1)]
    }

    /// The number of the key's entry, which is made if need be.
    #[inline(always)]
    fn search(&mut self, packed: Packed, key: &[u8], empty: impl FnOnce() -> V) -> usize {
        self.probe(packed, key).unwrap_or_else(|slot| self.insert(slot, packed, key, empty))
    }

    /// The number of the key's entry, or else the index slot where it belongs.
    #[inline(always)]
    fn probe(&self, [low, high]: Packed, key: &[u8]) -> Result<usize, usize> {
        let mask = self.index.len() - 1;
        let mut slot = self.hash([low, high]) as usize & mask;
        while let Some(entry) = self.entries.get(self.index[slot] as usize) {
            let both_long = entry.key[1] & high & LONG != 0;
            if entry.key[0] == low
                && (entry.key[1] == high || both_long && long_key(&self.arena, entry.key) == *key)
            {
                return Ok(self.index[slot] as usize);
            }
            slot = (slot + 1) & mask;
        }
        Err(slot)
    }

    #[inline(never)]
    fn insert(
        &mut self,
        slot: usize,
        mut packed: Packed,
        key: &[u8],
        empty: impl FnOnce() -> V,
    ) -> usize {
        if key.len() > LONGEST_SHORT {
            packed[1] = LONG | self.arena.len() as u64;
            reserve(&mut self.arena, 4 + key.len(), self.memory);
            self.arena.extend_from_slice(&(key.len() as u32).to_le_bytes());
            self.arena.extend_from_slice(key);
        }
        let number = self.entries.len();
        self.index[slot] = number as u32;
        reserve(&mut self.entries, 1, self.memory);
        self.entries.push(Entry { key: packed, value: empty() });
        // A collision costs a mispredicted branch, so the index stays sparse while memory allows.
        let slots_per_entry = if self.index.len() < 1 << 17 { 16 } else { 3 };
        let sparse = number * slots_per_entry > self.index.len()
            && self.bytes() + size_of_val(&*self.index) < self.memory;
        if sparse || number * 4 > self.index.len() * 3 {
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
        for (number, &Entry { key: [low, high], .. }) in self.entries.iter().enumerate() {
            let mut slot = self.hash([low, if high & LONG == 0 { high } else { u64::MAX }])
                as usize
                & (slots - 1);
            while self.index[slot] != VACANT {
                slot = (slot + 1) & (slots - 1);
            }
            self.index[slot] = number as u32;
        }
    }
}

#[inline(always)]
fn long_key(arena: &[u8], packed: Packed) -> Text<'_> {
    let start = (packed[1] & !LONG) as usize + 4;
    let len = arena[..start].last_chunk().map_or(0, |&len| u32::from_le_bytes(len));
    Text::within(arena, start..start + len as usize)
}

/// Makes room for `more` items. A vector that is no longer small takes all that it may need at once:
/// untouched memory is free, whereas moving it later would briefly need it twice.
#[inline(always)]
pub(crate) fn reserve<T>(vector: &mut Vec<T>, more: usize, memory: usize) {
    let needed = vector.len() + more;
    if needed > vector.capacity() && needed * size_of::<T>() > 256 << 10 {
        let ceiling = (memory.min(DEFAULT_MEMORY) + (1 << 20)) / size_of::<T>();
        vector.reserve(more.max(ceiling.saturating_sub(vector.len())));
    }
}

#[cfg(test)]
mod tests;
