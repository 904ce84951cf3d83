//! What a task knows of the job around it.

mod counters;
mod packing;
mod pipes;
mod reporter;

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub use counters::Counters;
#[cfg(feature = "options")]
pub(crate) use packing::PACKED_OPTION;
pub use reporter::{Report, add_to_hadoops_counter};
pub(crate) use reporter::{Reporter, say};

use crate::size::{DEFAULT_MEMORY, parse_size};
use crate::streaming::{Settings, property};
use crate::{Error, Result, Text, command};

/// A task's context: the job's settings, its own arguments, and the files around it.
pub struct JobContext {
    settings: Settings,
    /// The program and its arguments as they were given, to recognise among the job's commands.
    argv: Vec<OsString>,
    /// The arguments, decoded.
    args: Vec<OsString>,
    /// The options among them that the task has not declared, and whether it has asked for each.
    undeclared: Vec<(String, AtomicBool)>,
    pub(crate) embedded: bool,
    /// Whether the job's shuffle carries packed blocks.
    pub(crate) is_packed: bool,
    pub(crate) input_file: String,
}

impl JobContext {
    pub(crate) fn of_this_process() -> Result<Self> {
        let argv: Vec<_> = std::env::args_os().collect();
        let args = command::decode(argv.iter().skip(1).cloned().collect())?;
        let job = Self { argv, embedded: false, ..Self::embedded(Settings::ENVIRONMENT, args) };
        Ok(Self { is_packed: job.is_told_to_pack(), ..job })
    }

    pub(crate) fn embedded(settings: Settings, args: Vec<OsString>) -> Self {
        Self {
            settings,
            argv: Vec::new(),
            args,
            undeclared: Vec::new(),
            embedded: true,
            is_packed: false,
            input_file: String::new(),
        }
    }

    /// A property of the job, such as one set with `-D`. Outside Hadoop, the environment variable
    /// of that name with `_` for each `.`.
    pub fn setting(&self, property: &str) -> Option<String> {
        self.settings.get(property)
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// A property, parsed.
    pub fn parsed_setting<T: FromStr<Err: Display>>(&self, property: &str) -> Result<Option<T>> {
        let parsed = self.setting(property).map(|value| Text::new(value.as_bytes()).parse());
        parsed.transpose().map_err(|cause| Error::fatal(format!("the setting {property}: {cause}")))
    }

    /// The task's arguments.
    pub fn args(&self) -> &[OsString] {
        self.undeclared.iter().for_each(|(_, is_asked)| is_asked.store(true, Relaxed));
        &self.args
    }

    /// Replaces the arguments, and starts to watch which of the `undeclared` options are asked for.
    pub(crate) fn set_args(&mut self, args: Vec<OsString>, undeclared: Vec<String>) {
        self.args = args;
        self.undeclared = undeclared.into_iter().map(|name| (name, false.into())).collect();
    }

    /// An option that the task has neither declared nor asked for.
    pub(crate) fn ignored_option(&self) -> Option<&str> {
        let mut undeclared = self.undeclared.iter();
        undeclared.find(|(_, is_asked)| !is_asked.load(Relaxed)).map(|(name, _)| &**name)
    }

    /// The value of the last argument `--NAME=VALUE`; empty for a bare `--NAME`. Once the option is
    /// [declared](crate::Task::option), it may also be given as `--NAME VALUE`.
    pub fn option(&self, name: &str) -> Option<&str> {
        let asked = self.undeclared.iter().filter(|(given, _)| given == name);
        asked.for_each(|(_, is_asked)| is_asked.store(true, Relaxed));
        let options = self.args.iter().take_while(|arg| *arg != "--");
        let values = options.filter_map(|arg| {
            match arg.to_str()?.strip_prefix("--")?.strip_prefix(name)? {
                "" => Some(""),
                rest => rest.strip_prefix('='),
            }
        });
        values.last()
    }

    /// The value of the last argument `--NAME=VALUE`, parsed. A bad one is a usage error.
    pub fn parsed_option<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        self.option_with(name, str::parse)
    }

    /// The task's `--memory`, or the default.
    pub(crate) fn memory(&self) -> Result<usize> {
        Ok(self.option_with("memory", parse_size)?.unwrap_or(DEFAULT_MEMORY))
    }

