//! A mapper and its reducer in one executable.

use std::process::ExitCode;

use super::{Declaration, Task, run};
use crate::{Error, Input, Output, Result};

/// The `main` of an executable that is the mapper when given `--map`, and the reducer when given
/// `--reduce`.
///
/// ```no_run
/// use tabmill::{combiner, mapper};
///
/// tabmill::map_reduce(
///     mapper(|line, out| out.pair(line.len(), 1)),
///     combiner(|values| values.sum()),
/// );
/// ```
pub fn map_reduce(mapper: impl Task, reducer: impl Task) -> ExitCode {
    run(Stages(mapper, reducer))
}

/// A mapper and a reducer, of which an option chooses one.
struct Stages<M, R>(M, R);

impl<M: Task, R: Task> Task for Stages<M, R> {
    fn run(self, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
        match ["map", "reduce"].map(|stage| out.job().option(stage).is_some()) {
            [true, false] => self.0.run(input, out),
            [false, true] => self.1.run(input, out),
            _ => Err(Error::usage("name the stage to run: either --map or --reduce")),
        }
    }

    fn declare(&self, declaration: &mut Declaration) {
        declaration.add("--map", "Run as the mapper");
        declaration.add("--reduce", "Run as the reducer");
        self.0.declare(declaration);
        self.1.declare(declaration);
    }
}
