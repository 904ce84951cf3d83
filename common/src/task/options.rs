//! Tasks whose options clap reads.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Arg, Command, Parser, ValueHint, value_parser};

use super::Task;
use super::process::run_process;
use crate::error::Printable;
use crate::input::Encoding;
use crate::job::{PACKED_OPTION, say};
use crate::size::DEFAULT_MEMORY;
use crate::{Input, JobContext, Output};

const FILES: &str = "input_files";
const ENCODING: &str = "input_encoding";
const PACKED: &str = "packed_exchange";

/// The `main` of a task that derives [`clap::Parser`]. Like [`run`](crate::run), it reads stdin or
/// the files named after its options. A `--memory` among them is its [budget](Output::budget). It also takes
/// `--encoding` and `--packed`, unless the task has options of those names.
pub fn main<T: Task + Parser>() -> ExitCode {
    run_process(|job| {
        let argv =
            [JobContext::program_name().into()].into_iter().chain(job.args().iter().cloned());
        let matches =
            command_line::<T>().try_get_matches_from(argv).unwrap_or_else(|error| exit(&error));
        let files = matches.get_many::<OsString>(FILES).into_iter().flatten().cloned().collect();
        let task = T::from_arg_matches(&matches).unwrap_or_else(|error| exit(&error));
        let memory = matches.try_get_one("memory").ok().flatten().copied();
        let encoding = matches.try_get_one(ENCODING).ok().flatten().copied();
        job.is_packed |= matches.try_get_one(PACKED).ok().flatten() == Some(&true);
        let task = move |input: Input<'_>, out: &mut Output<'_>| {
            crate::output::limit_memory(memory.unwrap_or(DEFAULT_MEMORY), out);
            task.run(input.encoded(encoding), out)
        };
        Ok((task, files))
    })
}

/// As clap exits, except that an argument which it quotes cannot drive a terminal.
fn exit(error: &clap::Error) -> ! {
    if !error.use_stderr() {
        error.exit();
    }
    say(error.to_string().lines().map(|line| format!("{}\n", Printable(line))).collect());
    std::process::exit(error.exit_code())
}

/// The whole command line that [`main`] reads, for man pages and shell completions.
pub fn command_line<T: Parser>() -> Command {
    let command = T::command();
    let encoding = Arg::new(ENCODING)
        .long("encoding")
        .value_name("LABEL")
        .value_parser(str::parse::<Encoding>)
        .help_heading(None)
        .help("Decode the input from this encoding, such as windows-1252 or shift_jis");
    let packed = Arg::new(PACKED)
        .long(PACKED_OPTION)
        .action(clap::ArgAction::SetTrue)
        .help_heading(None)
        .help("On Hadoop, send records from mapper to reducer in blocks. Both need it");
    let is_free = |ours: &Arg| command.get_arguments().all(|own| own.get_long() != ours.get_long());
    let ours: Vec<_> = [encoding, packed].into_iter().filter(is_free).collect();
    command.args(ours).arg(
        Arg::new(FILES)
            .value_name("FILE")
            .num_args(1..)
            .action(clap::ArgAction::Append)
            .value_parser(value_parser!(OsString))
            .value_hint(ValueHint::FilePath)
            .help_heading(None)
            .help("Files to read instead of stdin"),
    )
}
