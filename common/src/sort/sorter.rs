//! One thread's way into a sort.

use super::batch::Batch;
use super::run::Run;
use super::spill::Spills;
use super::{Sorted, on_disk};
use crate::budget::Budget;
use crate::{Result, Text};

/// Less than this would make more runs than is of any use.
const LEAST_MEMORY: usize = 64 << 10;

/// A batch of this size is sorted within the CPU's cache.
const CACHED_BATCH: usize = 4 << 20;

/// A batch that has come this far is given all its room at once.
const SMALL_BATCH: usize = 128 << 10;

/// Batches grow with the input, to this fraction of what is held, so that runs stay few.
const HELD_PER_BATCH: usize = 8;

/// A batch needs room for its two buffers and for its run.
const COPIES_OF_A_BATCH: usize = 3;

/// Takes records and keeps them as sorted runs, within a memory budget.
pub struct Sorter {
    budget: Budget,
    batch: Batch,
    /// The size at which the batch is next looked at.
    checkpoint: usize,
    runs: Vec<Run>,
    /// The size of `runs`.
    held: usize,
    spills: Spills,
    records: u64,
    spilled_records: u64,
}

impl Sorter {
    /// A sorter that keeps within its share of `budget`.
    pub fn new(budget: Budget) -> Self {
        Self {
            budget,
            batch: Batch::default(),
            checkpoint: 0,
            runs: Vec::new(),
            held: 0,
            spills: Spills::default(),
            records: 0,
            spilled_records: 0,
        }
    }

    /// Adds a record.
    pub fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.push_with(key.len(), key.len() + value.len(), |body| {
            body.extend_from_slice(key);
            body.extend_from_slice(value);
        })
    }

    /// Adds a record that is `tag` and then `text`, and whose first `key_len` bytes are its key.
    #[inline]
    pub fn push_tagged(&mut self, tag: &[u8], text: Text<'_>, key_len: usize) -> Result<()> {
        self.push_with(key_len, tag.len() + text.len(), |body| {
            tag.iter().for_each(|&byte| body.push(byte));
            text.append_to(body);
        })
    }

    /// Adds a record of `len` bytes, which `write` appends. Its first `key_len` are its key.
    #[inline]
    pub fn push_with(
        &mut self,
        key_len: usize,
        len: usize,
        write: impl FnOnce(&mut Vec<u8>),
    ) -> Result<()> {
        self.batch.push(key_len, len, write);
        self.records += 1;
        if self.batch.size() >= self.checkpoint { self.make_room() } else { Ok(()) }
    }

    /// How many records have been added.
    pub fn records(&self) -> u64 {
        self.records
    }

    /// Sorts what is left.
    pub fn finish(mut self) -> Sorted {
        if !self.batch.is_empty() {
            self.runs.push(self.batch.take_sorted());
        }
        self.runs.extend(self.spills.into_runs());
        Sorted { runs: self.runs, records: self.records, spilled_records: self.spilled_records }
    }

    #[cold]
    fn make_room(&mut self) -> Result<()> {
        let memory = self.budget.share().max(LEAST_MEMORY);
        let (largest_batch, merge_buffers) = (memory / (2 * COPIES_OF_A_BATCH), memory / 4);
        let batch_limit =
            |held: usize| (held / HELD_PER_BATCH).max(CACHED_BATCH).min(largest_batch);
        if self.batch.size() >= batch_limit(self.held) {
            let run = self.batch.take_sorted();
            self.held += run.size() as usize;
            self.runs.push(run);
            if self.held + COPIES_OF_A_BATCH * batch_limit(self.held) > memory {
                (self.held, self.spilled_records) = (0, self.records);
                self.spills.add(std::mem::take(&mut self.runs), merge_buffers).map_err(on_disk)?;
                crate::budget::release_freed(memory);
            }
        }
        self.checkpoint = batch_limit(self.held);
        match self.checkpoint > SMALL_BATCH && self.batch.size() < SMALL_BATCH {
            true => self.checkpoint = SMALL_BATCH,
            false => self.batch.reserve(self.checkpoint),
        }
        Ok(())
    }
}
