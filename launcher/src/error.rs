//! Why a job was refused, or failed.

use std::fmt::Display;
use std::io;

/// The result of describing or running a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job was refused, or failed. The text is complete: print it and nothing else.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The job is malformed, or asks for something that the engine cannot honour.
    #[error("{0}")]
    Usage(String),
    /// A task failed. What it said comes first.
    #[error("{}", [message.as_str(), context].join("\n").trim())]
    Task {
        /// The task's own words: the end of its stderr. May be empty.
        message: String,
        /// Which task it was, and how it ended. May be empty.
        context: String,
    },
    /// A file, a folder or a program could not be used.
    #[error("{action}: {cause}")]
    Io {
        /// What went wrong and where, such as `cannot read books/a.txt`.
        action: String,
        /// The system's reason.
        cause: io::Error,
    },
    /// The caller's writer refused the result.
    #[error("cannot write the result: {0}")]
    Write(io::Error),
    /// Anything else, such as a missing input or an output folder that already exists.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub(crate) fn output_exists(folder: impl Display) -> Self {
        Self::Failed(format!(
            "the output {folder} already exists; remove it, or choose another folder"
        ))
    }

    /// The exit code for a command that ends in this error: 2 for bad usage, otherwise 1.
    pub fn exit_code(&self) -> u8 {
        if matches!(self, Self::Usage(_)) { 2 } else { 1 }
    }

    /// Whether the result's reader went away, as `head` does. Shell tools keep quiet about that.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Write(cause) if cause.kind() == io::ErrorKind::BrokenPipe)
    }
}

/// The error of a task's code that ran in this process.
impl From<tabmill::Error> for Error {
    fn from(error: tabmill::Error) -> Self {
        match error.exit_code() {
            2 => Self::Usage(error.to_string()),
            _ => Self::Task { message: error.to_string(), context: String::new() },
        }
    }
}

/// Says what an I/O call was for.
pub(crate) trait IoContext<T> {
    /// Turns a failure into `cannot VERB OBJECT: cause`.
    fn cannot(self, verb: &str, object: impl Display) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, verb: &str, object: impl Display) -> Result<T> {
        self.map_err(|cause| Error::Io { action: format!("cannot {verb} {object}"), cause })
    }
}
