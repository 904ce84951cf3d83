//! Writing a task of one's own: `tabmill new`, the guide and the examples.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod examples;
mod new;
mod transcript;

use std::fs;

use transcript::{blocks, follow_guide, source};

/// The guide's other Rust is run as doctests of the `tabmill` crate.
#[test]
fn the_guide_works_as_written() {
    let dir = follow_guide(false);
    let guide = fs::read_to_string(source("docs/writing-a-task.md")).unwrap();
    let main = fs::read_to_string(dir.path("lengths/src/main.rs")).unwrap();
    assert!(main.contains(blocks(&guide, "rust,no_run")[0]), "{main}");
}
