//! What finishes a query's stored partials: its outermost `SELECT`, and the types of what that names.
//!
//! It holds no plan, so any later release can read it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::value::Type;

/// How a query's partials become its result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// Without `FROM` and `WHERE`, which differ between the days that are to be merged.
    pub sql: String,
    /// By how it is written: each column's name, a number that equal columns share, and its type.
    pub columns: BTreeMap<String, Vec<(String, usize, Type)>>,
}

impl Recipe {
    /// How it differs from `other`, in words.
    pub(crate) fn difference(&self, other: &Self) -> String {
        let mut pairs = self.columns.values().flatten().zip(other.columns.values().flatten());
        match pairs.find(|(ours, theirs)| ours.0 == theirs.0 && ours.2 != theirs.2) {
            Some(((name, _, ours), (.., theirs))) if self.sql == other.sql => {
                format!(
                    "`{name}` is of type {ours} in one and {theirs} in the other; CAST it to one type in a subquery"
                )
            }
            _ => format!("one is of `{}`, and the other of `{}`", self.sql, other.sql),
        }
    }
}
