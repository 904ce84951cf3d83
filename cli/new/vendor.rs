//! The copies of our crates that let a project build with no checkout, on no registry.

use std::path::Path;

use tabmill::engine::CrateFiles;
use toml::{Table, toml};

use super::template::ProjectFile;

/// The folders, each named as its module, that only our own tests and fuzzers use.
const TEST_FOLDERS: [&str; 2] = ["twins", "recorded"];

/// The crates' files, and the versions of their dependencies that they were tested with.
pub fn files() -> Vec<ProjectFile> {
    // Cargo keeps the entries that the project needs, and drops the rest.
    let mut files = vec![("Cargo.lock".into(), include_str!("../../Cargo.lock").into())];
    files.extend(copy("tabmill", &tabmill::engine::FILES));
    files.extend(copy("tabmill-launcher", &tabmill_launcher::FILES));
    files
}

fn copy(name: &str, source: &CrateFiles) -> Vec<ProjectFile> {
    let root = Path::new("vendor").join(name);
    let mut files = vec![
        (root.join("Cargo.toml"), standalone(name, source.manifest).to_string()),
        (root.join("LICENSE-APACHE"), include_str!("../../LICENSE-APACHE").into()),
        (root.join("LICENSE-MIT"), include_str!("../../LICENSE-MIT").into()),
    ];
    let mut folders = vec![&source.src];
    while let Some(folder) = folders.pop() {
        let is_for_tests = |path: &Path| TEST_FOLDERS.iter().any(|name| path.ends_with(name));
        folders.extend(folder.dirs().filter(|folder| !is_for_tests(folder.path())));
        for file in folder.files() {
            // `cargo fmt --all` looks even for a module that is not compiled.
            let text = String::from_utf8_lossy(file.contents());
            let text = text.replace("mod twins;", "mod twins {}");
            files.push((root.join("src").join(file.path()), text));
        }
    }
    files
}

/// A manifest that needs no workspace around it, and has no tests or benches.
fn standalone(name: &str, manifest: &str) -> Table {
    let parse = |text: &str| text.parse::<Table>().expect("Cargo has read it");
    let mut manifest = parse(manifest);
    manifest.retain(|table, _| ["features", "dependencies", "target"].contains(&table));

    // A packaged crate inherits nothing, and then there is no such table.
    let workspace = parse(include_str!("../../Cargo.toml")).remove("workspace");
    let inherited = workspace.and_then(|ours| ours.get("dependencies")?.as_table().cloned());
    let mut inherited = inherited.unwrap_or_default();
    inherited.retain(|name, _| !name.starts_with("tabmill"));

    if let Some(library) = manifest["dependencies"].get_mut("tabmill") {
        let features = library["features"].clone();
        let beside = toml! { path = "../tabmill" default-features = false features = features };
        *library = beside.into();
    }
    manifest.extend(toml! {
        [package]
        name = name
        version = (env!("CARGO_PKG_VERSION"))
        edition = "2024"
        rust-version = (env!("CARGO_PKG_RUST_VERSION"))
        license = (env!("CARGO_PKG_LICENSE"))

        // Cargo is as quiet about a crate from a registry.
        [lints.rust]
        warnings = "allow"

        [workspace]
        dependencies = inherited
    });
    manifest
}
