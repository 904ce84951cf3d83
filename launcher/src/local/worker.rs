//! What does a stage's work: a program, code in this process, or one of Hadoop's built-in reducers.

use std::path::PathBuf;

use super::properties::unsupported;
use crate::task::Code;
use crate::{Error, Result, Runnable};

pub enum Worker<'a> {
    Process(CommandLine),
    InProcess { code: &'a Code, keywise: bool, unpacks: bool },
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
    pub fn new(task: &'a Runnable, in_process: bool) -> Result<Self> {
        let program = match task {
            Runnable::Command(text) => return Self::from_command(text),
            Runnable::Program(program) => program,
        };
        if let Some(code) = program.code.as_ref().filter(|_| in_process) {
            return Ok(Self::InProcess {
                code,
                keywise: program.keywise,
                unpacks: program.unpacks,
            });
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
        let mut words = tabmill::engine::command::split(text).into_iter();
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
