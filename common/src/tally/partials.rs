//! The way out for what a mapper or a combiner has added up.

use crate::{Emit, Key, Output, Result};

/// Takes an aggregate's partials, and writes each under the aggregate's key.
pub struct Partials<'o, 'a> {
    key: Key<'o>,
    out: &'o mut Output<'a>,
}

impl<'o, 'a> Partials<'o, 'a> {
    pub(crate) fn new(key: Key<'o>, out: &'o mut Output<'a>) -> Self {
        Self { key, out }
    }

    /// The key that they are written under.
    pub fn key(&self) -> Key<'o> {
        self.key
    }

    /// Takes partials for another key.
    pub fn under<'k>(&'k mut self, key: Key<'k>) -> Partials<'k, 'a> {
        Partials::new(key, self.out)
    }

    /// Writes one partial.
    #[inline]
    pub fn write(&mut self, partial: impl Emit) -> Result<()> {
        self.out.pair(self.key, partial)
    }
}
