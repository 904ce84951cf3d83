//! The local engine: Hadoop's results from this machine's cores, with no Java.
//!
//! A job becomes a [`Plan`], and its [`input`] becomes splits. The [`map`] phase runs a [`task`]
//! on those and fills the [`shuffle`], which the [`reduce`] phase empties into the [`output`].

mod codec;
mod cutting;
mod flow;
mod framing;
pub(crate) mod input;
mod java;
mod key_fields;
mod map;
mod map_only;
mod memory;
mod monitor;
mod order;
mod output;
mod plan;
mod properties;
mod reduce;
mod shuffle;
mod task;
#[cfg(test)]
mod twins;
mod worker;

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use tabmill::engine::Schema;
use tabmill::engine::streaming::counter::{BYTES_READ, HadoopCounter};
use tabmill::rows::{Columns, RowOptions};

use self::cutting::Cutting;
use self::flow::{ByteSink, Halt, OrHalt};
use self::input::{Decoding, Finder, InputFile, Split};
use self::memory::Memory;
use self::monitor::Monitor;
use self::output::Staging;
use self::plan::{Plan, Stage};
use self::properties::Properties;
use self::task::{Attempt, Workspace};
use crate::pruning::prune;
use crate::task::RecordKind;
use crate::{
    Counters, Engine, Error, Event, Job, ListedFile, Observer, Outcome, Program, Result, Runnable,
};

/// How many bytes are passed on at a time.
const CHUNK: usize = 128 << 10;
/// Hadoop's default limit, which includes its own counters.
const MAX_COUNTERS: usize = 120;

// Finding it takes several files, so it is done once.
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// Runs jobs on this machine, with the part files that Hadoop would write.
#[derive(Clone, Copy, Debug, Default)]
pub struct Local {
    /// How many tasks run at once. By default, one for each core.
    pub threads: Option<usize>,
    /// The bytes that the job may hold; beyond that it sorts on disk. By default, a quarter of
    /// what the process may have. Programs that run as tasks have their own memory besides.
    pub memory: Option<usize>,
}

impl Local {
    /// [`threads`](field@Local::threads), or its default.
    pub fn threads(&self) -> usize {
        self.threads.unwrap_or_else(|| *CORES).max(1)
    }

    /// [`memory`](field@Local::memory), or its default.
    pub fn memory(&self) -> usize {
        self.memory.or_else(|| *memory::DEFAULT).unwrap_or(1 << 30)
    }

    /// Like [`Engine::run_with`], but `check` can still fail the job. It sees the counters before
    /// anything is reduced, and again before the output folder appears.
    pub fn run_checked(
        &self,
        job: &Job,
        out: &mut dyn Write,
        observer: Observer<'_>,
        check: &dyn Fn(&Counters) -> Result<()>,
    ) -> Result<Outcome> {
        job.refuse_repeated_stdin()?;
        let plan = Plan::new(job, observer)?;
        let files = match &job.mapper {
            Some(Runnable::Program(Program {
                records: Some(RecordKind::Rows(rows, wanted)),
                ..
            })) => self.files_with_rows(job, rows, wanted)?,
            _ => self.finder(job)?.list(&job.inputs, &mut |_| true)?,
        };
        let mut printed = 0;
        let mut execute = |splits: &[Split<'_>]| {
            // A second try starts by repeating what the first has printed.
            let mut repeated = printed;
            let mut print = |bytes: &[u8]| {
                let (old, new) = bytes.split_at(repeated.min(bytes.len() as u64) as usize);
                repeated -= old.len() as u64;
                printed += new.len() as u64;
                Ok(out.write_all(new).map_err(Error::Write)?)
            };
            self.execute(&plan, splits, &mut print, observer, check)
        };
        let cutting = Cutting::new(&plan, &files, self.threads())?;
        let ended =
            cutting.splits().and_then(|splits| match (execute(&splits), cutting.cautious()) {
                (Err(Halt::CutRecord(_)), Some(cutting))
                    if splits.iter().any(Split::is_cut_off) =>
                {
                    execute(&cutting.splits()?)
                }
                (ended, _) => ended,
            });
        match ended {
            Ok(outcome) => out.flush().map(|()| outcome).map_err(Error::Write),
            Err(Halt::Failed(error) | Halt::CutRecord(error)) => Err(error),
            Err(Halt::Stopped) => unreachable!("only a recorded failure stops a job"),
        }
    }

    fn finder(&self, job: &Job) -> Result<Finder> {
        let properties = Properties::new(&job.settings)?;
        let mut finder =
            Finder::new(Decoding::new(self.memory(), self.threads(), job.open_columns));
        finder.recursive = properties.switch(properties::RECURSIVE)?.unwrap_or(false);
        finder.skip_folders = properties.switch(properties::SKIP_FOLDERS)?.unwrap_or(false);
        finder.settings.clone_from(&job.settings);
        Ok(finder)
    }

