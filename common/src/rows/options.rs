//! The options that say how to read rows.

use super::batch::Escapes;
use super::hint::Hint;
use super::schema::Schemas;
use super::{Columns, Condition, LookupFile};
use crate::number::NumberFormat;

/// How lines are cut into columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "options", derive(clap::ValueEnum))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Format {
    /// CSV, JSON lines or a log with a #Fields line, as each file's start shows
    #[default]
    Auto,
    /// Comma-separated, with quoting
    Csv,
    /// Tab-separated, without quoting
    Tsv,
    /// Separated by runs of blanks, as in awk
    Words,
    /// A JSON value per line; a column is a dotted path
    Jsonl,
    /// An access log of Apache or nginx: ip user time method url path status bytes referer agent
    Log,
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
    #[cfg_attr(feature = "options", arg(conflicts_with_all = ["format", "delimiter", "columns", "escape", "ragged"]))]
    pub pattern: Option<String>,

    /// The character between fields; also \t and \x01
    #[cfg_attr(feature = "options", arg(long, value_name = "CHAR", value_parser = parse_byte))]
    pub delimiter: Option<u8>,

    /// The character that makes text of a quote or a delimiter, such as the \ of Spark and MySQL
    #[cfg_attr(feature = "options", arg(long, value_name = "CHAR", value_parser = parse_byte))]
    pub escape: Option<u8>,

    /// Skip the lines that start with this character
    #[cfg_attr(feature = "options", arg(long, value_name = "CHAR", value_parser = parse_byte))]
    pub comment: Option<u8>,

    /// Take rows with too few fields or too many. A field that a row lacks is empty
    #[cfg_attr(feature = "options", arg(long))]
    pub ragged: bool,

    /// Each file starts with a header. Naming a column implies it
    #[cfg_attr(feature = "options", arg(long))]
    pub header: bool,

    /// The first row is data, even if it looks like a header
    #[cfg_attr(feature = "options", arg(long, conflicts_with = "header"))]
    pub no_header: bool,

    /// Skip the last N lines of each file. 0 keeps a last row that looks like a total
    #[cfg_attr(feature = "options", arg(long, value_name = "N"))]
    pub footer: Option<usize>,

    /// All the columns' names, for files without a header and splits that never see it
    #[cfg_attr(feature = "options", arg(long, value_name = "A,B,C", allow_hyphen_values = true))]
    pub columns: Option<Columns>,

    /// Keep rows where this holds: = != compare text or numbers, < <= > >= numbers, ~ !~ match a regex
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

    /// Set by a job that does not print its fields as they come.
    #[doc(hidden)]
    #[cfg_attr(feature = "options", arg(skip))]
    pub escapes: Escapes,

    /// Set by a task that drops rows by itself, so that fewer are read.
    #[cfg_attr(feature = "options", arg(skip))]
    pub hints: Vec<Hint>,

    /// Set by a job: the schemas of the files that it cuts. A source that it has no schema for is a
    /// whole file, and an evident header is taken for one.
    #[cfg_attr(feature = "options", arg(skip))]
    pub schemas: Option<Schemas>,
}

impl RowOptions {
    /// Whether an option is set that JSON lines and logs have no use for.
    pub(super) fn speak_of_tables(&self) -> bool {
        self.header || self.columns.is_some() || self.delimiter.is_some()
    }

    /// Whether rows can be read only by a task that sees all of their file.
    pub fn needs_whole_files(&self) -> bool {
        self.footer.is_some_and(|lines| lines > 0)
    }
}

#[cfg(feature = "options")]
fn parse_byte(text: &str) -> Result<u8, &'static str> {
    match *<Vec<u8> as bstr::ByteVec>::unescape_bytes(text) {
        [b'\n' | b'\r' | b'"'] => Err("a line end and a quote have meanings of their own"),
        [byte] => Ok(byte),
        _ => {
            Err(r"expected one ASCII character, \t, or a byte such as \x01; for more use --pattern")
        }
    }
}
