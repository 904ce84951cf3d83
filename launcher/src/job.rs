//! The description of a job, which every engine takes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tabmill::engine::Budget;
use tabmill::engine::columnar::{Bytes, ColumnFile};
use tabmill::engine::streaming::property;

use crate::local::input::InputFile;
use crate::{Error, ListedInputs, Result, Runnable};

/// Opens a file that keeps its values by column, within a budget.
pub type OpenColumns = fn(Arc<dyn Bytes>, &Budget) -> tabmill::Result<Arc<dyn ColumnFile>>;

/// A streaming job: what to read, what to run and where to write.
///
/// Start from [`Job::new`] and chain the setters, or parse [Hadoop's flags](Job::from_flags).
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// What the mappers read.
    pub inputs: Vec<JobInput>,
    /// The folder for the part files, which must not exist. Without one the result is printed.
    pub output: Option<PathBuf>,
    /// `-mapper`.
    pub mapper: Option<Runnable>,
    /// `-combiner`.
    pub combiner: Option<Runnable>,
    /// `-reducer`. Without one, the map output is sorted and written as it is.
    pub reducer: Option<Runnable>,
    /// `-numReduceTasks`; 0 makes the job map-only. See [`Job::reducer_count`].
    pub reducers: Option<usize>,
    /// `-D`: Hadoop's properties, which tasks see in their environment.
    pub settings: BTreeMap<String, String>,
    /// `-files`: files and folders that tasks find in their working directory, each written
    /// `PATH` or `PATH#NAME`.
    pub files: Vec<String>,
    /// More files for the working directory of tasks on Hadoop: the text of each, by its name.
    pub attachments: BTreeMap<String, String>,
    /// `-cmdenv`: more environment variables for the tasks.
    pub env: BTreeMap<String, String>,
    /// `-inputformat`: a Java class name.
    pub input_format: Option<String>,
    /// `-partitioner`: a Java class name.
    pub partitioner: Option<String>,
    /// What the local engine decodes the input from, for a mapper that runs
    /// [in process](crate::Program::in_process). An executable is told by its own arguments.
    pub encoding: Option<tabmill::engine::Encoding>,
    /// What the local engine starts each part file with, unless that is empty. On Hadoop it is for
    /// the tasks to write.
    pub part_header: Vec<u8>,
    /// Opens Parquet for a mapper that runs [in process](crate::Program::in_process). It also
    /// promises that on Hadoop the tasks run through [`OnNode`](crate::OnNode), and so can read
    /// and write their files themselves.
    pub open_columns: Option<OpenColumns>,
    /// Has Hadoop read and write for such tasks all the same, in the formats that it knows.
    pub streams: bool,
    /// Says that only a later job reads the output, so that its number of parts does not matter.
    pub is_interim: bool,
    /// For a printed command: the plain names of side files that exist only when it is run.
    pub later_files: Vec<String>,
    /// Gives each input file to one mapper, uncut.
    pub whole_files: bool,
    /// Adds an empty file to the input on Hadoop, which runs no mapper for a folder without files.
    pub adds_empty_file: bool,
    /// More of Hadoop's generic options, which must come first: `-conf`, `-fs`, `-archives`…
    pub generic_args: Vec<String>,
    /// More of Hadoop Streaming's options: `-outputformat`, `-io`, `-lazyOutput`…
    pub streaming_args: Vec<String>,
}

impl Job {
    /// A job with no inputs and no tasks yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, a folder or a glob to read; `-` is stdin.
    #[must_use]
    pub fn input(mut self, input: impl Into<JobInput>) -> Self {
        self.inputs.push(input.into());
        self
    }

    /// Sets the folder for the part files.
    #[must_use]
    pub fn output(mut self, folder: impl Into<PathBuf>) -> Self {
        self.output = Some(folder.into());
        self
    }

    /// Sets the mapper.
    #[must_use]
    pub fn mapper(mut self, task: impl Into<Runnable>) -> Self {
        self.mapper = Some(task.into());
        self
    }

