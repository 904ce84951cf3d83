//! How a format that stores typed columns, such as Parquet, reaches a task.
//!
//! It implements [`ColumnFile`], which [`Source::of_columns`](crate::input::Source::of_columns) makes an
//! input. A task that reads rows gets its numbers and dictionaries as they are, and they become
//! text only if it asks for that. Any other task reads the rows as tab-separated lines.

mod column;
mod scan;
mod values;

use std::fmt::Debug;
use std::io;
use std::ops::Range;

pub use column::Column;
pub(crate) use scan::{GroupReader, RowGroups, RowsAsLines};
pub use values::ColumnValues;

use crate::Result;

/// A file's stored bytes.
pub trait Bytes: Debug + Send + Sync {
    /// How many there are.
    fn size(&self) -> u64;

    /// Those in `range`. It fails rather than give fewer than the file has there.
    fn read_range(&self, range: Range<u64>) -> io::Result<Vec<u8>>;
}

/// A file of rows in groups, each of which is stored column by column. Errors need not name it.
pub trait ColumnFile: Debug + Send + Sync {
    /// The names of all columns, whether or not they can be read.
    fn names(&self) -> &[String];

    /// What a column holds. An error if it cannot be read.
    fn kind(&self, column: usize) -> Result<Kind>;

    /// The groups, in order.
    fn groups(&self) -> &[RowGroup];

    /// Two values between which all of a column's in a group lie, if the file tells.
    fn extremes(&self, group: usize, column: usize) -> Option<ColumnValues>;

    /// Starts on a column of a group.
    fn read(&self, group: usize, column: usize) -> Result<Box<dyn ColumnReader>>;
}

/// Reads one column of one group.
pub trait ColumnReader {
    /// How many rows the next [`read`](Self::read) can give. 0 after the last.
    fn ready(&mut self) -> Result<usize>;

    /// Replaces `column` with so many rows.
    fn read(&mut self, rows: usize, column: &mut Column) -> Result<()>;
}

/// Rows that one mapper reads together.
#[derive(Clone, Copy, Debug)]
pub struct RowGroup {
    /// A byte of the file, which says what split the group belongs to.
    pub offset: u64,
    /// The number of rows before it.
    pub first_row: u64,
    /// The number of its own.
    pub rows: u64,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Whole numbers.
    Integers,
    /// Numbers that are spelt with all of their decimals.
    Decimals,
    /// Numbers that are spelt without trailing zeros.
    Floats,
    /// Dates, as texts that are in the order of time.
    Dates,
    /// Timestamps, likewise.
    Times,
    /// The texts `true` and `false`.
    Booleans,
    /// Any other texts.
    #[default]
    Texts,
}

impl Kind {
    pub(crate) fn is_numeric(self) -> bool {
        matches!(self, Self::Integers | Self::Decimals | Self::Floats)
    }
}
