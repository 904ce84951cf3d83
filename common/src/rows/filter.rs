//! Drops the rows that fail a [`Condition`].

use std::cmp::Ordering;

use super::batch::RowBatch;
use super::clash::Clash;
use super::condition::{Condition, Operator};
use super::hint::{Comparator, Hint};
use crate::number::{Number, NumberFormat};
use crate::pattern::Pattern;
use crate::text::ABSENT;
use crate::{Error, Result, Text};

/// What a condition asks of a field. The flags are false for `!=` and `!~`.
enum FieldTest {
    IsText(String, bool),
    /// The number, and how the condition spells it.
    IsNumber(Number, String, bool),
    /// A bare `= null`: that word, or what JSON's `null` is read as.
    IsNull,
    Matches(Box<Pattern>, bool),
    Compares(Number, fn(Ordering) -> bool),
}

/// Applies conditions to consecutive cells.
pub(super) struct Filter {
    tests: Vec<FieldTest>,
    format: NumberFormat,
    /// The rows of the batch at hand that pass.
    kept: Vec<usize>,
    /// The values that may be meant as columns.
    pub clashes: Vec<Clash>,
}

impl Filter {
    pub fn new(conditions: &[Condition], format: &NumberFormat) -> Result<Self> {
        format.check()?;
        let mut filter = Self {
            tests: Vec::new(),
            format: format.clone(),
            kept: Vec::new(),
            clashes: Vec::new(),
        };
        for condition in conditions {
            let test = FieldTest::new(condition, format)?;
            let Condition { value, is_quoted, .. } = condition;
            if matches!(test, FieldTest::IsText(..))
                && !is_quoted
                && value.contains(char::is_alphabetic)
            {
                let subject = condition.subject().to_owned();
                filter.clashes.push(Clash::Value { subject, value: value.clone() });
            }
            filter.tests.push(test);
        }
        Ok(filter)
    }

    /// What the `conditions`, which it was made of, tell of the rows that pass.
    pub fn hints(&self, conditions: &[Condition]) -> Vec<Hint> {
        let hint = |(test, Condition { column, .. }): (&FieldTest, &Condition)| match test {
            FieldTest::IsText(value, true) if value.as_bytes() != ABSENT => {
                Some(Hint::new(column, Comparator::Texts, Ordering::is_eq, [value]))
            }
            FieldTest::IsNumber(number, _, true) => {
                Some(Hint::new(column, Comparator::Numbers, Ordering::is_eq, [number.to_string()]))
            }
            FieldTest::Compares(number, accepts) => {
                Some(Hint::new(column, Comparator::Numbers, accepts, [number.to_string()]))
            }
            _ => None,
        };
        self.tests.iter().zip(conditions).filter_map(hint).collect()
    }

    /// Drops the rows that fail. The tested columns start at `first`.
    pub fn apply(&mut self, block: &[u8], first: usize, batch: &mut RowBatch) {
        if self.tests.is_empty() {
            return;
        }
        self.kept.clear();
        for row in 0..batch.starts.len() {
            // A condition that fails outweighs one that cannot be judged, whichever comes first.
            let mut verdict = Ok(true);
            for (test, column) in self.tests.iter_mut().zip(first..) {
                match test.passes(batch.cell(block, column, row), &self.format) {
                    Ok(true) => {}
                    Ok(false) => {
                        verdict = Ok(false);
                        break;
                    }
                    fault => verdict = fault,
                }
            }
            match verdict {
                Ok(true) => self.kept.push(row),
                Ok(false) => {}
                Err(fault) => batch.fault(row, fault),
            }
        }
        batch.retain(&self.kept);
    }
}

impl FieldTest {
    fn new(condition: &Condition, format: &NumberFormat) -> Result<Self> {
        let value = condition.value.trim_ascii();
        let text = Text::new(value.as_bytes());
        let number =
            format.parse_present(text).or_else(|_| NumberFormat::default().parse_present(text));
        Ok(match (condition.operator, number) {
            (Operator::Matches(wanted), _) => {
                Self::Matches(Box::new(Pattern::for_fields(&condition.value)?), wanted)
            }
            (Operator::Equals(wanted), Ok(number)) if !condition.is_quoted && !is_code(&text) => {
                Self::IsNumber(number, value.to_owned(), wanted)
            }
            (Operator::Equals(true), _) if !condition.is_quoted && value == "null" => Self::IsNull,
            (Operator::Equals(wanted), _) => Self::IsText(value.to_owned(), wanted),
            (Operator::Compares(accepts), Ok(number)) => Self::Compares(number, accepts),
            (Operator::Compares(_), Err(_)) => {
                return Err(Error::usage(format!(
                    "--where '{condition}': this compares numbers, and {value:?} is not one; \
                     for text use = or ~"
                )));
            }
        })
    }

    #[inline]
    fn passes(&mut self, text: Text<'_>, format: &NumberFormat) -> Result<bool> {
        Ok(match self {
            Self::IsText(value, wanted) => {
                is_text(text, value)? == *wanted && (*wanted || !format.is_absent(text))
            }
            Self::IsNumber(number, spelling, wanted) => {
                is_number(text, number, spelling, format) == *wanted
                    && (*wanted || !format.is_missing(text))
            }
            Self::IsNull => matches!(text.trim_ascii(), b"null" | ABSENT),
            Self::Matches(pattern, wanted) => {
                pattern.is_match(text)? == *wanted && !format.is_absent(text)
            }
            Self::Compares(value, accepts) => {
                format.parse(text)?.is_some_and(|number| accepts(number.cmp(value)))
            }
        })
    }
}

/// Whether leading zeros mark `text` as a code such as `007`, rather than an amount.
fn is_code(text: &[u8]) -> bool {
    matches!(text, [b'0', b'0'..=b'9', ..])
}

#[inline]
fn is_number(text: Text<'_>, number: &Number, spelling: &str, format: &NumberFormat) -> bool {
    let equal = match format.parse_plain(text) {
        Some(small) => match number {
            Number::Small(value) if value.scale == small.scale => value.units == small.units,
            _ => Number::Small(small).cmp(number).is_eq(),
        },
        None => {
            text.trim_ascii() == spelling.as_bytes()
                || format.parse_present(text).is_ok_and(|found| found.cmp(number).is_eq())
        }
    };
    equal && !is_code(text.trim_ascii())
}

#[inline]
fn is_text(text: Text<'_>, value: &str) -> Result<bool> {
    let (field, value) = (text.trim_ascii(), value.as_bytes());
    if field == value {
        return Ok(true);
    }
    // In another encoding, the same text would differ only from its first letter beyond ASCII on.
    let difference = field.iter().zip(value).find(|&(a, b)| a != b || !a.is_ascii());
    if difference.is_some_and(|(a, b)| !a.is_ascii() && !b.is_ascii())
        && str::from_utf8(field).is_err()
    {
        return Err(Error::not_utf8(text, "whether it is the value in --where"));
    }
    Ok(false)
}
