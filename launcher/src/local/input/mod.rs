//! A job's input: which files, how they are cut into splits, and what a mapper is sent.

mod cutting;
mod format;
mod glob;
pub(super) mod glob_syntax;
mod listing;
mod split;
mod stream;

pub use self::cutting::{SHARE, cutting};
pub use self::format::Format;
pub use self::listing::{InputFile, list, local_path};
pub use self::split::{Cutting, Split, largest_first};
