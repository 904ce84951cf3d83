//! The commands that a page of the manual shows, and a way to run them.
//!
//! In a `console` block a command starts with `$ ` and goes on after a `\`, or within double quotes
//! that open at a line's end. What follows is its stdout, in which a line `...` stands for any
//! lines. A command must succeed, unless the next one is `echo $?`: then the page shows its message
//! and its exit code. A block that shows no output is not run, nor is one under the line `<!-- not
//! run -->`.

#![allow(dead_code, reason = "each test binary uses its own part")]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::support::{Run, Workdir};

/// The guide to writing a task. Its commands build a project, so `tests/kit` runs them.
pub const GUIDE: &str = "docs/writing-a-task.md";

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The text of a file of the checkout.
pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// The language and the text of each block that is there to be run.
pub fn blocks(page: &str) -> Vec<(&str, &str)> {
    let pieces: Vec<_> = page.split("```").collect();
    let to_run =
        pieces.as_chunks::<2>().0.iter().filter(|pair| !pair[0].ends_with("<!-- not run -->\n"));
    to_run.filter_map(|pair| pair[1].split_once('\n')).collect()
}

/// The text of the blocks in one language.
pub fn blocks_in<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    blocks(page).into_iter().filter(|block| block.0 == language).map(|block| block.1).collect()
}

/// The examples of the page at `path`, in order.
pub fn examples(path: &Path) -> Vec<Example> {
    let page = read(path);
    let blocks = blocks_in(&page, "console").into_iter().map(Example::all_of);
    blocks.filter(|block| block.iter().any(|example| !example.shown.is_empty())).flatten().collect()
}

/// A scratch folder with links to all that is at the top of the checkout, and a copy of docs/samples.
pub fn workdir() -> Workdir {
    let dir = Workdir::new();
    for entry in fs::read_dir(root()).unwrap().map(Result::unwrap) {
        symlink(entry.path(), dir.path(entry.file_name())).unwrap();
    }
    dir.sh("cp -R docs/samples/. .").text();
    dir
}

fn goes_on(lines: &str) -> bool {
    lines.ends_with("\\\n")
        || lines.split_once(" \"\n").is_some_and(|(_, rest)| !rest.contains('"'))
}

pub struct Example {
    pub command: String,
    shown: String,
    exit_code: i32,
}

impl Example {
    /// The commands of one `console` block.
    pub fn all_of(block: &str) -> Vec<Self> {
        let mut examples: Vec<Self> = Vec::new();
        for step in format!("\n{block}").split("\n$ ").skip(1) {
            let mut ends = step.match_indices('\n').map(|(at, _)| at);
            let end = ends.find(|&at| !goes_on(&step[..=at]));
            let (command, shown) = step.split_at(end.unwrap_or(step.len()));
            let shown = shown.trim_matches('\n');
            match examples.last_mut() {
                Some(failed) if command == "echo $?" => failed.exit_code = shown.parse().unwrap(),
                _ => examples.push(Self {
                    command: command.into(),
                    shown: shown.into(),
                    exit_code: 0,
                }),
            }
        }
        examples
    }

    /// Whether the command names Hadoop itself.
    pub fn needs_hadoop(&self) -> bool {
        self.command.starts_with("hadoop ") || self.command.contains("--engine hadoop")
    }

    /// Runs the command in a shell of its own, after `prelude`, and checks what it prints and its
    /// exit code. Returns what it said on stderr.
    #[track_caller]
    pub fn check(&self, dir: &Workdir, prelude: &str) -> String {
        let Self { command, shown, exit_code } = self;
        // With `pipefail`, a task that fails inside a pipeline is noticed too.
        let script = format!("set -eo pipefail\n{prelude}\n{command}");
        let outcome = dir.command("bash").args(["-c", &script]).run();
        let stdout = String::from_utf8_lossy(&outcome.stdout);
        let printed = if *exit_code == 0 { &*stdout } else { &outcome.stderr };
        let [shown_lines, printed_lines] =
            [shown, printed].map(|text| Vec::from_iter(text.lines()));
        assert!(
            outcome.code == Some(*exit_code) && matches(&shown_lines, &printed_lines),
            "$ {command}\nshould exit with {exit_code} and print:\n{shown}\n\
             but exited with {:?} and printed:\n{stdout}\n{}",
            outcome.code,
            outcome.stderr
        );
        outcome.stderr
    }
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        (["...", rest @ ..], _) => (0..=printed.len()).any(|at| matches(rest, &printed[at..])),
        ([ours, shown @ ..], [theirs, printed @ ..]) => ours == theirs && matches(shown, printed),
        _ => shown.is_empty() && printed.is_empty(),
    }
}
