//! Fits ready-made tasks into a job: their executables, their memory, and Hadoop's settings.

use std::path::PathBuf;

use clap::{Args, Parser, ValueHint};
use tabmill::{DEFAULT_MEMORY, Encoding};
use tabmill_launcher::{Error, Job, Program, Result};

use super::options::Options;
use crate::launch::Launch;
use crate::view::Labels;

/// A ready-made task.
pub trait Task: tabmill::Task + Parser + Clone + Send + Sync + 'static {}

impl<T: tabmill::Task + Parser + Clone + Send + Sync + 'static> Task for T {}

// What every ready-made job takes.
#[derive(Args)]
pub struct Common {
    /// Files, folders or globs to read; - is stdin
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    /// Decode the input from this encoding, such as windows-1252 or shift_jis
    #[arg(long, value_name = "LABEL")]
    encoding: Option<Encoding>,
    #[command(flatten)]
    launch: Launch,
}

/// A job that is being put together.
pub struct Plan {
    pub job: Job,
    pub launch: Launch,
}

impl Plan {
    pub fn new(Common { inputs, encoding, launch }: Common) -> Result<Self> {
        let mut job = launch.configure(inputs.into_iter().fold(Job::new(), Job::input))?;
        job.encoding = encoding;
        // Hadoop's default is to fail on a folder inside a folder.
        if !job.settings.keys().any(|name| name.contains("recursive")) {
            job = job.set("mapreduce.input.fileinputformat.input.dir.recursive", "true");
        }
        Ok(Self { job, launch })
    }

    pub fn map<M: Task>(&mut self, mut options: Options<M>) -> Result<()> {
        let memory = if self.launch.on_hadoop() {
            self.launch.memory
        } else {
            Some(self.launch.local().table_memory().clamp(1, DEFAULT_MEMORY))
        };
        if let Some(memory) = memory.filter(|_| Options::<M>::takes("memory")) {
            options.set("memory", Some(memory.to_string()));
        }
        let task = options.task()?;
        options
            .extend(self.job.encoding.iter().map(|label| format!("--encoding={label}")).collect());
        self.job.mapper = Some(self.program(&options)?.in_process(task).into());
        Ok(())
    }

    /// Adds the reducer, for keys of `key_fields` fields.
    pub fn reduce<R: Task>(&mut self, mut options: Options<R>, key_fields: usize) -> Result<()> {
        if self.job.reducer_count()? == 0 {
            return Err(Error::Usage(
                "without a reducer the totals would be partial; ask for at least one".into(),
            ));
        }
        // Both engines group by the very fields that are set here, unless a comparator of the
        // user's has Hadoop interleave keys that tie.
        if !self.job.settings.keys().any(|name| name.contains("comparator")) {
            options.set("trust-order", None);
        }
        if key_fields > 1 {
            for stage in ["map", "reduce"] {
                self.set(&format!("stream.num.{stage}.output.key.fields"), key_fields);
            }
        }
        let memory = if self.launch.on_hadoop() {
            self.launch.memory
        } else {
            Some(self.launch.local().memory())
        };
        if let Some(memory) = memory {
            options.set("memory", Some(memory.to_string()));
        }

        let mut program = self.program(&options)?.in_process(options.task()?);
        if options.has("top") {
            // The overall ranking needs every key in one place.
            self.job.reducers = Some(1);
        } else {
            program = program.keywise();
        }
        self.job.reducer = Some(program.into());
        Ok(())
    }

    pub fn set(&mut self, property: &str, value: impl ToString) {
        self.job.settings.insert(property.into(), value.to_string());
    }

    pub fn execute(self, labels: Labels) -> Result<()> {
        self.launch.execute(&self.job, labels)
    }

    fn program<T: Task>(&self, options: &Options<T>) -> Result<Program> {
        Ok(self.launch.task(T::command().get_name())?.args(options.arguments()))
    }
}
