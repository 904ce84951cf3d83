//! Finds a table's delimiter, header and width from its first rows.

use super::columns::{number, same_name};
use super::delimited::{Cutter, Dialect};
use super::{Format, RowOptions};
use crate::{Error, Result, Text, split};

/// How many rows may come before the header, itself included.
pub(super) const HEADER_ROWS: usize = 20;

const DELIMITERS: [u8; 4] = *b",\t;|";

#[derive(Debug)]
pub(super) struct Layout {
    pub dialect: Dialect,
    pub names: Option<Vec<String>>,
    pub width: usize,
    /// Where the data starts: past the header, if there is one.
    pub data_start: usize,
}

/// A row as it reads under one delimiter.
struct Reading {
    dialect: Dialect,
    /// Its place among the rows that are not blank.
    index: usize,
    end: usize,
    fields: Vec<String>,
}

impl Reading {
    fn holds(&self, name: &str) -> bool {
        self.fields.iter().any(|field| same_name(field, name))
    }

    fn is(&self, names: &[String]) -> bool {
        self.fields.len() == names.len()
            && self.fields.iter().zip(names).all(|(field, name)| same_name(field, name))
    }

    /// A spreadsheet pads a title to the table's width. Taken for the header, it would turn the real
    /// one into data.
    fn refuse_title(&self) -> Result<&Self> {
        match &self.fields[..] {
            [title, rest @ ..] if rest.len() > 1 && rest.iter().all(String::is_empty) => {
                Err(Error::fatal(format!(
                    "the first row holds only {:?}, like a title; give columns by name, and the header will be found",
                    Text::new(title.as_bytes())
                )))
            }
            _ => Ok(self),
        }
    }

    fn as_header(&self) -> Layout {
        Layout {
            dialect: self.dialect,
            names: Some(self.fields.clone()),
            width: self.fields.len(),
            data_start: self.end,
        }
    }

    fn as_data(&self) -> Layout {
        Layout { names: None, data_start: 0, ..self.as_header() }
    }
}

/// The first rows of `head` under each delimiter that the options leave open: earlier rows first.
fn readings(head: &[u8], options: &RowOptions, rows: usize) -> Vec<Reading> {
    let quoted = options.format == Format::Csv;
    let given = options.delimiter.or((!quoted).then_some(b'\t'));
    let mut readings = Vec::new();
    if options.format == Format::Words {
        let dialect = Dialect { delimiter: b' ', quoted };
        let lines = split::lines(head).filter(|line| line.words().next().is_some());
        readings.extend(lines.take(rows).enumerate().map(|(index, line)| {
            let end = split::after_line(head, line.offset_in(head) + line.len());
            Reading {
                dialect,
                index,
                end,
                fields: line.words().map(|word| word.to_string()).collect(),
            }
        }));
        return readings;
    }
    for &delimiter in given.as_ref().map_or(&DELIMITERS[..], std::slice::from_ref) {
        let dialect = Dialect { delimiter, quoted };
        let found = Cutter::new(dialect).first_rows(head, rows).into_iter().enumerate();
        readings.extend(found.map(|(index, (row, fields))| Reading {
            dialect,
            index,
            end: row.end,
            fields,
        }));
    }
    readings.sort_by_key(|reading| reading.index);
    readings
}

impl Layout {
    /// The layout of the input that starts with `head`, in which `wanted` columns are to be found.
    /// `None` if `head` has no row.
    pub fn find(
        head: &[u8],
        at_file_start: bool,
        wanted: &[&str],
        options: &RowOptions,
    ) -> Result<Option<Self>> {
        let names: Vec<_> =
            wanted.iter().copied().filter(|column| number(column).is_none()).collect();
        let seeks_header = at_file_start && (!names.is_empty() || options.columns.is_some());
        let readings = readings(head, options, if seeks_header { HEADER_ROWS } else { 1 });
        let Some(first) = readings.first() else { return Ok(None) };
        let layout = match &options.columns {
            Some(columns) => Self::with_given_names(&readings, at_file_start, columns, options)?,
            None if names.is_empty() => {
                refuse_other_delimiter(&readings)?;
                if options.header && at_file_start {
                    first.refuse_title()?.as_header()
                } else {
                    first.as_data()
                }
            }
            None if at_file_start => {
                let header =
                    readings.iter().find(|reading| names.iter().all(|name| reading.holds(name)));
                header.ok_or_else(|| no_header(&readings, &names))?.as_header()
            }
            None => {
                return Err(Error::fatal(format!(
                    "this split does not start with the header, so it cannot find the column {:?}; \
                     list all the names with --columns, as `tabmill --engine hadoop` does",
                    names[0]
                )));
            }
        };
        Ok(Some(layout))
    }

