//! Rows from a file of typed columns. They stay as they are stored, unless a lookup or an escape
//! needs them as text.

use std::cell::OnceCell;
use std::rc::Rc;

use super::RowOptions;
use super::batch::{RowBatch, span};
use super::clash::Clash;
use super::columns::number;
use super::hint::Hint;
use super::table::{NameIndex, did_you_mean, listed};
use crate::columnar::{Column, ColumnFile, ColumnValues, Kind};
use crate::number::NumberFormat;
use crate::{Error, Result};

/// A batch of typed columns, as [`Rows`](super::Rows) sees it.
pub(super) struct TypedBatch<'a> {
    pub columns: &'a [Column],
    as_text: OnceCell<RowBatch>,
}

impl<'a> TypedBatch<'a> {
    pub fn new(columns: &'a [Column]) -> Self {
        Self { columns, as_text: OnceCell::new() }
    }

    /// The same as text, with no block.
    pub fn as_text(&self) -> &RowBatch {
        self.as_text.get_or_init(|| {
            let mut batch = RowBatch::new(self.columns.len());
            spell(self.columns, &mut batch);
            batch
        })
    }
}

/// Gives an empty `batch`, which has no block, the text of `columns`.
pub(super) fn spell(columns: &[Column], batch: &mut RowBatch) {
    let bytes = &mut batch.rewritten;
    for (column, cells) in columns.iter().zip(&mut batch.columns) {
        cells.extend(column.texts().iter().map(|text| {
            text.append_to(bytes);
            span(bytes.len() - text.len()..bytes.len())
        }));
    }
    assert!(u32::try_from(bytes.len()).is_ok(), "the text of one batch passes the limit of 4 GiB");
}

/// Where a reader's columns come from, for one file.
pub(super) struct Picks {
    /// The position of each in the file, unless its path gives it.
    pub positions: Vec<Option<usize>>,
    constants: Vec<(usize, Rc<ColumnValues>)>,
    pub holds_text: Vec<bool>,
    /// What the file declares each to hold.
    pub kinds: Vec<Option<Kind>>,
}

impl Picks {
    pub fn new(
        file: &dyn ColumnFile,
        path: &str,
        columns: &[&str],
        clashes: &[Clash],
        options: &RowOptions,
    ) -> Result<Self> {
        let (names, format) = (file.names(), &options.numbers);
        let index = NameIndex::new(names);
        index.refuse(clashes)?;
        let (positions, constants, holds_text, kinds) = Default::default();
        let mut picks = Self { positions, constants, holds_text, kinds };
        for (cell, &column) in columns.iter().enumerate() {
            let numbered = number(column).filter(|number| (1..=names.len()).contains(number));
            let position =
                numbered.map_or_else(|| index.position(column), |it| Ok(Some(it - 1)))?;
            let kind = position.map(|position| file.kind(position)).transpose()?;
            picks.positions.push(position);
            picks.kinds.push(kind);
            picks.holds_text.push(match kind {
                Some(Kind::Decimals | Kind::Floats) if format.point() != b'.' => {
                    return Err(Error::usage(format!(
                        "the column {column:?} holds numbers, not their text; \
                         leave out --decimal-comma and --thousands"
                    )));
                }
                Some(kind) => !kind.is_numeric(),
                None => {
                    let value = options.value_in_path(path, column);
                    let value = value.ok_or_else(|| no_column(column, names))?;
                    let mut values = ColumnValues::new(Kind::Texts);
                    values.push_text(|text| text.extend(&value));
                    picks.constants.push((cell, values.into()));
                    format.parse(crate::Text::new(&value)).is_err()
                }
            });
        }
        Ok(picks)
    }

    /// Fills in the columns that the path gives.
    pub fn add_constants(&self, columns: &mut [Column], rows: usize) {
        for (cell, value) in &self.constants {
            columns[*cell].code_into(value).resize(rows, 0);
        }
    }

    /// Whether the extremes of a group show that no row of it keeps a hint on the column at `cell`.
    pub fn rules_out(&self, file: &dyn ColumnFile, group: usize, cell: usize, hint: &Hint) -> bool {
        let suits = |&column: &usize| file.kind(column).is_ok_and(|kind| hint.suits(kind));
        let extremes = self.positions[cell].filter(suits).and_then(|it| file.extremes(group, it));
        extremes.is_some_and(|extremes| {
            let texts = extremes.texts();
            hint.rules_out(texts.get(0), texts.get(1), &NumberFormat::default())
        })
    }
}

fn no_column(column: &str, names: &[String]) -> Error {
    let all = listed(names);
    Error::fatal(match did_you_mean(column, names) {
        slip if slip.is_empty() => format!("no column {column:?}; the file has: {all}"),
        slip => format!("no column {column:?}{slip}"),
    })
}
