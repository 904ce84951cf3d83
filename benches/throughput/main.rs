//! Bytes per second of the splitters, the tally, the grouping and each task, on one thread.

mod samples;
mod targets;
#[path = "../../cli/tasks.rs"]
mod tasks;

use std::process::ExitCode;

use clap::Parser;
use tabmill::Task;
use tabmill::engine::Source;
use tabmill::engine::streaming::Settings;
use tabmill::split::{self, Separators, WordSplitter};
use targets::Targets;
use tasks::*;

fn main() -> ExitCode {
    let mut targets = Targets::from_args();
    core(&mut targets);
    ready_made(&mut targets);
    targets.verdict()
}

fn core(targets: &mut Targets) {
    let (prose, ones) = (samples::prose(3e4), samples::sorted(|_| "1".into()));
    targets.bench("split/lines", 15.0, &prose, |text| {
        split::lines(text).map(|line| line.len()).sum::<usize>()
    });
    targets.bench("split/tabs", 2.5, &ones, |text| {
        split::lines(text).map(|line| split::key_value(line, b"\t", 1).0.len()).sum::<usize>()
    });
    let mut splitter = WordSplitter::new(Separators::default());
    targets.bench("split/words", 15.0, &prose, |text| {
        let mut count = 0;
        let Ok(()) = splitter.split::<!>(text, |words| {
            count += words.iter().len();
            Ok(())
        });
        count
    });
    let word_count = task::<WordcountMapper>(&[]);
    targets.bench("tally/few-keys", 0.8, &samples::prose(400.0), &word_count);
    targets.bench("tally/many-keys", 0.15, &samples::prose(1e7), &word_count);
    let grouping = tabmill::reducer(|key, values, out| out.pair(key, values.count()?));
    targets.bench("grouping", 2.5, &ones, |input| run(grouping.clone(), input));
}

fn ready_made(targets: &mut Targets) {
    let (prose, csv) = (samples::prose(3e4), samples::csv(""));
    let (ones, prices) = (samples::sorted(|_| "1".into()), samples::sorted(samples::price));
    let (field, stats) = (task::<FieldMapper>, task::<StatsMapper>);
    let request = r#"--pattern=^\S+ \S+ \S+ \[.*?\] "\S+ (\S+)"#;
    targets.bench("wordcount-mapper", 0.6, &prose, task::<WordcountMapper>(&[]));
    targets.bench("regex-mapper", 0.6, &prose, task::<RegexMapper>(&["[A-Z][a-z]+"]));
    targets.bench("namespace-mapper", 2.5, &samples::c_sharp(), task::<NamespaceMapper>(&[]));
    targets.bench("field-mapper/count", 2.0, &csv, field(&["--key=2"]));
    targets.bench("field-mapper/select", 2.5, &csv, field(&["--select=2,5"]));
    targets.bench("field-mapper/quoted", 2.0, &samples::csv("\""), field(&["--select=2,5"]));
    targets.bench(
        "field-mapper/pattern",
        0.8,
        &samples::access_log(),
        field(&[request, "--key=1"]),
    );
    targets.bench("stats-mapper/csv", 1.5, &csv, stats(&["--key=2", "--value=5"]));
    targets.bench(
        "stats-mapper/jsonl",
        0.8,
        &samples::json_lines(),
        stats(&["--format=jsonl", "--key=user.id", "--value=total"]),
    );
    targets.bench("cat-mapper", 35.0, &prose, task::<CatMapper>(&[]));
    targets.bench("count-reducer", 2.0, &ones, task::<CountReducer>(&[]));
    targets.bench("stats-reducer", 0.8, &prices, task::<StatsReducer>(&[]));
    targets.bench("wc-reducer", 15.0, &prose, task::<WcReducer>(&[]));
}

/// A ready-made task with these arguments, as a function of its input.
fn task<T: Task + Parser + Clone>(args: &[&str]) -> impl Fn(&[u8]) + use<T> {
    let task = T::parse_from(["task"].iter().chain(args));
    move |input| run(task.clone(), input)
}

fn run(task: impl Task, input: &[u8]) {
    let input = Source::new("sample", input).into();
    tabmill::engine::embed(task, Settings::default(), input, &mut std::io::sink())
        .expect("the sample is valid");
}
