//! Tasks whose options clap reads.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Arg, Command, Parser, ValueHint, value_parser};

use super::Task;
use super::process::run_process;
use crate::Job;

const FILES: &str = "input_files";

/// The `main` of a task that derives [`clap::Parser`]. Like [`run`](crate::run), it reads stdin or
/// the files named after its options.
pub fn main<T: Task + Parser>() -> ExitCode {
    run_process(|job| {
        let argv = [Job::program_name().into()].into_iter().chain(job.args().iter().cloned());
        let matches = command_line::<T>().get_matches_from(argv);
        let files = matches.get_many::<OsString>(FILES).into_iter().flatten().cloned().collect();
        Ok((T::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()), files))
    })
}

/// The whole command line that [`main`] reads, for man pages and shell completions.
pub fn command_line<T: Parser>() -> Command {
    T::command().arg(
        Arg::new(FILES)
            .value_name("FILE")
            .num_args(1..)
            .action(clap::ArgAction::Append)
            .value_parser(value_parser!(OsString))
            .value_hint(ValueHint::FilePath)
            .help("Files to read instead of stdin"),
    )
}