    fn option_with<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let parsed = self.option(name).map(|value| {
            parse(value).map_err(|cause| Error::usage(format!("--{name}={value}: {cause}")))
        });
        parsed.transpose()
    }

    /// The name of the file that a mapper is reading, or `stdin`.
    pub fn input_file(&self) -> &str {
        &self.input_file
    }

    /// Whether Hadoop, Hive or the launcher started the task, rather than a shell.
    pub fn in_hadoop(&self) -> bool {
        [property::IS_MAP, property::ATTEMPT_ID, property::JOB_ID, property::REDUCES]
            .iter()
            .any(|property| self.setting(property).is_some())
    }

    /// Whether Hadoop Streaming's rules for keys apply. Hive has its own.
    pub(crate) fn in_streaming(&self) -> bool {
        self.in_hadoop() && self.setting("HIVE_SCRIPT_OPERATOR_ID").is_none()
    }

    /// Whether Hadoop runs this task on the map side, as a mapper or as its combiner.
    pub fn on_map_side(&self) -> bool {
        self.setting(property::IS_MAP).is_some_and(|value| value == "true")
    }

    /// The number of the job's reducers.
    pub fn reducers(&self) -> Result<usize> {
        let reducers: Option<isize> = self.parsed_setting(property::REDUCES)?;
        match reducers.map_or(Ok(1), usize::try_from) {
            Ok(reducers) => Ok(reducers),
            // Hive sets -1, and chooses later. There are at least enough to include this one.
            Err(_) => Ok(self.parsed_setting(property::PARTITION)?.unwrap_or(0usize) + 1),
        }
    }

    /// Whether this program, which reduces, is the job's combiner.
    ///
    /// Hadoop does not say, but it shows every stage's command. One that a script wraps matches
    /// none, and is then known only by running on the map side.
    pub fn is_combiner(&self) -> bool {
        let has_combiner = self.setting(property::COMBINER).is_some();
        has_combiner
            && (self.is_command_of(property::COMBINER)
                || self.on_map_side() && !self.is_command_of(property::MAPPER))
    }

    /// Whether this program is the command in `stage`, a property such as [`property::MAPPER`].
    pub(crate) fn is_command_of(&self, stage: &str) -> bool {
        let words = self
            .setting(stage)
            .and_then(|encoded| command::percent_decode(encoded.replace('+', " ").as_bytes()))
            .map(|text| command::split(&String::from_utf8_lossy(&text)))
            .unwrap_or_default();
        let (Some((program, args)), Some((own_program, own_args))) =
            (words.split_first(), self.argv.split_first())
        else {
            return false;
        };
        Path::new(program).file_name() == Path::new(own_program).file_name()
            && own_args.iter().eq(args.iter().map(String::as_str))
    }

    /// Fails if the task runs as a combiner, where the output of `what` would be reduced again.
    pub fn refuse_as_combiner(&self, what: &str, remedy: &str) -> Result<()> {
        if self.is_combiner() {
            return Err(Error::fatal(format!(
                "{what} would give a wrong answer as a combiner; {remedy}"
            )));
        }
        Ok(())
    }

    /// Fails unless the task sees all of the job's records, as `what` must.
    pub fn require_all_records(&self, what: &str) -> Result<()> {
        self.refuse_as_combiner(what, "use it only in -reducer")?;
        match self.reducers()? {
            reducers @ 2.. if !self.on_map_side() => Err(Error::fatal(format!(
                "{what} must see every record, but this is one of {reducers} reducers; \
                 add -D mapreduce.job.reduces=1, in place of any -numReduceTasks or --reducers"
            ))),
            _ => Ok(()),
        }
    }

    /// What Hadoop has put between each key and its value on the task's input, even an empty value.
    /// `None` if the lines have not been through Hadoop's shuffle.
    pub fn added_separator(&self) -> Option<String> {
        let shuffled = self.in_streaming() && (!self.on_map_side() || self.is_combiner());
        shuffled.then(|| self.settings.separator(property::REDUCE.input.separator))
    }

    /// The program's name, for messages.
    pub(crate) fn program_name() -> String {
        let path = PathBuf::from(std::env::args_os().next().unwrap_or_default());
        path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}
