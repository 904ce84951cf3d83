//! The commands that a page of the manual shows, and a way to run them.
//!
//! In a `console` block a command starts with `$ ` and goes on after a `\`. What follows is its
//! stdout or, if it fails, its message; a line `...` stands for any lines. A block that shows no
//! output is not run, nor is one under the line `<!-- not run -->`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::support::{Run, Workdir};

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Example {
    pub command: String,
    shown: String,
}

/// The examples of the page at `path`, in order.
pub fn examples(path: &Path) -> Vec<Example> {
    let page = fs::read_to_string(path).unwrap();
    let pieces: Vec<_> = page.split("```").collect();
    let blocks = pieces.chunks_exact(2).filter_map(|pair| {
        let block = pair[1].strip_prefix("console")?;
        (!pair[0].ends_with("<!-- not run -->\n")).then(|| {
            let steps = block.split("\n$ ").skip(1);
            steps.map(Example::parse).collect::<Vec<_>>()
        })
    });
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

impl Example {
    fn parse(step: &str) -> Self {
        let mut ends = step.match_indices('\n').map(|(at, _)| at);
        let end = ends.find(|&at| !step[..at].ends_with('\\'));
        let (command, shown) = step.split_at(end.unwrap_or(step.len()));
        Self { command: command.into(), shown: shown.trim_matches('\n').into() }
    }

    /// Whether the command names Hadoop itself.
    pub fn needs_hadoop(&self) -> bool {
        self.command.starts_with("hadoop ") || self.command.contains("--engine hadoop")
    }

    /// Runs the command in a shell of its own, after `prelude`, and checks what it prints.
    #[track_caller]
    pub fn check(&self, dir: &Workdir, prelude: &str) {
        let Self { command, shown } = self;
        let script = format!("{prelude}\n{command}");
        let outcome = dir.command("sh").args(["-c", &script]).run();
        let printed = match outcome.code {
            Some(0) => String::from_utf8_lossy(&outcome.stdout).into_owned(),
            _ if shown.is_empty() => outcome.text(),
            _ => outcome.stderr.clone(),
        };
        let lines: Vec<_> = printed.lines().collect();
        assert!(
            matches(&shown.lines().collect::<Vec<_>>(), &lines),
            "$ {command}\nshould print:\n{shown}\nbut printed:\n{printed}\n{}",
            outcome.stderr
        );
    }
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        (["...", rest @ ..], _) => (0..=printed.len()).any(|at| matches(rest, &printed[at..])),
        ([ours, shown @ ..], [theirs, printed @ ..]) => ours == theirs && matches(shown, printed),
        _ => shown.is_empty() && printed.is_empty(),
    }
}
