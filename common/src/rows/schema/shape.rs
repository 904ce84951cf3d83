//! What a file's first rows show, once its delimiter and its header are chosen.

use super::explain;
use super::grid::{Grid, Row};
use super::preamble::Preamble;
use crate::rows::RowOptions;
use crate::rows::delimited::COLUMN_LIMIT;
use crate::rows::format::FileLayout;
use crate::rows::repeats::other_columns;
use crate::rows::table::{DelimitedTable, Widths};
use crate::{Error, Result, split};

pub(super) struct Shape {
    pub layout: FileLayout,
    pub data_start: usize,
    /// The number of rows of data that were seen.
    pub rows: usize,
    /// What the user should know of lines that were passed over.
    pub note: Option<String>,
    /// Whether the rows leave no doubt, so that more of them need not be looked at.
    pub is_evident: bool,
}

/// One way to read a table.
pub(super) struct Interpretation<'g> {
    pub grid: &'g Grid<'g>,
    /// The index of the header among the grid's rows.
    pub header: Option<usize>,
    /// The columns' names, if they come from elsewhere than the header.
    pub names: Option<Vec<String>>,
}

impl Shape {
    /// The shape of a file that is data from its first line.
    pub fn new(layout: FileLayout) -> Self {
        Self { layout, data_start: 0, rows: 0, note: None, is_evident: false }
    }

    pub fn of_table(
        Interpretation { grid, header, names }: Interpretation<'_>,
        preamble: &Preamble<'_>,
        options: &RowOptions,
    ) -> Result<Self> {
        let below = header.map_or(0, |header| header + 1);
        let remarks = grid.rows[below..].iter().take_while(|row| grid.is_remark(row)).count();
        let (above, data) = grid.rows.split_at(below + remarks);
        let after = |row: &Row| split::after_line(grid.text, row.range.end);
        let data_start = match data.first() {
            Some(first) if first.is_marked => first.range.start,
            _ => above.last().map_or(0, after).max(preamble.marked.end),
        };
        if header.map_or(grid.width, |index| grid.rows[index].width) > COLUMN_LIMIT {
            let cause = "the first row passes the limit of 100,000 columns; check the line ends";
            return Err(Error::fatal(cause));
        }
        if let Some(index) = header.filter(|&index| grid.follows_a_table(index)) {
            return Err(other_columns(grid.line(&grid.rows[index])));
        }
        let legible = header.filter(|&index| !grid.rows[index].has_bad_quotes());
        let names = names.or_else(|| legible.map(|index| without_trailer(grid.names(index), data)));
        let width = match &names {
            Some(names) => names.len(),
            None if !data.is_empty() && data.iter().all(Row::has_bad_quotes) => 0,
            None => grid.width,
        };
        let spelt = match (header, &options.columns) {
            // Among the texts of a single column, its name is as likely to be one more.
            _ if width == 1 && header.and_then(|index| grid.is_header(index)).is_none() => {
                Vec::new()
            }
            // So is a row of figures, such as the 0,1,2 of pandas.
            (Some(index), _)
                if grid.is_header(index) != Some(true) && !grid.has_text(&grid.rows[index]) =>
            {
                Vec::new()
            }
            (Some(index), _) => grid.spelt_names(index).take(width).map(<[u8]>::to_vec).collect(),
            (None, Some(given)) if !options.no_header => {
                given.iter().map(|name| name.clone().into_bytes()).collect()
            }
            (None, _) => Vec::new(),
        };
        let table = DelimitedTable {
            dialect: grid.dialect,
            by_words: grid.by_words,
            width,
            widths: if options.ragged { Widths::Any } else { widths(data, width) },
            names,
            header: spelt,
            fields_line: preamble.fields_line.map(<[u8]>::to_vec),
        };
        let is_regular = data.iter().all(|row| row.fits(width));
        Ok(Self {
            layout: FileLayout::Table(table),
            data_start,
            rows: data.len(),
            note: header.and_then(|index| explain::titles(grid, index)),
            is_evident: width > 1 && is_regular && 2 * data.len() > grid.body().len(),
        })
    }
}

/// Drops the empty name after a delimiter that trails the header, but not all of the `data`.
fn without_trailer(mut names: Vec<String>, data: &[Row]) -> Vec<String> {
    let width = names.len();
    if data.iter().any(|row| row.width + 1 == width)
        && data.iter().all(|row| row.width != width || row.ends_empty())
    {
        names.pop_if(|last| last.is_empty());
    }
    names
}

fn widths(data: &[Row], width: usize) -> Widths {
    let trailing = data.iter().filter(|row| row.width > width && row.fits(width)).count();
    if 2 * trailing > data.len() {
        Widths::UsuallyTrailing
    } else if data.iter().any(|row| row.width == width && row.ends_empty()) {
        Widths::Exact
    } else {
        Widths::MayTrail
    }
}
