//! A task's options as options of a job. They are defined once, by the task.

use std::iter;
use std::marker::PhantomData;

use clap::builder::Resettable::Reset;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, Parser};
use tabmill_launcher::{Error, Result};

/// Options that the job sets by itself, or that make no sense in a whole job.
const MANAGED: [&str; 5] = ["memory", "key-fields", "trust-order", "combiner", "list"];

/// The arguments for task `T`, gathered from the job's command line.
pub struct Options<T> {
    /// Long names, and values if they take any.
    named: Vec<(String, Option<String>)>,
    positional: Vec<String>,
    task: PhantomData<T>,
}

impl<T: Parser> Options<T> {
    /// Whether the task has this option.
    pub fn takes(name: &str) -> bool {
        T::command().get_arguments().any(|option| option.get_long() == Some(name))
    }

    /// Whether the option was given.
    pub fn has(&self, name: &str) -> bool {
        self.named.iter().any(|(given, _)| given == name)
    }

    /// The option's value, if it was given.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.named.iter().rfind(|(given, _)| given == name)?.1.as_deref()
    }

    /// Gives options that are spelt `--name` or `--name=value`.
    pub fn extend(&mut self, arguments: Vec<String>) {
        for argument in &arguments {
            let option = argument.trim_start_matches('-');
            match option.split_once('=') {
                Some((name, value)) => self.set(name, Some(value.into())),
                None => self.set(option, None),
            }
        }
    }

    /// Gives an option, in place of any earlier value.
    pub fn set(&mut self, name: &str, value: Option<String>) {
        self.named.retain(|(given, _)| given != name);
        self.named.push((name.into(), value));
    }

    /// The task's arguments, spelt so that no value can pass for an option.
    pub fn arguments(&self) -> Vec<String> {
        let named = self.named.iter().map(|(name, value)| match value {
            Some(value) => format!("--{name}={value}"),
            None => format!("--{name}"),
        });
        let dashes = self.positional.iter().any(|value| value.starts_with('-'));
        named.chain(dashes.then(|| "--".into())).chain(self.positional.iter().cloned()).collect()
    }

    /// The task that its executable would make of these arguments.
    pub fn task(&self) -> Result<T> {
        let name = T::command().get_name().to_owned();
        T::try_parse_from(iter::once(name).chain(self.arguments())).map_err(|error| {
            let text = error.to_string();
            let cause = text.split("\n\n").next().unwrap_or_default();
            Error::Usage(cause.trim_start_matches("error: ").into())
        })
    }
}

impl<T: Parser> Args for Options<T> {
    fn augment_args(mut job: Command) -> Command {
        for option in T::command().get_arguments().filter(|option| !is_managed(option)) {
            // One that mapper and reducer share is shown once, and goes to both.
            if !job.get_arguments().any(|known| known.get_id() == option.get_id()) {
                // How options combine is checked when the task parses them.
                let option = option.clone().conflicts_with(Reset).requires(Reset).group(Reset);
                job = job.arg(option.required_unless_present(Reset).display_order(Reset));
            }
        }
        job
    }

    fn augment_args_for_update(job: Command) -> Command {
        Self::augment_args(job)
    }
}

impl<T: Parser> FromArgMatches for Options<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (mut named, mut positional) = (Vec::new(), Vec::new());
        for option in T::command().get_arguments().filter(|option| !is_managed(option)) {
            let id = option.get_id().as_str();
            if matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            for values in matches.get_raw_occurrences(id).into_iter().flatten() {
                let values: Option<Vec<_>> = values.map(|value| value.to_str()).collect();
                let values =
                    values.ok_or_else(|| clap::Error::new(clap::error::ErrorKind::InvalidUtf8))?;
                let value = values.join(&option.get_value_delimiter().unwrap_or(' ').to_string());
                match option.get_long() {
                    Some(name) => named
                        .push((name.into(), option.get_action().takes_values().then_some(value))),
                    None => positional.push(value),
                }
            }
        }
        Ok(Self { named, positional, task: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|options| *self = options)
    }
}

fn is_managed(option: &Arg) -> bool {
    option.get_long().is_some_and(|name| MANAGED.contains(&name))
}
