//! A job's input: which files, their splits, and what a mapper is sent.

mod buffered;
mod dealer;
mod ends;
mod file;
mod format;
mod glob;
pub(super) mod glob_syntax;
#[cfg(feature = "hdfs")]
mod hdfs;
mod listing;
mod piece;
pub(super) mod sequence;
mod split;
mod stream;
mod version;
mod volume;

pub use self::dealer::Dealer;
pub use self::ends::RecordEnds;
pub use self::file::{Content, Decoding, InputFile};
pub use self::format::InputFormat;
pub use self::listing::{Finder, local_path, scheme};
pub use self::piece::Piece;
pub use self::sequence::ValueLines;
pub use self::split::{LOCAL_BLOCK, Split, largest_first};
pub use self::volume::{Disk, Location, Volume, file_uri};
