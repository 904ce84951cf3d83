//! Names that would have two meanings if the input had a column of that name.

use std::fmt::Display;

use crate::Error;

/// Picks the lookup file's column where the input has one of the same name.
pub(super) const LOOKUP_PREFIX: &str = "lookup.";

#[derive(Clone)]
pub(super) enum Clash {
    /// A wanted column that the lookup file has.
    Joined(String),
    /// A condition's value that is neither quoted nor a number, and what stands before it.
    Value { subject: String, value: String },
}

impl Clash {
    pub fn name(&self) -> &str {
        match self {
            Self::Joined(name) | Self::Value { value: name, .. } => name,
        }
    }

    /// The error for an input that has the column, which `instead` would name beyond doubt.
    #[cold]
    pub fn error(&self, instead: impl Display) -> Error {
        Error::usage(match self {
            Self::Joined(name) => format!(
                "both the input and the lookup file have a column {name:?}; \
                 say {LOOKUP_PREFIX}{name} for the file's, or {instead} for the input's"
            ),
            Self::Value { subject, value } => format!(
                "{value:?} is a column, but --where compares a column with a value; \
                 if you mean the text, quote it: --where \"{subject} '{value}'\""
            ),
        })
    }
}
