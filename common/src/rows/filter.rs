//! `--where`: conditions on rows.

use std::cmp::Ordering;
use std::str::FromStr;

use super::batch::Batch;
use crate::{Error, Number, NumberFormat, Pattern, Result, Text, split};

/// A condition such as `delay > 15`. A missing value passes none.
#[derive(Clone, Debug)]
pub struct Condition {
    pub(super) column: String,
    operator: &'static str,
    operand: String,
}

impl FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const OPERATORS: [&str; 9] = ["!=", "<=", ">=", "!~", "==", "=", "<", ">", "~"];
        let operator_at = |at: usize| {
            Some((at, OPERATORS.into_iter().find(|operator| text[at..].starts_with(operator))?))
        };
        let found = text
            .char_indices()
            .find_map(|(at, _)| operator_at(at))
            .filter(|&(at, _)| !text[..at].trim().is_empty());
        let (at, operator) =
            found.ok_or("expected a column, one of = != < <= > >= ~ !~, and a value")?;
        let operand = text[at + operator.len()..].trim();
        if operator == "<" && operand.starts_with('>')
            || operator == "=" && operand.starts_with(['<', '>', '~']) && !text.contains("= ")
        {
            return Err("the operators are = != < <= > >= ~ !~");
        }
        Ok(Self { column: text[..at].trim().to_owned(), operator, operand: operand.to_owned() })
    }
}

enum Test {
    Equal(String, bool),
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
        let tests = conditions.iter().map(|Condition { column, operator, operand }| {
            let compares = |accepts| {
                let text = Text::new(operand.as_bytes());
                let number = format.parse_present(text).or_else(|_| NumberFormat::default().parse_present(text));
                let not_a_number = |_| Error::usage(format!("--where '{column} {operator} {operand}': {operator} compares numbers; for text use = or ~"));
                number.map(|number| Test::Compares(number, accepts)).map_err(not_a_number)
            };
            match *operator {
                "<" => compares(Ordering::is_lt),
                "<=" => compares(Ordering::is_le),
                ">" => compares(Ordering::is_gt),
                ">=" => compares(Ordering::is_ge),
                "~" | "!~" => Ok(Test::Matches(Box::new(Pattern::for_fields(operand)?), *operator == "~")),
                _ => Ok(Test::Equal(operand.clone(), *operator != "!=")),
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
        batch.faults.sort_by_key(|&(start, _)| start);
    }
}

impl Test {
    #[inline(always)]
    fn passes(&mut self, text: Text<'_>, format: &NumberFormat) -> Result<bool> {
        Ok(match self {
            Self::Equal(operand, wanted) => {
                (text == *operand) == *wanted && !format.is_missing(text)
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
