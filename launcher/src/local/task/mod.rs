//! Runs one task: a program, code in this process, or one of Hadoop's built-in reducers.

mod aggregate;
mod embedded;
mod environment;
mod pieces;
mod pipe;
mod process;
mod stderr;
mod workspace;

use std::fmt;

pub use self::workspace::Workspace;
use tabmill::engine::streaming::counter::MAP_INPUT_RECORDS;

use super::Execution;
use super::flow::{ByteSink, Chunks, OrHalt, drain};
use super::input::Split;
use super::plan::Stage;
use super::worker::Worker;

/// One run of a stage's worker.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub execution: &'a Execution<'a>,
    pub stage: &'a Stage<'a>,
    /// The number of the map task or of the partition, and so of the part file.
    pub number: usize,
    /// What the map task reads, if it is one split.
    pub split: Option<&'a Split<'a>>,
    /// A reducer with no input still runs, but Hadoop drops its counters.
    pub counted: bool,
}

impl Attempt<'_> {
    /// Runs a combiner or a reducer over sorted lines.
    pub fn reduce(&self, lines: Chunks<'_>, output: ByteSink<'_>) -> OrHalt {
        match &self.stage.worker {
            Worker::Process(command) => {
                self.run_process(command, |stdin| drain(lines, stdin), output)
            }
            Worker::InProcess { code, .. } => self.embed_reducer(code, lines, output),
            Worker::Aggregate => {
                aggregate::reduce(lines, self.stage.framing.joiner.as_deref(), output)
            }
            Worker::Identity => drain(lines, output),
        }
    }

    /// Runs a mapper over splits. A program gets them as one stream.
    pub fn map<'s>(
        &self,
        mut splits: impl Iterator<Item = &'s Split<'s>> + Send,
        output: ByteSink<'_>,
    ) -> OrHalt {
        let Execution { plan, monitor, .. } = self.execution;
        match &self.stage.worker {
            Worker::Process(command) => {
                let feed = |stdin: ByteSink<'_>| {
                    self.execution.count_lines(MAP_INPUT_RECORDS, stdin, |stdin| {
                        splits.try_for_each(|split| plan.format.feed(split, monitor, stdin))
                    })
                };
                self.run_process(command, feed, output)
            }
            Worker::InProcess { .. } => self.map_pieces(
                splits.flat_map(|split| split.pieces(monitor, plan.job.encoding)),
                output,
                None,
            ),
            Worker::Aggregate | Worker::Identity => unreachable!("a plan has no built-in mapper"),
        }
    }
}

impl fmt::Display for Attempt<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.stage.role, self.number)?;
        if let Worker::Process(command) = &self.stage.worker {
            write!(formatter, " `{}`", command.text)?;
        }
        match self.split {
            Some(split) if split.is_whole_file() => write!(formatter, " on {}", split.file.name),
            Some(Split { file, range, .. }) => {
                write!(formatter, " on bytes {} to {} of {}", range.start, range.end, file.name)
            }
            None => Ok(()),
        }
    }
}
