//! `--where`: conditions as people write them.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::str::FromStr;

/// A condition such as `delay > 15`. A missing value passes none, except an `=` that spells it.
#[derive(Clone, Debug)]
pub struct Condition {
    /// As it was written, and where its operator ends.
    text: String,
    operator_end: usize,
    pub(super) column: String,
    pub(super) operator: Operator,
    pub(super) value: String,
    pub(super) is_quoted: bool,
}

/// The flags are false for `!=` and `!~`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Operator {
    Equals(bool),
    Matches(bool),
    Compares(fn(Ordering) -> bool),
}

/// The longer spellings come first.
const OPERATORS: [(&str, Operator); 9] = [
    ("!=", Operator::Equals(false)),
    ("==", Operator::Equals(true)),
    ("!~", Operator::Matches(false)),
    ("<=", Operator::Compares(Ordering::is_le)),
    (">=", Operator::Compares(Ordering::is_ge)),
    ("=", Operator::Equals(true)),
    ("~", Operator::Matches(true)),
    ("<", Operator::Compares(Ordering::is_lt)),
    (">", Operator::Compares(Ordering::is_gt)),
];

const QUOTES: [char; 2] = ['\'', '"'];

impl Condition {
    /// The column and the operator, as they were written.
    pub(super) fn subject(&self) -> &str {
        &self.text[..self.operator_end]
    }
}

impl FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (column, operator, value) =
            cut(text).ok_or("expected a column, one of = != < <= > >= ~ !~, and a value")?;
        // Either slip would make a condition that is valid, and that nothing passes.
        if value.starts_with(['<', '=', '>', '~']) {
            return Err(
                "the operators are = != < <= > >= ~ !~; put a space before a value that starts like one",
            );
        }
        let is_quoted = unquoted(value).is_some();
        if !is_quoted && joins_conditions(value) {
            return Err("give each condition its own --where, and all must hold; \
                        for one of several values use ~ '^(a|b)$'; if this is one value, quote it");
        }
        if !is_quoted && matches!(operator, Operator::Equals(_)) && is_between_quotes(value) {
            return Err("double each quote inside a quoted value; \
                        for one of several values use ~ '^(a|b)$'");
        }
        let plain = |text: &str| unquoted(text).unwrap_or_else(|| text.trim().to_owned());
        Ok(Self {
            text: text.to_owned(),
            operator_end: text.len() - value.len(),
            column: plain(column),
            operator,
            value: plain(value),
            is_quoted,
        })
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// The operator after a quoted column, or else the first in `text`, between what stands before and
/// after it.
fn cut(text: &str) -> Option<(&str, Operator, &str)> {
    let cut_before = |rest: &str| {
        let (column, rest) = text.split_at(text.len() - rest.len());
        OPERATORS
            .into_iter()
            .find_map(|(spelling, operator)| Some((column, operator, rest.strip_prefix(spelling)?)))
    };
    let found = split_quoted(text).and_then(|(_, rest)| cut_before(rest.trim_start()));
    let found = found.or_else(|| text.char_indices().find_map(|(at, _)| cut_before(&text[at..])));
    found.filter(|(column, ..)| !column.trim().is_empty())
}

/// What is inside the quotes that `text` starts with, and what follows them. As in SQL, a quote
/// inside is doubled.
fn split_quoted(text: &str) -> Option<(String, &str)> {
    let text = text.trim_start();
    let quote = QUOTES.into_iter().find(|&quote| text.starts_with(quote))?;
    let (mut inside, mut rest) = (String::new(), &text[1..]);
    loop {
        let (part, after) = rest.split_once(quote)?;
        inside += part;
        let Some(more) = after.strip_prefix(quote) else { return Some((inside, after)) };
        inside.push(quote);
        rest = more;
    }
}

/// What is inside the quotes, if all of `text` is quoted.
fn unquoted(text: &str) -> Option<String> {
    split_quoted(text).filter(|(_, rest)| rest.trim().is_empty()).map(|(inside, _)| inside)
}

fn is_between_quotes(text: &str) -> bool {
    let encloses =
        |quote| text.trim().strip_prefix(quote).is_some_and(|rest| rest.ends_with(quote));
    QUOTES.into_iter().any(encloses)
}

fn joins_conditions(value: &str) -> bool {
    let value = value.to_lowercase();
    [" and ", " or ", " && ", " || "]
        .iter()
        .any(|word| value.split_once(word).is_some_and(|(_, rest)| cut(rest).is_some()))
}
