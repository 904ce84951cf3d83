//! Unit tests for whole jobs, with no process, file or cluster.
//!
//! ```
//! use tabmill::testing::TestJob;
//! use tabmill::{combiner, mapper};
//!
//! let add = combiner(|values| values.sum());
//! let job = TestJob::new()
//!     .mapper(mapper(|line, out| line.words().try_for_each(|word| out.pair(word, 1))))
//!     .combiner(add.clone())
//!     .reducer(add);
//! assert_eq!(job.run(["to be or", "not to be"])?.lines, ["be\t2", "not\t1", "or\t1", "to\t2"]);
//! # Ok::<(), tabmill::Error>(())
//! ```
//!
//! Hadoop promises nothing about where it splits the input, the order of a key's values, or how
//! often a combiner runs. So a test runs the job many times, varies each of these in turn, and
//! fails if the answer changes:
//!
//! ```
//! use tabmill::testing::{Factor, TestJob};
//!
//! let first = tabmill::reducer(|key, values, out| out.pair(key, values.next()?));
//! let failure = TestJob::new().reducer(first).run(["k\t1", "k\t2"]).unwrap_err();
//! assert_eq!(failure.depends_on(), Some(Factor::ValueOrder));
//! ```
//!
//! The variations are the same in every run. They can show only what the input brings out, so give
//! it several lines, and some key three or more different values.

mod failure;
mod schedule;
mod trial;

use std::ffi::OsString;

pub use failure::Failure;
pub use schedule::Factor;
use schedule::Schedule;
use trial::{TestFile, Trial};

pub use crate::job::Counters;
use crate::job::Report;
use crate::streaming::Settings;
use crate::task::{Declaration, execute};
use crate::{Input, JobContext, Result, Task};

/// A job to test: its tasks, settings and arguments.
///
/// Every split gets a fresh clone of the mapper, as on Hadoop it gets a fresh process. There is one
/// reducer at most. Side files are found from the test's own working directory.
#[must_use]
pub struct TestJob<'t> {
    mapper: Restartable<'t>,
    combiner: Option<Restartable<'t>>,
    reducer: Option<Restartable<'t>>,
    settings: Vec<(String, String)>,
    args: Vec<OsString>,
    declaration: Declaration,
    ignored: Vec<Factor>,
}

/// A task that can be started any number of times.
type Restartable<'t> =
    Box<dyn Fn(Settings, &[OsString], Input<'_>, &mut Vec<u8>) -> Result<Report> + 't>;

fn stage<'t>(task: impl Task + Clone + 't) -> Restartable<'t> {
    Box::new(move |settings, args, input, sink| {
        execute(task.clone(), JobContext::embedded(settings, args.to_vec()), input, sink, |_| {})
    })
}

/// What a job did, given one mapper for each file and one combiner pass over each mapper's output.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TestOutcome {
    /// The lines that the last stage wrote. Bytes that are not UTF-8 show as U+FFFD.
    pub lines: Vec<String>,
    /// The same output, exactly.
    pub bytes: Vec<u8>,
    /// The counters of all the tasks, added up.
    pub counters: Counters,
    /// What the tasks logged, in order.
    pub log: Vec<String>,
    /// The last status that a task set.
    pub status: Option<String>,
}

impl<'t> TestJob<'t> {
    /// A job whose mapper copies its lines, with no combiner and no reducer.
    pub fn new() -> Self {
        Self {
            mapper: stage(crate::mapper(|line, out| out.line(line))),
            combiner: None,
            reducer: None,
            settings: Vec::new(),
            args: Vec::new(),
            declaration: Declaration::default(),
            ignored: Vec::new(),
        }
    }

    /// Sets the mapper.
    pub fn mapper(mut self, task: impl Task + Clone + 't) -> Self {
        task.declare(&mut self.declaration);
        Self { mapper: stage(task), ..self }
    }

    /// Sets the combiner.
    pub fn combiner(mut self, task: impl Task + Clone + 't) -> Self {
        task.declare(&mut self.declaration);
        Self { combiner: Some(stage(task)), ..self }
    }

    /// Sets the reducer, and with it the grouping and the order that it declares. A job without one
    /// is map-only.
    pub fn reducer(mut self, task: impl Task + Clone + 't) -> Self {
        task.declare(&mut self.declaration);
        Self { reducer: Some(stage(task)), ..self }
    }

    /// Sets a property, as `-D` does. The shuffle obeys the separators and key-field counts.
    pub fn set(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.push((name.into(), value.into()));
        self
    }

    /// Adds arguments, which every task finds in [`JobContext::option`].
    pub fn args(mut self, args: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Lets the answer depend on `factor`, as that of a mapper that writes partial counts depends
    /// on the splits. The other factors are still varied.
    pub fn may_depend_on(mut self, factor: Factor) -> Self {
        self.ignored.push(factor);
        self
    }

    /// Runs the job on these lines, as a file named `input`.
    pub fn run(&self, lines: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<TestOutcome, Failure> {
        self.run_files([("input", lines)])
    }

    /// Runs the job on several files, each a name and its lines.
    pub fn run_files(
        &self,
        files: impl IntoIterator<Item = (impl Into<String>, impl IntoIterator<Item: AsRef<[u8]>>)>,
    ) -> Result<TestOutcome, Failure> {
        let files: Vec<_> =
            files.into_iter().map(|(name, lines)| TestFile::new(name, lines)).collect();
        self.check(&files)
    }

    fn check(&self, files: &[TestFile]) -> Result<TestOutcome, Failure> {
        let run = |schedule| Trial::new(self, schedule)?.run(files);
        let outcome = run(Schedule::USUAL)?;
        if self.ignored.contains(&Factor::Chance) {
            return Ok(outcome);
        }
        let varies = |factor| {
            !self.ignored.contains(&factor)
                && match factor {
                    Factor::ValueOrder => self.reducer.is_some(),
                    Factor::CombinerPasses => self.combiner.is_some(),
                    Factor::Chance | Factor::Splits => true,
                }
        };
        // Without a combiner in the way, a changed answer is the fault of the one thing varied.
        let base = if varies(Factor::CombinerPasses) { Schedule::BARE } else { Schedule::USUAL };
        let expected =
            run(base).map_err(|failure| Failure::varies(Factor::CombinerPasses, base, failure))?;
        for (factor, schedule) in base.variations(varies) {
            let difference = match run(schedule) {
                Ok(found) => self.difference(&expected, &found),
                Err(failure) => Some(failure.to_string()),
            };
            if let Some(difference) = difference {
                return Err(Failure::varies(factor, schedule, difference));
            }
        }
        Ok(outcome)
    }

    fn difference(&self, expected: &TestOutcome, found: &TestOutcome) -> Option<String> {
        let [expected, found] = [expected, found].map(|outcome| {
            let mut lines: Vec<_> = crate::split::lines(&outcome.bytes).collect();
            if self.reducer.is_none() {
                // Hadoop leaves a map-only job's parts in no useful order.
                lines.sort_by_key(|line| line.as_bytes());
            }
            lines
        });
        failure::first_difference(&expected, &found)
    }
}

impl Default for TestJob<'_> {
    fn default() -> Self {
        Self::new()
    }
}

/// The task that [`main`](crate::main) would make of these options.
///
/// # Panics
///
/// If the task does not take them.
#[cfg(feature = "options")]
#[track_caller]
pub fn with_options<T: clap::Parser>(options: &[&str]) -> T {
    match T::try_parse_from(["task"].iter().chain(options)) {
        Ok(task) => task,
        Err(error) => panic!("{error}"),
    }
}
