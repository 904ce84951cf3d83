//! Values, a batch at a time.
//!
//! Every type is kept in one of two ways. Text is spans of a buffer. All else is exact numbers:
//! a time counts microseconds since 1970, and a truth is 0 or 1.

pub mod arithmetic;
mod numbers;
pub mod record;
mod strings;
pub mod time;

use std::fmt;

pub use numbers::{Numbers, rows_where};
use serde::{Deserialize, Serialize};
pub use strings::{NULL, Strings, StringsBuilder};
use tabmill::rows::Number;

/// What a column or an expression holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    /// Exact decimals.
    Number,
    /// A date and a time of day in UTC, to the microsecond.
    Timestamp,
    /// A day.
    Date,
    /// `true` or `false`.
    Boolean,
    /// Any bytes.
    Text,
    /// Text that is a JSON object or array.
    Json,
    /// Text that may mean something else. It is read as whatever its use calls for.
    Unknown,
}

impl Type {
    /// Whether its values are kept as text.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Json | Self::Unknown)
    }

    pub(crate) fn is_time(self) -> bool {
        matches!(self, Self::Timestamp | Self::Date)
    }

    /// What `CAST` calls it.
    pub(crate) fn in_sql(self) -> &'static str {
        match self {
            Self::Number => "DOUBLE",
            Self::Timestamp => "TIMESTAMP",
            Self::Date => "DATE",
            Self::Boolean => "BOOLEAN",
            Self::Json => "JSON",
            Self::Text | Self::Unknown => "VARCHAR",
        }
    }

    /// Appends a value of this type that is kept as a number.
    #[inline]
    pub(crate) fn print(self, numbers: &Numbers, row: usize, into: &mut Vec<u8>) {
        match (self, numbers.small(row)) {
            (Self::Timestamp, Some(small)) => time::print_timestamp(small.units, into),
            (Self::Date, Some(small)) => time::print_date(small.units, into),
            (Self::Boolean, Some(small)) if small.units == 0 => into.extend(b"false"),
            (Self::Boolean, Some(_)) => into.extend(b"true"),
            (_, Some(small)) => small.write(into),
            (_, None) => match numbers.get(row) {
                Some(big) => into.extend(big.to_string().bytes()),
                None => into.extend(NULL),
            },
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        format!("{self:?}").to_lowercase().fmt(f)
    }
}

/// The values of one expression in the rows of a batch.
#[derive(Clone)]
pub enum Vector<'a> {
    Numbers(Numbers),
    Strings(Strings<'a>),
}

impl<'a> Vector<'a> {
    pub fn nulls(ty: Type, len: usize) -> Self {
        match ty.is_text() {
            true => Strings::repeat(NULL, len).into(),
            false => Numbers::repeat(None::<Number>, len).into(),
        }
    }

    /// Panics for text: the plan knows every type.
    #[inline]
    pub fn numbers(&self) -> &Numbers {
        match self {
            Self::Numbers(numbers) => numbers,
            Self::Strings(_) => unreachable!("the plan has text where it wants numbers"),
        }
    }

    /// Panics for numbers.
    #[inline]
    pub fn strings(&self) -> &Strings<'a> {
        match self {
            Self::Strings(strings) => strings,
            Self::Numbers(_) => unreachable!("the plan has numbers where it wants text"),
        }
    }

    /// The values of `rows`, in that order.
    pub fn gather(&self, rows: &[u32]) -> Self {
        match self {
            Self::Numbers(numbers) => numbers.gather(rows).into(),
            Self::Strings(strings) => strings.gather(rows).into(),
        }
    }

    /// Sets the marks of the rows that are NULL.
    pub fn mark_nulls(&self, marks: &mut [bool]) {
        let marks = marks.iter_mut().enumerate();
        match self {
            Self::Numbers(numbers) => marks.for_each(|(row, mark)| *mark |= numbers.is_null(row)),
            Self::Strings(strings) => {
                marks
                    .zip(strings.texts().iter())
                    .for_each(|((_, mark), text)| *mark |= text == NULL);
            }
        }
    }
}

impl From<Numbers> for Vector<'_> {
    fn from(numbers: Numbers) -> Self {
        Self::Numbers(numbers)
    }
}

impl<'a> From<Strings<'a>> for Vector<'a> {
    fn from(strings: Strings<'a>) -> Self {
        Self::Strings(strings)
    }
}
