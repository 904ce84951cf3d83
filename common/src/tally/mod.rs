//! Adding up inside the mapper. A record handed to Hadoop costs hundreds of times what it costs here.

mod aggregate;
mod counts;
mod table;
mod words;

pub use aggregate::{Aggregate, Partials};
pub use counts::{Count, CountOptions, Counts};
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
        self.heap_bytes = self.heap_bytes + aggregate.heap_bytes() - before;
        if self.is_full() { self.flush(out) } else { Ok(()) }
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.table.bytes() + self.heap_bytes > self.memory
    }

    /// Writes every key's partials, and empties the tally.
    #[inline(never)]
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.heap_bytes = 0;
        self.table.drain(|key, aggregate| out.partial(Key(key), aggregate))
    }
}
