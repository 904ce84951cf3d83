//! A task's buffered output, and its window on the job.

mod emit;

use std::fmt::Display;
use std::io::Write;
use std::rc::Rc;

#[cfg_attr(not(feature = "patterns"), expect(unused_imports))]
pub(crate) use emit::ESCAPED;
#[cfg(feature = "rows")]
pub(crate) use emit::escaped;
pub use emit::{Emit, Fields, Joined};
pub use emit::{escape, padded};

use crate::budget::Budget;
use crate::exchange::Outbox;
use crate::job::{Framing, Report, Reporter};
use crate::{Error, JobContext, Result, Text};

/// The bytes gathered before a write.
const BUFFER: usize = 64 << 10;

/// Where a task's records go. It also carries the task's context: the [`JobContext`], counters, status
/// and log.
pub struct Output<'a> {
    fields: Fields,
    sink: &'a mut dyn Write,
    pub(crate) framing: Framing,
    /// Where pairs go instead of the sink, if the job runs in one process.
    pub(crate) outbox: Option<Outbox<'a>>,
    #[cfg(feature = "stats")]
    pub(crate) recode: Option<crate::engine::Recode>,
    pub(crate) budget: Budget,
    job: JobContext,
    input_file: Rc<str>,
    reporter: Reporter,
}

impl<'a> Output<'a> {
    pub(crate) fn new(job: JobContext, sink: &'a mut dyn Write) -> Result<Self> {
        let (framing, reporter) = (Framing::of_output(&job)?, Reporter::start(&job));
        let input_file = job.input_file().into();
        Ok(Self {
            fields: Fields::default(),
            sink,
            framing,
            outbox: None,
            #[cfg(feature = "stats")]
            recode: None,
            budget: Budget::new(crate::size::DEFAULT_MEMORY),
            job,
            input_file,
            reporter,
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
    #[inline(always)]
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

    #[inline(always)]
    fn drain_if_full(&mut self) -> Result<()> {
        if self.fields.bytes.len() >= BUFFER { self.drain() } else { Ok(()) }
    }

    /// Writes bytes whose framing is the caller's business. Long ones are not copied.
    #[inline(always)]
    pub(crate) fn verbatim(&mut self, text: Text<'_>) -> Result<()> {
        if self.fields.bytes.len() + text.len() < BUFFER {
            text.append_to(&mut self.fields.bytes);
            return Ok(());
        }
        self.drain()?;
        self.write(&text)
    }

    #[inline(never)]
    fn drain(&mut self) -> Result<()> {
        let bytes = std::mem::take(&mut self.fields.bytes);
        let written = self.write(&bytes);
        self.fields.bytes = bytes;
        self.fields.bytes.clear();
        written
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        #[cfg(feature = "stats")]
        if let Some(recode) = &mut self.recode {
            let mut recoded = Vec::with_capacity(2 * bytes.len());
            recode(bytes, &mut recoded)?;
            return self.sink.write_all(&recoded).map_err(Error::writing);
        }
        self.sink.write_all(bytes).map_err(Error::writing)
    }

    pub(crate) fn finish(mut self) -> Result<Report> {
        self.drain()?;
        self.sink.flush().map_err(Error::writing)?;
        Ok(self.reporter.finish())
    }

    pub(crate) fn replace_input_file(&mut self, name: String) -> String {
        self.input_file = name.as_str().into();
        std::mem::replace(&mut self.job.input_file, name)
    }

    /// The job's settings, and the task's arguments and input file.
    pub fn job(&self) -> &JobContext {
        &self.job
    }

    /// The memory that the task may use.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Says what the task's `--memory` is, unless an engine has given it a part of a job's.
    pub fn limit_memory(&mut self, bytes: usize) {
        if self.budget.is_whole() {
            self.budget = Budget::new(bytes);
        }
    }

    /// [`JobContext::input_file`] as a handle that does not borrow the output, and so can be written to
    /// it: `out.pair(word, out.input_file())`.
    pub fn input_file(&self) -> Rc<str> {
        self.input_file.clone()
    }

    /// Adds to a counter. Calls are cheap: Hadoop hears only the totals.
    ///
    /// Hadoop fails a job that has too many counters, so past a task's first 100, or its first 40
    /// groups, new ones add to `tabmill, Other counters`.
    pub fn counter(&mut self, group: &str, name: &str, amount: i64) {
        self.reporter.count(group, name, amount);
    }

    /// Sets the status that Hadoop shows for the task. It hears the latest once a second at most.
    pub fn status(&mut self, status: impl Display) {
        self.reporter.status(status);
    }

    /// Writes one line to the task's log, which is stderr.
    pub fn log(&mut self, message: impl Display) {
        self.reporter.log(message);
    }
}