    /// Sets the combiner.
    #[must_use]
    pub fn combiner(mut self, task: impl Into<Runnable>) -> Self {
        self.combiner = Some(task.into());
        self
    }

    /// Sets the reducer.
    #[must_use]
    pub fn reducer(mut self, task: impl Into<Runnable>) -> Self {
        self.reducer = Some(task.into());
        self
    }

    /// Sets the number of reducers; 0 makes the job map-only.
    #[must_use]
    pub fn reducers(mut self, count: usize) -> Self {
        self.reducers = Some(count);
        self
    }

    /// Sets a property, as `-D` does.
    #[must_use]
    pub fn set(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.insert(name.into(), value.into());
        self
    }

    /// Adds a side file or folder, as `-files` does.
    #[must_use]
    pub fn file(mut self, entry: impl Into<String>) -> Self {
        self.files.push(entry.into());
        self
    }

    /// Sets an environment variable for the tasks, as `-cmdenv` does.
    #[must_use]
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// The value of a property, whether it was set by this name or by its name in Hadoop 1. As
    /// in Hadoop, an empty value is none.
    pub fn setting(&self, name: &str) -> Option<&str> {
        let mut given = self.settings.iter().filter(|(_, value)| !value.is_empty());
        given.rfind(|(given, _)| property::present_name(given) == name).map(|(_, value)| &**value)
    }

    /// How many reducers the job has. As in Hadoop, the reducer `NONE` beats
    /// [`reducers`](field@Job::reducers), which beats the property; the default is 1.
    pub fn reducer_count(&self) -> Result<usize> {
        if matches!(&self.reducer, Some(Runnable::Command(command)) if command == "NONE") {
            return Ok(0);
        }
        match (self.reducers, self.setting(property::REDUCES)) {
            (Some(count), _) => Ok(count),
            (None, Some(value)) => value.trim().parse().map_err(|_| {
                Error::Usage(format!(
                    "-D {} needs a whole number, not {value:?}",
                    property::REDUCES
                ))
            }),
            (None, None) => Ok(1),
        }
    }

    /// Fails if stdin is among the inputs more than once.
    pub fn refuse_repeated_stdin(&self) -> Result<()> {
        match self.inputs.iter().filter(|input| **input == JobInput::Stdin).count() {
            0 | 1 => Ok(()),
            _ => Err(Error::Usage("- is given twice, but stdin can be read only once".into())),
        }
    }

    /// Has the inputs stand for these `files` from now on.
    pub(crate) fn keep_listing(&mut self, files: &[InputFile]) {
        let files = files.iter().map(|file| (file.name.clone(), file.place.clone())).collect();
        let inputs = std::mem::take(&mut self.inputs);
        self.inputs.push(JobInput::Listed(ListedInputs { inputs, files }));
    }

    pub(crate) fn is_listed(&self) -> bool {
        matches!(self.inputs[..], [JobInput::Listed(_)])
    }
}

/// The path and the name in an entry of [`Job::files`]. A file may have a `#` in its own name.
pub(crate) fn path_and_name(entry: &str) -> (&str, Option<&str>) {
    match entry.rsplit_once('#') {
        Some((path, name)) if !Path::new(entry).exists() => (path, Some(name)),
        _ => (entry, None),
    }
}

/// Something for the mappers to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JobInput {
    /// A file or a folder, whatever its name holds. If there is none of that name, a glob.
    Path(PathBuf),
    /// The value of an `-input` flag, read by Hadoop's rules: globs, separated by commas.
    Flag(String),
    /// This process's standard input.
    Stdin,
    /// What [`Engine::list`](crate::Engine::list) leaves in the place of other inputs.
    Listed(ListedInputs),
}

impl<P: AsRef<Path>> From<P> for JobInput {
    fn from(path: P) -> Self {
        match path.as_ref() {
            path if path.as_os_str() == "-" => Self::Stdin,
            path => Self::Path(path.to_owned()),
        }
    }
}
