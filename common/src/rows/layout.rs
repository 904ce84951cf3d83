//! Finds a table's delimiter, header and width from its first rows.

use std::cmp::Reverse;

use super::columns::{number, same_name};
use super::delimited::{Cutter, Dialect};
use super::{Format, RowOptions};
use crate::{Error, Result, Text, split};

/// How many rows may come before the header, itself included.
pub(super) const HEADER_ROWS: usize = 20;

/// How many words of a line are tried as names, as a whole text may be one line.
const MOST_WORDS: usize = 1 << 16;

/// The delimiters that the options leave open, the default first.
fn delimiters(options: &RowOptions) -> &[u8] {
    match (&options.delimiter, options.format) {
        (_, Format::Words) => b" ",
        (Some(given), _) => std::slice::from_ref(given),
        (None, Format::Csv) => b",\t;|",
        (None, _) => b"\t",
    }
}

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

/// The first rows of `head` under each of the [`delimiters`]: earlier rows first.
fn readings(head: &[u8], options: &RowOptions, rows: usize) -> Vec<Reading> {
    let quoted = options.format == Format::Csv;
    let mut readings = Vec::new();
    if head.trim_ascii_start().is_empty() {
        return readings;
    }
    if options.format == Format::Words {
        let dialect = Dialect { delimiter: b' ', quoted };
        let lines = split::lines(head).filter(|line| line.words().next().is_some());
        readings.extend(lines.take(rows).enumerate().map(|(index, line)| {
            let end = split::after_line(head, line.offset_in(head) + line.len());
            Reading {
                dialect,
                index,
                end,
                fields: line.words().take(MOST_WORDS).map(|word| word.to_string()).collect(),
            }
        }));
        return readings;
    }
    for &delimiter in delimiters(options) {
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
    /// `None` if `head` has no whole row.
    pub fn find(
        head: &[u8],
        at_file_start: bool,
        wanted: &[&str],
        options: &RowOptions,
    ) -> Result<Option<Self>> {
        let names: Vec<_> =
            wanted.iter().copied().filter(|column| number(column).is_none()).collect();
        let has_names = !names.is_empty() || options.columns.is_some();
        let readings = readings(head, options, if has_names { HEADER_ROWS } else { 1 });

        // Under the other delimiters a quote that is still open is plain text, so their rows prove nothing.
        let first =
            readings.first().filter(|first| first.dialect.delimiter == delimiters(options)[0]);
        let is_blank = first.is_none() && !head.contains(&b'"');
        if is_blank || readings.is_empty() {
            return Ok(None);
        }
        let layout = match (&options.columns, first) {
            (Some(columns), _) => {
                let rows = if at_file_start { &readings[..] } else { &[] };
                match given_header(rows, columns, options.header)? {
                    Some(header) => header.as_header(),
                    None if first.is_none() => return Ok(None),
                    None => Self {
                        names: Some(columns.to_vec()),
                        width: columns.len(),
                        ..fitting(&readings, columns.len())?.as_data()
                    },
                }
            }
            (None, None) if names.is_empty() => return Ok(None),
            (None, Some(first)) if names.is_empty() => {
                refuse_other_delimiter(&readings, options.numbers.decimal_comma)?;
                match options.header && at_file_start {
                    true => first.refuse_title()?.as_header(),
                    false => first.as_data(),
                }
            }
            _ if at_file_start => {
                let header =
                    readings.iter().find(|reading| names.iter().all(|name| reading.holds(name)));
                header.ok_or_else(|| no_header(&readings, &names))?.as_header()
            }
            _ => {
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

/// The row that spells `names`. A row that must be a header and does not is an error.
fn given_header<'a>(
    readings: &'a [Reading],
    names: &[String],
    expected: bool,
) -> Result<Option<&'a Reading>> {
    if let Some(header) = readings.iter().find(|reading| reading.is(names)) {
        return Ok(Some(header));
    }
    let resembles = |reading: &&Reading| {
        let shared = names.iter().filter(|name| reading.holds(name)).count();
        shared * if reading.index == 0 { 2 } else { 1 } >= names.len()
    };
    let Some(header) = readings.iter().find(resembles).or(widest(readings).filter(|_| expected))
    else {
        return Ok(None);
    };
    let (theirs, ours) = (header.fields.join(","), names.join(","));
    Err(Error::fatal(format!(
        "the header {:?} disagrees with --columns {:?}; give all files the same columns, or run a job for each kind",
        Text::new(theirs.as_bytes()),
        Text::new(ours.as_bytes()),
    )))
}

fn widest(readings: &[Reading]) -> Option<&Reading> {
    readings
        .iter()
        .filter(|reading| reading.index == 0)
        .rev()
        .max_by_key(|reading| reading.fields.len())
}

/// The first row, under the delimiter that gives the most rows `width` fields.
fn fitting(readings: &[Reading], width: usize) -> Result<&Reading> {
    let fits = |first: &Reading| {
        readings
            .iter()
            .filter(|row| row.dialect == first.dialect && row.fields.len() == width)
            .count()
    };
    let mut first_row: Vec<_> = readings.iter().filter(|reading| reading.index == 0).collect();
    first_row.sort_by_key(|first| Reverse(fits(first)));
    match first_row[..] {
        [best, rival, ..] if width > 1 && fits(rival) > 0 && fits(rival) == fits(best) => {
            let [best, rival] = [best, rival].map(|row| char::from(row.dialect.delimiter));
            Err(Error::fatal(format!(
                "the rows have {width} fields at {best:?} and also at {rival:?}; choose with --delimiter"
            )))
        }
        _ => Ok(first_row[0]),
    }
}

/// Without names to look for, another delimiter could only be guessed.
fn refuse_other_delimiter(first_row: &[Reading], decimal_comma: bool) -> Result<()> {
    let splits = |delimiter| {
        first_row
            .iter()
            .any(|reading| reading.dialect.delimiter == delimiter && reading.fields.len() > 1)
    };
    match [(b'\t', "TABs", r"'\t' or --format tsv"), (b';', "semicolons", "';'")]
        .iter()
        .find(|(delimiter, ..)| splits(*delimiter))
    {
        Some((_, what, option))
            if first_row[0].dialect.delimiter == b',' && (decimal_comma || !splits(b',')) =>
        {
            Err(Error::fatal(format!(
                "the first row has {what} between its fields, it seems; add --delimiter {option}, or else --delimiter ,"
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
