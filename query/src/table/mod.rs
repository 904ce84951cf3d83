//! The tables that a query names: their columns, and the types that their first rows show.

mod evidence;
mod names;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use evidence::Evidence;
pub use evidence::Reading;
pub use names::{Names, folded};
use regex_automata::PatternID;
use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use tabmill::engine::exchange::Wiring;
use tabmill::engine::{Budget, Escapes, Schema, Schemas, Source};
use tabmill::rows::{Columns, RowOptions};
use tabmill::{Error, Input, Output, Result};

use crate::value::Type;

/// The most rows, and the most fields of all wanted columns, that settle the types.
const SAMPLE_ROWS: usize = 10_000;
const SAMPLE_FIELDS: usize = 200_000;
/// Until there are this many rows, the next file is looked at too, up to so many files.
const FEW_ROWS: usize = 1000;
const SAMPLE_FILES: usize = 8;

/// A row of fewer columns may be much shorter than what is kept beside it in memory.
const USUAL_COLUMNS: u64 = 6;

/// One file of a table.
#[derive(Clone, Debug)]
pub struct StoredFile {
    /// What the engine calls it.
    pub name: String,
    /// About how many bytes it has once it is decompressed.
    pub size: u64,
}

/// Where a query's files are.
pub trait Storage {
    /// The files behind a path, in the order in which a job reads them.
    fn list(&self, path: &str) -> Result<Vec<StoredFile>>;

    /// One of them, from its start. Little of it is read, but maybe several times.
    fn open(&self, file: &StoredFile) -> Result<Source<'static>>;
}

/// A file, a folder or a glob, as a table.
pub struct Table<'s> {
    storage: &'s dyn Storage,
    /// As the query spells it.
    pub path: String,
    /// The first few files that are not empty.
    files: Vec<StoredFile>,
    pub(crate) size: u64,
    pub(crate) rows: RowOptions,
    /// That of the first file that has rows.
    pub(crate) schema: Option<Arc<Schema>>,
    /// What `*` stands for, each with what the reader of rows calls it.
    pub columns: Names<String>,
    /// The start of a first row that is read as data, though nothing shows it to be.
    pub possible_header: Option<String>,
    readings: HashMap<String, Reading>,
}

impl<'s> Table<'s> {
    /// `words` are those of the query. One of them in a first row of text makes that a header.
    pub fn open(
        storage: &'s dyn Storage,
        path: &str,
        rows: &RowOptions,
        words: &BTreeSet<String>,
    ) -> Result<Self> {
        let files = storage.list(path)?;
        let mut table = Self {
            storage,
            path: path.to_owned(),
            size: files.iter().map(|file| file.size).sum(),
            files: files.into_iter().filter(|file| file.size > 0).take(SAMPLE_FILES).collect(),
            rows: RowOptions { escapes: Escapes::Never, schemas: None, ..rows.clone() },
            schema: None,
            columns: Names::from_iter([]),
            possible_header: None,
            readings: HashMap::new(),
        };
        let mut schema = table.settle(&table.rows);
        let is_nameless =
            |schema: &Arc<Schema>| schema.names().is_none() && schema.width().is_some();
        if !rows.no_header
            && schema.as_ref().map_or(true, |schema| schema.as_ref().is_some_and(is_nameless))
        {
            let with_header = RowOptions { header: true, ..table.rows.clone() };
            let named = table.settle(&with_header).ok().flatten();
            let names = named.as_deref().and_then(Schema::names).unwrap_or_default();
            let is_used = |name: &str| words.contains(&folded(name));
            if names.iter().any(|name| is_used(name)) {
                (table.rows, schema) = (with_header, Ok(named));
            } else if !(0..names.len()).any(|index| is_used(&by_position(index).0))
                && Evidence::is_all_text(names, &rows.numbers)
            {
                table.possible_header = Some(names.join(",").chars().take(60).collect());
            }
        }
        table.schema = schema?;
        let own = table.list_columns()?;
        let first = table.schema.as_ref().zip(table.files.first());
        let mut partitions = first.map_or(Vec::new(), |(it, file)| it.partition_names(&file.name));
        partitions.retain(|name| own.get(name).is_none());
        let partitions = partitions.into_iter().map(|name| (name.clone(), name));
        table.columns = own.iter().cloned().chain(partitions).collect();
        Ok(table)
    }

