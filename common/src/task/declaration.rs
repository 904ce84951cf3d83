//! What a task says of itself before it runs, and its arguments read by that.

use std::ffi::OsString;

use super::Task;
use crate::{Error, Input, Output, Result};

/// A task's options, and the grouping that it needs.
#[derive(Clone, Default)]
pub struct Declaration {
    options: Vec<TaskOption>,
    /// Whether the author has declared options, and so all of them.
    is_complete: bool,
    /// How many fields make the key of its groups.
    pub(crate) group_by: Option<usize>,
}

#[derive(Clone, Copy)]
struct TaskOption {
    /// `--name`, or `--name VALUE`.
    spelling: &'static str,
    help: &'static str,
}

impl TaskOption {
    fn name(&self) -> &'static str {
        self.spelling.trim_start_matches('-').split([' ', '=']).next().unwrap_or_default()
    }

    fn takes_value(&self) -> bool {
        self.spelling.contains([' ', '='])
    }
}

/// A task's arguments, sorted out.
#[derive(Default)]
pub(crate) struct Arguments {
    /// All of them, with each `--name value` joined as `--name=value`.
    pub joined: Vec<OsString>,
    pub files: Vec<OsString>,
    /// The names of options that the task has not declared, but may yet ask for.
    pub undeclared: Vec<String>,
}

impl Declaration {
    /// Adds an option, unless there is one of its name.
    pub(super) fn add(&mut self, spelling: &'static str, help: &'static str) {
        let option = TaskOption { spelling, help };
        if self.find(option.name()).is_none() {
            self.options.push(option);
        }
    }

    fn find(&self, name: &str) -> Option<&TaskOption> {
        self.options.iter().find(|option| option.name() == name)
    }

    pub(crate) fn read(&self, args: &[OsString]) -> Result<Arguments> {
        let is_option = |arg: &OsString| arg.as_encoded_bytes().starts_with(b"--");
        let (mut read, mut args) = (Arguments::default(), args.iter().cloned().peekable());
        while let Some(mut arg) = args.next_if(|arg| arg != "--") {
            if !is_option(&arg) {
                read.files.push(arg.clone());
                read.joined.push(arg);
                continue;
            }
            let text = arg.to_string_lossy()[2..].to_owned();
            let (name, has_value) =
                text.split_once('=').map_or((&*text, false), |(name, _)| (name, true));
            match self.find(name) {
                Some(option) if option.takes_value() && !has_value => {
                    let missing =
                        || Error::usage(format!("--{name} needs a value: {}", option.spelling));
                    arg.push("=");
                    arg.push(args.next_if(|next| !is_option(next)).ok_or_else(missing)?);
                }
                Some(option) if has_value && !option.takes_value() => {
                    return Err(Error::usage(format!("--{name} takes no value")));
                }
                Some(_) => {}
                None if self.is_complete => return Err(self.unknown(name)),
                None => read.undeclared.push(name.to_owned()),
            }
            if arg.to_str().is_none() {
                return Err(Error::usage(format!("the option {arg:?} is not UTF-8")));
            }
            read.joined.push(arg);
        }
        read.files.extend(args.clone().skip(1));
        read.joined.extend(args);
        Ok(read)
    }

    /// The error for an option that the task does not take.
    pub(super) fn unknown(&self, name: &str) -> Error {
        let known = self.options.iter().map(|option| format!("--{}, ", option.name()));
        let remedy = match self.is_complete {
            true => "",
            false => ". If the task does read it at times, declare it with `Task::option`",
        };
        let known: String = known.collect();
        Error::usage(format!("unknown option --{name}; the task takes {known}--help{remedy}"))
    }

    /// The answer to `--help`.
    pub(super) fn help(&self, program: &str) -> Vec<String> {
        let mut all = self.clone();
        all.add("--help", "Print this help");
        all.add("--version", "Print the version");
        let width = all.options.iter().map(|option| option.spelling.len()).max().unwrap_or(0);
        let usage = format!("Usage: {program} [OPTIONS] [FILE]...");
        let top = [&usage, "", "Reads the files, or else stdin.", "", "Options:"].map(String::from);
        let line = |TaskOption { spelling, help }: &_| format!("  {spelling:width$}  {help}");
        top.into_iter().chain(all.options.iter().map(line)).collect()
    }
}

/// A task, and one more option that it takes.
#[derive(Clone)]
pub struct WithOption<T> {
    task: T,
    option: TaskOption,
    is_authors: bool,
}

impl<T> WithOption<T> {
    pub(super) fn new(task: T, spelling: &'static str, help: &'static str) -> Self {
        Self { task, option: TaskOption { spelling, help }, is_authors: true }
    }

    /// For an option of this crate's, which says nothing of those that the author's code reads.
    pub(super) fn built_in(self) -> Self {
        Self { is_authors: false, ..self }
    }
}

impl<T: Task> Task for WithOption<T> {
    fn run(self, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
        self.task.run(input, out)
    }

    fn declare(&self, declaration: &mut Declaration) {
        self.task.declare(declaration);
        declaration.add(self.option.spelling, self.option.help);
        declaration.is_complete |= self.is_authors;
    }
}
