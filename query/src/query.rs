//! What a job scans, and what it makes of that.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tabmill::options::{MatchOptions, TermOptions};
use tabmill::rows::{Columns, RowOptions};
use tabmill::split::WordRules;
use tabmill::stats::{FigureOptions, StatOptions};

use crate::{Labels, Step, Type};

/// What a job computes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Query {
    /// How often each key occurs.
    Count {
        /// What is counted.
        counted: Counted,
        /// Whether every occurrence is shuffled, rather than added up by its mapper.
        no_combine: bool,
        /// Keeps only so many of the largest totals, largest first.
        top: Option<usize>,
    },
    /// Statistics of columns, by key.
    Statistics {
        /// How rows are read, and which are kept.
        rows: RowOptions,
        /// The key, the columns and their statistics.
        wanted: StatOptions,
        /// How those are rounded and ranked.
        figures: FigureOptions,
    },
    /// Some columns of each row.
    Select {
        /// How rows are read, and which are kept.
        rows: RowOptions,
        /// The columns, in the order in which they are printed.
        columns: Columns,
    },
    /// One step of a query in SQL.
    Step(Arc<Step>),
    /// The rest of a job whose partials were stored.
    Merge {
        /// The first line of each of its files.
        header: String,
        /// The job, of which only the reducer runs.
        job: Box<Query>,
    },
}

/// What a count scans its input for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Counted {
    /// Words, or terms that are made of them.
    Words(WordRules, TermOptions),
    /// The matches of a regular expression.
    Matches(MatchOptions),
    /// The namespaces that C# sources use.
    Namespaces,
    /// Some columns of each row.
    Rows {
        /// How rows are read, and which are kept.
        rows: RowOptions,
        /// The columns. Without any, all rows count under `total`.
        key: Columns,
    },
}

impl Query {
    /// If the query reads rows: how, and which of their columns, the key's first.
    pub fn rows(&mut self) -> Option<(&mut RowOptions, Columns)> {
        match self {
            Self::Count { counted: Counted::Rows { rows, key }, .. } => Some((rows, key.clone())),
            Self::Count { .. } | Self::Merge { .. } => None,
            Self::Step(step) => Arc::make_mut(step).rows(),
            Self::Statistics { rows, wanted, .. } => {
                Some((rows, wanted.key.clone().unwrap_or_default().and(&wanted.value)))
            }
            Self::Select { rows, columns } => Some((rows, columns.clone())),
        }
    }

    /// How many fields make the key that the query groups by. `None` if it needs no reducer.
    pub fn key_fields(&self) -> Option<usize> {
        match self {
            Self::Select { .. } => None,
            Self::Step(step) => step.shuffle.as_ref().map(|_| 1),
            Self::Merge { job, .. } => job.key_fields(),
            Self::Count { counted: Counted::Words(_, terms), .. } if terms.per_file => Some(2),
            _ => Some(self.key().len().max(1)),
        }
    }

    /// Whether the result is a ranking, for which one reducer must see every key.
    pub fn is_ranked(&self) -> bool {
        match self {
            Self::Count { top, .. } => top.is_some(),
            Self::Statistics { figures, .. } => figures.top.is_some(),
            Self::Select { .. } | Self::Step(_) => false,
            Self::Merge { job, .. } => job.is_ranked(),
        }
    }

    /// Whether its result is right only with one reducer.
    pub fn needs_one_reducer(&self) -> bool {
        match self {
            Self::Step(step) => step.needs_one_reducer(),
            Self::Merge { job, .. } => job.needs_one_reducer(),
            _ => self.is_ranked(),
        }
    }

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

    /// The columns that the query groups by.
    fn key(&self) -> &[String] {
        match self {
            Self::Count { counted: Counted::Rows { key, .. }, .. } => key,
            Self::Statistics { wanted, .. } => wanted.key.as_deref().unwrap_or_default(),
            _ => &[],
        }
    }
}
