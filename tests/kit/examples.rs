//! The examples on the local engine.

use crate::projects::run_example;
use crate::support::{Outcome, Run, Workdir, bin_dir};

#[test]
fn square_roots() {
    run_example("square_roots", "local");
}

#[test]
fn horse_racing() {
    assert!(run_example("horse_racing", "local").contains("jockey"));
}

#[test]
fn employees() {
    run_example("employees", "local");
}

#[test]
fn file_list() {
    assert!(run_example("file_list", "local").contains("Opened"));
}

#[test]
fn bigrams() {
    assert!(run_example("bigrams", "local").contains("20 pairs in all"));
}

#[test]
fn sessions() {
    run_example("sessions", "local");
}

#[test]
fn tfidf() {
    run_example("tfidf", "local");
}

/// Runs an example with arguments written as for a shell.
fn shell(dir: &Workdir, command: &str) -> Outcome {
    dir.sh(&format!("PATH=$PATH:'{}/examples'; {command}", bin_dir().display()))
}

#[test]
fn a_declared_order_holds_with_or_without_the_jobs_and_beyond_memory() {
    let dir = Workdir::new();
    // Each multiple of ten below 200,000 once, in no order.
    let clicks: String =
        (0..20_000).map(|n| format!("ann\t{}\t/\n", n * 7919 % 20_000 * 10)).collect();
    dir.write("in", clicks);
    let job = "tabmill run -input in -mapper 'sessions --map' -reducer 'sessions --reduce --gap 10 --memory 1K'";
    for flags in ["", "--group-by 1 --sort-by 2n", "--sort-by 2r --reducers 3"] {
        assert_eq!(shell(&dir, &format!("{job} {flags}")).text(), "ann\t0\t199990\t20000\n");
    }
    shell(&dir, r"printf 'a\t1\t/\na\t1e3\t/\n' | sessions --reduce")
        .fails(1, &["line 2", "plain decimal"]);
}

#[test]
fn declared_options_are_listed_and_checked() {
    let dir = Workdir::new();
    dir.write("in", "ann\t1\t/\nann\t9\t/\n");
    let help = shell(&dir, "sessions --help").text();
    for option in ["--map ", "--reduce ", "--gap SECONDS ", "--memory SIZE "] {
        assert!(help.contains(&format!("\n  {option}")), "{help}");
    }
    for arguments in ["--gap 5 in", "in --gap=5", "--gap 99 --gap 5 -- in"] {
        let printed = shell(&dir, &format!("sessions --reduce {arguments}")).text();
        assert_eq!(printed, "ann\t1\t1\t1\nann\t9\t9\t1\n");
    }
    for (arguments, message) in [
        ("--reduce --gpa 5", "unknown option --gpa; the task takes --map"),
        ("--gap --reduce in", "--gap needs a value"),
        ("--reduce=yes in", "--reduce takes no value"),
        ("--reduce --gap soon in", "--gap=soon: invalid digit"),
    ] {
        shell(&dir, &format!("sessions {arguments}")).fails(2, &[message]);
    }
}

#[test]
fn an_undeclared_option_is_an_error_unless_the_task_asks_for_it() {
    let dir = Workdir::new();
    let ignored = shell(&dir, "echo 4 | square_roots --digits=2");
    ignored.fails(2, &["unknown option --digits"]);
    assert_eq!(ignored.stdout, b"");
    assert_eq!(shell(&dir, "echo a b | bigrams --task=pairs").text(), "a b\t1\n");
}

#[test]
fn a_closure_answers_help() {
    let dir = Workdir::new();
    for flag in ["--help", "-h"] {
        let help = dir.command(bin_dir().join("examples/square_roots")).arg(flag).run().text();
        assert!(help.starts_with("Usage: square_roots"), "{help}");
    }
}

#[test]
fn failures_say_where_and_why() {
    let dir = Workdir::new();
    let example = |name| dir.command(bin_dir().join("examples").join(name));
    let outcome = example("square_roots").feed("4\nfour\n");
    outcome.fails(1, &["stdin, line 2", "\"four\""]);
    example("employees").run().fails(2, &["--map or --reduce"]);
    let outcome = example("horse_racing").arg("--map").run();
    outcome.fails(1, &["ratings.csv", "cannot open"]);
}
