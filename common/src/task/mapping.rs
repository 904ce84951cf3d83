//! Mappers as tasks.

use std::process::ExitCode;

use super::{MEMORY_HELP, Task, run};
use crate::{Aggregate, Input, Output, Result, Tally, Text};

/// A mapper with state of its own.
///
/// ```no_run
/// use tabmill::{Mapper, Output, Result, Text};
///
/// /// Finds the length of the split's longest line.
/// struct Longest(usize);
///
/// impl Mapper for Longest {
///     fn map(&mut self, line: Text, _: &mut Output) -> Result<()> {
///         self.0 = self.0.max(line.len());
///         Ok(())
///     }
///
///     fn cleanup(&mut self, out: &mut Output) -> Result<()> {
///         out.pair("longest", self.0)
///     }
/// }
///
/// tabmill::run(Longest(0).into_task());
/// ```
pub trait Mapper: Sized {
    /// Runs before the first line, even of an empty split.
    fn setup(&mut self, _out: &mut Output<'_>) -> Result<()> {
        Ok(())
    }

    /// Handles one line.
    fn map(&mut self, line: Text<'_>, out: &mut Output<'_>) -> Result<()>;

    /// Runs after the last line, unless the task has failed.
    fn cleanup(&mut self, _out: &mut Output<'_>) -> Result<()> {
        Ok(())
    }

    /// The mapper as a task.
    fn into_task(self) -> Map<Self> {
        Map(self)
    }
}

impl<F: FnMut(Text<'_>, &mut Output<'_>) -> Result<()>> Mapper for F {
    #[inline(always)]
    fn map(&mut self, line: Text<'_>, out: &mut Output<'_>) -> Result<()> {
        self(line, out)
    }
}

/// A [`Mapper`] as a [`Task`].
#[derive(Clone)]
pub struct Map<M>(M);

impl<M: Mapper> Task for Map<M> {
    fn run(mut self, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
        self.0.setup(out)?;
        input.lines(out, |line, out| self.0.map(line, out))?;
        self.0.cleanup(out)
    }
}

/// A task that calls `each` on every line.
pub fn mapper<F: FnMut(Text<'_>, &mut Output<'_>) -> Result<()>>(each: F) -> Map<F> {
    Map(each)
}

/// A mapper that lets `each` add every line to a [`Tally`] of aggregates like `empty`, and writes
/// their partials. It takes `--memory=SIZE`.
pub fn aggregator<A: Aggregate>(
    empty: A,
    mut each: impl FnMut(Text<'_>, &mut Tally<A>, &mut Output<'_>) -> Result<()> + Clone,
) -> impl Task + Clone {
    let task = move |input: Input<'_>, out: &mut Output<'_>| {
        let mut tally = Tally::new(empty, out.job().memory()?);
        let mut keys = Vec::new();
        input.lines_with_preview(out, |line, coming, out| {
            each(line, &mut tally, out)?;
            if let Some(coming) = coming {
                tally.prefetch(line, coming, &mut keys);
            }
            Ok(())
        })?;
        tally.flush(out)
    };
    task.option("--memory SIZE", MEMORY_HELP).built_in()
}

/// The `main` of a [`mapper`].
///
/// ```no_run
/// tabmill::map_lines(|line, out| line.words().try_for_each(|word| out.pair(word, 1)));
/// ```
pub fn map_lines(each: impl FnMut(Text<'_>, &mut Output<'_>) -> Result<()>) -> ExitCode {
    run(mapper(each))
}
