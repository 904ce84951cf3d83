//! The options that say how to read rows.

use super::{Columns, Condition, LookupFile};
use crate::NumberFormat;

/// How lines are cut into columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "options", derive(clap::ValueEnum))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Format {
    /// Comma-separated, with quoting
    #[default]
    Csv,
    /// Tab-separated, without quoting
    Tsv,
    /// Separated by runs of blanks, as in awk
    Words,
    /// A JSON value per line; a column is a dotted path
    Jsonl,
}

/// How to read rows, and which to keep.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "options", derive(clap::Args), command(next_help_heading = "Row options"))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RowOptions {
    /// How lines are cut into columns
    #[cfg_attr(feature = "options", arg(long, value_enum, default_value_t))]
    pub format: Format,

    /// The groups of this regular expression are the columns, by number or name
    #[cfg_attr(feature = "options", arg(long, value_name = "REGEX", allow_hyphen_values = true))]
    #[cfg_attr(feature = "options", arg(conflicts_with_all = ["format", "delimiter", "columns"]))]
    pub pattern: Option<String>,

    /// The character between fields; also \t and \x01
    #[cfg_attr(feature = "options", arg(long, value_name = "CHAR", value_parser = parse_delimiter))]
    pub delimiter: Option<u8>,

    /// Each file starts with a header. Naming a column implies it
    #[cfg_attr(feature = "options", arg(long))]
    pub header: bool,

    /// All the columns' names, for files without a header and splits that never see it
    #[cfg_attr(feature = "options", arg(long, value_name = "A,B,C", allow_hyphen_values = true))]
    pub columns: Option<Columns>,

    /// Keep rows where this holds: = != compare text, < <= > >= numbers, ~ !~ match a regex
    #[cfg_attr(feature = "options", arg(long = "where", value_name = "COL OP VALUE"))]
    pub conditions: Vec<Condition>,

    /// Add the columns of this CSV file, which has a header
    #[cfg_attr(feature = "options", arg(long, value_name = "FILE", requires = "on"))]
    #[cfg_attr(feature = "options", arg(value_hint = clap::ValueHint::FilePath))]
    pub lookup: Option<LookupFile>,

    /// The column that --lookup joins on
    #[cfg_attr(feature = "options", arg(long, value_name = "COL", requires = "lookup"))]
    pub on: Option<String>,

    /// How numbers are spelled.
    #[cfg_attr(feature = "options", command(flatten))]
    pub numbers: NumberFormat,

    /// Skip up to N bad records, and report how many
    #[cfg_attr(feature = "options", arg(long, value_name = "N", default_value_t = 0))]
    pub max_bad: u64,
}

#[cfg(feature = "options")]
fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match *<Vec<u8> as bstr::ByteVec>::unescape_bytes(text) {
        [b'\n' | b'\r' | b'"'] => Err("a line end or a quote cannot separate fields"),
        [byte] => Ok(byte),
        _ => {
            Err(r"expected one ASCII character, \t, or a byte such as \x01; for more use --pattern")
        }
    }
}
