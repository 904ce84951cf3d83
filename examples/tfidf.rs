//! Finds the words that mark out each document, by TF-IDF, in two jobs.
//!
//! Reads `name TAB text`, one document a line, and prints `name TAB score TAB word`. One executable
//! is the driver and every task. The driver ships itself, with `--task`.

use std::collections::BTreeMap;
use std::env;
use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use tabmill::{Input, Key, Output, Result, Task, Text, Values, mapper, reducer};
use tabmill_launcher::{Engine, Hadoop, Job, Local, Program};

/// Prints the words with the highest TF-IDF in each document
#[derive(Parser)]
struct Options {
    /// The documents: a name, a tab and the text on each line
    input: PathBuf,
    /// A new folder for the first job's output
    frequencies: PathBuf,
    /// Write part files to this new folder instead of printing
    #[arg(long)]
    output: Option<PathBuf>,
    /// How many words to keep of each document
    #[arg(long, default_value_t = 3)]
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

    let count = Job::new().input(options.input).mapper(task("words")).reducer(task("spread"));
    let counted = engine.run(&count.output(&options.frequencies))?;

    // The first job's counter becomes a setting of the second.
    let mut rank = Job::new()
        .input(options.frequencies)
        .mapper(task("score"))
        .reducer(task("best"))
        .set("documents", counted.counters.get("Input", "Documents").to_string())
        .set("top", options.top.to_string());
    rank.output = options.output;
    engine.run(&rank)?;
    Ok(())
}

/// Prints each different word of a document, with its share of the document's words.
fn words(line: Text, out: &mut Output) -> Result<()> {
    let [name, text] = line.fields()?;
    out.counter("Input", "Documents", 1);
    let mut counts = BTreeMap::new();
    text.words().for_each(|word| *counts.entry(word).or_insert(0.0) += 1.0);
    let total: f64 = counts.values().sum();
    counts.iter().try_for_each(|(word, count)| out.pair(word, (name, count / total)))
}

/// Adds to each use of a word how many documents have it. It holds one word's uses in memory.
fn spread(word: Key, uses: &mut Values, out: &mut Output) -> Result<()> {
    let uses = uses.map(|one| Ok(one.to_buf())).collect::<Result<Vec<_>>>()?;
    uses.iter().try_for_each(|one| out.pair(word, (one, uses.len())))
}

fn score(line: Text, out: &mut Output) -> Result<()> {
    let [word, name, share, spread] = line.fields()?;
    let documents: f64 = out.job().parsed_setting("documents")?.unwrap_or_default();
    let score = share.parse::<f64>()? * (documents / spread.parse::<f64>()?).ln();
    out.pair(name, (format_args!("{score:.6}"), word))
}

fn best() -> impl Task + Clone {
    let keep_first = reducer(|name, words, out| {
        for _ in 0..out.job().parsed_setting("top")?.unwrap_or(usize::MAX) {
            let Some(word) = words.next()? else { break };
            out.pair(name, word)?;
        }
        Ok(())
    });
    keep_first.sort_by("2nr")
}

fn task(input: Input, out: &mut Output) -> Result<()> {
    match out.job().option("task") {
        Some("words") => mapper(words).run(input, out),
        Some("spread") => reducer(spread).sort_by("2").run(input, out),
        Some("score") => mapper(score).run(input, out),
        Some("best") => best().run(input, out),
        _ => Err(tabmill::Error::usage("--task must be words, spread, score or best")),
    }
}

fn main() -> ExitCode {
    if env::args_os().any(|argument| argument.as_encoded_bytes().starts_with(b"--task=")) {
        return tabmill::run(task);
    }
    match drive(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("tfidf: {error}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use tabmill::testing::TestJob;

    use super::*;

    #[test]
    fn a_rare_word_ranks_first() {
        let count = TestJob::new().mapper(mapper(words)).reducer(reducer(spread).sort_by("2"));
        let counted = count.run(["a\tthe the cat", "b\tthe dog"]).unwrap();
        let documents = counted.counters.get("Input", "Documents").to_string();
        let rank = TestJob::new().mapper(mapper(score)).reducer(best());
        let ranked = rank.set("documents", documents).set("top", "1").run(counted.lines).unwrap();
        assert_eq!(ranked.lines, ["a\t0.231049\tcat", "b\t0.346574\tdog"]);
    }
}
