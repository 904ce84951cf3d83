//! A hash table from byte strings to values, built for many look-ups of short keys.
//!
//! Entries lie side by side in order of arrival, so frequent keys, which arrive early, share cache
//! lines. A sparse index of entry numbers leads to them. A key of up to 15 bytes lives in its entry
//! and is compared as two integers; a longer one lives in an arena.

use std::hash::{BuildHasher, Hasher, RandomState};
use std::hint::black_box;

use foldhash::fast::FixedState;

use crate::text::LOW_BYTES;
use crate::{DEFAULT_MEMORY, Result, Text, Texts};

/// A short key: its bytes, zeros, and its length in the last byte, which tells `a` from `a\0`.
/// A long key: its hash, then [`LONG`] and its offset in the arena.
type Packed = [u64; 2];

const LONGEST_SHORT: usize = 15;
const LONG: u64 = 1 << 63;

/// An index slot that leads nowhere.
const VACANT: u32 = u32::MAX;

/// The keys whose cache misses overlap.
const BATCH: usize = 128;

/// With more entries than this, look-ups start to miss the cache.
const CACHED_ENTRIES: usize = 1 << 15;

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
    /// The bytes that the caller means to keep the table within.
    memory: usize,
}

impl<V> Table<V> {
    pub fn new(memory: usize) -> Self {
        let random = RandomState::new();
        let seeds = [0, 1, 2].map(|n| random.hash_one(n));
        Self { index: vec![VACANT; 256], entries: Vec::new(), arena: Vec::new(), seeds, memory }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The memory in use.
    #[inline(always)]
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.index) + size_of_val(&*self.entries) + self.arena.len()
    }

    /// Whether [`update_all`](Self::update_all) now beats one look-up at a time.
    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.entries.len() > CACHED_ENTRIES
    }

    /// The value of `key`, which `empty` makes if the key is new.
    #[inline(always)]
    pub fn value(&mut self, key: Text<'_>, empty: impl FnOnce() -> V) -> &mut V {
        let packed = self.pack(key);
        let hash = self.hash(packed);
        let number = self.settle(self.first_candidate(hash), packed, hash, || key, empty);
        &mut self.entries[number].value
    }

    #[inline(always)]
    #[cfg(feature = "rows")]
    pub fn get(&self, key: Text<'_>) -> Option<&V> {
        let packed = self.pack(key);
        self.probe(packed, self.hash(packed), &key).ok().map(|number| &self.entries[number].value)
    }

    /// Calls `update` on the value of each of `keys`.
    #[inline(always)]
    pub fn update_all(
        &mut self,
        keys: Texts<'_>,
        empty: impl Fn() -> V,
        mut update: impl FnMut(&mut V) -> Result<()>,
    ) -> Result<()> {
        if !self.is_large() {
            return keys.iter().try_for_each(|key| update(self.value(key, &empty)));
        }
        let (mut packed, mut hashes, mut candidates) = ([[0; 2]; BATCH], [0; BATCH], [0; BATCH]);
        for spans in keys.spans.chunks(BATCH) {
            let batch = Texts { spans, ..keys };
            // Each pass's loads are independent of one another, so the CPU has many under way at once.
            for ((key, packed), hash) in batch.iter().zip(&mut packed).zip(&mut hashes) {
                *packed = self.pack(key);
                *hash = self.hash(*packed);
            }
            for (candidate, &hash) in candidates.iter_mut().zip(&hashes[..spans.len()]) {
                *candidate = self.first_candidate(hash);
            }
            let last = self.entries.len() - 1;
            black_box(
                candidates[..spans.len()]
                    .iter()
                    .fold(0, |sum, &number| sum ^ self.entries[last.min(number as usize)].key[1]),
            );
            for at in 0..spans.len() {
                let number =
                    self.settle(candidates[at], packed[at], hashes[at], || batch.get(at), &empty);
                update(&mut self.entries[number].value)?;
            }
        }
        Ok(())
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
        // The next keys may be of another length, and need the memory that these had for other parts.
        *self = Self::new(self.memory);
        result
    }

    #[inline(always)]
    fn pack(&self, key: Text<'_>) -> Packed {
        if key.len() > LONGEST_SHORT {
            let mut hasher = FixedState::with_seed(self.seeds[2]).build_hasher();
            hasher.write(&key);
            // No entry has this offset, so only `search` can find a long key.
            return [hasher.finish(), u64::MAX];
        }
        let bytes = u128::from_le_bytes(key.peek()) & LOW_BYTES[key.len()];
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

    /// The number of the key's entry, which is nearly always `candidate`.
    #[inline(always)]
    fn settle<'k>(
        &mut self,
        candidate: u32,
        packed: Packed,
        hash: u32,
        key: impl FnOnce() -> Text<'k>,
        empty: impl FnOnce() -> V,
    ) -> usize {
        match self.entries.get(candidate as usize) {
            Some(entry) if entry.key[0] == packed[0] && entry.key[1] == packed[1] => {
                candidate as usize
            }
            _ => self.search(packed[0], packed[1], hash, key().as_bytes(), empty),
        }
    }

    #[inline(never)]
    fn search(
        &mut self,
        low: u64,
        high: u64,
        hash: u32,
        key: &[u8],
        empty: impl FnOnce() -> V,
    ) -> usize {
        self.probe([low, high], hash, key)
            .unwrap_or_else(|slot| self.insert(slot, [low, high], key, empty()))
    }

    /// The number of the key's entry, or else the index slot where it belongs.
    #[inline(always)]
    fn probe(&self, [low, high]: Packed, hash: u32, key: &[u8]) -> Result<usize, usize> {
        let mask = self.index.len() - 1;
        let mut slot = hash as usize & mask;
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

    fn insert(&mut self, slot: usize, mut packed: Packed, key: &[u8], value: V) -> usize {
        if key.len() > LONGEST_SHORT {
            packed[1] = LONG | self.arena.len() as u64;
            reserve(&mut self.arena, 4 + key.len(), self.memory);
            self.arena.extend_from_slice(&(key.len() as u32).to_le_bytes());
            self.arena.extend_from_slice(key);
        }
        let number = self.entries.len();
        self.index[slot] = number as u32;
        reserve(&mut self.entries, 1, self.memory);
        self.entries.push(Entry { key: packed, value });
        // A collision costs a mispredicted branch, so the index stays sparse while memory allows.
        let sparse =
            number * 4 > self.index.len() && self.bytes() + size_of_val(&*self.index) < self.memory;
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
