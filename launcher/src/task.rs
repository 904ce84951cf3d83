//! What runs as a mapper, a combiner or a reducer.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use tabmill::Input;
use tabmill::engine::Report;
use tabmill::engine::exchange::Wiring;
use tabmill::rows::{Columns, RowOptions};

/// What runs as a mapper, a combiner or a reducer.
#[derive(Clone, Debug)]
pub enum Runnable {
    /// A command as Hadoop Streaming takes it, such as `python3 mapper.py`: split at spaces and
    /// quotes, with no shell. The files that it needs belong in [`Job::files`](crate::Job::files).
    Command(String),
    /// An executable on this machine, which the engine ships by itself.
    Program(Program),
}

impl From<&str> for Runnable {
    fn from(command: &str) -> Self {
        Self::Command(command.to_owned())
    }
}

impl From<String> for Runnable {
    fn from(command: String) -> Self {
        Self::Command(command)
    }
}

impl From<Program> for Runnable {
    fn from(program: Program) -> Self {
        Self::Program(program)
    }
}

/// An executable on this machine, and the exact arguments that it should get.
#[derive(Clone, Debug)]
pub struct Program {
    /// Where the executable is.
    pub path: PathBuf,
    /// Its arguments, without its own name.
    pub args: Vec<String>,
    /// Whether it uses the `tabmill` crate, which decodes arguments that Hadoop would mangle.
    pub built_on_tabmill: bool,
    pub(crate) code: Option<Code>,
    pub(crate) keywise: bool,
    pub(crate) records: Option<RecordKind>,
    pub(crate) unpacks: bool,
}

impl Program {
    /// Any executable.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            args: Vec::new(),
            built_on_tabmill: false,
            code: None,
            keywise: false,
            records: None,
            unpacks: false,
        }
    }

    /// An executable that uses the `tabmill` crate.
    pub fn tabmill(path: impl Into<PathBuf>) -> Self {
        Self { built_on_tabmill: true, ..Self::new(path) }
    }

    /// Adds arguments.
    #[must_use]
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Gives the local engine the task that the executable would run with these arguments, to
    /// call in this process. That saves the pipes, and a mapper keeps its tables between splits.
    ///
    /// The task runs in this process's working directory, and side files are not put there.
    #[must_use]
    pub fn in_process(mut self, task: impl tabmill::Task + Clone + Send + Sync + 'static) -> Self {
        self.code = Some(Code(Arc::new(move |wiring, input| wiring.run(task.clone(), input))));
        self
    }

    /// Promises that this mapper treats each line by itself. In process, the local engine then
    /// shares out even stdin or a compressed file among all cores.
    #[must_use]
    pub fn reading_lines(mut self) -> Self {
        self.records = Some(RecordKind::Lines);
        self
    }

    /// Like [`reading_lines`](Self::reading_lines), for a mapper that reads the `wanted` columns of
    /// rows. `options` are a clone of its own, through which it learns the schema of each file
    /// that is cut.
    #[must_use]
    pub fn reading_rows(mut self, options: RowOptions, wanted: Columns) -> Self {
        self.records = Some(RecordKind::Rows(Box::new(options), wanted));
        self
    }

    /// Promises that this reducer treats each key by itself: no ranking, no grand total, no
    /// header. In process, the local engine then reduces ranges of keys on all cores at once.
    #[must_use]
    pub fn keywise(mut self) -> Self {
        self.keywise = true;
        self
    }

    /// Promises that this reducer only merges the mapper's partials, under the job's own keys, and
    /// prints pairs with those keys. In process, partials then reach it as they lie in memory. They
    /// hold no more than the mapper's own statistics need, so it must ask for no others.
    #[must_use]
    pub fn merging_partials(mut self) -> Self {
        self.unpacks = true;
        self
    }
}

/// What a mapper takes for a record, and so where its input may be cut.
#[derive(Clone, Debug)]
pub(crate) enum RecordKind {
    Lines,
    Rows(Box<RowOptions>, Columns),
}

impl RecordKind {
    pub fn needs_whole_files(&self) -> bool {
        matches!(self, Self::Rows(options, _) if options.needs_whole_files())
    }
}

/// A task that can be run any number of times, on any thread.
#[derive(Clone)]
pub(crate) struct Code(pub Arc<Embed>);

type Embed = dyn Fn(Wiring<'_>, Input<'_>) -> tabmill::Result<Report> + Send + Sync;

impl fmt::Debug for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Code")
    }
}
