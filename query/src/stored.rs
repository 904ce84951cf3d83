//! The first line of a file of stored partials, which says what job they are of.
//!
//! Every later release must read it, so it describes the job and holds no plan.
//! `docs/partials.md` has its format.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabmill::engine::Source;
use tabmill::rows::{Columns, RowOptions};
use tabmill::stats::{FigureOptions, Stat, StatList, StatOptions};
use tabmill::{Error, Input, Output, Result, engine};

use crate::table::{enough, read_start};
use crate::{Counted, Labels, Query, Recipe};

const MARK: &str = "#tabmill-partials ";
const VERSION: &str = "1 ";

/// A job whose partials are stored. Only those of equal jobs merge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
#[expect(missing_docs, reason = "docs/partials.md describes the fields")]
pub enum StoredJob {
    Count {
        of: Value,
        keys: Vec<String>,
        top: Option<usize>,
    },
    Stats {
        keys: Vec<String>,
        values: Vec<String>,
        stats: StatList,
        decimals: Option<u16>,
        top: Option<usize>,
        by: Option<Stat>,
    },
    Query(Recipe),
}

impl StoredJob {
    /// The job that `query` is, with its columns as the input's `header` names them. `None` if it
    /// has no partials.
    pub fn of(query: &Query, header: &[String]) -> Option<Self> {
        let mut names = query.labels(header).names;
        match query {
            Query::Count { counted, top, .. } => {
                names.pop();
                let of = if let Counted::Rows { .. } = counted {
                    "Rows".into()
                } else {
                    serde_json::to_value(counted).ok()?
                };
                Some(Self::Count { of: without_defaults(of), keys: names, top: *top })
            }
            Query::Statistics { wanted: StatOptions { value, stats, .. }, figures, .. } => {
                let values = Query::Select { rows: RowOptions::default(), columns: value.clone() }
                    .labels(header)
                    .names;
                let FigureOptions { decimals, top, by } = figures.clone();
                names.truncate(query.key_fields()?);
                Some(Self::Stats { keys: names, values, stats: stats.clone(), decimals, top, by })
            }
            _ => None,
        }
    }

    /// Its line, without an end. It holds no TAB, unlike every partial.
    pub fn header(&self) -> String {
        format!("{MARK}{VERSION}{}", serde_json::to_string(self).expect("it is plain data"))
    }

    /// Reads the first line of a file.
    pub fn read(file: Source<'_>) -> Result<Self> {
        let mut job = None;
        let first_line = |input: Input<'_>, out: &mut Output<'_>| {
            input.lines(out, |line, _| {
                job = Some(Self::parse(&line.to_string())?);
                Err(enough())
            })
        };
        read_start(first_line, file)?;
        job.ok_or_else(|| Error::fatal("a file of partials has no line"))
    }

    fn parse(line: &str) -> Result<Self> {
        let rest = line.strip_prefix(MARK).ok_or_else(|| {
            Error::new("this is not a file of partials; a job writes those with --partial -o DIR")
        })?;
        let json = rest.strip_prefix(VERSION).ok_or_else(|| {
            Error::new("a later release stored these partials; merge them with that")
        })?;
        serde_json::from_str(json).map_err(|cause| {
            Error::new(format!("the first line of these partials is damaged: {cause}"))
        })
    }

    /// Why partials of `other` cannot be merged with these.
    pub fn difference(&self, other: &Self) -> String {
        match (self, other) {
            (Self::Query(ours), Self::Query(theirs)) => ours.difference(theirs),
            _ => {
                let [ours, theirs] = [self, other]
                    .map(|job| without_defaults(serde_json::to_value(job).unwrap_or_default()));
                format!("one is {ours}, and the other {theirs}")
            }
        }
    }

    /// A job with the same reducer, and the labels of its result. `None` for a query.
    pub fn shorthand(&self) -> Option<(Query, Labels)> {
        let rows = RowOptions::default();
        let query = match self.clone() {
            Self::Count { keys, top, .. } => Query::Count {
                counted: Counted::Rows { rows, key: Columns(keys) },
                no_combine: false,
                top,
            },
            Self::Stats { keys, values, stats, decimals, top, by } => {
                let wanted =
                    StatOptions { key: Some(Columns(keys)), value: Columns(values), stats };
                Query::Statistics { rows, wanted, figures: FigureOptions { decimals, top, by } }
            }
            Self::Query(_) => return None,
        };
        let is_verbatim = matches!(self, Self::Count { of, .. } if of.get("Words").is_some());
        let labels = Labels { is_verbatim, ..query.labels(&[]) };
        Some((query, labels))
    }

    /// The mapper of a merge: passes on all that is below `header`.
    pub fn pass_on(header: &str, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
        engine::lines_of_files(input, out, |line, is_first, out| {
            match !is_first && line.contains(&b'\t') {
                true => out.line(line),
                false if line == header => Ok(()),
                false => {
                    let [ours, theirs] = [Self::parse(header)?, Self::parse(&line.to_string())?];
                    if ours == theirs {
                        Ok(())
                    } else {
                        Err(Error::new(format!(
                            "these partials are of another job: {}",
                            ours.difference(&theirs)
                        )))
                    }
                }
            }
        })
    }
}

/// An option that a later release adds must not make its jobs other jobs.
fn without_defaults(value: Value) -> Value {
    let is_default = |value: &Value| {
        matches!(value, Value::Null | Value::Bool(false))
            || *value == ""
            || value.as_array().is_some_and(Vec::is_empty)
    };
    match value {
        Value::Object(members) => members
            .into_iter()
            .filter(|(_, it)| !is_default(it))
            .map(|(name, it)| (name, without_defaults(it)))
            .collect(),
        Value::Array(items) => items.into_iter().map(without_defaults).collect(),
        other => other,
    }
}
