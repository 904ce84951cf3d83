//! This crate's own files, which `tabmill new` copies into a project.

use include_dir::{Dir, include_dir};

/// The files of a crate.
pub struct CrateFiles {
    /// The manifest: as written in a checkout, or as Cargo rewrote it in a package.
    pub manifest: &'static str,
    /// The folder `src`.
    pub src: Dir<'static>,
}

/// Those of this crate.
pub static FILES: CrateFiles = CrateFiles {
    manifest: include_str!("../Cargo.toml"),
    src: include_dir!("$CARGO_MANIFEST_DIR/src"),
};
