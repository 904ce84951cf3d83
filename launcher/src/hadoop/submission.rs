//! Turns a job into the arguments of `hadoop jar`, steering round what Hadoop would mangle.

use std::path::Path;

use tabmill::engine::streaming::property;

use super::client::Client;
use super::files::Files;
use super::quoting::{
    UTF8_LOCALE, generic_arguments, globs, input_flags, is_printable_ascii, no_leading_dash,
    shell_line, task_command, text,
};
use super::{configuration, direct};
use crate::{Error, Job, Result, Runnable};

/// The most that the inputs may take of a command line, or of a variable in a task's environment.
const INPUT_LIST_SIZE: usize = 100_000;
/// What Hadoop may add to an input to make it a full URI.
const URI_PREFIX_SIZE: usize = 200;

/// A job as Hadoop Streaming takes it.
#[derive(Clone)]
pub struct Submission {
    pub files: Files,
    /// Whether to pass on Hadoop's whole log.
    pub verbose: bool,
    /// Whether the JVM handles no single records, so that it gains nothing by optimising its code.
    pub spares_jvm: bool,
    /// Whether Java needs a UTF-8 locale for the input's files, whatever the arguments are.
    pub has_non_ascii_names: bool,
    /// A configuration file, for what is too long to be an argument.
    pub long_settings: Option<String>,
    generic: Vec<String>,
    streaming: Vec<String>,
}

impl Submission {
    /// The submission of a job that is about to run.
    pub fn new(job: &Job) -> Result<Self> {
        Self::build(job, true)
    }

    /// The same with every input among the arguments, for a command that is only printed.
    pub fn spelt_out(job: &Job) -> Result<Self> {
        Self::build(job, false)
    }

    fn build(job: &Job, may_list_inputs: bool) -> Result<Self> {
        let mut files = Files::new();
        job.files.iter().try_for_each(|entry| files.add(entry))?;
        job.later_files.iter().try_for_each(|name| files.expect(name))?;
        job.attachments.iter().try_for_each(|(name, text)| files.attach(name, text))?;
        let mut settings = job.settings.clone();
        let mut streaming = Vec::new();
        let mut flag = |name: &str, value: String| streaming.extend([name.to_owned(), value]);

        let inputs = input_flags(&job.inputs)?;
        let has_long_list = inputs.iter().map(|input| input.len() + URI_PREFIX_SIZE).sum::<usize>()
            > INPUT_LIST_SIZE;
        // Streaming insists on one `-input`, and adds it to those in the configuration.
        let (listed, flagged) =
            inputs.split_at(if has_long_list && may_list_inputs { inputs.len() - 1 } else { 0 });
        flagged.iter().for_each(|input| flag("-input", input.clone()));
        if let Some(output) = &job.output {
            flag("-output", no_leading_dash(text(output)?));
        }
        for (name, task) in
            [("-mapper", &job.mapper), ("-combiner", &job.combiner), ("-reducer", &job.reducer)]
        {
            if let Some(task) = task {
                flag(name, command(task, &mut files)?);
            }
        }
        let optional = [
            // Left out, the count would come from the cluster's configuration.
            ("-numReduceTasks", Some(job.reducer_count()?.to_string())),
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
            settings.insert(property::MIN_SPLIT.into(), i64::MAX.to_string());
        }
        let mut default = |name: &str, value: &str| {
            settings.entry(name.into()).or_insert(value.into());
        };
        // Every setting goes into the environment, where one variable holds 128 KiB.
        if has_long_list {
            default(property::TRUNCATE_LIMIT, "20000");
        }
        let texts = [&job.settings, &job.env, &job.attachments];
        if !texts.into_iter().flat_map(|map| map.values()).all(|value| value.is_ascii()) {
            default("mapreduce.map.env.LC_ALL", UTF8_LOCALE);
            default("mapreduce.reduce.env.LC_ALL", UTF8_LOCALE);
        }
        refuse_control_characters(settings.iter().chain(&job.env))?;

        Ok(Self {
            files,
            verbose: job.streaming_args.iter().any(|flag| flag == "-verbose"),
            spares_jvm: direct::spares_jvm(job),
            has_non_ascii_names: false,
            long_settings: (!listed.is_empty()).then(|| input_list(listed)),
            generic: generic_arguments(&job.generic_args, &settings),
            streaming,
        })
    }

    /// The same, fit for a log: settings that look like passwords or keys have no values.
    pub fn without_secrets(&self) -> Self {
        let mut shown = self.clone();
        shown.files.elide_attachments();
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
        if self.has_non_ascii_names || !arguments.iter().all(|argument| argument.is_ascii()) {
            command = format!("LC_ALL={UTF8_LOCALE} {command}");
        }
        for flag in arguments.chunk_by(|_, next| !next.starts_with('-')) {
            command += &format!(" \\\n  {}", shell_line(flag));
        }
        if self.long_settings.is_some() {
            command += " # The other inputs are in a file for -conf.";
        }
        if commands.is_empty() {
            return command;
        }
        commands.push(command);
        format!("(\n{}\n)", commands.join(" &&\n"))
    }
}

/// A configuration file that names these inputs.
fn input_list(inputs: &[String]) -> String {
    let escape = |glob: &str| glob.replace('\\', r"\\").replace(',', r"\,");
    let list: Vec<_> = inputs.iter().flat_map(|input| globs(input)).map(escape).collect();
    configuration::document(&[], [("mapreduce.input.fileinputformat.inputdir", &*list.join(","))])
}

/// A task's command string. Its executable joins `files` if it is ours to ship.
fn command(task: &Runnable, files: &mut Files) -> Result<String> {
    match task {
        Runnable::Command(command) if is_printable_ascii(command) => Ok(command.clone()),
        Runnable::Command(command) => {
            let mut words = tabmill::engine::command::split(command);
            // Hadoop would look in the working directory first; a shell does not.
            if let Some(program) = words.first_mut().filter(|program| files.has(program)) {
                program.insert_str(0, "./");
            }
            Ok(task_command(&words))
        }
        Runnable::Program(program) => {
            let mut words = vec![files.add_program(&program.path)?];
            if program.built_on_tabmill {
                let arguments: Vec<_> = program.args.iter().map(Into::into).collect();
                words.extend(tabmill::engine::command::encode(&arguments));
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
    let Some((name, value)) = pairs.find(|(_, value)| value.contains(breaks_xml)) else {
        return Ok(());
    };
    let remedy = match name.ends_with(".separator") {
        true => "choose another separator",
        false => "pass it as an argument of the task",
    };
    Err(Error::Usage(format!(
        "Hadoop cannot carry the control character in {name}={value:?}, as settings travel in XML; {remedy}"
    )))
}
