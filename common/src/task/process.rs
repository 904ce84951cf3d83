//! A task as a process: its arguments, standard streams and exit code.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::ExitCode;

use super::packed::{self, AnyTask};
use super::{Declaration, Task, execute};
use crate::input::{Form, Source};
use crate::job::say;
use crate::streaming::property;
use crate::{Error, Input, JobContext, Output, Result, Text};

/// The `main` of any task. It reads stdin, or the files among the arguments, and writes stdout.
///
/// Arguments that start with `--` are options: see [`Task::option`]. An error goes to stderr and
/// makes the exit code 1, or 2 for bad usage.
pub fn run(task: impl Task) -> ExitCode {
    let mut declaration = Declaration::default();
    task.declare(&mut declaration);
    run_process(|job| {
        let about = about(job, &declaration);
        let arguments = declaration.read(if about.is_some() { &[] } else { job.args() })?;
        job.set_args(arguments.joined, arguments.undeclared);
        let task = move |input: Input<'_>, out: &mut Output<'_>| {
            if let Some(lines) = about {
                return lines.iter().try_for_each(|line| out.line(Text::new(line.as_bytes())));
            }
            let bytes_read = input.stored_bytes.clone();
            task.run(input, out)?;
            // Without input, a task may have had no reason to ask.
            let ignored = out.job().ignored_option().filter(|_| bytes_read.get() > 0);
            ignored.map_or(Ok(()), |name| Err(declaration.unknown(name)))
        };
        Ok((task, arguments.files))
    })
}

/// The answer to `--help`, a lone `-h`, or `--version`. With a value, they are the task's own options.
fn about(job: &JobContext, declaration: &Declaration) -> Option<Vec<String>> {
    let name = JobContext::program_name();
    let version = || format!("{name}, built on tabmill {}", env!("CARGO_PKG_VERSION"));
    let short_help = (job.args() == ["-h"]).then_some("");
    match (job.option("help").or(short_help), job.option("version")) {
        (Some(""), _) => Some(declaration.help(&name)),
        (_, Some("")) => Some(vec![version()]),
        _ => None,
    }
}

/// Runs the task that `prepare` makes on the files that it names.
pub(super) fn run_process<T: Task>(
    prepare: impl FnOnce(&mut JobContext) -> Result<(T, Vec<OsString>)>,
) -> ExitCode {
    let mut in_hadoop = false;
    let outcome = JobContext::of_this_process().and_then(|mut job| {
        in_hadoop = job.in_hadoop();
        let (task, files) = prepare(&mut job)?;
        let input = open(&mut job, files)?;
        widen_pipes();
        let task: AnyTask<'_> = Box::new(|input, out| task.run(input, out));
        let mut stdout = stdout().map_err(Error::writing)?;
        match (job.is_packed, job.on_map_side()) {
            (true, true) => packed::map(task, job, input, stdout),
            (true, false) => packed::reduce(task, job, input, stdout),
            (false, _) => execute(task, job, input, &mut stdout, |_| {}).map(drop),
        }
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // In a shell that is `head` having seen enough; in Hadoop it is lost output.
        Err(error) if error.is_closed_pipe() && !in_hadoop => ExitCode::SUCCESS,
        Err(error) => {
            say(format!("{}: {error}\n", JobContext::program_name()));
            ExitCode::from(error.exit_code())
        }
    }
}

/// Runs `task` as that of this process, but with `sink` in place of stdout.
pub fn run_into(task: impl Task, input: Input<'_>, sink: &mut dyn Write) -> Result<()> {
    execute(task, JobContext::of_this_process()?, input, sink, |_| {}).map(drop)
}

fn open(job: &mut JobContext, files: Vec<OsString>) -> Result<Input<'static>> {
    let mut stdin = Source::new("stdin", io::stdin());
    if job.is_packed {
        job.require_packable()?;
    }
    if job.in_hadoop() {
        job.require_plain_input()?;
        let file = job.setting(property::INPUT_FILE);
        if (job.on_map_side() || file.is_some()) && !job.is_command_of(property::COMBINER) {
            stdin.form = Form::HadoopSplit;
            stdin.name = file.unwrap_or(stdin.name);
            stdin.start = job.parsed_setting(property::INPUT_START)?.unwrap_or(0);
        } else {
            stdin = stdin.shuffled();
        }
        if !files.is_empty() && !files.contains(&"-".into()) && io::stdin().read(&mut [0])? > 0 {
            return Err(Error::usage(format!(
                "the argument {:?} is a file to read, so the job's own input would be ignored; name it in -input instead",
                files[0]
            )));
        }
    }
    job.input_file.clone_from(&stdin.name);
    if job.is_packed && !job.on_map_side() {
        let inbox = packed::inbox()?;
        if files.is_empty() {
            return Ok(inbox.into());
        }
        stdin = Source::new(stdin.name, inbox).shuffled();
    }
    if files.is_empty() {
        return Ok(stdin.into());
    }
    let mut stdin = Some(stdin);
    let sources = files.into_iter().filter_map(move |file| {
        if file == "-" { stdin.take().map(Ok) } else { Some(Source::open(file)) }
    });
    Ok(Input::new(sources))
}

/// Std's own handle cuts every write at its last line end, and calls one to a bad descriptor a success.
fn stdout() -> io::Result<impl Write> {
    #[cfg(unix)]
    return std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned().map(std::fs::File::from);
    #[cfg(not(unix))]
    Ok(io::stdout().lock())
}

/// A larger pipe means fewer switches between processes. Anything but a pipe refuses, harmlessly.
fn widen_pipes() {
    #[cfg(target_os = "linux")]
    for stream in [std::os::fd::AsFd::as_fd(&io::stdin()), std::os::fd::AsFd::as_fd(&io::stdout())]
    {
        let _ = rustix::pipe::fcntl_setpipe_size(stream, 1 << 20);
    }
}
