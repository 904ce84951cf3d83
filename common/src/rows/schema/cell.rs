//! What a cell looks like, which is all that tells a header from data.

use crate::Text;
use crate::number::NumberFormat;
use crate::rows::names::same_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Look {
    Missing,
    /// In any spelling, with a currency or without.
    Number,
    /// A date or a time, or figures like them.
    Date,
    Text,
}

/// The months' names, in lower case.
pub const MONTHS: [&str; 12] = [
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
const TOTALS: [&str; 19] = [
    "total",
    "totals",
    "grand total",
    "overall total",
    "subtotal",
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

/// The labels of the rows that may follow a total.
const SUMMARIES: [&str; 9] =
    ["average", "avg", "mean", "median", "count", "min", "minimum", "max", "maximum"];

impl Look {
    pub fn is_figure(self) -> bool {
        matches!(self, Self::Number | Self::Date)
    }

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

/// Whether `cell` says that its row is a total: `Total`, `TOTAL:`, `Total (12 rows)`, `Total for
/// May`, or `Total Sales` if that is one of the `names`. `Total Recall` does not.
pub(super) fn is_total(cell: &str, names: &[String]) -> bool {
    let label = cell.split(['(', ':', '*']).next().unwrap_or_default().trim();
    let says_of_what = |rest: &str| {
        cell.ends_with(':')
            || rest.starts_with(char::is_lowercase)
            || names.iter().any(|name| same_name(name, rest))
    };
    TOTALS.contains(&&*label.to_lowercase())
        || matches!(label.split_once(' '), Some(("Total" | "TOTAL", rest)) if says_of_what(rest))
}

/// Whether `cell` labels a note or a statistic, either of which may follow a total.
pub(super) fn is_afterword(cell: &str) -> bool {
    cell.ends_with(':') || SUMMARIES.iter().any(|word| word.eq_ignore_ascii_case(cell))
}
