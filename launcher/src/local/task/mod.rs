//! Runs one task: a program, code in this process, or one of Hadoop's built-in reducers.

mod aggregate;
mod embedded;
mod environment;
mod process;
mod stderr;
mod workspace;

use std::fmt;
use std::path::PathBuf;

pub use self::workspace::Workspace;
use super::Execution;
use super::flow::{Chunks, Flow, Sink, drain};
use super::input::Split;
use super::monitor::MAP_INPUT_RECORDS;
use super::plan::Stage;
use super::properties::unsupported;
use crate::task::Code;
use crate::{Error, Result, Task};

/// What does a stage's work.
pub enum Worker<'a> {
    Process(CommandLine),
    InProcess { code: &'a Code, keywise: bool },
    Aggregate,
    Identity,
}

pub struct CommandLine {
    pub program: PathBuf,
    pub args: Vec<String>,
    /// As the user wrote it.
    pub text: String,
}

impl<'a> Worker<'a> {
    pub fn new(task: &'a Task, in_process: bool) -> Result<Self> {
        let program = match task {
            Task::Command(text) => return Self::from_command(text),
            Task::Program(program) => program,
        };
        if let Some(code) = program.code.as_ref().filter(|_| in_process) {
            let keywise = program.keywise;
            return Ok(Self::InProcess { code, keywise });
        }
        let path = program.path.to_string_lossy();
        let words: Vec<&str> =
            [&*path].into_iter().chain(program.args.iter().map(String::as_str)).collect();
        Ok(Self::Process(CommandLine {
            // Tasks may run in another folder. A bare name that is not here is sought on PATH.
            program: std::path::absolute(&program.path)
                .ok()
                .filter(|path| path.is_file())
                .unwrap_or_else(|| program.path.clone()),
            args: program.args.clone(),
            text: words.join(" "),
        }))
    }

    fn from_command(text: &str) -> Result<Self> {
        match text {
            "aggregate" => return Ok(Self::Aggregate),
            "org.apache.hadoop.mapred.lib.IdentityReducer" => return Ok(Self::Identity),
            _ if text.starts_with("org.apache.") => {
                return Err(unsupported(format!("the Java class {text}")));
            }
            _ => {}
        }
        let mut words = tabmill::command::split(text).into_iter();
        let program =
            words.next().ok_or_else(|| Error::Usage("a task's command is empty".into()))?;
        Ok(Self::Process(CommandLine {
            program: program.into(),
            args: words.collect(),
            text: text.to_owned(),
        }))
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self, Self::Aggregate | Self::Identity)
    }
}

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
    pub fn reduce(&self, lines: Chunks<'_>, output: Sink<'_>) -> Flow {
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
        output: Sink<'_>,
    ) -> Flow {
        let Execution { plan, monitor, .. } = self.execution;
        match &self.stage.worker {
            Worker::Process(command) => {
                let feed = |stdin: Sink<'_>| {
                    self.execution.count_lines(MAP_INPUT_RECORDS, stdin, |stdin| {
                        splits.try_for_each(|split| plan.format.feed(split, monitor, stdin))
                    })
                };
                self.run_process(command, feed, output)
            }
            Worker::InProcess { code, .. } => self.embed_mapper(code, splits, output),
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
