//! The one definition of adding up, shared by mappers, combiners and reducers.

use crate::{Emit, Key, Output, Result, Text};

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
    #[inline(always)]
    fn heap_bytes(&self) -> usize {
        0
    }
}

/// Takes an aggregate's partials, and writes each under the aggregate's key.
pub struct Partials<'o, 'a> {
    key: Key<'o>,
    pub(crate) out: &'o mut Output<'a>,
}

impl Partials<'_, '_> {
    /// Writes one partial.
    #[inline(always)]
    pub fn write(&mut self, partial: impl Emit) -> Result<()> {
        self.out.pair(self.key, partial)
    }
}

impl Output<'_> {
    /// Writes `aggregate` under `key`, for a combiner or reducer to merge.
    #[inline(always)]
    pub fn partial(&mut self, key: Key<'_>, aggregate: impl Aggregate) -> Result<()> {
        aggregate.write_partial(&mut Partials { key, out: self })
    }
}
