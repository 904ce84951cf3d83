//! Runs the commands that README.md and docs/ show. `page.rs` says how to write them.

#![cfg(unix)]

mod page;
#[path = "../support/mod.rs"]
mod support;

use std::fs;

#[test]
fn commands_print_what_the_pages_show() {
    let entries =
        [page::root(), &page::root().join("docs")].map(|folder| fs::read_dir(folder).unwrap());
    let paths = entries.into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut checked = 0;
    let pages = paths.filter(|path| path.extension().is_some_and(|suffix| suffix == "md"));
    for path in pages.filter(|path| !path.ends_with(page::GUIDE)) {
        println!("{}", path.display());
        let dir = page::workdir();
        for example in page::examples(&path) {
            if !example.needs_hadoop() {
                example.check(&dir, "");
                checked += 1;
            }
        }
    }
    assert!(checked > 0, "no example was found");
}

#[test]
fn the_list_of_functions_is_the_table_of_them() {
    let page = fs::read_to_string(page::root().join("docs/query.md")).unwrap();
    let table = page
        .split("### Functions")
        .nth(1)
        .unwrap()
        .lines()
        .skip(2)
        .take_while(|line| !line.is_empty());
    let listed: Vec<_> = table.flat_map(|line| line.split('`').skip(1).step_by(2)).collect();
    assert_eq!(listed, tabmill_sql::signatures().collect::<Vec<_>>());
}

#[test]
#[should_panic = "but exited with Some(2)"]
fn a_command_that_fails_unannounced_fails_its_page() {
    let block = "$ count-reducer --no-such-option | cat\n...\n";
    page::Example::all_of(block)[0].check(&support::Workdir::new(), "");
}
