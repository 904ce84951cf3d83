//! How partial results travel from mappers to reducers.
//!
//! Between processes they are lines of text. Within one process the engine gives a mapper an
//! [`Outbox`], which takes each record as it is written. If the reducer can read them, partials are
//! then packed: machine words rather than decimals, with no names and no checksum.

use crate::{Emit, Key, Output, Result, Text};

/// Takes an in-process mapper's pairs, in place of its output stream.
pub struct Outbox<'a> {
    /// Is given each record as a line, with its end, and the length of its key.
    pub send: &'a mut dyn FnMut(Text<'_>, usize) -> Result<()>,
    /// Whether partials may be packed. A packed value may hold any bytes, line ends too.
    pub packed: bool,
}

/// Takes an aggregate's partials, and writes each under the aggregate's key.
pub struct Partials<'o, 'a> {
    pub(crate) key: Key<'o>,
    pub(crate) out: &'o mut Output<'a>,
}

impl<'o, 'a> Partials<'o, 'a> {
    pub(crate) fn new(key: Key<'o>, out: &'o mut Output<'a>) -> Self {
        Self { key, out }
    }

    /// Writes one partial.
    #[inline(always)]
    pub fn write(&mut self, partial: impl Emit) -> Result<()> {
        self.out.pair(self.key, partial)
    }
}
