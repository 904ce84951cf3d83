//! Works out a table's shape from its first rows: its delimiter, its header and its width.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::Standing;
use super::cell::{Look, year};
use super::grid::{Grid, Row};
use super::head::Extent;
use super::preamble::Preamble;
use crate::rows::columns::{folded, number, same_name};
use crate::rows::delimited::{COLUMN_LIMIT, Dialect, open_quote};
use crate::rows::format::Layout;
use crate::rows::table::{Table, Widths, did_you_mean};
use crate::rows::{Format, RowOptions};
use crate::{Error, Result, split};

/// The delimiters that a CSV file may have, the default first.
const DELIMITERS: &[u8] = b",\t;|\x01";

pub(super) struct Shape {
    pub layout: Layout,
    pub data_start: usize,
    /// The number of rows of data that were seen.
    pub rows: usize,
    /// What the user should know of lines that were passed over.
    pub note: Option<String>,
    /// Whether the rows leave no doubt, so that more of them need not be looked at.
    is_evident: bool,
}

impl Shape {
    pub fn of(layout: Layout) -> Self {
        Self { layout, data_start: 0, rows: 0, note: None, is_evident: false }
    }

    pub fn of_pattern(head: &[u8], has_header: bool, standing: Standing) -> Self {
        let mut shape = Self::of(Layout::Pattern);
        let header = split::lines(head).next();
        if let Some(line) = header.filter(|_| has_header && standing != Standing::LaterSplit) {
            shape.data_start = split::after_line(head, line.len());
            shape.note = (standing == Standing::Pipe).then(|| dropped_header(line));
        }
        shape
    }
}

/// The search for a table at the start of `text`.
pub(super) struct Search<'a> {
    options: &'a RowOptions,
    columns: &'a [&'a str],
    standing: Standing,
    preamble: Preamble<'a>,
    /// The rows under each delimiter that may be the file's, the default first.
    grids: Vec<Grid<'a>>,
}