    fn settle(&self, rows: &RowOptions) -> Result<Option<Arc<Schema>>> {
        let schemas = self
            .files
            .iter()
            .map(|file| alone(rows).settle(&Columns::default(), self.storage.open(file)?, None));
        let has_rows = |schema: &Arc<Schema>| {
            schema.is_json()
                || schema.names().is_some()
                || schema.width().is_some()
                || rows.pattern.is_some()
        };
        schemas.into_iter().find(|schema| schema.as_ref().map_or(true, has_rows)).transpose()
    }

    /// Whether its rows are JSON lines.
    pub fn is_json(&self) -> bool {
        self.schema.as_ref().is_some_and(|schema| schema.is_json())
    }

    /// Whether a column that it lacks is an error, and not just empty as in JSON or with no rows.
    pub fn has_fixed_columns(&self) -> bool {
        self.schema.as_ref().is_some_and(|schema| !schema.is_json())
    }

    /// Its size for a join, which takes as much memory for a short row as for a usual one.
    pub(crate) fn weight(&self) -> u64 {
        let columns = self.columns.iter().count().max(1) as u64;
        self.size.saturating_mul(USUAL_COLUMNS.div_ceil(columns))
    }

    /// A column to read as well, if none of `wanted` is named in the header. Only such a name tells
    /// the reader that every file has a header, also one that is all text or has no rows.
    pub(crate) fn sign_of_header(&self, wanted: &[String]) -> Option<String> {
        let schema = self.schema.as_ref().filter(|it| it.width().is_some() && self.files.len() > 1);
        let names = schema?.names()?;
        let is_named = |column: &&String| names.contains(column);
        let first = self.columns.iter().map(|(_, column)| column).find(is_named);
        first.filter(|_| !wanted.iter().any(|column| is_named(&column))).cloned()
    }

    fn list_columns(&self) -> Result<Names<String>> {
        if let Some(pattern) = &self.rows.pattern {
            let regex = regex_automata::meta::Regex::new(pattern).map_err(Error::usage)?;
            let groups = regex.group_info().pattern_names(PatternID::ZERO).skip(1).enumerate();
            let named = |name: &str| (name.to_owned(), name.to_owned());
            return Ok(groups
                .map(|(index, name)| name.map_or_else(|| by_position(index), named))
                .collect());
        }
        let Some(schema) = &self.schema else { return Ok(Names::from_iter([])) };
        if schema.is_json() {
            return Ok(self.members()?.into_iter().map(|name| (name.clone(), name)).collect());
        }
        let Some(names) = schema.names() else {
            return Ok((0..schema.width().unwrap_or(0)).map(by_position).collect());
        };
        let mut counts = HashMap::<_, usize>::new();
        names.iter().for_each(|name| *counts.entry(folded(name)).or_default() += 1);
        // By name where that is sure, since columns may move from one file to the next.
        let column = |(index, name): (usize, &String)| match name.trim() {
            "" => by_position(index),
            name if counts[&folded(name)] > 1
                || name.parse().is_ok_and(|it: usize| it <= names.len()) =>
            {
                (name.to_owned(), by_position(index).1)
            }
            trimmed => (trimmed.to_owned(), name.clone()),
        };
        Ok(names.iter().enumerate().map(column).collect())
    }

    /// The names in the first JSON records, in the order in which they appear.
    fn members(&self) -> Result<Vec<String>> {
        let (mut members, mut seen, mut records) = (Vec::new(), BTreeSet::new(), 0);
        self.look(|input, out| {
            input.lines(out, |line, _| {
                let names =
                    serde_json::Deserializer::from_slice(&line).deserialize_map(MemberNames);
                members
                    .extend(names.into_iter().flatten().filter(|name| seen.insert(name.clone())));
                records += 1;
                if records < FEW_ROWS { Ok(()) } else { Err(enough()) }
            })?;
            Ok(records)
        })?;
        Ok(members)
    }

    /// Whether the [reading](Self::readings) of `column` is known without a look at the files.
    pub fn is_settled(&self, column: &str) -> bool {
        self.readings.contains_key(column)
    }

