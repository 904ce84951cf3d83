//! What every engine offers, and what it tells its caller.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::{Counters, Job, Result};

/// The most that [`Engine::head`] returns.
pub const HEAD_SIZE: usize = 1 << 20;

/// Whether a file's start can hold no header: it has only blanks and the bytes of byte order marks.
pub(crate) fn is_blank(head: &[u8]) -> bool {
    head.iter().all(|byte| b" \t\r\n\0\xEF\xBB\xBF\xFE\xFF".contains(byte))
}

/// Somewhere to run a [`Job`].
pub trait Engine {
    /// Runs the job to its end, telling `observer` how it goes.
    ///
    /// A job without an output folder writes its result to `out`: in key order, or in input
    /// order if it has no reducers.
    fn run_with(&self, job: &Job, out: &mut dyn Write, observer: Observer<'_>) -> Result<Outcome>;

    /// The first [`HEAD_SIZE`] bytes, decompressed, of the job's first input that is not blank:
    /// enough to find a header. `None` if there is no such input, or if it can be read only once.
    fn head(&self, job: &Job) -> Result<Option<Vec<u8>>>;

    /// Runs the job to its end. Without an output folder, its result goes to stdout.
    fn run(&self, job: &Job) -> Result<Outcome> {
        self.run_with(job, &mut io::stdout().lock(), &|_| {})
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
