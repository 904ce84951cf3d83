//! The copy of the `tabmill` crate that lets a project build with no checkout, on no registry.

use std::path::Path;

use tabmill::source::{MANIFEST, SRC};

use super::template::File;

/// The crate's files, and the versions of its dependencies that it was tested with.
pub fn files() -> Vec<File> {
    let root = Path::new("vendor/tabmill");
    let text = |path, text: &str| (path, text.into());
    let mut files = vec![
        // Cargo keeps the entries that the project needs, and drops the rest.
        text("Cargo.lock".into(), include_str!("../../Cargo.lock")),
        text(root.join("Cargo.toml"), &manifest()),
        text(root.join("LICENSE-APACHE"), include_str!("../../LICENSE-APACHE")),
        text(root.join("LICENSE-MIT"), include_str!("../../LICENSE-MIT")),
    ];
    let mut folders = vec![&SRC];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            files.push((root.join("src").join(file.path()), file.contents().into()));
        }
    }
    files
}

/// A manifest that stands alone, without the crate's tests and benches.
fn manifest() -> String {
    let package = format!(
        "[package]\nname = \"tabmill\"\nversion = {:?}\nedition = \"2024\"\nrust-version = {:?}\nlicense = {:?}",
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_RUST_VERSION"),
        env!("CARGO_PKG_LICENSE"),
    );
    let own = tables(MANIFEST, |name| {
        name == "features" || name.split('.').any(|part| part == "dependencies")
    });
    // A packaged crate inherits nothing, and then there is no such table.
    let inherited =
        tables(include_str!("../../Cargo.toml"), |name| name == "workspace.dependencies");
    let inherited = inherited.filter(|line| !line.starts_with("tabmill"));
    let lines: Vec<_> = own.chain(inherited).collect();
    // Cargo is as quiet about a crate from a registry.
    let lints = "[lints.rust]\nwarnings = \"allow\"";
    format!("{package}\n\n{lints}\n\n{}\n", lines.join("\n").trim_end())
}

/// The lines of the tables whose names are `wanted`.
fn tables(toml: &str, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &str> {
    let mut is_wanted = false;
    toml.lines().filter(move |line| {
        if line.starts_with('[') {
            is_wanted = wanted(line.trim_matches(['[', ']']));
        }
        is_wanted
    })
}
