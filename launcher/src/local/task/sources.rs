//! Gives splits to a mapper that runs in this process.

use std::cell::Cell;

use tabmill::Input;

use super::Attempt;
use crate::local::flow::{Flow, Sink, stash};
use crate::local::input::Split;
use crate::local::monitor::Rank;
use crate::task::Code;

impl Attempt<'_> {
    /// One call of the task reads all of `splits`, so its tables last from one to the next.
    pub(super) fn embed_mapper<'s>(
        &self,
        code: &Code,
        splits: impl Iterator<Item = &'s Split<'s>>,
        output: Sink<'_>,
    ) -> Flow {
        let (monitor, encoding) = (self.execution.monitor, self.execution.plan.job.encoding);
        let (rank, mut input_halt) = (Cell::new(Rank::URGENT), None);
        let sources = splits.map(|split| {
            rank.set(split.rank);
            let source = split.source(monitor).map(|source| source.encoded(encoding));
            stash(source, &mut input_halt).map_err(tabmill::Error::fatal)
        });
        let mapped = self.embed(code, Input::new(sources), output);
        monitor.record(rank.get(), input_halt.map_or(mapped, Err))
    }
}
