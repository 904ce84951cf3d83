//! `--where`: conditions on rows.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::str::FromStr;

use super::batch::Batch;
use crate::{Error, Number, NumberFormat, Pattern, Result, Text, split};

/// A condition such as `delay > 15`. A missing value passes none, except an `=` that spells it.
#[derive(Clone, Debug)]
pub struct Condition {
    pub(super) column: String,
    operator: &'static str,
    operand: String,
    /// As it was written.
    text: String,
}

impl Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (column, operator, operand) =
            cut(text).ok_or("expected a column, one of = != < <= > >= ~ !~, and a value")?;
        // Either slip would make a condition that is valid, and that nothing passes.
        if operand.starts_with(['<', '=', '>', '~']) {
            return Err(
                "the operators are = != < <= > >= ~ !~; put a space before a value that starts like one",
            );
        }
        if unquoted(operand).is_none() && joins_conditions(operand) {
            return Err("give each condition its own --where, and all must hold; \
                        for one of several values use ~ '^(a|b)$'; if this is one value, quote it");
        }
        let plain = |text: &str| unquoted(text).unwrap_or(text.trim()).to_owned();
        Ok(Self { column: plain(column), operator, operand: plain(operand), text: text.into() })
    }
}

/// The first operator in `text`, between what stands before and after it.
fn cut(text: &str) -> Option<(&str, &'static str, &str)> {
    const OPERATORS: [&str; 9] = ["!=", "<=", ">=", "!~", "==", "=", "<", ">", "~"];
    let found = text.char_indices().find_map(|(at, _)| {
        let operator = OPERATORS.into_iter().find(|operator| text[at..].starts_with(operator))?;
        Some((&text[..at], operator, &text[at + operator.len()..]))
    });
    found.filter(|(column, ..)| !column.trim().is_empty())
}

/// What is inside the quotes, if `text` is quoted as in SQL.
fn unquoted(text: &str) -> Option<&str> {
    ['\'', '"'].into_iter().find_map(|quote| {
        text.trim().strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote))
    })
}

fn joins_conditions(operand: &str) -> bool {
    let operand = operand.to_lowercase();
    [" and ", " or ", " && ", " || "]
        .iter()
        .any(|word| operand.split_once(word).is_some_and(|(_, rest)| cut(rest).is_some()))
}

enum Test {
    Equals(String),
    Differs(String),
    Matches(Box<Pattern>, bool),
    Compares(Number, fn(Ordering) -> bool),
}

/// Applies conditions to consecutive cells.
pub(super) struct Filter {
    tests: Vec<Test>,
    format: NumberFormat,
}

impl Filter {
    pub fn new(conditions: &[Condition], format: &NumberFormat) -> Result<Self> {
        let tests = conditions.iter().map(|Condition { column, operator, operand, .. }| {
            let compares = |accepts| {
                let text = Text::new(operand.as_bytes());
                let number = format.parse_present(text).or_else(|_| NumberFormat::default().parse_present(text));
                let not_a_number = |_| Error::usage(format!(
 "--where '{column} {operator} {operand}': {operator} compares numbers; for text use = or ~"));
                number.map(|number| Test::Compares(number, accepts)).map_err(not_a_number)
            };
            match *operator {
                "<" => compares(Ordering::is_lt),
                "<=" => compares(Ordering::is_le),
                ">" => compares(Ordering::is_gt),
                ">=" => compares(Ordering::is_ge),
                "~" | "!~" => Ok(Test::Matches(Box::new(Pattern::for_fields(operand)?), *operator == "~")),
                "!=" => Ok(Test::Differs(operand.trim_ascii().to_owned())),
                _ => Ok(Test::Equals(operand.trim_ascii().to_owned())),
            }
        });
        Ok(Self { tests: tests.collect::<Result<_>>()?, format: format.clone() })
    }

    /// Drops the rows that fail. Each has `width` cells, and the tested ones start at `first`.
    pub fn apply(&mut self, block: &[u8], width: usize, first: usize, batch: &mut Batch) {
        if self.tests.is_empty() {
            return;
        }
        let mut kept = 0;
        for row in 0..batch.starts.len() {
            let cells = batch.cells(block, row * width + first..(row + 1) * width);
            // A condition that fails outweighs one that cannot be judged, whichever comes first.
            let mut verdict = Ok(true);
            for (test, text) in self.tests.iter_mut().zip(cells.iter()) {
                match test.passes(text, &self.format) {
                    Ok(true) => {}
                    Ok(false) => {
                        verdict = Ok(false);
                        break;
                    }
                    fault => verdict = fault,
                }
            }
            match verdict {
                Ok(true) => {
                    batch.spans.copy_within(row * width..(row + 1) * width, kept * width);
                    batch.starts[kept] = batch.starts[row];
                    kept += 1;
                }
                Ok(false) => {}
                Err(fault) => batch.faults.push((batch.starts[row], fault)),
            }
        }
        batch.starts.truncate(kept);
    }
}

impl Test {
    #[inline(always)]
    fn passes(&mut self, text: Text<'_>, format: &NumberFormat) -> Result<bool> {
        Ok(match self {
            Self::Equals(operand) => text.trim_ascii() == operand.as_bytes(),
            Self::Differs(operand) => {
                text.trim_ascii() != operand.as_bytes() && !format.is_missing(text)
            }
            Self::Matches(pattern, wanted) => {
                let matches = pattern.is_match(&text)
                    || !text.is_ascii() && pattern.is_match(split::legible(text).as_bytes());
                matches == *wanted && !format.is_missing(text)
            }
            Self::Compares(operand, accepts) => {
                format.parse(text)?.is_some_and(|number| accepts(number.cmp(operand)))
            }
        })
    }
}
