//! How partial results travel from mappers to reducers.
//!
//! Between processes they are lines of text. Within one process the engine gives a mapper an
//! [`Outbox`], which takes each record as it is written. If the reducer can read them, partials are
//! then packed: machine words rather than decimals, with no names and no checksum. It gets them
//! through an [`Inbox`], straight from the sort.

use std::io::Write;

use crate::budget::Budget;
use crate::job::Report;
use crate::sort::Merge;
use crate::streaming::Settings;
use crate::{Emit, Error, Input, Key, Output, Result, Task, Text};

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

/// Takes an in-process mapper's pairs, in place of its output stream.
pub struct Outbox<'a> {
    /// Is given each record as a line, with its end, and the length of its key.
    pub send: &'a mut dyn FnMut(Text<'_>, usize) -> Result<()>,
    /// Whether partials may be packed. A packed value may hold any bytes, line ends too.
    pub packed: bool,
}

/// The sorted records for an in-process reducer. Each is a tag, a key, TAB, a value and LF.
pub struct Inbox<'a> {
    /// The records.
    pub merge: Merge<'a>,
    /// The length of every record's tag.
    pub tag_len: usize,
}

impl Inbox<'_> {
    /// The key and the value of the record at hand.
    #[inline(always)]
    pub(crate) fn pair(&self) -> Option<(Text<'_>, Text<'_>)> {
        let record = self.merge.record()?;
        let (line, key_end) = (record.body(), record.key().len());
        Some((line.slice(self.tag_len..key_end), line.slice(key_end + 1..line.len() - 1)))
    }
}

impl<'a> From<Inbox<'a>> for Input<'a> {
    fn from(inbox: Inbox<'a>) -> Self {
        let not_lines =
            || Err(Error::fatal("a reducer of packed partials must read them as groups"));
        let mut input = Self::new(std::iter::once_with(not_lines));
        input.inbox = Some(Box::new(inbox));
        input
    }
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
    #[inline(always)]
    pub fn write(&mut self, partial: impl Emit) -> Result<()> {
        self.out.pair(self.key, partial)
    }
}
