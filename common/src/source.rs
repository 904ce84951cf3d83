//! This crate's own files, which `tabmill new` copies into a project.

use include_dir::Dir;

/// The manifest: as written in a checkout, or as Cargo rewrote it in a package.
pub const MANIFEST: &str = include_str!("../Cargo.toml");

/// The folder `src`.
pub static SRC: Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
