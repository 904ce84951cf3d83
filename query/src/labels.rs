//! The names of a result's columns.

use serde::{Deserialize, Serialize};

use crate::Type;

/// What the columns of a job's result mean.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Labels {
    /// A name for each column; none if they are not known.
    pub names: Vec<String>,
    /// The type of each column, as far as it is known.
    pub types: Vec<Type>,
    /// Whether fields are printed without escapes, as words are.
    pub is_verbatim: bool,
    /// How many of the first columns are keys that come from the input's columns.
    pub key_columns: usize,
    /// The column that a ranking is ordered by.
    pub ranked_by: Option<usize>,
}
