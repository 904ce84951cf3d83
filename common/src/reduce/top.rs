//! The keys with the highest scores.

use std::collections::BinaryHeap;

use crate::budget::Budget;
use crate::size::DEFAULT_MEMORY;
use crate::sort::{Keys, Sorter};
use crate::{Count, Emit, Fields, Key, Output, Result, Score, Text};

impl Score for Count {
    fn write_rank(&self, bytes: &mut Vec<u8>) {
        self.0.write_rank(bytes);
    }
}

/// Keeps the `n` keys with the highest scores, each with its value. Ties go to the lower key.
pub struct Top {
    n: usize,
    /// The best so far, with the worst of them on top.
    kept: BinaryHeap<TopEntry>,
    kept_bytes: usize,
    /// Those that were kept until they outgrew the memory.
    spilled: Sorter,
    budget: Budget,
    offered: Fields,
    failure: Result<()>,
}

/// Better entries are lower.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TopEntry {
    /// The inverted rank, and then the key.
    order: Box<[u8]>,
    /// The length of the rank in four bytes, and then the value.
    rest: Box<[u8]>,
}

impl TopEntry {
    /// With its place in a heap that doubles, and the allocator's rounding.
    fn bytes(&self) -> usize {
        3 * size_of::<Self>() + self.order.len() + self.rest.len()
    }
}

impl Top {
    /// Starts with no keys.
    pub fn new(n: usize) -> Self {
        Self::within(n, &Budget::new(DEFAULT_MEMORY))
    }

    /// The same, taking half of `budget`. What does not fit is sorted on disk.
    pub fn within(n: usize, budget: &Budget) -> Self {
        // A quarter for the heap, and a quarter for the sorter.
        let budget = budget.divide(4);
        Self {
            n,
            kept: BinaryHeap::new(),
            kept_bytes: 0,
            spilled: Sorter::new(budget.clone()),
            budget,
            offered: Fields::default(),
            failure: Ok(()),
        }
    }

    /// Considers one more key. Any failure is kept for [`write`](Self::write).
    #[inline]
    pub fn offer(&mut self, key: Key<'_>, score: impl Score, value: impl Emit) {
        let order = &mut self.offered.bytes;
        order.clear();
        score.write_rank(order);
        order.iter_mut().for_each(|byte| *byte = !*byte);
        let rank_len = order.len();
        key.append_to(order);
        let is_better = |worst: &TopEntry| **order < *worst.order;
        if self.failure.is_ok()
            && (self.kept.len() < self.n || self.kept.peek().is_some_and(is_better))
        {
            self.failure = self.keep(rank_len, value);
        }
    }

    fn keep(&mut self, rank_len: usize, value: impl Emit) -> Result<()> {
        let order_len = self.offered.bytes.len();
        self.offered.bytes.extend((rank_len as u32).to_le_bytes());
        value.emit(&mut self.offered)?;
        let (order, rest) = self.offered.bytes.split_at(order_len);
        let entry = TopEntry { order: order.into(), rest: rest.into() };
        self.kept_bytes += entry.bytes();
        self.kept.push(entry);
        if self.kept.len() > self.n {
            self.kept_bytes -= self.kept.pop().map_or(0, |worst| worst.bytes());
        }
        if self.kept_bytes > self.budget.share() { self.spill() } else { Ok(()) }
    }

    fn spill(&mut self) -> Result<()> {
        self.kept_bytes = 0;
        self.kept.drain().try_for_each(|entry| self.spilled.push(&entry.order, &entry.rest))
    }

    /// Writes the keys and their values, highest score first.
    pub fn write(mut self, out: &mut Output<'_>) -> Result<()> {
        self.spill()?;
        self.failure?;
        let sorted = self.spilled.finish();
        let merge_buffers = self.budget.share() / 4;
        let mut merge = sorted.merge(&Keys::default(), merge_buffers)?;
        for _ in 0..self.n {
            let Some(record) = merge.record() else { break };
            let (&rank_len, value) = record.value().split_first_chunk().expect("we wrote it");
            let key = &record.key()[u32::from_le_bytes(rank_len) as usize..];
            out.pair(Key(Text::new(key)), Key(Text::new(value)))?;
            merge.advance()?;
        }
        Ok(())
    }
}
