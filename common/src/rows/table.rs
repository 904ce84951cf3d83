//! A table of CSV, TSV or words: what its rows must be like, and where its columns are.

use bstr::ByteSlice;

use super::columns::number;
use super::delimited::Dialect;
use super::names::{NameIndex, did_you_mean};
use crate::{Error, Result};

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct DelimitedTable {
    pub dialect: Dialect,
    /// Whether runs of blanks separate the fields, in place of the delimiter.
    pub by_words: bool,
    /// 0 if all the first rows have bad quotes, which reading them will report.
    pub width: usize,
    pub widths: Widths,
    pub names: Option<Vec<String>>,
    /// The header's fields as they are spelt, if a row that repeats them can be told from data.
    pub header: Vec<Vec<u8>>,
    /// The `#Fields` line of a log, which may come again but must not change.
    pub fields_line: Option<Vec<u8>>,
}

/// Which rows a table takes, besides those of its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Widths {
    /// None. Its last column is often empty, so one more empty field would hide a stray delimiter.
    Exact,
    /// Those with a trailing delimiter.
    MayTrail,
    /// The same, and most rows are such.
    UsuallyTrailing,
    Any,
}

impl DelimitedTable {
    /// Whether a row may have `width` fields.
    pub fn takes(&self, width: usize, last_is_empty: bool) -> bool {
        match self.widths {
            Widths::Any => true,
            Widths::Exact => width == self.width,
            _ => width == self.width || width == self.width + 1 && last_is_empty,
        }
    }

    /// Whether most rows have `width` fields.
    pub fn is_usual(&self, width: usize) -> bool {
        width == self.width.max(1) + usize::from(self.widths == Widths::UsuallyTrailing)
    }

    /// Where in `block` a log declares other fields than at its start.
    pub fn change_of_fields(&self, block: &[u8]) -> Option<usize> {
        let line = self.fields_line.as_ref()?;
        block.find_iter(&line[.."#Fields".len()]).find(|&at| {
            let after = block[at..].strip_prefix(&line[..]);
            matches!(block[..at], [] | [.., b'\n' | b'\r'])
                && !matches!(after, Some([b'\n' | b'\r', ..]))
        })
    }

    /// The position of each column, which is given by number or by name.
    pub fn positions(&self, index: &NameIndex, columns: &[&str]) -> Result<Vec<usize>> {
        let has_width = self.width > 0 && !self.by_words && self.widths != Widths::Any;
        let position = |column: &&str| match number(column) {
            Some(number) if number <= self.width => Ok(number - 1),
            number => match (index.position(column)?, number) {
                (Some(position), _) => Ok(position),
                (None, Some(number)) if !has_width => Ok(number - 1),
                (None, Some(number)) => Err(self.too_narrow(number)),
                (None, None) => Err(Error::usage(format!(
                    "--columns has no column {column:?}{}",
                    did_you_mean(column, &index.names)
                ))),
            },
        };
        columns.iter().map(position).collect()
    }

    fn too_narrow(&self, number: usize) -> Error {
        let (width, delimiter) = (self.width, char::from(self.dialect.delimiter));
        let remedy = match width {
            1 => "; say what separates the fields, with --delimiter, --format words or --pattern",
            _ => "",
        };
        Error::fatal(format!(
            "there is no column {number}, as the rows have {width} field(s) at {delimiter:?}{remedy}"
        ))
    }
}
