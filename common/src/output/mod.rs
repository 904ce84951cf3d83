//! A task's records: written as fields, framed, buffered, and sent on.

mod context;
mod emit;
mod framing;
mod sink;

use std::io::Write;

#[cfg_attr(not(feature = "patterns"), expect(unused_imports))]
pub(crate) use emit::ESCAPED;
#[cfg(feature = "rows")]
pub(crate) use emit::escaped;
pub use emit::{Emit, Fields, Joined, escape};

use self::context::TaskContext;
pub use self::context::limit_memory;
pub(crate) use self::framing::Framing;
pub use self::sink::Recode;
use self::sink::RecodingSink;
use crate::job::{JobContext, Report};
use crate::text::padded;
use crate::{Result, Text};

/// The bytes gathered before a write.
const BUFFER: usize = 64 << 10;

/// Where a task's records go. It also carries the task's context: the [`JobContext`], counters, status
/// and log.
pub struct Output<'a> {
    fields: Fields,
    pub(crate) framing: Framing,
    /// Where pairs go instead of the sink, if the job does not exchange text.
    pub(crate) outbox: Option<Outbox<'a>>,
    pub(crate) sink: RecodingSink<'a>,
    pub(crate) context: TaskContext,
}

/// Takes a mapper's pairs, in place of its output stream.
pub struct Outbox<'a> {
    /// Is given each record as a line, with its end, and the length of its key.
    pub send: &'a mut dyn FnMut(Text<'_>, usize) -> Result<()>,
    /// Whether partials may be packed. A packed value may hold any bytes, line ends too.
    pub packed: bool,
}

impl<'a> Output<'a> {
    pub(crate) fn new(job: JobContext, sink: &'a mut dyn Write) -> Result<Self> {
        Ok(Self {
            fields: Fields::default(),
            framing: Framing::of_output(&job)?,
            outbox: None,
            sink: RecodingSink::new(sink),
            context: TaskContext::new(job),
        })
    }

    /// Writes a key and its value. Fails if the job's settings would cut the key elsewhere.
    #[inline(always)]
    pub fn pair(&mut self, key: impl Emit, value: impl Emit) -> Result<()> {
        let (start, mut key_len) = (self.fields.bytes.len(), 0);
        self.record(
            #[inline(always)]
            |fields, framing| {
                fields.in_key = true;
                key.emit(fields)?;
                key_len = fields.bytes.len() - start;
                framing.end_key(&mut fields.bytes, start, &key)?;
                fields.in_key = false;
                value.emit(fields)
            },
        )?;
        if self.outbox.is_some() { self.post(start, key_len) } else { self.drain_if_full() }
    }

    /// Writes a line that has no key of its own.
    #[inline]
    pub fn line(&mut self, line: impl Emit) -> Result<()> {
        self.record(
            #[inline(always)]
            |fields, _| {
                fields.in_key = false;
                line.emit(fields)
            },
        )?;
        self.drain_if_full()
    }

    /// Writes a whole record or, if `write` fails, none of it.
    #[inline(always)]
    fn record(&mut self, write: impl FnOnce(&mut Fields, &Framing) -> Result<()>) -> Result<()> {
        let start = self.fields.bytes.len();
        write(&mut self.fields, &self.framing)
            .inspect_err(|_| self.fields.bytes.truncate(start))?;
        self.fields.bytes.push(b'\n');
        Ok(())
    }

    /// Moves the record at `start` to the outbox.
    #[inline(never)]
    fn post(&mut self, start: usize, key_len: usize) -> Result<()> {
        let Some(outbox) = &mut self.outbox else { return Ok(()) };
        let end = self.fields.bytes.len();
        let sent = (outbox.send)(padded(&mut self.fields.bytes).slice(start..end), key_len);
        self.fields.bytes.truncate(start);
        sent
    }

    /// Whether the reducer can read packed partials.
    #[cfg(feature = "stats")]
    pub(crate) fn may_pack(&self) -> bool {
        self.outbox.as_ref().is_some_and(|outbox| outbox.packed)
    }

    pub(crate) fn has_exchange(&self) -> bool {
        self.outbox.is_some()
    }

    #[inline]
    fn drain_if_full(&mut self) -> Result<()> {
        if self.fields.bytes.len() >= BUFFER { self.drain() } else { Ok(()) }
    }

    /// Writes bytes whose framing is the caller's business. Long ones are not copied.
    #[inline]
    pub(crate) fn verbatim(&mut self, text: Text<'_>) -> Result<()> {
        if self.fields.bytes.len() + text.len() < BUFFER {
            text.append_to(&mut self.fields.bytes);
            return Ok(());
        }
        self.drain()?;
        self.sink.write(&text)
    }

    #[inline(never)]
    fn drain(&mut self) -> Result<()> {
        let written = self.sink.write(&self.fields.bytes);
        self.fields.bytes.clear();
        written
    }

    pub(crate) fn finish(mut self) -> Result<Report> {
        self.drain()?;
        self.sink.flush()?;
        Ok(self.context.finish())
    }
}
