//! The `tabmill` command: ties the ready-made tasks to the launcher.

mod launch;
mod manuals;
mod new;
mod ready;
mod run;
mod spelling;
mod tasks;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Fast mappers and reducers for Hadoop Streaming, and one way to run a job here or on a cluster.
#[derive(Parser)]
#[command(name = "tabmill", version, propagate_version = true)]
#[command(after_help = "Examples:
  tabmill wordcount --top 10 books/
  tabmill stats --key origin --value distance flights.csv
  tabmill wordcount --engine hadoop --output counts /data/books")]
enum Command {
    #[command(flatten)]
    ReadyMade(Box<ready::ReadyMade>),
    Run(Box<run::RunCommand>),
    New(new::New),
    Completions(manuals::Completions),
    Man(manuals::Man),
}

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|command| command == ready::SHIPPED) {
        return tabmill::main::<ready::Shipped>();
    }
    let result = match Command::parse_from(spelling::arguments(Command::command)) {
        Command::ReadyMade(job) => job.execute(),
        Command::Run(run) => run.execute(),
        Command::New(new) => new.execute(),
        Command::Completions(completions) => completions.execute(Command::command()),
        Command::Man(man) => man.execute(Command::command()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is_closed_pipe() => ExitCode::SUCCESS,
        Err(error) => {
            view::failure(&error);
            ExitCode::from(error.exit_code())
        }
    }
}
