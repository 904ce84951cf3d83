//! Runs the steps of a query, each as a job.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tabmill::engine::streaming::property;
use tabmill_launcher::{Error, Job, Result};
use tabmill_query::{Query, Step, StepInput, StoredJob, Workflow, Writing};

use super::inputs::Inputs;
use super::job::{fit, writing};
use super::tables;
use crate::launch::{Launch, Sequence};

/// The name under which [`Inputs`] knows the folders that are being merged.
pub const MERGED: &str = "";

pub struct Runner<'r> {
    pub launch: &'r Launch,
    pub inputs: &'r Inputs<'r>,
    /// The job whose partials the first step reads, in a merge.
    pub merged: Option<&'r StoredJob>,
}

impl Runner<'_> {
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
        Workflow { mut steps, labels, recipe, has_empty_table, .. }: Workflow,
        sequence: &Sequence<'_>,
    ) -> Result<Job> {
        let held: Vec<_> =
            steps.iter_mut().flat_map(Step::side_files).map(|(step, _)| step).collect();
        let last = steps.pop().expect("a query has a step");
        if self.launch.dry_run && !steps.is_empty() {
            writeln!(io::stdout(), "set -e").map_err(Error::Write)?;
        }
        for (number, step) in steps.into_iter().enumerate() {
            let (query, job) = self.prepare(step, has_empty_table)?;
            let mut job =
                fit(query, job.set(property::COMPRESS, "false"), Writing::Lines, self.launch)?;
            if held.contains(&number) && !self.launch.dry_run {
                job.output = None;
                let path = self.side_file(number)?;
                let unwritable =
                    |cause| Error::Io { action: format!("cannot write {}", path.display()), cause };
                sequence.run(&job, &mut File::create_new(&path).map_err(unwritable)?)?;
                continue;
            }
            job.output = Some(self.output(number)?);
            sequence.run(&job, &mut io::sink())?;
            if held.contains(&number) {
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
            StepInput::Table(path) => self.inputs.job(&[path]),
            StepInput::Stored => self.inputs.job(&[MERGED]),
            StepInput::Steps(steps) => {
                let folders =
                    steps.iter().map(|&step| self.output(step)).collect::<Result<Vec<_>>>()?;
                Job {
                    encoding: None,
                    adds_empty_file: has_empty_table,
                    ..self.inputs.job(&folders)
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
        Ok(folder.join(format!("step-{}", step + 1)))
    }

    fn side_file(&self, step: usize) -> Result<PathBuf> {
        let folder =
            if self.launch.dry_run { Path::new("") } else { self.inputs.interim()?.here() };
        Ok(folder.join(format!("step-{}.rows", step + 1)))
    }
}
