//! Runs the files in `cases/`, which are in a part of the sqllogictest format.
//!
//! | Record | Below it | Below `----` |
//! |---|---|---|
//! | `query`, `query rowsort` | SQL | Its rows, with `NULL` and `(empty)` |
//! | `query error TEXT` | SQL that fails, and says this | |
//! | `system ok` | A shell script | What it prints |
//! | `system error TEXT` | A script that fails, and says this | |
//!
//! A blank line ends a record. Each file starts in a fresh copy of `tables/`, and a TAB in what is
//! printed is compared as a space.

use std::fs;

use crate::support::Workdir;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/query");

/// What is wrong with a record, if anything.
fn check(record: &str, dir: &Workdir) -> Option<String> {
    let (kind, body) = record.split_once('\n').expect("a record has a body");
    let (command, expected) = body.split_once("\n----").unwrap_or((body, ""));
    let is_query = kind.starts_with("query");
    let outcome = if is_query { dir.tabmill(&["query", "-q", command]) } else { dir.sh(command) };
    let value = |field| match field {
        r"\N" if is_query => "NULL",
        "" if is_query => "(empty)",
        _ => field,
    };
    let printed = String::from_utf8_lossy(&outcome.stdout);
    let row = |line| Vec::from_iter(str::split(line, '\t').map(value)).join(" ");
    let mut rows: Vec<_> = printed.lines().map(row).collect();
    if kind == "query rowsort" {
        rows.sort();
    }
    let holds = match kind.split_once(" error ") {
        Some((_, cause)) => matches!(outcome.code, Some(1 | 2)) && outcome.stderr.contains(cause),
        None => outcome.code == Some(0) && expected.lines().skip(1).eq(&rows),
    };
    (!holds).then(|| format!("{record}\n---- but got:\n{}\n{}", rows.join("\n"), outcome.stderr))
}

fn run(name: &str) {
    let dir = Workdir::new();
    dir.sh(&format!("cp -R '{FOLDER}/tables/.' .")).text();
    let file = fs::read_to_string(format!("{FOLDER}/cases/{name}.slt")).unwrap();
    let lines: Vec<_> = file.lines().filter(|line| !line.starts_with('#')).collect();
    let records = lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty());
    let failures: Vec<_> = records.filter_map(|lines| check(&lines.join("\n"), &dir)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

macro_rules! files {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            run(stringify!($name));
        }
    )*};
}

files!(aggregates expressions joins merges names order results tables);
