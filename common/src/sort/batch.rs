//! Records in the order in which they came: few enough to be sorted within the CPU's cache.

use super::record::{self, Prefix, Record};
use super::run::{Index, Run};
use crate::simd::prefetch;
use crate::text::PADDING;

const RUN_BYTES_PER_INDEX_BYTE: usize = 16;

/// In records.
const PREFETCH_DISTANCE: usize = 16;

#[derive(Default)]
pub struct Batch {
    records: Vec<u8>,
    entries: Vec<SortEntry>,
}

/// What is moved about in place of a record.
#[derive(Clone, Copy)]
struct SortEntry {
    prefix: Prefix,
    offset: usize,
}

impl Batch {
    /// The bytes in use.
    #[inline]
    pub fn size(&self) -> usize {
        self.records.len() + size_of_val(&*self.entries)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Makes room for a batch of `size` bytes. Growing step by step would touch twice the memory.
    pub fn reserve(&mut self, size: usize) {
        self.records.reserve(size.saturating_sub(self.records.len()));
        self.entries
            .reserve((size / size_of::<SortEntry>() + 1).saturating_sub(self.entries.len()));
    }

    /// Adds a record whose body, of `body` bytes that start with `key` bytes, `write` appends.
    #[inline]
    pub fn push(&mut self, key: usize, body: usize, write: impl FnOnce(&mut Vec<u8>)) {
        let offset = self.records.len();
        record::write_header(&mut self.records, key, body);
        write(&mut self.records);
        self.entries.push(SortEntry { prefix: Prefix::END, offset });
    }

    /// Moves the records, in order, to a run of their own.
    pub fn take_sorted(&mut self) -> Run {
        self.sort();
        let mut sorted = Vec::with_capacity(self.records.len() + PADDING);
        let mut index =
            Index::new(self.records.len() as u64, self.records.len() / RUN_BYTES_PER_INDEX_BYTE);
        for (position, entry) in self.entries.iter().enumerate() {
            fetch_ahead(&self.records, &self.entries, position);
            let record = Record::at(&self.records[entry.offset..]);
            index.note(record, sorted.len() as u64);
            record.copy_to(&mut sorted);
        }
        self.entries.clear();
        self.records.clear();
        Run::in_memory(sorted, index)
    }

    /// Sorts on the first seven bytes of the keys, then each group of ties on the next seven,
    /// and so on. Every comparison is between integers, however much the keys have in common.
    fn sort(&mut self) {
        let mut pending = vec![(&mut self.entries[..], 0)];
        while let Some((entries, depth)) = pending.pop() {
            for position in 0..entries.len() {
                fetch_ahead(&self.records, entries, position);
                let entry = &mut entries[position];
                entry.prefix = Record::at(&self.records[entry.offset..]).prefix(depth);
            }
            entries.sort_unstable_by_key(|entry| entry.prefix);
            let ties = entries
                .chunk_by_mut(|a, b| a.prefix == b.prefix)
                .filter(|group| group.len() > 1 && group[0].prefix.is_cut());
            pending.extend(ties.map(|group| (group, depth + Prefix::BYTES)));
        }
    }
}

/// Asks for the record that will be needed a little after the one at `position`.
#[inline]
fn fetch_ahead(records: &[u8], entries: &[SortEntry], position: usize) {
    if let Some(later) = entries.get(position + PREFETCH_DISTANCE) {
        prefetch(records.as_ptr().wrapping_add(later.offset));
        prefetch(records.as_ptr().wrapping_add(later.offset + PADDING));
    }
}
