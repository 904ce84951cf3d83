//! A job's input: which files, how they are cut into splits, and what a mapper is sent.

mod cutting;
mod file;
mod format;
mod glob;
pub(super) mod glob_syntax;
mod listing;
mod split;
mod stream;
mod version;

pub use self::cutting::{SHARE, cutting};
pub use self::file::InputFile;
pub use self::format::Format;
pub use self::listing::{list, local_path};
pub use self::split::{Cutting, Split, largest_first};