/// A grid, and the index of its header if it has one.
type Choice<'s, 'a> = (&'s Grid<'a>, Option<usize>);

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
        let glance = Extent::GLANCE.of(head).map(search).filter(|search| !search.lacks_rows());
        if let Some(shape) =
            glance.and_then(|search| search.find().ok()).filter(|shape| shape.is_evident)
        {
            return Ok(Some(shape));
        }
        match search(head) {
            search if !search.lacks_rows() => search.find().map(Some),
            _ if !is_all => Ok(None),
            search if search.grids[0].ends_open => Err(open_quote()),
            _ => Ok(Some(Shape::of(Layout::Empty))),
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
        let delimiters = match (options.delimiter.or(preamble.delimiter), format) {
            (_, Format::Words) => &b" "[..],
            (Some(given), _) => &[given],
            (None, Format::Tsv) => b"\t",
            _ if is_log => b" \t,",
            _ if options.numbers.decimal_comma => b";\t|\x01,",
            _ => DELIMITERS,
        };
        let occurs = |delimiter| memchr::memchr(delimiter, text).is_some();
        let dialect = |delimiter| Dialect {
            delimiter,
            quoted: matches!(format, Format::Auto | Format::Csv) && !(is_log && delimiter == b'\t'),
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
        match (&self.options.columns, self.preamble.fields()) {
            (Some(given), _) => self.shape(self.by_given_names(given)?, Some(given.to_vec())),
            (None, Some(fields)) => match first_absent(&self.names(), &fields) {
                Some(absent) => Err(no_column(absent, &fields)),
                None => self.shape((self.by_width(&fields)?, None), Some(fields)),
            },
            (None, None) => {
                let (grid, header) = self.choose()?;
                let names = header.map(|index| names_of(grid, &grid.rows[index]));
                let mut shape = self.shape((grid, header), names)?;
                if let Some(index) = header
                    && self.standing == Standing::Pipe
                    && self.options.header
                    && self.names().is_empty()
                {
                    shape.note = shape.note.or(doubt_header(grid, index)?);
                }
                Ok(shape)
            }
        }
    }

    fn names(&self) -> Vec<&'a str> {
        self.columns.iter().copied().filter(|column| number(column).is_none()).collect()
    }

    fn choose(&self) -> Result<Choice<'_, 'a>> {
        let names = self.names();
        if let Some(name) = names.first() {
            return match self.standing {
                _ if self.options.no_header => Err(Error::usage(format!(
                    "with --no-header no column is called {name:?}; give it by number, or list the names with --columns"
                ))),
                Standing::LaterSplit => Err(Error::fatal(format!(
                    "this split does not start with the header, so it cannot find the column {name:?}; \
                     list all the names with --columns, or run the job with `tabmill --engine hadoop`"
                ))),
                _ => self.by_names(&names),
            };
        }
        let grid = self.by_delimiter()?;
        if self.standing == Standing::LaterSplit || self.options.no_header {
            return Ok((grid, None));
        }
        let is_name =
            |column: &&str| year(column).is_some_and(|year| usize::from(year) > grid.width);
        let years: Vec<_> = self.columns.iter().copied().filter(is_name).collect();
        if !years.is_empty()
            && let Ok(choice) = self.by_names(&years)
        {
            return Ok(choice);
        }
        let header = match self.options.header {
            true => evident_header(grid).or_else(|| stated_header(grid)),
            false if self.options.schemas.is_some() => evident_header(grid),
            false => None,
        };
        Ok((grid, header))
    }

    /// The grid in which the rows make a table, when no name tells.
    fn by_delimiter(&self) -> Result<&Grid<'a>> {
        let tables = self.grids.iter().filter(|grid| grid.width > 1);
        let commas_are_in_numbers =
            self.options.numbers.decimal_comma && tables.clone().count() > 1;
        let tables = tables.filter(|grid| !commas_are_in_numbers || grid.dialect.delimiter != b',');
        let best = self.best(tables, |grid| grid.support(grid.width))?;
        Ok(best.unwrap_or(&self.grids[0]))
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
                let [best, rival] = [best, rival].map(|grid| char::from(grid.dialect.delimiter));
                Err(Error::fatal(format!(
                    "the rows make a table at {best:?} and also at {rival:?}; choose with --delimiter"
                )))
            }
            _ => Ok(scored.first().map(|&(_, grid)| grid)),
        }
    }

    /// The grid whose rows have as many fields as there are `given` names.
    fn by_width(&self, given: &[String]) -> Result<&Grid<'a>> {
        let first_fit = |grid: &Grid<'_>| {
            grid.body().iter().find(|row| row.fits(given.len())).map(|row| row.range.start)
        };
        let fitting = self.grids.iter().filter(|grid| given.len() > 1 && first_fit(grid).is_some());
        let best =
            self.best(fitting, |grid| (grid.support(given.len()), Reverse(first_fit(grid))))?;
        let widest =
            self.grids.iter().rev().max_by_key(|grid| grid.width).filter(|_| given.len() > 1);
        Ok(best.or(widest).unwrap_or(&self.grids[0]))
    }

    fn by_given_names(&self, given: &[String]) -> Result<Choice<'_, 'a>> {
        if self.standing == Standing::LaterSplit || self.options.no_header {
            return Ok((self.by_width(given)?, None));
        }
        for grid in &self.grids {
            let spells = |&index: &usize| {
                let names = names_of(grid, &grid.rows[index]);
                let names = names
                    .strip_suffix(&[String::new()])
                    .filter(|_| names.len() > given.len())
                    .unwrap_or(&names);
                names.len() == given.len() && names.iter().zip(given).all(|(a, b)| same_name(a, b))
            };
            if let Some(header) = possible_headers(grid).find(spells) {
                return Ok((grid, Some(header)));
            }
        }
        let (grid, known) = (self.by_width(given)?, folded_set(given));
        let resembles = |&index: &usize| {
            !grid.is_remark(&grid.rows[index])
                && 2 * held(grid, index, &known) > given.len()
                && grid.is_header(index) != Some(false)
        };
        let other = possible_headers(grid).find(resembles).or_else(|| match self.options.header {
            true => stated_header(grid),
            false => evident_header(grid).filter(|&index| {
                self.options.schemas.is_some() || 2 * held(grid, index, &known) >= given.len()
            }),
        });
        let Some(other) = other else { return Ok((grid, None)) };
        let remedy = if self.options.header { "drop --header" } else { "add --no-header" };
        Err(Error::fatal(format!(
            "the header {:?} disagrees with --columns {:?}; use the header's own names, or if it is data {remedy}",
            grid.line(&grid.rows[other]),
            crate::Text::new(given.join(",").as_bytes()),
        )))
    }

    /// Of the rows that hold `names`, the one that best heads the table below it.
    fn by_names(&self, names: &[&str]) -> Result<Choice<'_, 'a>> {
        let wanted = folded_set(names);
        let mut candidates = Vec::new();
        for (rank, grid) in self.grids.iter().enumerate() {
            let mut is_first = true;
            for index in
                possible_headers(grid).filter(|&at| held(grid, at, &wanted) == wanted.len())
            {
                let (row, fits) = (&grid.rows[index], heads_the_rest(grid, index));
                // A row of data can hold a name too, and so can a remark or a line of a log.
                let is_plausible = match grid.is_remark(row) {
                    true => fits,
                    false if std::mem::take(&mut is_first) => {
                        !grid.by_words || fits || grid.body()[0].range == row.range
                    }
                    false => {
                        fits && grid.below(index).next().is_some()
                            && grid.is_header(index) != Some(false)
                    }
                };
                if is_plausible && (row.width > 1 || rank == 0) {
                    let merit = (fits, !grid.is_remark(row), row.filled(grid.text));
                    candidates.push((merit, grid, index));
                }
            }
        }
        let best = candidates.into_iter().rev().max_by_key(|&(merit, ..)| merit);
        let is_title = |grid, index| evident_header(grid).is_some_and(|header| header > index);
        let Some((_, grid, index)) = best.filter(|&(_, grid, index)| !is_title(grid, index)) else {
            return Err(self.why_no_header(names));
        };
        let named = names_of(grid, &grid.rows[index]).len();
        let short = grid.below(index).filter(|row| row.width < named).count();
        if grid.by_words && !self.options.ragged && 2 * short > grid.below(index).count() {
            return Err(Error::fatal(format!(
                "the header {:?} has more words than its rows, so a name may hold a space; give the columns by number, with --header",
                grid.line(&grid.rows[index])
            )));
        }
        Ok((grid, Some(index)))
    }

    #[cold]
    fn why_no_header(&self, names: &[&str]) -> Error {
        let wanted = folded_set(names);
        let tables = || self.grids.iter().rev().filter(|grid| !grid.rows.is_empty());
        let grid = tables().max_by_key(|grid| (grid.width > 1, grid.support(grid.width)));
        let grid = grid.unwrap_or(&self.grids[0]);
        let line = |row: &Row| split::count_lines(&grid.text[..row.range.start]) + 1;
        let evident = evident_header(grid);
        let holds_all = |&index: &usize| {
            held(grid, index, &wanted) == wanted.len() && grid.is_header(index) != Some(false)
        };
        if let Some(index) = (0..grid.rows.len()).find(holds_all)
            && let Some(above) = grid.data_above(index)
            && (evident.is_none() || grid.is_header(index) == Some(true))
        {
            return Error::fatal(format!(
                "line {} could be a header with the column {:?}, but line {} above it may be data: {:?}; \
                 if that is a title, take it out or start it with #; if there is no header, name the columns with --columns",
                line(&grid.rows[index]),
                names[0],
                line(above),
                grid.line(above),
            ));
        }
        let nearest = possible_headers(grid)
            .filter(|&index| held(grid, index, &wanted) > 0 && heads_the_rest(grid, index));
        let index = evident.or(nearest.last()).or(stated_header(grid)).unwrap_or(0);
        let (row, header) = (&grid.rows[index], names_of(grid, &grid.rows[index]));
        let absent = first_absent(names, &header).unwrap_or(names[0]);
        let (first, is_near) = (grid.line(row), !did_you_mean(absent, &header).is_empty());
        let is_stated = self.options.delimiter.is_some() || self.options.format == Format::Tsv;
        let remedy = if !absent.is_ascii() && first.to_str().is_err() {
            "it is not UTF-8, so name its encoding, as in --encoding windows-1252".to_owned()
        } else if row.width == 1 && is_stated && first.len() > absent.len() + 1 {
            format!("it has no {:?} between its fields", char::from(grid.dialect.delimiter))
        } else if row.width == 1
            && first.words().count() > 1
            && !(is_near && first.len() < absent.len() + 3)
        {
            "it has no delimiter; for words between blanks add --format words, for a log --pattern"
                .to_owned()
        } else if !is_near && grid.is_header(index) == Some(false) {
            "that is data, not a header; give the columns by number, or name them with --columns"
                .to_owned()
        } else {
            return no_column(absent, &header);
        };
        Error::fatal(format!("no column {absent:?} in the first row, {first:?}: {remedy}"))
    }

    /// The table in `grid`, below its header if it has one.
    fn shape(
        &self,
        (grid, header): Choice<'_, '_>,
        mut names: Option<Vec<String>>,
    ) -> Result<Shape> {
        let below = header.map_or(0, |header| header + 1);
        let remarks = grid.rows[below..].iter().take_while(|row| grid.is_remark(row)).count();
        let (above, data) = grid.rows.split_at(below + remarks);
        let data_start = match data.first() {
            Some(first) if first.is_marked => first.range.start,
            _ => above
                .last()
                .map_or(0, |row| split::after_line(grid.text, row.range.end))
                .max(self.preamble.marked.end),
        };
        if let Some(names) = &mut names
            && names.len() == grid.width + 1
        {
            names.pop_if(|last| last.is_empty());
        }
        let mut width = names.as_ref().map_or(grid.width, Vec::len);
        let count = |test: &dyn Fn(&Row) -> bool| data.iter().filter(|row| test(row)).count();
        if header.is_some()
            && let Some(names) = &mut names
            && count(&|row| row.width + 1 == width) > 0
            && count(&|row| row.width == width && !row.ends_empty()) == 0
            && names.pop_if(|last| last.is_empty()).is_some()
        {
            width -= 1;
        }
        if width > COLUMN_LIMIT {
            return Err(Error::fatal(
                "the first row passes the limit of 100,000 columns; check the line ends",
            ));
        }
        let widths = if self.options.ragged {
            Widths::Any
        } else if 2 * count(&|row| row.width > width && row.fits(width)) > data.len() {
            Widths::UsuallyTrailing
        } else if count(&|row| row.width == width && row.ends_empty()) == 0 {
            Widths::MayTrail
        } else {
            Widths::Exact
        };
        // Among the texts of a single column, its name is as likely to be one more.
        let is_telling =
            width > 1 || header.is_some_and(|index| grid.is_header(index) == Some(true));
        let repeated_header = match (header, &self.options.columns) {
            (Some(index), _) => Some(grid.line(&grid.rows[index]).to_vec()),
            (None, Some(_)) if self.options.no_header => None,
            (None, given) => given.as_ref().map(|given| {
                given.iter().map(String::as_bytes).collect::<Vec<_>>().join(&grid.dialect.delimiter)
            }),
        };
        let table = Table {
            dialect: grid.dialect,
            by_words: grid.by_words,
            width,
            widths,
            names,
            repeated_header: repeated_header.filter(|_| is_telling),
            fields_line: self.preamble.fields_line.map(<[u8]>::to_vec),
        };
        let is_evident =
            width > 1 && 2 * data.len() > grid.rows.len() && count(&|row| !row.fits(width)) == 0;
        let note = header.and_then(|index| titles(grid, index));
        Ok(Shape { layout: Layout::Table(table), data_start, rows: data.len(), note, is_evident })
    }
}

