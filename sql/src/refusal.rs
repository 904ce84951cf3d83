//! Why a query cannot run, and where in its text the cause lies.

use std::fmt::Display;

use sqlparser::ast::Spanned;
use sqlparser::tokenizer::Span;

/// How many characters of a long line are shown on either side of the place.
const CONTEXT: usize = 60;

/// Why a query cannot run.
#[derive(Debug)]
pub enum QueryFailure {
    /// The query is at fault. The text has several lines, the last with a caret under the place.
    Refused(String),
    /// Its input is.
    Input(tabmill::Error),
}

pub enum Refusal {
    At(Span, String),
    Input(tabmill::Error),
}

pub type Result<T> = std::result::Result<T, Refusal>;

impl From<tabmill::Error> for Refusal {
    fn from(error: tabmill::Error) -> Self {
        Self::Input(error)
    }
}

/// A part of a query's text.
pub trait Located {
    fn place(&self) -> Span;

    fn refuse<T>(&self, cause: impl Display) -> Result<T> {
        Err(Refusal::At(self.place(), cause.to_string()))
    }

    /// Refuses by name what the language lacks.
    fn lacks<T>(&self, what: impl Display) -> Result<T> {
        self.refuse(format_args!("{what} is not supported"))
    }

    /// Blames this part for what went wrong.
    fn check<T>(&self, result: std::result::Result<T, String>) -> Result<T> {
        result.or_else(|cause| self.refuse(cause))
    }
}

impl<T: Spanned> Located for T {
    fn place(&self) -> Span {
        self.span()
    }
}

/// A place that is known already.
#[derive(Clone, Copy)]
pub struct At(pub Span);

impl Spanned for At {
    fn span(&self) -> Span {
        self.0
    }
}

impl Refusal {
    /// Gives it a place, if the parser kept none for its own part.
    pub fn within(self, outer: &impl Located) -> Self {
        match self {
            Self::At(span, cause) if span.start.line == 0 => Self::At(outer.place(), cause),
            placed => placed,
        }
    }

    pub fn show(self, sql: &str) -> QueryFailure {
        let (Span { start, end }, cause) = match self {
            Self::At(span, cause) => (span, cause),
            Self::Input(error) => return QueryFailure::Input(error),
        };
        let Some(line) =
            (start.line as usize).checked_sub(1).and_then(|index| sql.lines().nth(index))
        else {
            return QueryFailure::Refused(cause);
        };
        let (column, length) = ((start.column as usize).saturating_sub(1), line.chars().count());
        let last =
            if end.line == start.line { (end.column as usize).saturating_sub(1) } else { length };
        let (first, width) =
            (column.saturating_sub(CONTEXT), last.saturating_sub(column).clamp(1, CONTEXT));
        let shown = line
            .chars()
            .take(column + CONTEXT)
            .skip(first)
            .map(|c| if c.is_control() { ' ' } else { c });
        let margin = format!("line {}: {}", start.line, if first > 0 { "…" } else { "" });
        let indent = margin.chars().count() + column - first;
        QueryFailure::Refused(format!(
            "{cause}\n{margin}{}\n{:indent$}{}",
            shown.collect::<String>(),
            "",
            "^".repeat(width)
        ))
    }
}

/// The end of a message that offers the one of `names` which `typed` is a slip for, if any is.
pub fn did_you_mean<'n>(typed: &str, names: impl Iterator<Item = &'n str>) -> String {
    let nearest = tabmill::engine::nearest_name(typed, names);
    nearest.map_or_default(|name| format!("; did you mean `{name}`?"))
}
