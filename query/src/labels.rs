//! The names of a result's columns.

use serde::{Deserialize, Serialize};

use crate::{Counted, Query, Type};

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

impl Query {
    /// Names the result's columns. The input's `header` names those that were given by number.
    pub fn labels(&self, header: &[String]) -> Labels {
        let name = |column: &String| {
            let position = column.parse().ok().and_then(|number: usize| number.checked_sub(1));
            position.and_then(|position| header.get(position)).unwrap_or(column).clone()
        };
        let mut names: Vec<_> = match self {
            Self::Select { columns, .. } => columns.iter().map(name).collect(),
            Self::Count { counted: Counted::Words(_, terms), .. } if terms.per_file => {
                vec!["word".into(), "file".into()]
            }
            Self::Count { counted: Counted::Words(..), .. } => vec!["word".into()],
            Self::Count { counted: Counted::Matches(_), .. } => vec!["match".into()],
            Self::Count { counted: Counted::Namespaces, .. } => vec!["namespace".into()],
            _ if self.key().is_empty() => vec!["key".into()],
            _ => self.key().iter().map(name).collect(),
        };
        let first_figure = names.len();
        let ranked_figure = match self {
            Self::Select { .. } | Self::Step(_) | Self::Merge { .. } => None,
            Self::Count { .. } => {
                names.push("count".into());
                Some(0)
            }
            Self::Statistics { wanted, figures, .. } => {
                for value in wanted.value.iter() {
                    let prefix = if wanted.value.len() > 1 { name(value) + "_" } else { "".into() };
                    names.extend(wanted.stats.iter().map(|stat| format!("{prefix}{stat}")));
                }
                wanted.stats.iter().position(|stat| figures.by.as_ref().is_none_or(|by| stat == by))
            }
        };
        let ranked_by = ranked_figure.filter(|_| self.is_ranked()).map(|at| first_figure + at);
        let types = (0..names.len())
            .map(|at| if at < first_figure { Type::Unknown } else { Type::Number })
            .collect();
        let is_verbatim = matches!(self, Self::Count { counted: Counted::Words(..), .. });
        Labels { names, types, is_verbatim, key_columns: self.key().len(), ranked_by }
    }
}
