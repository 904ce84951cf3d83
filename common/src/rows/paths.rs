//! The columns that a file's path gives: `_file`, and one for each folder such as `dt=2024-01-31`.

use std::path::is_separator;

use percent_encoding::percent_decode_str;

use super::RowOptions;
use super::batch::RowBatch;
use super::columns::number;
use super::filter::Filter;
use super::hint::Hint;
use super::names::same_name;
use super::schema::Schema;
use crate::number::NumberFormat;
use crate::text::ABSENT;
use crate::{Result, Text};

/// The column of the file's own name.
const FILE: &str = "_file";
/// What Hive calls the folder of the rows that have no value.
const DEFAULT_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// The name and the value of each partition folder in `path`, from the innermost out.
fn partitions(path: &str) -> impl Iterator<Item = (String, &str)> {
    path.rsplit(is_separator).skip(1).filter_map(|folder| {
        let (name, value) = folder.split_once('=')?;
        let name = String::from_utf8_lossy(&Vec::from_iter(percent_decode_str(name))).into_owned();
        (!name.is_empty() && number(&name).is_none()).then_some((name, value))
    })
}

fn partition(path: &str, column: &str) -> Option<Vec<u8>> {
    partitions(path).find(|(name, _)| same_name(name, column)).map(|(_, value)| match value {
        DEFAULT_PARTITION | "" => ABSENT.to_vec(),
        value => percent_decode_str(value).collect(),
    })
}

impl RowOptions {
    /// What every row of the file at `path` has in `column`, unless the file has a column of that
    /// name itself. Only a job knows the folders above a file.
    pub(super) fn value_in_path(&self, path: &str, column: &str) -> Option<Vec<u8>> {
        match column {
            _ if self.has_group(column) => None,
            FILE => path.rsplit(is_separator).next().map(Vec::from),
            _ => self.schemas.as_ref().and_then(|_| partition(path, column)),
        }
    }

    fn has_group(&self, column: &str) -> bool {
        self.pattern.as_ref().is_some_and(|pattern| pattern.contains(&format!("<{column}>")))
    }
}

impl Schema {
    /// The columns that the folders in `path` add to the file's [`names`](Self::names).
    pub fn partition_names(&self, path: &str) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for (name, _) in partitions(path).filter(|(name, _)| !self.has_column(name)) {
            if !names.iter().any(|known| same_name(known, &name)) {
                names.insert(0, name);
            }
        }
        names
    }

    pub(super) fn has_column(&self, column: &str) -> bool {
        self.names().is_some_and(|names| names.iter().any(|name| same_name(name, column)))
    }
}

/// Tells by a path alone that a file or a folder has no rows which a task would keep.
pub struct FolderFilter {
    tests: Vec<FolderTest>,
    format: NumberFormat,
}

struct FolderTest {
    column: String,
    test: ValueTest,
    has_ruled_out: bool,
}

enum ValueTest {
    Condition(Filter),
    Hint(Hint),
}

impl FolderFilter {
    /// Takes the options' conditions and hints on those columns that are `unjoined`.
    pub(super) fn new(options: &RowOptions, unjoined: &[&str]) -> Result<Self> {
        let mut tests = Vec::new();
        for condition in &options.conditions {
            let filter = Filter::new(std::slice::from_ref(condition), &options.numbers)?;
            tests.push((&condition.column, ValueTest::Condition(filter)));
        }
        tests
            .extend(options.hints.iter().map(|hint| (&hint.column, ValueTest::Hint(hint.clone()))));
        tests.retain(|(column, _)| {
            unjoined.contains(&column.as_str()) && !options.has_group(column)
        });
        let unused = |(column, test): (&String, _)| FolderTest {
            column: column.clone(),
            test,
            has_ruled_out: false,
        };
        Ok(Self { tests: tests.into_iter().map(unused).collect(), format: options.numbers.clone() })
    }

    /// Whether a folder in `path` rules out all that is below it. A folder's own path ends in `/`.
    pub fn rules_out(&mut self, path: &str) -> bool {
        self.tests.iter_mut().any(|FolderTest { column, test, has_ruled_out }| {
            let fails =
                partition(path, column).is_some_and(|value| test.fails(&value, &self.format));
            *has_ruled_out |= fails;
            fails
        })
    }

    /// Stops testing the columns that files of this schema have themselves. Says whether such a
    /// test has ruled anything out.
    pub fn leave_to_files(&mut self, schema: &Schema) -> bool {
        let dropped = self.tests.extract_if(.., |test| schema.has_column(&test.column));
        dropped.filter(|test| test.has_ruled_out).count() > 0
    }
}

impl ValueTest {
    fn fails(&mut self, value: &[u8], format: &NumberFormat) -> bool {
        match self {
            Self::Hint(hint) => {
                value == ABSENT || hint.rules_out(Text::new(value), Text::new(value), format)
            }
            Self::Condition(filter) => {
                let mut batch = RowBatch::new(1);
                batch.row.push([0, value.len() as u32]);
                batch.end_row(0);
                filter.apply(&[value, b"\n"].concat(), 0, &mut batch);
                batch.starts.is_empty() && batch.faults.is_empty()
            }
        }
    }
}
