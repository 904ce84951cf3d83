//! Writing a task of one's own: `tabmill new`, the guide and the examples.

#![cfg(unix)]

#[path = "../docs/page.rs"]
mod page;
#[path = "../support/mod.rs"]
mod support;

mod examples;
mod new;
mod projects;

/// The guide's other Rust is run as doctests of the `tabmill` crate.
#[test]
fn the_guide_works_as_written() {
    let dir = projects::follow_guide(false);
    let (guide, main) = (page::read(page::GUIDE), page::read(dir.path("lengths/src/main.rs")));
    assert!(main.contains(page::blocks_in(&guide, "rust,no_run")[0]), "{main}");
}
