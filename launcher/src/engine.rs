//! What every engine offers, and what it tells its caller.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use tabmill::engine::{Schema, Source};
use tabmill::rows::{Columns, RowOptions};

use crate::{Counters, Job, Result};

/// Somewhere to run a [`Job`].
pub trait Engine {
    /// Runs the job to its end, telling `observer` how it goes.
    ///
    /// A job without an output folder writes its result to `out`: in key order, or in input
    /// order if it has no reducers.
    fn run_with(&self, job: &Job, out: &mut dyn Write, observer: Observer<'_>) -> Result<Outcome>;

    /// Looks at the input of a mapper that will read the `wanted` columns by `rows`, and returns
    /// the schema of the first file that is not blank. `None` if there is none, or if it can be
    /// read only once.
    ///
    /// An engine whose mappers cannot see the start of a file that it cuts also adds those files to
    /// `rows.schemas`, and changes the job so that no other is cut.
    fn settle(
        &self,
        job: &mut Job,
        rows: &RowOptions,
        wanted: &Columns,
    ) -> Result<Option<Arc<Schema>>>;

    /// The files that the job would read, in order. An engine may note them in the job's inputs,
    /// and then does not look for them again.
    fn list(&self, job: &mut Job) -> Result<Vec<ListedFile>>;

    /// Runs the job to its end. Without an output folder, its result goes to stdout.
    fn run(&self, job: &Job) -> Result<Outcome> {
        self.run_with(job, &mut io::stdout().lock(), &|_| {})
    }
}

/// A file that a job would read.
pub struct ListedFile {
    /// What the engine calls it.
    pub name: String,
    /// Its stored bytes, unless it is a stream.
    pub size: Option<u64>,
    open: Box<dyn Fn() -> Result<Source<'static>>>,
}

impl ListedFile {
    pub(crate) fn new(
        name: String,
        size: Option<u64>,
        open: impl Fn() -> Result<Source<'static>> + 'static,
    ) -> Self {
        Self { name, size, open: Box::new(open) }
    }

    /// The file from its start, decompressed, for a look at its first rows.
    pub fn open(&self) -> Result<Source<'static>> {
        (self.open)()
    }
}

/// Hears of a running job, from any thread. Engines print nothing themselves.
pub type Observer<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// News of a running job. Text from a task may hold control characters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event<'a> {
    /// The job has moved on.
    Progress(Progress),
    /// A task sent `reporter:status:`.
    Status(&'a str),
    /// A line of a task's stderr. The last lines of a task that fails are in the error instead.
    Log(&'a str),
    /// Something that the engine wants known, such as the command that it is about to run.
    Note(&'a str),
}

/// How much of each phase is done, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// The share of the input that has been mapped.
    pub map: f64,
    /// The share of the map output that has been reduced.
    pub reduce: f64,
}

/// What a finished job leaves.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The tasks' counters, added up, and the engine's own.
    pub counters: Counters,
    /// The job's output folder, which can be a next step's [`Job::input`].
    pub output: Option<PathBuf>,
}