    /// The layout of a file that is known to start with its header.
    pub fn of_first_row(head: &[u8]) -> Option<Self> {
        widest(&readings(head, &RowOptions::default(), 1)).map(Reading::as_header)
    }

    fn with_given_names(
        readings: &[Reading],
        at_file_start: bool,
        names: &[String],
        options: &RowOptions,
    ) -> Result<Self> {
        let first_row = || readings.iter().take_while(|reading| reading.index == 0);
        if at_file_start {
            if let Some(header) = readings.iter().find(|reading| reading.is(names)) {
                return Ok(header.as_header());
            }
            let shared =
                |reading: &Reading| names.iter().filter(|name| reading.holds(name)).count();
            let resembles = |reading: &&Reading| {
                shared(reading) * if reading.index == 0 { 2 } else { 1 } >= names.len()
            };
            if let Some(header) =
                readings.iter().find(resembles).or(widest(readings).filter(|_| options.header))
            {
                let (theirs, ours) = (header.fields.join(","), names.join(","));
                return Err(Error::fatal(format!(
                    "the header {:?} disagrees with --columns {:?}; give all files the same columns, or run a job for each kind",
                    Text::new(theirs.as_bytes()),
                    Text::new(ours.as_bytes()),
                )));
            }
        }
        let fitting = first_row().find(|reading| reading.fields.len() == names.len());
        Ok(Self {
            names: Some(names.to_vec()),
            width: names.len(),
            ..fitting.unwrap_or(&readings[0]).as_data()
        })
    }

    /// The position of the column with this name, if there is one.
    pub fn position_of_name(&self, name: &str) -> Result<Option<usize>> {
        let names = self.names.as_deref().unwrap_or_default();
        let exact = names.iter().any(|other| other == name);
        let mut positions = (0..names.len())
            .filter(|&at| if exact { names[at] == name } else { same_name(&names[at], name) });
        match (positions.next(), positions.next()) {
            (Some(first), Some(second)) => Err(Error::fatal(format!(
                "columns {} and {} are both called {name:?}; give the column by number",
                first + 1,
                second + 1
            ))),
            (position, _) => Ok(position),
        }
    }

    /// The position of a column that is given by number or by name.
    pub fn position(&self, column: &str, has_fixed_width: bool) -> Result<usize> {
        match number(column) {
            // A year, say, is a name when it cannot be a position.
            Some(number) if number > self.width && has_fixed_width => self.position_of_name(column)?.ok_or_else(|| Error::fatal(format!(
                "there is no column {number}, as the first row has {} field(s); check the number and --delimiter, or name the columns if a title comes first",
                self.width
            ))),
            Some(number) => Ok(number - 1),
            None => self
                .position_of_name(column)?
                .ok_or_else(|| Error::usage(format!("--columns has no column {column:?}"))),
        }
    }
}

fn widest(readings: &[Reading]) -> Option<&Reading> {
    readings
        .iter()
        .filter(|reading| reading.index == 0)
        .rev()
        .max_by_key(|reading| reading.fields.len())
}

/// Without names to look for, another delimiter could only be guessed.
fn refuse_other_delimiter(first_row: &[Reading]) -> Result<()> {
    let splits = |delimiter| {
        first_row
            .iter()
            .any(|reading| reading.dialect.delimiter == delimiter && reading.fields.len() > 1)
    };
    match [(b'\t', "TABs", r"'\t' or --format tsv"), (b';', "semicolons", "';'")]
        .iter()
        .find(|(delimiter, ..)| splits(*delimiter))
    {
        Some((_, what, option)) if first_row[0].dialect.delimiter == b',' && !splits(b',') => {
            Err(Error::fatal(format!(
                "the first row has {what} but no comma; add --delimiter {option}, or --delimiter , if it is one column"
            )))
        }
        _ => Ok(()),
    }
}

fn no_header(readings: &[Reading], names: &[&str]) -> Error {
    let held = |reading: &&Reading| {
        (names.iter().filter(|name| reading.holds(name)).count(), reading.fields.len())
    };
    let nearest = readings.iter().rev().max_by_key(held).unwrap_or(&readings[0]);
    let absent = names.iter().find(|name| !nearest.holds(name)).unwrap_or(&names[0]);
    let mut shown = nearest.fields.join(", ");
    shown.truncate(shown.floor_char_boundary(400));
    Error::fatal(format!(
        "none of the first {HEADER_ROWS} rows is a header with the column {absent:?}; the nearest has: {shown}. \
         Check the name and --delimiter, or add --columns if there is no header"
    ))
}