/// `--header` on stdin drops a row, and under Spark's `RDD.pipe` it does so in each partition.
/// Returns a note unless the row is evidently a header, and fails if it is evidently data.
fn doubt_header(grid: &Grid<'_>, index: usize) -> Result<Option<String>> {
    let row = &grid.rows[index];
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

fn dropped_header(line: crate::Text<'_>) -> String {
    format!("--header dropped the first row, {line:?}")
}

/// The rows that have nothing but titles above them.
fn possible_headers(grid: &Grid<'_>) -> impl DoubleEndedIterator<Item = usize> {
    (0..grid.rows.len()).filter(|&index| grid.data_above(index).is_none())
}

/// The row that has text above numbers or dates.
fn evident_header(grid: &Grid<'_>) -> Option<usize> {
    let first = grid.rows.len() - grid.body().len();
    let is_evident = |&index: &usize| {
        let is_ragged = index == first && !grid.by_words && grid.rows[index].width > 1;
        !grid.is_remark(&grid.rows[index])
            && (is_ragged || heads_the_rest(grid, index))
            && grid.is_header(index) == Some(true)
    };
    possible_headers(grid).rfind(is_evident)
}

/// The header that `--header` says there is: a `#` line above figures, or else the first row that is
/// more than a title.
fn stated_header(grid: &Grid<'_>) -> Option<usize> {
    let first = grid.rows.len() - grid.body().len();
    let row = grid.rows.get(first)?;
    if let Some(marked) = first.checked_sub(1)
        && heads_the_rest(grid, marked)
        && (!grid.is_remark(&grid.rows[marked])
            || (0..row.width).any(|column| grid.look(row, column) == Look::Number))
    {
        return Some(marked);
    }
    let is_title =
        |row: &Row| row.filled(grid.text) == 1 && (grid.width > 2 || row.width < grid.width);
    Some(first + grid.body().iter().position(|row| !is_title(row)).unwrap_or(0))
}

/// Whether most rows below the one at `index` have a field for each of its names.
fn heads_the_rest(grid: &Grid<'_>, index: usize) -> bool {
    let header = &grid.rows[index];
    let width = header.width - usize::from(has_lone_mark(grid, header));
    let fits = |row: &&Row| row.fits(width) || header.fits(row.width) && header.ends_empty();
    2 * grid.below(index).filter(fits).count() >= grid.below(index).count()
}

/// Whether the first word of a header such as `# x y` names no column.
fn has_lone_mark(grid: &Grid<'_>, row: &Row) -> bool {
    row.is_marked
        && row.width != grid.width
        && grid.cell(row, 0).len() == 1
        && (grid.by_words || grid.dialect.delimiter.is_ascii_whitespace())
}

fn names_of(grid: &Grid<'_>, row: &Row) -> Vec<String> {
    let mut names: Vec<_> =
        grid.cells(row).skip(has_lone_mark(grid, row).into()).map(String::from).collect();
    // Past the limit, only the number of names matters.
    names.resize(names.len() + row.width.saturating_sub(COLUMN_LIMIT).min(1), "…".to_owned());
    if let (Some(comment), Some(first)) = (grid.dialect.comment, names.first_mut()) {
        *first = first.trim_start_matches(char::from(comment)).trim_start().to_owned();
    }
    names
}

fn folded_set(names: &[impl AsRef<str>]) -> HashSet<String> {
    names.iter().map(|name| folded(name.as_ref())).collect()
}

/// How many of the `wanted` names the row at `index` holds.
fn held(grid: &Grid<'_>, index: usize, wanted: &HashSet<String>) -> usize {
    folded_set(&names_of(grid, &grid.rows[index])).intersection(wanted).count()
}

fn first_absent<'n>(wanted: &[&'n str], names: &[String]) -> Option<&'n str> {
    let known = folded_set(names);
    wanted.iter().copied().find(|name| !known.contains(&folded(name)))
}

fn no_column(absent: &str, header: &[String]) -> Error {
    let mut shown = header.join(", ");
    shown.truncate(shown.floor_char_boundary(400));
    match did_you_mean(absent, header) {
        hint if hint.is_empty() => Error::fatal(format!(
            "no column {absent:?}; the header has: {shown}. If that is data, name the columns with --columns"
        )),
        hint => Error::fatal(format!("no column {absent:?}{hint}")),
    }
}

/// The note on the titles above the header at `index`, if there are any.
fn titles(grid: &Grid<'_>, index: usize) -> Option<String> {
    let mut titles = grid.rows[..index].iter().filter(|row| !row.is_marked);
    let first = grid.line(titles.next()?);
    Some(format!(
        "skipped {} title row(s) above the header; the first: {first:?}",
        1 + titles.count()
    ))
}
