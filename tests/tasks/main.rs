//! The ready-made tasks, through their executables.
//!
//! Most tests are tables of a shell command, its stdin, and what it must print or complain of.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod binary;
mod command_line;
mod encodings;
mod faults;
mod input;
mod json;
mod logs;
mod lookups;
mod mappers;
mod places;
mod reducers;
mod rows;
mod shapes;
mod splits;
mod statistics;
mod values;

use support::{Outcome, Run, Workdir};

/// Every task, with arguments under which it accepts lines of `word TAB 1`.
const TASKS: [&str; 9] = [
    "wordcount-mapper",
    "regex-mapper '[a-z]+'",
    "namespace-mapper",
    "field-mapper --format tsv --key 1",
    "stats-mapper --format tsv --key 1 --value 2",
    "cat-mapper",
    "count-reducer",
    "stats-reducer",
    "wc-reducer",
];

impl Workdir {
    /// Runs a shell command on `input`. `sort` orders by bytes.
    fn pipe(&self, command: &str, input: impl AsRef<[u8]>) -> Outcome {
        self.command("sh").args(["-ec", command]).env("LC_ALL", "C").feed(input)
    }

    /// Each command succeeds in silence, and turns its input into exactly the output given.
    #[track_caller]
    fn prints(&self, cases: &[(&str, impl AsRef<[u8]>, impl AsRef<[u8]>)]) {
        self.check(cases, |outcome, expected| {
            let expected = expected.as_ref();
            let passed = outcome.code == Some(0) && outcome.stderr.is_empty();
            (!passed || outcome.stdout != expected).then(|| expected.escape_ascii().to_string())
        });
    }

    /// Each command exits with `code`, and its message holds the text given, in which `…` stands
    /// for anything.
    #[track_caller]
    fn refuses(&self, code: i32, cases: &[(&str, impl AsRef<[u8]>, &str)]) {
        self.check(cases, |outcome, message| {
            let rest = message.split('…').try_fold(&*outcome.stderr, |rest, part| {
                rest.split_once(part).map(|(_, rest)| rest)
            });
            (outcome.code != Some(code) || rest.is_none()).then(|| format!("{code}, {message}"))
        });
    }

    /// Fails with all the cases for which `missed` says what was expected instead.
    #[track_caller]
    fn check<T>(
        &self,
        cases: &[(&str, impl AsRef<[u8]>, T)],
        missed: impl Fn(&Outcome, &T) -> Option<String>,
    ) {
        let brief = |bytes: &[u8]| bytes[..bytes.len().min(400)].escape_ascii().to_string();
        let failures = cases.iter().filter_map(|(command, input, expected)| {
            let outcome = self.pipe(command, input);
            let expected = missed(&outcome, expected)?;
            let (input, stdout) = (brief(input.as_ref()), brief(&outcome.stdout));
            let (code, stderr) = (outcome.code, outcome.stderr);
            Some(format!(
                "\n$ {command}\n   stdin: {input}\nexpected: {expected}\n  stdout: {stdout}\n    exit: {code:?} {stderr}"
            ))
        });
        let failures: String = failures.collect();
        assert!(failures.is_empty(), "{failures}");
    }
}

#[track_caller]
fn prints(cases: &[(&str, &str, &str)]) {
    Workdir::new().prints(cases);
}

#[track_caller]
fn refuses(code: i32, cases: &[(&str, &str, &str)]) {
    Workdir::new().refuses(code, cases);
}

/// Lines of `word TAB 1` with different words, in byte order.
fn sorted_pairs(count: usize) -> String {
    (0..count).map(|n| format!("w{n:07}\t1\n")).collect()
}