    /// How each of `columns` is read. Those that are not known yet are settled in one pass.
    pub fn readings(&mut self, columns: &[String]) -> Result<Vec<Reading>> {
        let new: BTreeSet<_> =
            columns.iter().filter(|&column| !self.readings.contains_key(column)).collect();
        if !new.is_empty() {
            let new = Columns(new.into_iter().cloned().collect());
            let readings = self.sample(&new)?;
            self.readings.extend(new.0.into_iter().zip(readings));
        }
        Ok(columns.iter().map(|column| self.readings[column]).collect())
    }

    fn sample(&self, columns: &Columns) -> Result<Vec<Reading>> {
        let options = RowOptions { max_bad: u64::MAX, conditions: Vec::new(), ..alone(&self.rows) };
        // By the table's width, so that a column's type does not depend on the query.
        let most = (SAMPLE_FIELDS / self.columns.iter().count().max(1)).clamp(100, SAMPLE_ROWS);
        let (mut evidence, mut seen) = (vec![Evidence::default(); columns.len()], 0);
        self.look(|input, out| {
            input.row_batches(&options, columns, out, |rows, _| {
                for (index, evidence) in evidence.iter_mut().enumerate() {
                    evidence.see_declared(rows.declared(index));
                    for (row, text) in rows.column(index).take(most - seen).enumerate() {
                        evidence.see(text, rows.is_string(index, row), &options.numbers);
                    }
                }
                seen += rows.iter().len();
                if seen < most { Ok(()) } else { Err(enough()) }
            })?;
            Ok(seen)
        })?;
        Ok(evidence.iter().map(|evidence| evidence.reading(self.is_json())).collect())
    }

    /// Lets `read` look at one file after another, until it has [`enough`] or has counted more
    /// than a few rows.
    fn look(
        &self,
        mut read: impl FnMut(Input<'_>, &mut Output<'_>) -> Result<usize>,
    ) -> Result<()> {
        let mut rows = 0;
        for file in &self.files {
            let count =
                |input: Input<'_>, out: &mut Output<'_>| read(input, out).map(|count| rows = count);
            if !read_start(count, self.storage.open(file)?)? || rows >= FEW_ROWS {
                break;
            }
        }
        Ok(())
    }
}

/// A nameless column's name in a query, and for the reader of rows.
fn by_position(index: usize) -> (String, String) {
    (format!("column{index}"), (index + 1).to_string())
}

/// The types of some columns, as `rows` and `--key` name them, by the first rows at `path`.
pub fn column_types(
    storage: &dyn Storage,
    path: &str,
    rows: &RowOptions,
    columns: &[String],
) -> Result<Vec<Type>> {
    let mut table =
        Table::open(storage, path, rows, &columns.iter().map(|name| folded(name)).collect())?;
    Ok(table.readings(columns)?.iter().map(|reading| reading.ty).collect())
}

/// Ends a look at a file, as the reader of a pipe does by going away.
pub fn enough() -> Error {
    tabmill::engine::closed_pipe()
}

/// Runs a task that prints nothing, on this thread. False if it had [`enough`] before the end.
pub fn read_start(
    task: impl FnOnce(Input<'_>, &mut Output<'_>) -> Result<()>,
    source: Source<'_>,
) -> Result<bool> {
    // A lookup's memory is the job's concern.
    let (settings, budget) = (Default::default(), Budget::new(usize::MAX));
    let ran = Wiring { settings, budget, outbox: None, sink: &mut std::io::sink() }
        .run(task, source.into());
    ran.map(|_| true).or_else(|error| if error.is_closed_pipe() { Ok(false) } else { Err(error) })
}

/// Options that read whole files, and tell no job of them.
fn alone(rows: &RowOptions) -> RowOptions {
    let lookup = rows.lookup.as_ref().map(|file| file.at(file.path().to_owned()));
    RowOptions { schemas: Some(Schemas::default()), lookup, ..rows.clone() }
}

struct MemberNames;

impl<'de> Visitor<'de> for MemberNames {
    type Value = Vec<String>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Vec<String>, M::Error> {
        let entries = std::iter::from_fn(|| map.next_entry::<String, IgnoredAny>().transpose());
        entries.map(|entry| entry.map(|(name, _)| name)).collect()
    }
}
