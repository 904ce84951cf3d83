//! Chooses a table's delimiter and header, by the options and by the shape of its first rows.

use std::cmp::Reverse;

use bstr::ByteSlice;

use super::cell::{Look, year};
use super::grid::{Grid, Row};
use super::head::HeadLimit;
use super::header::NameSet;
use super::preamble::Preamble;
use super::shape::{Interpretation, Shape};
use super::{Standing, explain};
use crate::rows::columns::number;
use crate::rows::delimited::{Dialect, open_quote};
use crate::rows::format::FileLayout;
use crate::rows::names::same_name;
use crate::rows::{Format, RowOptions};
use crate::{Error, Result, Text};

/// The delimiters that a CSV file may have, the default first.
const DELIMITERS: &[u8] = b",\t;|\x01";

/// The search for a table at the start of a file.
pub(super) struct Search<'a> {
    options: &'a RowOptions,
    columns: &'a [&'a str],
    standing: Standing,
    preamble: Preamble<'a>,
    /// The rows under each delimiter that may be the file's, the default first.
    grids: Vec<Grid<'a>>,
}

impl<'a> Search<'a> {
    /// The table in `head`, which may be all of its file. `None` if it takes more lines to tell.
    pub fn table(
        head: &'a [u8],
        is_all: bool,
        columns: &'a [&'a str],
        options: &'a RowOptions,
        standing: Standing,
    ) -> Result<Option<Shape>> {
        let search = |text| Self::new(text, columns, options, standing);
        let glance = HeadLimit::GLANCE.of(head).map(search).filter(|search| !search.lacks_rows());
        if let Some(shape) =
            glance.and_then(|search| search.find().ok()).filter(|shape| shape.is_evident)
        {
            return Ok(Some(shape));
        }
        match search(head) {
            search if !search.lacks_rows() => search.find().map(Some),
            _ if !is_all => Ok(None),
            search if search.grids[0].ends_open => Err(open_quote()),
            _ => Ok(Some(Shape::new(FileLayout::Empty))),
        }
    }

    fn new(
        text: &'a [u8],
        columns: &'a [&'a str],
        options: &'a RowOptions,
        standing: Standing,
    ) -> Self {
        let preamble = match standing {
            Standing::LaterSplit => Preamble::default(),
            _ => Preamble::of(text, options.comment),
        };
        let is_log = preamble.fields_line.is_some();
        let format = options.format;
        let first_row = text[preamble.marked.end..].trim_ascii_start().lines().next();
        let first_row = first_row.unwrap_or_default();
        // Most logs quote nothing, and their requests can hold stray quotes.
        let may_quote = |delimiter| match delimiter {
            b' ' if is_log => first_row.contains_str(" \""),
            _ => !is_log || delimiter == b',',
        };
        let delimiters = match (options.delimiter.or(preamble.delimiter), format) {
            (_, Format::Words) => &b" "[..],
            (Some(given), _) => &[given],
            (None, Format::Tsv) => b"\t",
            _ if is_log && first_row.contains(&b'\t') => b"\t",
            _ if is_log && preamble.fields_line.is_some_and(|line| line.contains(&b',')) => b",",
            _ if is_log => b" ",
            _ if options.numbers.decimal_comma => b";\t|\x01,",
            _ => DELIMITERS,
        };
        let occurs = |delimiter| memchr::memchr(delimiter, text).is_some();
        let dialect = |delimiter| Dialect {
            delimiter,
            quoted: matches!(format, Format::Auto | Format::Csv) && may_quote(delimiter),
            escape: options.escape,
            comment: options.comment.or(is_log.then_some(b'#')),
            spaced: false,
        };
        let (by_words, marked) = (format == Format::Words, &preamble.marked);
        let grids = (delimiters.iter())
            .filter(|&&delimiter| delimiter == delimiters[0] || occurs(delimiter))
            .map(|&it| Grid::new(text, marked.clone(), dialect(it), by_words, &options.numbers))
            .collect();
        Self { options, columns, standing, preamble, grids }
    }

    /// Whether the text holds no whole row. Under another delimiter than the default, a quote that
    /// is still open is plain text, and a blank row is not blank.
    fn lacks_rows(&self) -> bool {
        self.grids[0].rows.is_empty()
    }

    fn find(&self) -> Result<Shape> {
        let is_name = |column: &&str| number(column).is_none();
        let names: Vec<_> = self.columns.iter().copied().filter(is_name).collect();
        let mut doubt = None;
        let table = if let Some(given) = &self.options.columns {
            self.by_given_names(given)?
        } else if let Some(fields) = self.preamble.fields() {
            if let Some(absent) = NameSet::new(&fields).lacks(&names) {
                return Err(explain::no_column(absent, &fields, true));
            }
            Interpretation { grid: self.by_width(fields.len())?, header: None, names: Some(fields) }
        } else if !names.is_empty() {
            self.by_names(&names)?
        } else {
            let table = self.by_numbers()?;
            if let Some(header) = table.header.filter(|_| self.options.header)
                && self.standing == Standing::Pipe
            {
                doubt = explain::doubt_header(table.grid, header)?;
            }
            table
        };
        let shape = Shape::of_table(table, &self.preamble, self.options)?;
        Ok(Shape { note: shape.note.or(doubt), ..shape })
    }

    fn may_see_header(&self) -> bool {
        self.standing != Standing::LaterSplit && !self.options.no_header
    }

    fn by_numbers(&self) -> Result<Interpretation<'_>> {
        let grid = self.by_delimiter()?;
        let is_name =
            |column: &&str| year(column).is_some_and(|year| usize::from(year) > grid.width);
        let years: Vec<_> = self.columns.iter().copied().filter(is_name).collect();
        let header = if !self.may_see_header() {
            None
        } else if !years.is_empty()
            && let Ok(table) = self.by_names(&years)
        {
            return Ok(table);
        } else if self.options.header {
            grid.stated_header()
        } else if self.options.schemas.is_some() {
            self.unstated_header(grid)?
        } else {
            None
        };
        Ok(Interpretation { grid, header, names: None })
    }

    /// The header that a job finds unasked. A row in doubt is an error, as either guess may miscount.
    fn unstated_header(&self, grid: &Grid<'_>) -> Result<Option<usize>> {
        let Some(index) = grid.evident_header() else {
            if let Some(index) = grid.last_of_several_headers() {
                return Err(explain::second_header(grid, index, false));
            }
            let periods = grid.possible_headers().find(|&index| grid.may_name_periods(index));
            return periods.map_or(Ok(None), |index| Err(explain::header_or_data(grid, index)));
        };
        // Where rows may have any width, that does not make a title of one.
        let is_below_rows = (grid.by_words || self.options.ragged) && index > grid.body_start();
        if is_below_rows || grid.may_be_data(index) {
            return Err(explain::header_or_data(grid, index));
        }
        if grid.has_second_header(index) {
            return Err(explain::second_header(grid, index + 1, false));
        }
        Ok(Some(index))
    }

    /// The grid in which the rows make a table, when no name tells.
    fn by_delimiter(&self) -> Result<&Grid<'a>> {
        let RowOptions { numbers, delimiter, .. } = self.options;
        let usual = &self.grids[0];
        let tables = self.tables().filter(|grid| !self.cuts_decimals(grid));
        let best = self.best(tables, |grid| grid.support(grid.width))?.unwrap_or(usual);
        if usual.may_hold_lists(best) && !self.columns.is_empty() {
            Err(explain::two_tables(usual, best))
        } else if numbers.thousands == Some(',') && delimiter.is_none() && best.may_split_numbers()
        {
            Err(explain::commas_in_doubt())
        } else {
            Ok(best)
        }
    }

    fn tables(&self) -> impl DoubleEndedIterator<Item = &Grid<'a>> {
        self.grids.iter().filter(|grid| grid.width > 1)
    }

    /// Under `--decimal-comma`, commas part the fields only if nothing else does, and a whole line
    /// is no number.
    fn cuts_decimals(&self, grid: &Grid<'_>) -> bool {
        let is_number = |row: &Row| self.grids[0].look(row, 0) == Look::Number;
        self.options.numbers.decimal_comma
            && grid.dialect.delimiter == b','
            && (self.tables().count() > 1 || self.grids[0].rows.last().is_some_and(is_number))
    }

    /// The grid that scores highest. A tie is an error, unless no column is read.
    fn best<'s, S: Ord>(
        &self,
        grids: impl Iterator<Item = &'s Grid<'a>>,
        score: impl Fn(&Grid<'_>) -> S,
    ) -> Result<Option<&'s Grid<'a>>> {
        let mut scored: Vec<_> = grids.map(|grid| (Reverse(score(grid)), grid)).collect();
        scored.sort_by(|a, b| a.0.cmp(&b.0));
        match &scored[..] {
            [(high, best), (next, rival), ..] if high == next && !self.columns.is_empty() => {
                Err(explain::two_tables(best, rival))
            }
            _ => Ok(scored.first().map(|&(_, grid)| grid)),
        }
    }

    /// The grid whose rows have `width` fields.
    fn by_width(&self, width: usize) -> Result<&Grid<'a>> {
        if width == 1 {
            return Ok(&self.grids[0]);
        }
        let first_fit = |grid: &Grid<'_>| {
            grid.body().iter().find(|row| row.fits(width)).map(|row| row.range.start)
        };
        let fitting = self.grids.iter().filter(|grid| first_fit(grid).is_some());
        let best = self.best(fitting, |grid| (grid.support(width), Reverse(first_fit(grid))))?;
        Ok(best.unwrap_or_else(|| self.likeliest()))
    }

    /// The grid to speak of when none is right.
    fn likeliest(&self) -> &Grid<'a> {
        self.tables().rev().max_by_key(|grid| grid.support(grid.width)).unwrap_or(&self.grids[0])
    }

    fn by_given_names(&self, given: &[String]) -> Result<Interpretation<'_>> {
        let table = |grid, header| Ok(Interpretation { grid, header, names: Some(given.to_vec()) });
        if !self.may_see_header() {
            return table(self.by_width(given.len())?, None);
        }
        for grid in &self.grids {
            let spells = |&index: &usize| {
                grid.names(index).split_at_checked(given.len()).is_some_and(|(names, rest)| {
                    names.iter().zip(given).all(|(name, given)| same_name(name, given))
                        && rest.iter().all(String::is_empty)
                })
            };
            if let Some(header) = grid.possible_headers().find(spells) {
                return table(grid, Some(header));
            }
        }
        let (grid, known) = (self.by_width(given.len())?, NameSet::new(given));
        let resembles = |&index: &usize| {
            !grid.is_remark(&grid.rows[index])
                && 2 * grid.holds(index, &known) > given.len()
                && grid.is_header(index) != Some(false)
        };
        let other = grid.possible_headers().find(resembles).or_else(|| match self.options {
            RowOptions { header: true, .. } => grid.stated_header(),
            RowOptions { schemas: Some(_), .. } => grid.evident_header(),
            _ => grid.evident_header().filter(|&index| grid.holds(index, &known) > 0),
        });
        let Some(other) = other else { return table(grid, None) };
        let remedy = if self.options.header { "drop --header" } else { "add --no-header" };
        Err(Error::fatal(format!(
            "the header {:?} disagrees with --columns {:?}; use the header's own names, or if it is data {remedy}",
            grid.line(&grid.rows[other]),
            Text::new(given.join(",").as_bytes()),
        )))
    }

    /// Of the rows that hold `names`, the one that best heads the table below it.
    fn by_names(&self, names: &[&str]) -> Result<Interpretation<'_>> {
        let name = names[0];
        if self.options.no_header {
            return Err(Error::usage(format!(
                "with --no-header no column is called {name:?}; give it by number, or list the names with --columns"
            )));
        }
        if self.standing == Standing::LaterSplit {
            return Err(Error::fatal(format!(
                "this split does not start with the header, so it cannot find the column {name:?}; \
                 list all the names with --columns, or use a ready-made job such as `tabmill count`"
            )));
        }
        let wanted = NameSet::new(names);
        let mut candidates = Vec::new();
        for (rank, grid) in self.grids.iter().enumerate() {
            let holders = grid.possible_headers().filter(|&index| grid.holds_all(index, &wanted));
            for index in holders.filter(|&index| is_plausible(grid, index)) {
                let row = &grid.rows[index];
                // Under a delimiter that the file lacks, any line is a row of one field.
                if row.width > 1 || rank == 0 {
                    let merit = (grid.heads_the_rest(index), !grid.is_remark(row), row.filled);
                    candidates.push((merit, grid, index));
                }
            }
        }
        let best = candidates.into_iter().rev().max_by_key(|&(merit, ..)| merit);
        let best = best.map(|(_, grid, index)| (grid, header_below(grid, index).unwrap_or(index)));
        let Some((grid, index)) = best.filter(|(grid, index)| grid.holds_all(*index, &wanted))
        else {
            return Err(explain::no_header(self.likeliest(), names, self.options));
        };
        let named = grid.names(index).len();
        let short = grid.below(index).filter(|row| row.width < named).count();
        if grid.by_words && !self.options.ragged && 2 * short > grid.below(index).count() {
            return Err(Error::fatal(format!(
                "the header {:?} has more words than its rows, so a name may hold a space; give the columns by number, with --header",
                grid.line(&grid.rows[index])
            )));
        }
        // One word among numbers is only a bad value, and `--max-bad` is there to skip it.
        let RowOptions { header, max_bad, schemas, .. } = self.options;
        if schemas.is_some()
            && !header
            && *max_bad == 0
            && grid.has_second_header(index)
            && grid.texts_above_figures(index + 1).count() > 1
        {
            return Err(explain::second_header(grid, index + 1, true));
        }
        Ok(Interpretation { grid, header: Some(index), names: None })
    }
}

/// Whether a row that holds the wanted names may be the header. A remark, a row of data or a line
/// of a log can hold them too.
fn is_plausible(grid: &Grid<'_>, index: usize) -> bool {
    let row = &grid.rows[index];
    if grid.is_remark(row) {
        return grid.heads_the_rest(index);
    }
    let has_rows = grid.below(index).next().is_some();
    let is_wide = row.width >= grid.width;
    index <= grid.body_start()
        || grid.is_header(index) != Some(false)
            && (is_wide && !grid.by_words
                || has_rows && row.width > 1 && grid.heads_the_rest(index))
}

/// A fuller row below this one that is evidently the header, and so makes a title of it.
fn header_below(grid: &Grid<'_>, index: usize) -> Option<usize> {
    let row = &grid.rows[index];
    grid.evident_header().filter(|&header| {
        header > index && (grid.is_remark(row) || grid.rows[header].filled > row.filled)
    })
}
