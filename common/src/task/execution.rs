//! Running a task on this thread, whoever has started it.

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};

use super::Task;
use crate::budget::Budget;
use crate::job::Report;
use crate::output::Outbox;
use crate::streaming::Settings;
use crate::{Error, Input, JobContext, Output, Result};

/// Runs `task` on this thread, as if Hadoop had started it with `settings`. A panic is an error.
pub fn embed(
    task: impl Task,
    settings: Settings,
    input: Input<'_>,
    sink: &mut dyn Write,
) -> Result<Report> {
    execute(task, JobContext::embedded(settings, Vec::new()), input, sink, |_| {})
}

/// What an engine gives a task that it runs within its own process.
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
        execute(task, JobContext::embedded(settings, Vec::new()), input, sink, |out| {
            out.context.budget = budget;
            out.outbox = outbox;
        })
    }
}

/// Runs `task` with an output that `prepare` has adjusted.
pub(crate) fn execute<'a>(
    task: impl Task,
    job: JobContext,
    input: Input<'_>,
    sink: &'a mut dyn Write,
    prepare: impl FnOnce(&mut Output<'a>),
) -> Result<Report> {
    let mut out = Output::new(job, sink)?;
    prepare(&mut out);
    let ran = panic::catch_unwind(AssertUnwindSafe(|| task.run(input, &mut out)));
    ran.unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref().copied()).unwrap_or("no message");
        Err(Error::fatal(format!("the task panicked: {message}")))
    })?;
    out.finish()
}
