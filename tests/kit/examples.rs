//! The examples on the local engine.

use crate::projects::run_example;
use crate::support::{Run, Workdir, bin_dir};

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
fn a_closure_answers_help() {
    let dir = Workdir::new();
    let mut example = dir.command(bin_dir().join("examples/square_roots"));
    let help = example.arg("--help").run().text();
    assert!(help.starts_with("Usage: square_roots"), "{help}");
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
