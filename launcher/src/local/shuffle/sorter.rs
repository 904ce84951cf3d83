//! One thread's way into the shuffle.

use super::batch::Batch;
use super::record::append;
use super::run::Run;
use super::spill::Spills;
use super::{CHUNK, Sorted, on_disk};
use crate::Result;
use crate::local::framing::Framing;
use crate::local::order::Order;

/// Takes a task's output and keeps it as sorted runs, within a memory budget.
pub struct Sorter<'a> {
    order: &'a Order,
    budget: usize,
    batch: Batch,
    runs: Vec<Run>,
    /// The size of `runs`.
    held: usize,
    spills: Spills,
    pub tally: Tally,
    /// The part of a sort key that is not in the record's line.
    tag: Vec<u8>,
}

/// What has gone through a sorter.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub records: u64,
    /// The size of the lines that will come out.
    pub bytes: u64,
    pub spilled_records: u64,
}

impl<'a> Sorter<'a> {
    pub fn new(order: &'a Order, budget: usize) -> Self {
        Self {
            order,
            budget: budget.max(64 << 10),
            batch: Batch::default(),
            runs: Vec::new(),
            held: 0,
            spills: Spills::default(),
            tally: Tally::default(),
            tag: Vec::new(),
        }
    }

    /// Adds a block of whole lines. They go to `partition`, or else where their keys say.
    pub fn add(&mut self, block: &[u8], framing: &Framing, partition: Option<usize>) -> Result<()> {
        let (untagged, verbatim) = (!self.order.has_tags(), framing.keeps_separator());
        let mut limit = self.batch_limit();
        if self.batch.size() >= CHUNK {
            self.batch.reserve(limit);
        }
        for line in tabmill::split::lines(block) {
            let (key, value) = framing.cut(line);
            let verbatim = verbatim && key.len() < line.len();
            let length = if verbatim { line.len() + 1 } else { framing.joined_len(key, value) };
            let write_line = |out: &mut Vec<u8>| {
                if verbatim {
                    let start = line.as_ptr().addr() - block.as_ptr().addr();
                    append(out, &block[start..], line.len());
                    out.push(b'\n');
                } else {
                    framing.join(key, value, out);
                }
            };
            if untagged {
                self.batch.push(key.len(), length, write_line);
            } else {
                let sort_key = self.order.write_tag(key, partition, &mut self.tag);
                self.batch.push(sort_key, self.tag.len() + length, |out| {
                    self.tag.iter().for_each(|&byte| out.push(byte));
                    write_line(out);
                });
            }
            self.tally.records += 1;
            self.tally.bytes += length as u64;
            if self.batch.size() >= limit {
                self.close_batch()?;
                limit = self.batch_limit();
            }
        }
        Ok(())
    }

    /// Sorts what is left.
    pub fn finish(mut self) -> Sorted<'a> {
        if !self.batch.is_empty() {
            self.runs.push(self.batch.take_sorted());
        }
        self.runs.extend(self.spills.into_runs());
        Sorted { order: self.order, runs: self.runs, tally: self.tally }
    }

    /// Batches fit the cache at first. They grow with the input, so that runs stay few.
    fn batch_limit(&self) -> usize {
        (self.held / 8).max(4 << 20).min(self.budget / 6)
    }

    #[cold]
    fn close_batch(&mut self) -> Result<()> {
        let run = self.batch.take_sorted();
        self.held += run.size() as usize;
        self.runs.push(run);
        // The next batch needs room for its two buffers and for its run.
        if self.held + 3 * self.batch_limit() > self.budget {
            self.held = 0;
            self.tally.spilled_records = self.tally.records;
            on_disk(self.spills.add(std::mem::take(&mut self.runs), self.budget / 4))?;
        }
        Ok(())
    }
}
