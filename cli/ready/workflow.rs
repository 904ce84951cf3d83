//! Runs the steps of a query, each as a job.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tabmill::engine::streaming::property;
use tabmill_launcher::{Error, Job, Result};
use tabmill_query::{HeldSide, Query, Step, StepInput, StoredJob, Workflow, Writing};

use super::inputs::Inputs;
use super::job::{fit, writing};
use super::tables;
use crate::launch::{Launch, Sequence};

/// The name under which [`Inputs`] knows the folders that are being merged.
pub const MERGED: &str = "";

pub struct Runner<'r> {
    launch: &'r Launch,
    inputs: &'r Inputs<'r>,
    /// The job whose partials the first step reads, in a merge.
    merged: Option<&'r StoredJob>,
    /// The side of a join at which each earlier plan has failed.
    outgrown: RefCell<Vec<HeldSide>>,
}

impl<'r> Runner<'r> {
    pub fn new(launch: &'r Launch, inputs: &'r Inputs<'r>, merged: Option<&'r StoredJob>) -> Self {
        Self { launch, inputs, merged, outgrown: RefCell::default() }
    }

    /// Runs what `plan` makes, and starts anew whenever a side of a join outgrows its room.
    pub fn run_replanning(
        &self,
        plan: impl Fn(Vec<HeldSide>) -> Result<Workflow>,
        max_bad: u64,
    ) -> Result<()> {
        loop {
            let outgrown = self.outgrown.borrow().clone();
            let known = outgrown.len();
            let ended = self.run(plan(outgrown)?, max_bad);
            if self.outgrown.borrow().len() == known {
                return ended;
            }
        }
    }

    /// Runs all steps, and shows the result.
    pub fn run(&self, workflow: Workflow, max_bad: u64) -> Result<()> {
        let (sequence, labels, head) =
            (Sequence::start(self.launch, max_bad), workflow.labels.clone(), workflow.head.clone());
        let last = self.all_but_last(workflow, &sequence)?;
        sequence.finish(&last, labels, head)
    }

    /// Runs the steps before the last, and returns the job of that.
    pub fn all_but_last(
        &self,
        Workflow { mut steps, held, labels, recipe, has_empty_table, .. }: Workflow,
        sequence: &Sequence<'_>,
    ) -> Result<Job> {
        let last = steps.pop().expect("a query has a step");
        if self.launch.dry_run && !steps.is_empty() {
            writeln!(io::stdout(), "set -e").map_err(Error::Write)?;
        }
        for (number, step) in steps.into_iter().enumerate() {
            let (query, job) = self.prepare(step, has_empty_table)?;
            let mut job =
                fit(query, job.set(property::COMPRESS, "false"), Writing::Lines, self.launch)?;
            let side = held.iter().find(|side| side.step == number);
            if let Some(&side) = side.filter(|_| !self.launch.dry_run) {
                job.output = None;
                let path = self.side_file(number)?;
                let unwritable =
                    |cause| Error::Io { action: format!("cannot write {}", path.display()), cause };
                let file = File::create_new(&path).map_err(unwritable)?;
                let mut file = SideFile { file, side, bytes: 0, lines: 0 };
                let ended = sequence.run(&job, &mut file);
                self.outgrown.borrow_mut().extend((!file.fits()).then_some(side));
                ended?;
                continue;
            }
            (job.output, job.is_interim) = (Some(self.output(number)?), true);
            sequence.run(&job, &mut io::sink())?;
            if side.is_some() {
                let fetch = self.launch.hadoop().fetch_command(&job, &self.side_file(number)?);
                writeln!(io::stdout(), "{fetch}").map_err(Error::Write)?;
            }
        }
        let (query, job) = self.prepare(last, has_empty_table)?;
        let writes = writing(
            self.launch,
            &job,
            &labels,
            self.merged.cloned().or(recipe.map(StoredJob::Query)),
        )?;
        fit(query, job, writes, self.launch)
    }

    /// A step as a query, and a job that has its input and its side files.
    fn prepare(&self, mut step: Step, has_empty_table: bool) -> Result<(Query, Job)> {
        let mut job = match step.input() {
            StepInput::Table(path) => self.inputs.job(&[path])?,
            StepInput::Stored => self.inputs.job(&[MERGED])?,
            StepInput::Steps(steps) => {
                let folders =
                    steps.iter().map(|&step| self.output(step)).collect::<Result<Vec<_>>>()?;
                Job {
                    encoding: None,
                    adds_empty_file: has_empty_table,
                    ..self.inputs.job(&folders)?
                }
            }
        };
        for (earlier, file) in step.side_files() {
            *file = self.side_file(earlier)?;
            if self.launch.on_hadoop() {
                let files = if self.launch.dry_run { &mut job.later_files } else { &mut job.files };
                files.push(file.display().to_string());
                *file = file.file_name().unwrap_or_default().into();
            }
        }
        let is_merge = matches!(step.input(), StepInput::Stored);
        let mut query = Query::Step(step.into());
        if let Some(merged) = self.merged.filter(|_| is_merge) {
            query = Query::Merge { header: merged.header(), job: query.into() };
        }
        tables::prepare(&mut query, &mut job, self.launch)?;
        Ok((query, job))
    }

    fn output(&self, step: usize) -> Result<PathBuf> {
        let folder = if self.launch.dry_run {
            Path::new("tabmill-steps")
        } else {
            self.inputs.interim()?.folder()
        };
        Ok(folder.join(self.name(step)))
    }

    fn side_file(&self, step: usize) -> Result<PathBuf> {
        let folder =
            if self.launch.dry_run { Path::new("") } else { self.inputs.interim()?.here() };
        Ok(folder.join(self.name(step) + ".rows"))
    }

    fn name(&self, step: usize) -> String {
        match self.outgrown.borrow().len() {
            0 => format!("step-{}", step + 1),
            failed => format!("plan-{}-step-{}", failed + 1, step + 1),
        }
    }
}

/// Takes the rows of a join's side for as long as they will fit in memory.
struct SideFile {
    file: File,
    side: HeldSide,
    bytes: u64,
    lines: u64,
}

impl SideFile {
    fn fits(&self) -> bool {
        self.side.fits(self.bytes, self.lines)
    }
}

impl Write for SideFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = &bytes[..self.file.write(bytes)?];
        self.bytes += written.len() as u64;
        self.lines += written.iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.fits().then_some(written.len()).ok_or_else(|| io::ErrorKind::OutOfMemory.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
