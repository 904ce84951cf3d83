//! What is known of the rows that a task keeps, so that others need not be read.

use std::cmp::Ordering;

use crate::Text;
use crate::columnar::Kind;
use crate::number::NumberFormat;

/// How a [`Hint`] compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Comparator {
    /// By value.
    Numbers,
    /// Byte by byte.
    Texts,
    /// As times in UTC, spelt `2024-01-31` or `2024-01-31 10:00:00.25`, in whole microseconds.
    Times,
}

/// A promise that each row which the task keeps has a value in some column, and that it compares in
/// some way with one of some values. Groups of rows and folders that have none are skipped; all
/// other rows still reach the task.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Hint {
    pub(super) column: String,
    comparator: Comparator,
    /// Whether a row's value may be less, equal and greater.
    accepts: [bool; 3],
    values: Vec<String>,
}

impl Hint {
    /// `column` is spelt as among the task's. `accepts` is such as [`Ordering::is_ge`].
    pub fn new(
        column: impl Into<String>,
        comparator: Comparator,
        accepts: impl Fn(Ordering) -> bool,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            column: column.into(),
            comparator,
            accepts: [Ordering::Less, Ordering::Equal, Ordering::Greater].map(accepts),
            values: values.into_iter().map(Into::into).collect(),
        }
    }

    /// Whether it compares in the order that a column of this kind has its extremes in.
    pub(super) fn suits(&self, kind: Kind) -> bool {
        match self.comparator {
            Comparator::Numbers => kind.is_numeric(),
            Comparator::Texts => !kind.is_numeric(),
            Comparator::Times => matches!(kind, Kind::Dates | Kind::Times),
        }
    }

    /// Whether no value from `least` to `greatest` keeps the promise.
    pub(super) fn rules_out(
        &self,
        least: Text<'_>,
        greatest: Text<'_>,
        format: &NumberFormat,
    ) -> bool {
        let [less, equal, greater] = self.accepts;
        let may_suit = |value: &String| {
            let value = Text::new(value.as_bytes());
            // Spaces around a text may not count, and then its place in the order is another.
            let may_be_padded = least.first().is_some_and(|&first| first <= b' ')
                || least
                    .strip_prefix(&*value)
                    .and_then(<[u8]>::first)
                    .is_some_and(u8::is_ascii_whitespace);
            let (low, high) =
                (self.compare(least, value, format)?, self.compare(greatest, value, format)?);
            Some(
                self.comparator == Comparator::Texts && (may_be_padded || least.is_empty())
                    || less && low.is_lt()
                    || equal && low.is_le() && high.is_ge()
                    || greater && high.is_gt(),
            )
        };
        self.values.iter().all(|value| may_suit(value) == Some(false))
    }

    fn compare(&self, found: Text<'_>, value: Text<'_>, format: &NumberFormat) -> Option<Ordering> {
        Some(match self.comparator {
            Comparator::Numbers => {
                let value = NumberFormat::default().parse_present(value).ok()?;
                format.parse_present(found).ok()?.cmp(&value)
            }
            Comparator::Texts => found.as_bytes().cmp(&value),
            Comparator::Times => full_time(&found)?.cmp(&full_time(&value)?),
        })
    }
}

/// A time with all its digits down to microseconds, so that its bytes compare as it does.
fn full_time(time: &[u8]) -> Option<[u8; 26]> {
    let mut full = *b"0000-00-00 00:00:00.000000000";
    let fits = |(&own, &usual): (&u8, &u8)| own == usual || usual == b'0' && own.is_ascii_digit();
    (matches!(time.len(), 10 | 19 | 21..=29) && time.iter().zip(&full).all(fits)).then_some(())?;
    full[..time.len()].copy_from_slice(time);
    full.first_chunk().copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_ruled_out_only_if_no_value_in_it_could_pass() {
        let rules_out = |by, accepts: fn(Ordering) -> bool, value: &str, range: [&str; 2]| {
            let [least, greatest] = range.map(|end| Text::new(end.as_bytes()));
            Hint::new("c", by, accepts, [value]).rules_out(least, greatest, &Default::default())
        };
        assert!(rules_out(Comparator::Numbers, Ordering::is_gt, "10", ["9", "10.0"]));
        assert!(!rules_out(Comparator::Numbers, Ordering::is_ge, "10", ["9", "10.0"]));
        assert!(!rules_out(Comparator::Numbers, Ordering::is_gt, "10", ["9", "inf"]));
        assert!(rules_out(Comparator::Texts, Ordering::is_eq, "b", ["ba", "c"]));
        assert!(!rules_out(Comparator::Texts, Ordering::is_eq, "b", ["b ", "c"]));
        assert!(!rules_out(Comparator::Texts, Ordering::is_eq, "b", ["", "a"]));
        let midnight = "2024-01-31 00:00:00";
        assert!(rules_out(Comparator::Times, Ordering::is_lt, midnight, ["2024-01-31"; 2]));
        assert!(!rules_out(Comparator::Times, Ordering::is_eq, midnight, ["2024-01-31"; 2]));
        assert!(!rules_out(Comparator::Times, Ordering::is_eq, midnight, ["2024-1-31"; 2]));
        let just_after = "2024-01-31 00:00:00.000000500";
        assert!(!rules_out(Comparator::Times, Ordering::is_eq, midnight, [just_after; 2]));
    }
}
