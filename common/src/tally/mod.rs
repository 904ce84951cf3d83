//! Adding up inside the mapper. A record handed to Hadoop costs hundreds of times what it costs here.

mod aggregate;
mod counts;
mod queue;
mod table;
mod words;

pub use aggregate::{Aggregate, Partials};
pub use counts::{Count, CountOptions, Counts};
pub(crate) use queue::KeyQueue;
pub(crate) use table::{Table, reserve};
pub use words::WordCounts;

use crate::{Emit, Fields, Key, Output, Result};

/// An aggregate per key, in bounded memory. When it is full it writes its partials and starts anew,
/// so a key may come out several times. End with [`flush`](Self::flush).
pub struct Tally<A> {
    table: Table<A>,
    empty: A,
    heap_bytes: usize,
    memory: usize,
    key: Fields,
}

impl<A: Aggregate> Tally<A> {
    /// A tally of at most about `memory` bytes, in which each key starts as a copy of `empty`.
    pub fn new(empty: A, memory: usize) -> Self {
        // Entries are numbered in 32 bits.
        let memory = (memory as u64).min(16 << 30) as usize;
        Self { table: Table::new(memory), empty, heap_bytes: 0, memory, key: Fields::default() }
    }

    /// Adds `item` to the aggregate of `key`.
    #[inline(always)]
    pub fn add(&mut self, key: impl Emit, item: A::Item<'_>, out: &mut Output<'_>) -> Result<()> {
        self.update(key, |aggregate| aggregate.add(item), out)
    }

    #[inline(always)]
    fn update(
        &mut self,
        key: impl Emit,
        update: impl FnOnce(&mut A) -> Result<()>,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let text = match key.as_key() {
            Some(key) => key.0,
            None => self.key.render_key(&key)?,
        };
        let aggregate = self.table.value(text, || {
            let aggregate = self.empty.clone();
            self.heap_bytes += aggregate.heap_bytes();
            aggregate
        });
        let before = aggregate.heap_bytes();
        update(aggregate)?;
        self.heap_bytes = (self.heap_bytes + aggregate.heap_bytes()).saturating_sub(before);
        self.flush_if_full(out)
    }

    /// Calls `update` with the position and the aggregate of each of `keys`. It returns the heap
    /// bytes that it added.
    #[cfg(feature = "stats")]
    #[inline(always)]
    pub(crate) fn update_all(
        &mut self,
        keys: crate::Texts<'_>,
        update: impl Fn(usize, &mut A) -> usize,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let (known, mut added) = (self.table.len(), 0);
        self.table.update_all(
            keys,
            || self.empty.clone(),
            #[inline(always)]
            |at, aggregate| added += update(at, aggregate),
        );
        self.heap_bytes += added + (self.table.len() - known) * self.empty.heap_bytes();
        self.flush_if_full(out)
    }

    #[inline(always)]
    fn flush_if_full(&mut self, out: &mut Output<'_>) -> Result<()> {
        let memory = self.memory - out.held_bytes.min(self.memory / 2);
        if self.table.bytes() + self.heap_bytes > memory {
            self.flush(out)?;
            release_memory(self.memory, out);
        }
        Ok(())
    }

    /// Writes every key's partials, and empties the tally.
    #[inline(never)]
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.heap_bytes = 0;
        self.table.drain(|key, aggregate| out.partial(Key(key), aggregate))
    }
}

/// Hands a drained table's memory back at once. The allocator would wait, and the next table may
/// not fit the same holes. A launcher, which has other uses for it, is left to itself.
#[cfg_attr(not(feature = "mimalloc"), expect(unused_variables))]
fn release_memory(bytes: usize, out: &Output<'_>) {
    #[cfg(feature = "mimalloc")]
    if bytes >= 16 << 20 && !out.job().embedded {
        mimalloc::collect(true);
    }
}
