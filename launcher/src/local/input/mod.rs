//! A job's input: which files, their splits, and what a mapper is sent.

mod dealer;
mod ends;
mod file;
mod format;
mod glob;
pub(super) mod glob_syntax;
mod listing;
mod piece;
mod split;
mod stream;
mod version;

pub use self::dealer::Dealer;
pub use self::ends::{Ends, TAIL};
pub use self::file::InputFile;
pub use self::format::Format;
pub use self::listing::{list, local_path};
pub use self::piece::Piece;
pub use self::split::{Split, largest_first};
