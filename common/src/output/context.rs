//! What a running task has besides its records. It travels with the [`Output`], so that a closure
//! needs only one argument for both.

use std::fmt::Display;
use std::rc::Rc;

use super::Output;
use crate::budget::Budget;
use crate::job::{JobContext, Report, Reporter};
use crate::size::DEFAULT_MEMORY;

pub(crate) struct TaskContext {
    job: JobContext,
    /// The job's input file, in a form that can be handed out for every record.
    input_file: Rc<str>,
    reporter: Reporter,
    pub budget: Budget,
}

impl TaskContext {
    pub fn new(job: JobContext) -> Self {
        Self {
            input_file: job.input_file().into(),
            reporter: Reporter::start(&job),
            budget: Budget::new(DEFAULT_MEMORY),
            job,
        }
    }

    pub fn replace_input_file(&mut self, name: String) -> String {
        self.input_file = name.as_str().into();
        std::mem::replace(&mut self.job.input_file, name)
    }

    pub fn finish(self) -> Report {
        self.reporter.finish()
    }
}

/// Says what the task's `--memory` is, unless an engine has given it a part of a job's.
pub fn limit_memory(bytes: usize, out: &mut Output<'_>) {
    if out.context.budget.is_whole() {
        out.context.budget = Budget::new(bytes);
    }
}

impl Output<'_> {
    /// The job's settings, and the task's arguments and input file.
    pub fn job(&self) -> &JobContext {
        &self.context.job
    }

    /// The memory that the task may use.
    pub fn budget(&self) -> &Budget {
        &self.context.budget
    }

    /// [`JobContext::input_file`] as a handle that does not borrow the output, and so can be
    /// written to it: `out.pair(word, out.input_file())`.
    pub fn input_file(&self) -> Rc<str> {
        self.context.input_file.clone()
    }

    /// Adds to a counter. Calls are cheap: Hadoop hears only the totals.
    ///
    /// Hadoop fails a job that has too many counters, so past a task's first 100, or its first 40
    /// groups, new ones add to `tabmill, Other counters`.
    pub fn counter(&mut self, group: &str, name: &str, amount: i64) {
        self.context.reporter.count(group, name, amount);
    }

    /// Sets the status that Hadoop shows for the task. It hears the latest once a second at most.
    pub fn status(&mut self, status: impl Display) {
        self.context.reporter.status(status);
    }

    /// Writes one line to the task's log, which is stderr.
    pub fn log(&mut self, message: impl Display) {
        self.context.reporter.log(message);
    }
}
