//! `tabmill run`: any programs as tasks, described by Hadoop Streaming's own flags.

use std::ffi::OsString;

use clap::{Arg, CommandFactory, Parser};
use tabmill_launcher::{Job, Result, Task};

use crate::launch::Launch;
use crate::view::Labels;

/// Run any programs as a job, with the flags of Hadoop Streaming
#[derive(Parser)]
#[command(
    override_usage = "tabmill run -input PATH [-output DIR] -mapper CMD [-reducer CMD] [FLAGS] [OPTIONS]",
    after_help = "Hadoop Streaming's flags, with one dash or two:
  -input PATH          Files, folders or globs to read; - is stdin
  -output DIR          Write part files here instead of printing the result
  -mapper CMD          A command, split at spaces and quotes; no shell
  -combiner CMD
  -reducer CMD         Also NONE or aggregate
  -numReduceTasks N    0 makes the job map-only
  -files A,B#NAME      Files and folders that the tasks need
  -D NAME=VALUE        A Hadoop property
  -cmdenv NAME=VALUE   An environment variable for the tasks
  -inputformat CLASS, -partitioner CLASS, and with --engine hadoop all the others

Example:
  tabmill run -input logs -output counts -files map.py -mapper 'python3 map.py' -reducer count-reducer"
)]
pub struct Run {
    #[command(flatten)]
    launch: Launch,
    #[arg(last = true, hide = true)]
    flags: Vec<String>,
}

impl Run {
    pub fn execute(self) -> Result<()> {
        let mut job = self.launch.configure(Job::from_flags(self.flags)?)?;
        if self.launch.on_hadoop() {
            ship_ready_made_tasks(&mut job, &self.launch)?;
        }
        self.launch.execute(&job, Labels::default())
    }
}

/// Lets a command name a ready-made task without listing it in `-files`, as it can locally.
fn ship_ready_made_tasks(job: &mut Job, launch: &Launch) -> Result<()> {
    let ready_made = crate::tasks::command_lines();
    for task in [&mut job.mapper, &mut job.combiner, &mut job.reducer].into_iter().flatten() {
        let Task::Command(command) = task else {
            continue;
        };
        let words = tabmill::command::split(command);
        if let Some((name, arguments)) = words.split_first()
            && ready_made.iter().any(|known| known.get_name() == name)
            && !job.files.iter().any(|entry| entry.rsplit(['/', '#']).next() == Some(name))
        {
            *task = launch.task(name)?.args(arguments).into();
        }
    }
    Ok(())
}

/// Moves the options that clap knows to the front, and puts `--` before Streaming's flags.
pub fn options_first(arguments: Vec<OsString>) -> Vec<OsString> {
    let mut definition = Run::command();
    definition.build();
    let (mut options, mut flags) = (Vec::new(), Vec::new());
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let text = argument.to_string_lossy();
        let flag = text.split('=').next().unwrap_or_default();
        let named = |option: &&Arg| {
            // `-D` stays among the flags, whose parser knows all of its spellings.
            let short = option.get_short().filter(|&short| short != 'D');
            short.is_some_and(|short| flag == format!("-{short}"))
                || option.get_long().is_some_and(|long| flag == format!("--{long}"))
        };
        if let Some(option) = definition.get_arguments().find(named) {
            let value_follows = option.get_action().takes_values() && !text.contains('=');
            options.push(argument);
            options.extend(value_follows.then(|| arguments.next()).flatten());
        } else if text == "-help" {
            options.push("--help".into());
        } else if matches!(flag, "-V" | "--version") {
            options.push(argument);
        } else {
            flags.push(argument);
        }
    }
    [options, vec!["--".into()], flags].concat()
}