    /// The job's files, less those in folders that the options rule out.
    fn files_with_rows(
        &self,
        job: &Job,
        rows: &RowOptions,
        wanted: &Columns,
    ) -> Result<Vec<InputFile>> {
        let finder = self.finder(job)?;
        let schema = |file: &InputFile| file.preview(rows, wanted, job.encoding);
        Ok(prune(rows, wanted, |keep| finder.list(&job.inputs, keep), schema)?.0)
    }

    fn execute(
        &self,
        plan: &Plan<'_>,
        splits: &[Split<'_>],
        out: ByteSink<'_>,
        observer: Observer<'_>,
        check: &dyn Fn(&Counters) -> Result<()>,
    ) -> OrHalt<Outcome> {
        let target = plan.job.output.as_deref();
        let target = match target.and_then(Path::to_str) {
            Some(location) => Some(Path::new(input::local_path(location)?)),
            None => target,
        };
        let staging = target.map(Staging::new).transpose()?;
        let workspace = Workspace::new(plan, observer)?;
        let monitor = Monitor::new(observer);
        let memory = Memory::new(self.memory(), self.threads(), plan.maps_in_process());
        let threads = memory.threads;
        let execution = Execution {
            plan,
            monitor: &monitor,
            staging: staging.as_ref(),
            workspace: workspace.as_ref(),
            threads,
            memory,
        };
        let ended = execution.run(splits, out, check);
        let counters = monitor.finish(ended)?;
        check(&counters)?;
        if counters.iter().count() > MAX_COUNTERS {
            observer(Event::Note(&format!(
                "on Hadoop, a job with more than about {MAX_COUNTERS} counters fails"
            )));
        }
        let output = staging.map(Staging::commit).transpose()?;
        Ok(Outcome { counters, output })
    }
}

impl Engine for Local {
    fn run_with(&self, job: &Job, out: &mut dyn Write, observer: Observer<'_>) -> Result<Outcome> {
        self.run_checked(job, out, observer, &|_| Ok(()))
    }

    fn list(&self, job: &mut Job) -> Result<Vec<ListedFile>> {
        let files = self.finder(job)?.list(&job.inputs, &mut |_| true)?;
        if files.iter().all(|file| file.size().is_some()) {
            job.keep_listing(&files);
        }
        Ok(files.into_iter().map(|file| file.listed(job.encoding)).collect())
    }

    fn settle(
        &self,
        job: &mut Job,
        rows: &RowOptions,
        wanted: &Columns,
    ) -> Result<Option<Arc<Schema>>> {
        let files = self.files_with_rows(job, rows, wanted)?;
        let mut stored = files.iter().take_while(|file| file.size().is_some());
        stored.find_map(|file| file.preview(rows, wanted, job.encoding).transpose()).transpose()
    }
}

/// One try at a job: all that its phases and tasks need.
struct Execution<'a> {
    plan: &'a Plan<'a>,
    monitor: &'a Monitor<'a>,
    /// `None` if the result is printed.
    staging: Option<&'a Staging<'a>>,
    /// `None` if no task is a program.
    workspace: Option<&'a Workspace>,
    threads: usize,
    memory: Memory,
}

impl<'a> Execution<'a> {
    fn run(
        &self,
        splits: &[Split<'_>],
        out: ByteSink<'_>,
        check: &dyn Fn(&Counters) -> Result<()>,
    ) -> OrHalt {
        self.monitor.mapped.expect(splits.iter().map(Split::size).sum());
        match (&self.plan.reducer, self.staging) {
            (Some(reducer), _) => {
                let sorted = self.map_and_sort(splits)?;
                check(&self.monitor.counters())?;
                self.reduce(reducer, &sorted, out)?;
            }
            (None, Some(staging)) => self.map_to_parts(splits, staging)?,
            (None, None) => self.map_to_stream(splits, out)?,
        }
        self.monitor.count(BYTES_READ, self.monitor.mapped.done());
        Ok(())
    }

    fn attempt(
        &'a self,
        stage: &'a Stage<'a>,
        number: usize,
        split: Option<&'a Split<'a>>,
    ) -> Attempt<'a> {
        Attempt { execution: self, stage, number, split, counted: true }
    }

    /// Passes on what `produce` writes, and adds its lines to a counter.
    fn count_lines(
        &self,
        counter: HadoopCounter,
        sink: ByteSink<'_>,
        produce: impl FnOnce(ByteSink<'_>) -> OrHalt,
    ) -> OrHalt {
        let mut lines = 0;
        produce(&mut |bytes| {
            lines += memchr::memchr_iter(b'\n', bytes).count();
            sink(bytes)
        })?;
        self.monitor.count(counter, lines as u64);
        Ok(())
    }
}
