//! Says why a file has no column of some name, or why its first row is in doubt.

use super::grid::{Grid, Row};
use super::header::NameSet;
use crate::rows::names::{did_you_mean, listed};
use crate::rows::{Format, RowOptions, log};
use crate::{Error, Result, Text, split};

/// The error for a table that has no header with all of `names`.
#[cold]
pub(super) fn no_header(grid: &Grid<'_>, names: &[&str], options: &RowOptions) -> Error {
    let (wanted, evident) = (NameSet::new(names), grid.evident_header());
    let holds_all =
        |&index: &usize| grid.holds_all(index, &wanted) && grid.is_header(index) != Some(false);
    if let Some(index) = (0..grid.rows.len()).find(holds_all)
        && let Some(above) = grid.data_above(index)
        && (evident.is_none() || grid.is_header(index) == Some(true))
    {
        let number = |row: &Row| split::count_lines(&grid.text[..row.range.start]) + 1;
        return Error::fatal(format!(
            "line {} could be a header with the column {:?}, but line {} above it may be data: {:?}; \
             if that is a title, take it out or start it with #; \
             if there is no header, name the columns with --columns",
            number(&grid.rows[index]),
            names[0],
            number(above),
            grid.line(above),
        ));
    }
    let is_partial = |&index: &usize| grid.holds(index, &wanted) > 0 && grid.heads_the_rest(index);
    let nearest = evident.or(grid.possible_headers().rfind(is_partial)).or(grid.stated_header());
    let index = nearest.unwrap_or(0);
    let (row, header) = (&grid.rows[index], grid.names(index));
    let absent = NameSet::new(&header).lacks(names).unwrap_or(names[0]);
    let line = grid.line(row);
    let is_slip = !did_you_mean(absent, &header).is_empty();
    // The one name has room for the absent one, a delimiter and more.
    let is_uncut = row.width == 1 && header.iter().any(|name| name.len() > absent.len() + 1);
    let cause = if !absent.is_ascii() && line.to_str().is_err() {
        "it is not UTF-8, so name its encoding, as in --encoding windows-1252".to_owned()
    } else if log::is_entry(line) {
        "it is from an access log, so add --format log".to_owned()
    } else if line.starts_with(b"//") {
        "if such lines are comments, add --comment /".to_owned()
    } else if row.has_bad_quotes() {
        "text follows a closing quote in it; double the quotes inside a name, \
         or if all are plain text add --format tsv and --delimiter"
            .to_owned()
    } else if is_uncut && (options.delimiter.is_some() || options.format == Format::Tsv) {
        let delimiter = char::from(grid.dialect.delimiter);
        format!(
            "it has no {delimiter:?} between its fields; say what does part them, with --delimiter"
        )
    } else if is_uncut && line.words().count() > 1 {
        "it has no delimiter; for words between blanks add --format words, for a log --pattern"
            .into()
    } else if !is_slip && grid.is_header(index) == Some(false) {
        "that is data, not a header; give the columns by number, or name them with --columns".into()
    } else {
        return no_column(absent, &header, evident.is_some());
    };
    Error::fatal(format!("no column {absent:?} in the first row, {line:?}: {cause}"))
}

/// The error for a `header` that lacks a name. Unless it `is_certain`, it may be data.
pub(super) fn no_column(absent: &str, header: &[String], is_certain: bool) -> Error {
    let names = listed(header);
    Error::fatal(match did_you_mean(absent, header) {
        hint if !hint.is_empty() => format!("no column {absent:?}{hint}"),
        _ if is_certain => format!("no column {absent:?}; the header has: {names}"),
        _ => format!(
            "no column {absent:?}; the header has: {names}. If that is data, name the columns with --columns"
        ),
    })
}

/// The error for rows that two delimiters suit.
pub(super) fn two_tables(one: &Grid<'_>, other: &Grid<'_>) -> Error {
    let [one, other] = [one, other].map(|grid| char::from(grid.dialect.delimiter));
    Error::fatal(format!(
        "the rows make a table at {one:?} and also at {other:?}; choose with --delimiter"
    ))
}

/// The error for a row that has the looks of both.
pub(super) fn header_or_data(grid: &Grid<'_>, index: usize) -> Error {
    Error::fatal(format!(
        "the row {:?} may be a header or data; say which, with --header or --no-header",
        grid.line(&grid.rows[index])
    ))
}

/// The error for a row below the header that has text above figures too, as a row of units has.
pub(super) fn second_header(grid: &Grid<'_>, index: usize, by_names: bool) -> Error {
    let both = if by_names { "" } else { ", or if both are --no-header" };
    Error::fatal(format!(
        "the row {:?} looks like a second header; take one of the two out, \
         or if it is data add --header{both}",
        grid.line(&grid.rows[index])
    ))
}

/// The error for rows such as `1,200` under `--thousands ,`.
pub(super) fn commas_in_doubt() -> Error {
    Error::fatal(
        "each comma may part two columns or mark thousands; \
         add --format tsv for one column, or --delimiter , for several",
    )
}

/// `--header` on stdin drops a row, and under Spark's `RDD.pipe` it does so in each partition.
/// Returns a note unless the row is evidently a header, and fails if it is evidently data.
pub(super) fn doubt_header(grid: &Grid<'_>, index: usize) -> Result<Option<String>> {
    let row = &grid.rows[index];
    // pandas calls unnamed columns 0, 1, 2.
    let numbers: Vec<i64> = grid.cells(row).filter_map(|cell| cell.parse().ok()).collect();
    let counts_up = numbers.len() > 1 && numbers.is_sorted_by(|a, b| a.checked_add(1) == Some(*b));
    match grid.is_header(index) {
        Some(true) => Ok(None),
        Some(false) if !counts_up => Err(Error::fatal(format!(
            "--header would drop the first row, which looks like data: {:?}; \
             list the names with --columns instead, which suits any part of a file",
            grid.line(row)
        ))),
        _ => Ok(Some(dropped_header(grid.line(row)))),
    }
}

pub(super) fn dropped_header(line: Text<'_>) -> String {
    format!("--header dropped the first row, {line:?}")
}

/// The note on the titles above a header, if there are any.
pub(super) fn titles(grid: &Grid<'_>, header: usize) -> Option<String> {
    let mut titles = grid.rows[..header].iter().filter(|row| !grid.is_remark(row));
    let (first, count) = (grid.line(titles.next()?), 1 + titles.count());
    Some(format!("skipped {count} title row(s) above the header; the first: {first:?}"))
}
