//! The shapes that a task can take: closures, types with set-up and clean-up, or any loop at all.

mod declaration;
mod execution;
mod mapping;
#[cfg(feature = "options")]
pub(crate) mod options;
mod packed;
mod process;
mod reducing;
mod stages;

pub(crate) use declaration::Declaration;
use declaration::WithOption;
pub(crate) use execution::execute;
pub use execution::{Wiring, embed};
pub use mapping::{Map, Mapper, aggregator, map_lines, mapper};
pub use process::{run, run_into};
pub use reducing::{Reduce, Reducer, combine, combiner, merger, reduce, reducer};
pub use stages::map_reduce;

use crate::{Input, Output, Result};

/// A mapper, combiner or reducer as a whole: it reads all its input, and writes its output.
///
/// The same value can be a process ([`run`]), part of one ([`embed`]), or the subject of a test.
pub trait Task {
    /// Does the work.
    fn run(self, input: Input<'_>, out: &mut Output<'_>) -> Result<()>;

    /// Declares an option, spelt `--name VALUE` or `--name`, that the task reads with
    /// [`option`](crate::JobContext::option) or [`parsed_option`](crate::JobContext::parsed_option).
    /// `--help` then lists it, its value may follow after a space, and any option that is not
    /// declared is refused at the start.
    ///
    /// ```no_run
    /// use tabmill::Task;
    ///
    /// let long_lines = tabmill::mapper(|line, out| {
    ///     let least = out.job().parsed_option("least")?.unwrap_or(80);
    ///     if line.len() < least { Ok(()) } else { out.line(line) }
    /// });
    /// tabmill::run(long_lines.option("--least N", "Keep the lines of at least N bytes"));
    /// ```
    fn option(self, spelling: &'static str, help: &'static str) -> WithOption<Self>
    where
        Self: Sized,
    {
        WithOption::new(self, spelling, help)
    }

    /// Adds what the task has declared.
    #[doc(hidden)]
    fn declare(&self, _: &mut Declaration) {}
}

impl<F: FnOnce(Input<'_>, &mut Output<'_>) -> Result<()>> Task for F {
    fn run(self, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
        self(input, out)
    }
}

const MEMORY_HELP: &str = "The memory for tables and sorting [default: 64M]";
