//! Reads a file of typed columns. They stay as they are stored, unless a lookup or an escape needs
//! them as text.

use std::rc::Rc;

use super::RowReader;
use crate::columnar::{Column, ColumnFile, ColumnValues, GroupReader, Kind, RowGroup, RowGroups};
use crate::input::Source;
use crate::number::NumberFormat;
use crate::rows::batch::{Escapes, RowBatch};
use crate::rows::clash::Clash;
use crate::rows::columns::number;
use crate::rows::hint::Hint;
use crate::rows::names::{NameIndex, did_you_mean, listed};
use crate::rows::typed::{TypedBatch, spell};
use crate::rows::view::StringFields;
use crate::rows::{RowOptions, Rows};
use crate::{Error, Result, Text};

impl RowReader<'_> {
    /// A pattern reads even typed columns as lines.
    pub(super) fn typed_columns(&self, source: &Source<'_>) -> Option<RowGroups> {
        source.columns.clone().filter(|_| self.options.pattern.is_none())
    }

    pub(super) fn picks(&self, file: &dyn ColumnFile, name: &str) -> Result<Picks> {
        let mut picks = Picks::new(file, name, &self.columns, &self.clashes, self.options)?;
        if let Some(lookup) = &self.lookup {
            lookup.joined.iter().for_each(|&(cell, _)| picks.kinds[cell] = None);
        }
        Ok(picks)
    }

    pub(super) fn read_typed(
        &mut self,
        RowGroups { file, groups }: RowGroups,
        name: &str,
        each: &mut dyn FnMut(&mut Rows<'_>) -> Result<()>,
    ) -> Result<()> {
        let named = |error: Error| error.at(name);
        let mut picks = self.picks(&*file, name).map_err(named)?;
        if let Some(lookup) = &self.lookup {
            lookup.mark_texts(&mut picks.holds_text, &self.options.numbers);
        }
        let hints =
            [self.filter.hints(&self.options.conditions), self.options.hints.clone()].concat();
        let mut columns: Vec<_> = self.columns.iter().map(|_| Column::default()).collect();
        let mut tested = RowBatch::new(self.options.conditions.len());
        for group in groups {
            let rules_out = |hint: &Hint| {
                let cell = self.columns.iter().position(|column| *column == hint.column);
                cell.is_some_and(|cell| picks.rules_out(&*file, group, cell, hint))
            };
            let RowGroup { mut first_row, rows, .. } = file.groups()[group];
            if hints.iter().any(rules_out) {
                self.bad.read += rows;
                continue;
            }
            let mut reader = GroupReader::new(&*file, group, &picks.positions).map_err(named)?;
            while let rows @ 1.. = reader.next(&mut columns).map_err(named)? {
                picks.add_constants(&mut columns, rows);
                let stays_typed = self.refine_typed(&mut columns, rows, &mut tested);
                let batch = if stays_typed { &mut tested } else { &mut self.batch };
                let mut faults = std::mem::take(&mut batch.faults);
                each(&mut Rows {
                    block: &[],
                    batch,
                    wanted: self.wanted,
                    holds_text: &picks.holds_text,
                    strings: StringFields::ByColumn(&picks.kinds),
                    typed: stays_typed.then(|| TypedBatch::new(&columns[..self.wanted])).as_ref(),
                    faults: &mut faults,
                })?;
                self.bad.account(faults, rows, |error, row| {
                    error.at(format_args!("{name}, row {}", first_row + row as u64 + 1))
                })?;
                first_row += rows as u64;
            }
        }
        Ok(())
    }

    /// Drops the rows that fail the conditions, which are spelt in `tested`. If the others must be
    /// text, it puts them in the reader's batch instead, and returns false.
    fn refine_typed(&mut self, columns: &mut [Column], rows: usize, tested: &mut RowBatch) -> bool {
        let may_escape = self.options.escapes != Escapes::Never;
        let stays_typed = self.lookup.is_none()
            && !(may_escape && columns[..self.wanted].iter().any(Column::needs_escapes));
        let (batch, first) = if stays_typed { (tested, self.wanted) } else { (&mut self.batch, 0) };
        batch.clear();
        batch.starts.extend(0..rows as u32);
        spell(&columns[first..], batch);
        if !stays_typed {
            batch.may_need_escapes = true;
            self.refine(&[]);
            return false;
        }
        self.filter.apply(&[], 0, batch);
        if batch.starts.len() < rows {
            columns[..first].iter_mut().for_each(|column| column.retain(&batch.starts));
        }
        true
    }
}

/// Where a reader's columns come from, for one file.
#[derive(Default)]
pub(super) struct Picks {
    /// The position of each in the file, unless its path gives it.
    positions: Vec<Option<usize>>,
    constants: Vec<(usize, Rc<ColumnValues>)>,
    holds_text: Vec<bool>,
    /// What the file declares each to hold.
    kinds: Vec<Option<Kind>>,
}

impl Picks {
    fn new(
        file: &dyn ColumnFile,
        path: &str,
        columns: &[&str],
        clashes: &[Clash],
        options: &RowOptions,
    ) -> Result<Self> {
        let (names, format) = (file.names(), &options.numbers);
        let index = NameIndex::new(names);
        index.refuse(clashes)?;
        let mut picks = Self::default();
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
                    format.parse(Text::new(&value)).is_err()
                }
            });
        }
        Ok(picks)
    }

    /// Fills in the columns that the path gives.
    fn add_constants(&self, columns: &mut [Column], rows: usize) {
        for (cell, value) in &self.constants {
            columns[*cell].code_into(value).resize(rows, 0);
        }
    }

    /// Whether the extremes of a group show that no row of it keeps a hint on the column at `cell`.
    fn rules_out(&self, file: &dyn ColumnFile, group: usize, cell: usize, hint: &Hint) -> bool {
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
