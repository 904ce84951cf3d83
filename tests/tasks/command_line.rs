//! What every task's command line has in common.

use crate::support::Workdir;
use crate::{TASKS, refuses};

fn program(task: &str) -> &str {
    task.split(' ').next().unwrap()
}

#[test]
fn each_task_tells_its_version_and_shows_an_example_that_runs() {
    let dir = Workdir::new();
    dir.write("book.txt", "It was\n");
    dir.write("Program.cs", "using System;\n");
    dir.write("flights.csv", "origin,distance\nJFK,1\n");
    for name in TASKS.map(program) {
        let version = format!("{name} {}\n", env!("CARGO_PKG_VERSION"));
        dir.prints(&[(&format!("{name} --version"), "", version)]);

        let help = dir.sh(&format!("{name} --help")).text();
        let (_, example) = help.split_once("Example: ").unwrap();
        assert!(example.contains(name), "{example}");
        let outcome = dir.sh(example);
        assert!(!outcome.text().is_empty() && outcome.stderr.is_empty(), "{example}");
    }
}

#[test]
fn each_task_reads_files_and_stdin_alike() {
    let dir = Workdir::new();
    let (first, second) = ("using A;\t1", "using B;\t2\n");
    dir.write("first", first);
    dir.write("second", second);
    for task in TASKS {
        let joined = dir.pipe(&format!("{task} | sort"), format!("{first}\n{second}")).text();
        assert!(!joined.is_empty(), "{task}");
        dir.prints(&[
            (&format!("{task} first second | sort"), "ignored\t1\n", &joined),
            (&format!("{task} first - | sort"), second, &joined),
        ]);
    }
}

#[test]
fn bad_usage_exits_with_2() {
    for task in TASKS {
        refuses(2, &[(&format!("{task} --frobnicate"), "", "--frobnicate…--help")]);
    }
    refuses(
        2,
        &[
            ("wordcount-mapper --memory lots", "", "--memory…64M"),
            ("regex-mapper", "", "<PATTERN>"),
            ("regex-mapper '('", "", "`(`…unclosed group"),
            ("regex-mapper 'a\\nb'", "", "never spans lines"),
            ("regex-mapper '\\w{1000}{1000}'", "", "limit of 10 MiB"),
            ("regex-mapper '(a)' --group 2", "", "no group 2"),
            ("field-mapper --select 1 --key 2", "", "--select…--key"),
            ("field-mapper --key 0", "", "count from 1"),
            ("field-mapper --key ''", "", "expected columns"),
            ("field-mapper --delimiter ::", "", "one ASCII character"),
            ("field-mapper --format jsonl --header", "", "no header"),
            ("field-mapper --format words --delimiter ,", "", "--format tsv"),
            ("field-mapper --pattern a --format tsv", "", "--pattern…--format"),
            ("field-mapper --pattern '(?<a>.)' --key b", "", "no group b"),
            ("field-mapper --columns a,b --key c", "1,2\n", "no column \"c\""),
            ("field-mapper --lookup file", "", "--on"),
            ("stats-mapper --key 1", "", "--value"),
            ("stats-mapper --value 1 --stats avg", "", "\"avg\" is not a statistic…mean"),
            ("stats-reducer --stats p101", "", "p0 to p100"),
            ("stats-reducer --by sum", "", "--top"),
            ("stats-reducer --top 1 --by median", "a\t1\n", "add it to --stats"),
            ("stats-reducer --combiner --top 1", "", "--combiner…--top"),
            ("stats-reducer --list --decimal-comma", "", "--list…--decimal-comma"),
            ("count-reducer --key-fields 0", "", "--key-fields"),
        ],
    );
}

#[test]
fn awkward_names_and_patterns_stay_text() {
    let dir = Workdir::new();
    for name in ["a b", "it's \"x\"", "$(touch ran)", "-n", "*"] {
        dir.write(name, format!("{name}\n"));
    }
    dir.prints(&[
        (
            r#"cat-mapper 'a b' "it's \"x\"" '$(touch ran)' '*' -- -n"#,
            "",
            "a b\nit's \"x\"\n$(touch ran)\n*\n-n\n",
        ),
        ("regex-mapper -- '-[a-z]' -n", "", "-n\t1\n"),
        (r"regex-mapper '\$\(touch ran\)' '$(touch ran)'", "", "$(touch ran)\t1\n"),
        (r"echo a >$(printf '\377'); cat-mapper $(printf '\377')", "", "a\n"),
        ("field-mapper --pattern '-(.)' --select 1", "-n\n", "n\n"),
        ("regex-mapper --percent-encoded %22%C3%A9%20%27", "\"é '\n", "\"é '\t1\n"),
    ]);
    assert!(!dir.path("ran").exists());
}

#[test]
fn messages_hold_no_control_characters() {
    let dir = Workdir::new();
    let noise = "\x1b]0;x\x07\u{9b}2J";
    for (command, input) in [
        (format!("cat-mapper '{noise}\nreporter:status:x'"), String::new()),
        (format!("cat-mapper '--{noise}\r'"), String::new()),
        (format!("regex-mapper '({noise}'"), String::new()),
        ("count-reducer".into(), format!("a\t{noise}\n")),
        ("count-reducer".into(), format!("{noise}\nb\n{noise}\n")),
        ("field-mapper --key a".into(), format!("{noise},\"x\nreporter:status:x\"\n")),
        ("field-mapper --max-bad 1".into(), format!("a,b\n{noise}\n")),
    ] {
        let said = dir.pipe(&command, input).stderr;
        let is_plain = said.chars().all(|c| c == '\n' || !c.is_control());
        assert!(!said.is_empty() && is_plain && !said.contains("\nreporter:"), "{said:?}");
    }
}
