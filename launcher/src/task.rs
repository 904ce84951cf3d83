//! What runs as a mapper, a combiner or a reducer.

use std::path::PathBuf;

/// What runs as a mapper, a combiner or a reducer.
#[derive(Clone, Debug)]
pub enum Task {
    /// A command as Hadoop Streaming takes it, such as `python3 mapper.py`: split at spaces and
    /// quotes, with no shell. The files that it needs belong in [`Job::files`](crate::Job::files).
    Command(String),
    /// An executable on this machine, which the engine ships by itself.
    Program(Program),
}

impl From<&str> for Task {
    fn from(command: &str) -> Self {
        Self::Command(command.to_owned())
    }
}

impl From<String> for Task {
    fn from(command: String) -> Self {
        Self::Command(command)
    }
}

impl From<Program> for Task {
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
}

impl Program {
    /// Any executable.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            args: Vec::new(),
            built_on_tabmill: false,
        }
    }

    /// An executable that uses the `tabmill` crate.
    pub fn tabmill(path: impl Into<PathBuf>) -> Self {
        Self {
            built_on_tabmill: true,
            ..Self::new(path)
        }
    }

    /// Adds arguments.
    #[must_use]
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }
}
