//! A task's buffered output, and its window on the job.

mod emit;

use std::fmt::Display;
use std::io::Write;
use std::rc::Rc;

#[cfg(feature = "rows")]
pub(crate) use emit::escaped;
#[cfg_attr(not(feature = "patterns"), expect(unused_imports))]
pub(crate) use emit::{ESCAPED, escape, padded};
pub use emit::{Emit, Fields, Joined};

use crate::job::{Framing, Reporter};
use crate::{Error, Job, Report, Result, Text};

/// The bytes gathered before a write.
const BUFFER: usize = 64 << 10;

/// Where a task's records go. It also carries the task's context: the [`Job`], counters, status
/// and log.
pub struct Output<'a> {
    fields: Fields,
    sink: &'a mut dyn Write,
    pub(crate) framing: Framing,
    /// Memory that the task holds elsewhere, and that a tally does without.
    pub(crate) held_bytes: usize,
    job: Job,
    input_file: Rc<str>,
    reporter: Reporter,
}

impl<'a> Output<'a> {
    pub(crate) fn new(job: Job, sink: &'a mut dyn Write) -> Result<Self> {
        let (framing, reporter) = (Framing::of_output(&job)?, Reporter::start(&job));
        let input_file = job.input_file().into();
        Ok(Self {
            fields: Fields::default(),
            sink,
            framing,
            held_bytes: 0,
            job,
            input_file,
            reporter,
        })
    }

    /// Writes a key and its value. Fails if the job's settings would cut the key elsewhere.
    #[inline(always)]
    pub fn pair(&mut self, key: impl Emit, value: impl Emit) -> Result<()> {
        self.record(|fields, framing| {
            let start = fields.bytes.len();
            fields.in_key = true;
            key.emit(fields)?;
            framing.end_key(&mut fields.bytes, start)?;
            fields.in_key = false;
            value.emit(fields)
        })
    }

    /// Writes a line that has no key of its own.
    #[inline(always)]
    pub fn line(&mut self, line: impl Emit) -> Result<()> {
        self.record(|fields, _| {
            fields.in_key = false;
            line.emit(fields)
        })
    }

    /// Writes a whole record or, if `write` fails, none of it.
    #[inline(always)]
    fn record(&mut self, write: impl FnOnce(&mut Fields, &Framing) -> Result<()>) -> Result<()> {
        let start = self.fields.bytes.len();
        write(&mut self.fields, &self.framing)
            .inspect_err(|_| self.fields.bytes.truncate(start))?;
        self.fields.bytes.push(b'\n');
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
        self.sink.write_all(&text).map_err(Error::writing)
    }

    #[inline(never)]
    fn drain(&mut self) -> Result<()> {
        let written = self.sink.write_all(&self.fields.bytes);
        self.fields.bytes.clear();
        written.map_err(Error::writing)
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
    pub fn job(&self) -> &Job {
        &self.job
    }

    /// [`Job::input_file`] as a handle that does not borrow the output, and so can be written to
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
