//! Turns a job into the arguments of `hadoop jar`, steering round what Hadoop would mangle.

use std::collections::BTreeMap;
use std::path::Path;

use super::client::Client;
use super::files::Files;
use super::fs::input_flag;
use super::quoting::{is_printable_ascii, no_leading_dash, shell_line, task_command};
use crate::{Error, Job, Result, Task};

/// Under any other kind of locale Java turns non-ASCII arguments into question marks.
pub const UTF8_LOCALE: &str = "C.UTF-8";

/// A job as Hadoop Streaming takes it.
#[derive(Clone)]
pub struct Submission {
    pub files: Files,
    /// Whether to pass on Hadoop's whole log.
    pub verbose: bool,
    generic: Vec<String>,
    streaming: Vec<String>,
}

impl Submission {
    pub fn new(job: &Job) -> Result<Self> {
        let mut files = Files::new();
        job.files.iter().try_for_each(|entry| files.add(entry))?;
        let mut settings = job.settings.clone();
        let mut streaming = Vec::new();
        let mut flag = |name: &str, value: String| streaming.extend([name.to_owned(), value]);

        let mut inputs_length = 0;
        for input in &job.inputs {
            let input = input_flag(input)?;
            inputs_length += input.len();
            flag("-input", input);
        }
        if let Some(output) = &job.output {
            flag("-output", no_leading_dash(super::fs::text(output)?));
        }
        for (name, task) in
            [("-mapper", &job.mapper), ("-combiner", &job.combiner), ("-reducer", &job.reducer)]
        {
            if let Some(task) = task {
                flag(name, command(task, &mut files)?);
            }
        }
        let optional = [
            ("-numReduceTasks", job.reducers.map(|count| count.to_string())),
            ("-inputformat", job.input_format.clone()),
            ("-partitioner", job.partitioner.clone()),
        ];
        for (name, value) in optional {
            value.into_iter().for_each(|value| flag(name, value));
        }
        for (name, value) in &job.env {
            if value.contains(' ') {
                // `-cmdenv` stops at a space, but every property reaches the environment too.
                settings.insert(name.clone(), value.clone());
            } else {
                flag("-cmdenv", format!("{name}={value}"));
            }
        }
        streaming.extend(job.streaming_args.iter().cloned());

        if job.whole_files {
            settings.insert(
                "mapreduce.input.fileinputformat.split.minsize".into(),
                i64::MAX.to_string(),
            );
        }
        let mut default = |name: &str, value: &str| {
            settings.entry(name.into()).or_insert(value.into());
        };
        // The inputs, each made a full URI, go into one environment variable, which holds 128 KiB.
        if inputs_length + 200 * job.inputs.len() > 100_000 {
            default("stream.jobconf.truncate.limit", "20000");
        }
        if !job.settings.values().chain(job.env.values()).all(|value| value.is_ascii()) {
            default("mapreduce.map.env.LC_ALL", UTF8_LOCALE);
            default("mapreduce.reduce.env.LC_ALL", UTF8_LOCALE);
        }
        refuse_control_characters(settings.iter().chain(&job.env))?;

        Ok(Self {
            files,
            verbose: job.streaming_args.iter().any(|flag| flag == "-verbose"),
            generic: generic_arguments(&job.generic_args, &settings),
            streaming,
        })
    }

    /// The same, fit for a log: settings that look like passwords or keys have no values.
    pub fn without_secrets(&self) -> Self {
        let mut shown = self.clone();
        for arguments in [&mut shown.generic, &mut shown.streaming] {
            for index in 1..arguments.len() {
                if matches!(arguments[index - 1].as_str(), "-D" | "-cmdenv")
                    && let Some((name, _)) = arguments[index].split_once('=')
                    && is_secret(name)
                {
                    arguments[index] = format!("{name}=(hidden)");
                }
            }
        }
        shown
    }

    /// What follows the jar's name. `stage` holds the stand-ins for awkwardly named files.
    pub fn arguments(&self, stage: &Path) -> Vec<String> {
        let files = self.files.list(stage).map(|list| vec!["-files".to_owned(), list]);
        [self.generic.clone(), files.unwrap_or_default(), self.streaming.clone()].concat()
    }

    /// The submission as a shell command, one flag to a line.
    pub fn script(&self, client: &Client) -> String {
        let (stage, mut commands) = self.files.staging_script();
        let arguments = self.arguments(&stage);
        let mut command = client.jar_line();
        if !arguments.iter().all(|argument| argument.is_ascii()) {
            command = format!("LC_ALL={UTF8_LOCALE} {command}");
        }
        for flag in arguments.chunk_by(|_, next| !next.starts_with('-')) {
            command += &format!(" \\\n  {}", shell_line(flag));
        }
        commands.push(command);
        commands.join(" &&\n")
    }
}

/// The options that Hadoop wants first, and that `hadoop fs` takes too.
pub fn generic_arguments(given: &[String], settings: &BTreeMap<String, String>) -> Vec<String> {
    let define = |(name, value)| ["-D".to_owned(), format!("{name}={value}")];
    given.iter().cloned().chain(settings.iter().flat_map(define)).collect()
}

/// A task's command string. Its executable joins `files` if it is ours to ship.
fn command(task: &Task, files: &mut Files) -> Result<String> {
    match task {
        Task::Command(command) if is_printable_ascii(command) => Ok(command.clone()),
        Task::Command(command) => {
            let mut words = tabmill::command::split(command);
            // Hadoop would look in the working directory first; a shell does not.
            if let Some(program) = words.first_mut().filter(|program| files.has(program)) {
                program.insert_str(0, "./");
            }
            Ok(task_command(&words))
        }
        Task::Program(program) => {
            let mut words = vec![files.add_program(&program.path)?];
            if program.built_on_tabmill {
                let arguments: Vec<_> = program.args.iter().map(Into::into).collect();
                words.extend(tabmill::command::encode(&arguments));
            } else {
                words.extend(program.args.iter().cloned());
            }
            Ok(task_command(&words))
        }
    }
}

fn is_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let marks = ["secret", "passw", "credential", "token", "account.key"];
    marks.iter().any(|mark| name.contains(mark)) || name.ends_with(".key") || name.ends_with("_key")
}

fn refuse_control_characters<'a>(
    mut pairs: impl Iterator<Item = (&'a String, &'a String)>,
) -> Result<()> {
    let breaks_xml = |character| character < ' ' && !matches!(character, '\t' | '\r' | '\n');
    match pairs.find(|(_, value)| value.contains(breaks_xml)) {
        Some((name, value)) => Err(Error::Usage(format!(
            "Hadoop cannot carry the control character in {name}={value:?}, as settings travel in XML; \
             pass it as an argument of the task"
        ))),
        None => Ok(()),
    }
}
