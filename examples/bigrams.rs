//! Two jobs from Rust: one counts pairs of neighbouring words, and the next ranks them.
//!
//! One executable is the driver and every task. The driver ships itself, with `--task`.

use std::env;
use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use tabmill::options::{CountOptions, GroupOptions};
use tabmill::{Counts, Emit, Fields, Input, Output, Result, Text, Top};
use tabmill_launcher::{Engine, Hadoop, Job, Local, Program};

/// Prints the commonest pairs of words
#[derive(Parser)]
struct Options {
    /// The text to read
    input: PathBuf,
    /// A new folder for the counts of all pairs
    counts: PathBuf,
    /// How many pairs to print
    #[arg(long, default_value_t = 10)]
    top: usize,
    /// Where to run
    #[arg(long, default_value = "local", value_parser = ["local", "hadoop"])]
    engine: String,
}

fn drive(options: Options) -> Result<(), Box<dyn Error>> {
    let engine: Box<dyn Engine> = if options.engine == "hadoop" {
        let hadoop = Hadoop::default();
        hadoop.cancel_on_signals()?;
        Box::new(hadoop)
    } else {
        tabmill_launcher::clean_up_on_signals()?;
        Box::new(Local::default())
    };
    let this = Program::tabmill(env::current_exe()?);
    let task = |name| this.clone().args([format!("--task={name}")]);

    let count = Job::new().input(options.input).mapper(task("pairs")).reducer(task("add"));
    let counted = engine.run(&count.reducers(2).output(&options.counts))?;
    eprintln!("{} pairs in all", counted.counters.get("Bigrams", "Pairs"));

    let rank = Job::new().input(options.counts).mapper(task("best")).reducer(task("rank"));
    engine.run(&rank.set("bigrams.top", options.top.to_string()))?;
    Ok(())
}

fn task(input: Input, out: &mut Output) -> Result<()> {
    match out.job().option("task") {
        Some("pairs") => count_pairs(input, out),
        Some("add") => input.groups(&Default::default(), out, |pair, counts, out| {
            let total = counts.sum()?;
            out.counter("Bigrams", "Pairs", total.try_into()?);
            out.pair(pair, total)
        }),
        // The best of all are among the best of each split, so only those need be shuffled.
        Some("best" | "rank") => keep_best(input, out),
        _ => Err(tabmill::Error::usage("--task must be pairs, add, best or rank")),
    }
}

fn count_pairs(input: Input, out: &mut Output) -> Result<()> {
    let mut counts = Counts::new(&CountOptions::default());
    input.lines(out, |line, out| {
        let mut pairs = line.words().zip(line.words().skip(1));
        pairs.try_for_each(|(first, second)| counts.add(Bigram(first, second), out))
    })?;
    counts.flush(out)
}

/// Two words as one field.
struct Bigram<'a>(Text<'a>, Text<'a>);

impl Emit for Bigram<'_> {
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        self.0.emit(fields)?;
        " ".emit(fields)?;
        self.1.emit(fields)
    }
}

fn keep_best(input: Input, out: &mut Output) -> Result<()> {
    let mut top = Top::new(out.job().parsed_setting("bigrams.top")?.unwrap_or(10));
    // After the first step each pair is on one line, whatever order the parts are read in.
    let grouping = GroupOptions { trust_order: true, ..Default::default() };
    input.groups(&grouping, out, |pair, counts, _| {
        counts.sum().map(|total| top.offer(pair, total, total))
    })?;
    top.write(out)
}

fn main() -> ExitCode {
    if env::args_os().any(|argument| argument.as_encoded_bytes().starts_with(b"--task=")) {
        return tabmill::run(task);
    }
    match drive(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("bigrams: {error}");
            ExitCode::FAILURE
        }
    }
}
