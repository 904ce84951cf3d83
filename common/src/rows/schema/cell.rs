//! What a cell looks like, which is all that tells a header from data.

use crate::{NumberFormat, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Look {
    Missing,
    /// In any spelling, with a currency or without.
    Number,
    /// A date or a time, or figures like them.
    Date,
    Text,
}

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The letters that stand among the figures of a number or a time.
const MARKS: [&str; 6] = ["e", "t", "z", "am", "pm", "utc"];

/// What programs write in place of a number, besides the spellings of a missing value.
const PLACEHOLDERS: [&str; 10] =
    ["none", "nil", "unknown", "undefined", "inf", "-inf", "infinity", "#n/a", "?", "."];

/// The labels of a row that sums up the others.
const TOTALS: [&str; 18] = [
    "total",
    "totals",
    "grand total",
    "overall total",
    "sum",
    "summe",
    "gesamt",
    "gesamtsumme",
    "gesamtergebnis",
    "insgesamt",
    "totale",
    "totaal",
    "total général",
    "total general",
    "итого",
    "合计",
    "合計",
    "总计",
];

impl Look {
    pub fn of(cell: &str, numbers: &NumberFormat) -> Self {
        let is_placeholder = PLACEHOLDERS.iter().any(|word| word.eq_ignore_ascii_case(cell));
        if is_placeholder || numbers.is_missing(Text::new(cell.as_bytes())) {
            return Self::Missing;
        }
        let is_month = |word: &str| {
            let starts = |month: &str| {
                month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
            };
            word.len() >= 3 && MONTHS.into_iter().any(starts)
        };
        let is_mark = |word: &str| {
            !cell.starts_with(word) && MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(word))
        };
        let mut words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        if !cell.contains(|c: char| c.is_ascii_digit())
            || !words.clone().all(|word| is_month(word) || is_mark(word))
        {
            return Self::Text;
        }
        let is_joint = |pair: &[u8]| matches!(pair, [b'0'..=b'9', b'-' | b'/' | b':']);
        if words.any(is_month) || cell.as_bytes().windows(2).any(is_joint) {
            Self::Date
        } else {
            Self::Number
        }
    }
}

pub(super) fn year(cell: &str) -> Option<u16> {
    cell.parse().ok().filter(|year| (1800..2200).contains(year))
}

/// Whether `cell` says that its row is a total: `Total`, `TOTAL:`, `Total (12 rows)`.
pub(super) fn is_total(cell: &str) -> bool {
    let label = cell.split(['(', ':']).next().unwrap_or_default();
    TOTALS.contains(&&*label.trim().to_lowercase())
}
