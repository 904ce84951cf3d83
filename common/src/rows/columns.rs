//! Lists of columns, as people give them.

use std::fmt::{self, Display};
use std::ops::Deref;
use std::str::FromStr;

/// Columns, each a number counted from 1, a name, or in JSON a dotted path.
///
/// It is written as a row of CSV, so a name that holds a comma goes in double quotes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Columns(pub Vec<String>);

impl Columns {
    /// These columns, and then `more`.
    pub fn and(&self, more: &Self) -> Self {
        Self([&self[..], &more[..]].concat())
    }
}

impl Deref for Columns {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl FromStr for Columns {
    type Err = &'static str;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(list.as_bytes());
        match &reader.records().collect::<Vec<_>>()[..] {
            [Ok(row)] => Ok(Self(row.iter().map(|column| column.trim().to_owned()).collect())),
            _ => Err("expected columns separated by commas"),
        }
    }
}

impl Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(&self.0).map_err(|_| fmt::Error)?;
        String::from_utf8_lossy(&writer.into_inner().map_err(|_| fmt::Error)?)
            .trim_end_matches('\n')
            .fmt(f)
    }
}

/// The position that `column` stands for, if it is a number.
pub(super) fn number(column: &str) -> Option<usize> {
    column.parse().ok().filter(|_| !column.starts_with('+'))
}
