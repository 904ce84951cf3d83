//! The examples and the guide to writing a task, on Hadoop.

#![cfg(unix)]

#[path = "../kit/projects.rs"]
mod projects;

use projects::{follow_guide, run_example};

#[test]
#[ignore = "needs Hadoop"]
fn square_roots() {
    run_example("square_roots", "hadoop");
}

#[test]
#[ignore = "needs Hadoop"]
fn horse_racing() {
    assert!(run_example("horse_racing", "hadoop").contains("jockey"));
}

#[test]
#[ignore = "needs Hadoop"]
fn employees() {
    run_example("employees", "hadoop");
}

#[test]
#[ignore = "needs Hadoop"]
fn file_list() {
    assert!(run_example("file_list", "hadoop").contains("Opened"));
}

#[test]
#[ignore = "needs Hadoop"]
fn bigrams() {
    assert!(run_example("bigrams", "hadoop").contains("20 pairs in all"));
}

#[test]
#[ignore = "needs Hadoop"]
fn sessions() {
    run_example("sessions", "hadoop");
}

#[test]
#[ignore = "needs Hadoop"]
fn tfidf() {
    run_example("tfidf", "hadoop");
}

#[test]
#[ignore = "needs Hadoop"]
fn the_guide_ends_on_hadoop() {
    assert!(follow_guide(true).path("lengths/counts/_SUCCESS").exists());
}
