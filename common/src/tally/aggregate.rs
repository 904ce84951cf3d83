//! Adding up in a type of the task's own, which mappers, combiners and reducers share.

use super::{Accumulator, Groups, grow_column};
use crate::simd::prefetch;
use crate::text::Texts;
use crate::{Emit, Key, Output, Partials, Result, Text};

/// A key is looked for among so many of a line's first fields.
const KEY_FIELDS: usize = 4;

/// A summary of items that can be built in pieces, such as a count or a mean's sum and count.
///
/// Hadoop promises nothing about where input is split, the order of values or how often a combiner
/// runs, so none of these may change the result.
///
/// ```
/// use tabmill::{Aggregate, Partials, Result, Text};
///
/// #[derive(Clone, Default)]
/// struct Longest(usize);
///
/// impl Aggregate for Longest {
///     type Item<'a> = Text<'a>;
///
///     fn add(&mut self, item: Text) -> Result<()> {
///         self.merge(Self(item.len()))
///     }
///
///     fn merge(&mut self, other: Self) -> Result<()> {
///         self.0 = self.0.max(other.0);
///         Ok(())
///     }
///
///     fn write_partial(self, partials: &mut Partials) -> Result<()> {
///         partials.write(self.0)
///     }
///
///     fn read_partial(&self, partial: Text) -> Result<Self> {
///         partial.parse().map(Self)
///     }
/// }
/// ```
pub trait Aggregate: Clone {
    /// What is added.
    type Item<'a>;

    /// Adds one item.
    fn add(&mut self, item: Self::Item<'_>) -> Result<()>;

    /// Adds all that `other` holds.
    fn merge(&mut self, other: Self) -> Result<()>;

    /// Writes the aggregate as one value or, if it is large, as several that merge into it.
    fn write_partial(self, partials: &mut Partials<'_, '_>) -> Result<()>;

    /// Reads one such value. `self` serves only for any configuration that it carries.
    fn read_partial(&self, partial: Text<'_>) -> Result<Self>;

    /// The memory that the aggregate owns beyond its own size, for a tally to stay within bounds.
    /// It is asked for at every item, so it must be quick.
    #[inline]
    fn heap_bytes(&self) -> usize {
        0
    }
}

impl Output<'_> {
    /// Writes `aggregate` under `key`, for a combiner or reducer to merge.
    #[inline]
    pub fn partial(&mut self, key: Key<'_>, aggregate: impl Aggregate) -> Result<()> {
        aggregate.write_partial(&mut Partials::new(key, self))
    }
}

/// An aggregate per key, in bounded memory. When it is full it writes its partials and starts anew,
/// so a key may come out several times. End with [`flush`](Self::flush).
pub struct Tally<A>(Groups<Aggregates<A>>);

impl<A: Aggregate> Tally<A> {
    /// A tally of at most about `memory` bytes, in which each key starts as a copy of `empty`.
    pub fn new(empty: A, memory: usize) -> Self {
        Self(Groups::new(Aggregates { empty, column: Vec::new(), heap_bytes: 0 }, memory))
    }

    /// Adds `item` to the aggregate of `key`. A key whose first item fails is not kept.
    #[inline(always)]
    pub fn add(&mut self, key: impl Emit, item: A::Item<'_>, out: &mut Output<'_>) -> Result<()> {
        let known = self.0.table.len();
        let added = self.0.add(
            key,
            out,
            #[inline(always)]
            |all, group| {
                let aggregate = &mut all.column[group];
                let before = aggregate.heap_bytes();
                let added = aggregate.add(item);
                all.heap_bytes = (all.heap_bytes + aggregate.heap_bytes()).saturating_sub(before);
                added
            },
        );
        added.inspect_err(|_| self.keep_only(known))
    }

    /// Drops the one key that may have come after the first `known`.
    #[cold]
    fn keep_only(&mut self, known: usize) {
        let Groups { table, state, .. } = &mut self.0;
        if table.len() > known {
            table.forget_newest();
            let freed = state.column.pop().map_or(0, |aggregate| aggregate.heap_bytes());
            state.heap_bytes = state.heap_bytes.saturating_sub(freed);
        }
    }

    /// Prefetches the aggregates of the `coming` lines, which would else wait for memory one by one.
    ///
    /// Only the task knows their keys. But if a field of the line that it `added` last is a key,
    /// theirs are probably in the same field, and a wrong guess only costs time.
    #[inline(never)]
    pub(crate) fn prefetch(&self, added: Text<'_>, coming: Texts<'_>, spans: &mut Vec<[u32; 2]>) {
        let Groups { table, state, .. } = &self.0;
        if !table.is_beyond_cache() {
            return;
        }
        let mut fields = added.split_at_each(b'\t').take(KEY_FIELDS);
        let Some(index) = fields.position(|field| table.get(field).is_some()) else { return };
        spans.clear();
        spans.extend_from_slice(coming.spans);
        let tab = |[start, end]: [u32; 2]| {
            let rest = Text::within(coming.buffer, start as usize..end as usize);
            rest.find_any(*b"\t").map_or(end, |at| start + at as u32)
        };
        for _ in 0..index {
            spans.iter_mut().for_each(|span| span[0] = span[1].min(tab(*span) + 1));
        }
        spans.iter_mut().for_each(|span| span[1] = tab(*span));
        let keys = Texts { spans, ..coming };
        table.prefetch(keys, |group| prefetch(state.column.as_ptr().wrapping_add(group)));
    }

    /// Writes every key's partials, and empties the tally.
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.0.flush(out)
    }
}

struct Aggregates<A> {
    empty: A,
    column: Vec<A>,
    heap_bytes: usize,
}

impl<A: Aggregate> Accumulator for Aggregates<A> {
    fn grow(&mut self, groups: usize, expected: usize) {
        self.heap_bytes += (groups - self.column.len()) * self.empty.heap_bytes();
        grow_column(&mut self.column, groups, expected, || self.empty.clone());
    }

    #[inline]
    fn bytes(&self) -> usize {
        size_of_val(&*self.column) + self.heap_bytes
    }

    fn write_partials(&mut self, group: usize, partials: &mut Partials<'_, '_>) -> Result<()> {
        std::mem::replace(&mut self.column[group], self.empty.clone()).write_partial(partials)
    }

    fn clear(&mut self) {
        (self.column, self.heap_bytes) = (Vec::new(), 0);
    }
}
