//! How partial results travel from mappers to reducers.
//!
//! Between any two programs they are lines of text. Where both are tabmill's, the mapper has an
//! [`Outbox`], which takes each record as it is written, and the reducer an [`Inbox`]. Between
//! these is the local engine's sort, or else Hadoop, which moves them in blocks.
//!
//! If the reducer can read them, partials are then packed too: machine words rather than decimals,
//! with no names and no checksum.

mod block;
mod block_sorter;
mod inbox;
#[cfg(test)]
mod tests;

use std::io::Write;

pub use self::block::MARK;
pub(crate) use self::block_sorter::BlockSorter;
pub use self::inbox::Inbox;
use crate::budget::Budget;
use crate::job::Report;
use crate::streaming::Settings;
use crate::{Emit, Input, Key, Output, Result, Task, Text};

/// The group and the name of the counter by which a reducer tells the launcher that it has read its
/// input as blocks. An executable with the [`MARK`] may also have a stage that is no [`Task`].
pub const UNPACKED: (&str, &str) = ("tabmill", "Reducers of packed blocks");

/// What an engine gives a task that runs in its own process.
pub struct Wiring<'a> {
    /// The settings that Hadoop would put in its environment.
    pub settings: Settings,
    /// Its part of the job's memory.
    pub budget: Budget,
    /// Where its pairs go, if not to `sink`.
    pub outbox: Option<Outbox<'a>>,
    /// Its output stream.
    pub sink: &'a mut dyn Write,
}

impl Wiring<'_> {
    /// Runs `task` on this thread. A panic is an error.
    pub fn run(self, task: impl Task, input: Input<'_>) -> Result<Report> {
        let Self { settings, budget, outbox, sink } = self;
        crate::task::execute(
            task,
            crate::JobContext::embedded(settings, Vec::new()),
            input,
            sink,
            |out| {
                out.context.budget = budget;
                out.outbox = outbox;
            },
        )
    }
}

/// Takes a mapper's pairs, in place of its output stream.
pub struct Outbox<'a> {
    /// Is given each record as a line, with its end, and the length of its key.
    pub send: &'a mut dyn FnMut(Text<'_>, usize) -> Result<()>,
    /// Whether partials may be packed. A packed value may hold any bytes, line ends too.
    pub packed: bool,
}

impl<'a> From<Inbox<'a>> for Input<'a> {
    fn from(inbox: Inbox<'a>) -> Self {
        let mut input = Self::new(std::iter::empty());
        input.inbox = Some(Box::new(inbox));
        input
    }
}

/// Whether `input` is an [`Inbox`] that is not empty.
pub fn has_records(input: &Input<'_>) -> bool {
    input.inbox.as_ref().is_some_and(|inbox| inbox.pair().is_some())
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
