//! What tells a header from a title above it, and from the data below.

use std::collections::HashSet;

use super::cell::{Look, year};
use super::grid::{Grid, Row};
use crate::rows::names::folded;

/// Names as they are compared.
pub(super) struct NameSet(HashSet<String>);

impl NameSet {
    pub fn new(names: &[impl AsRef<str>]) -> Self {
        Self(names.iter().map(|name| folded(name.as_ref())).collect())
    }

    /// The first of `names` that is not in the set.
    pub fn lacks<'n>(&self, names: &[&'n str]) -> Option<&'n str> {
        names.iter().copied().find(|name| !self.0.contains(&folded(name)))
    }
}

/// A row is given by its index among the grid's.
impl Grid<'_> {
    /// The cells of a row, as the names of the columns.
    pub fn names(&self, index: usize) -> Vec<String> {
        let row = &self.rows[index];
        let cells = self.cells(row).skip(self.has_lone_mark(row).into());
        let mut names: Vec<_> = cells.map(String::from).collect();
        if let (Some(comment), Some(first)) = (self.dialect.comment, names.first_mut()) {
            *first = first.trim_start_matches(char::from(comment)).trim_start().to_owned();
        }
        names
    }

    /// The same names with their quotes and spaces.
    pub fn spelt_names(&self, index: usize) -> impl Iterator<Item = &[u8]> {
        let row = &self.rows[index];
        self.fields(row).skip(self.has_lone_mark(row).into())
    }

    /// How many of the `wanted` names a row holds.
    pub fn holds(&self, index: usize, wanted: &NameSet) -> usize {
        NameSet::new(&self.names(index)).0.intersection(&wanted.0).count()
    }

    pub fn holds_all(&self, index: usize, wanted: &NameSet) -> bool {
        self.holds(index, wanted) == wanted.0.len()
    }

    /// The rows that have nothing but titles above them.
    pub fn possible_headers(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.rows.len()).filter(|&index| self.data_above(index).is_none())
    }

    /// The row that has text above numbers or dates.
    pub fn evident_header(&self) -> Option<usize> {
        let first = self.body_start();
        let is_evident = |&index: &usize| {
            let may_be_ragged = index >= first && !self.by_words && self.rows[index].width > 1;
            !self.is_remark(&self.rows[index])
                && (may_be_ragged || self.heads_the_rest(index))
                && self.is_header(index) == Some(true)
        };
        let merit = |&index: &usize| (self.heads_the_rest(index), self.rows[index].filled, index);
        self.possible_headers().filter(is_evident).max_by_key(merit)
    }

    /// The header of a file that is said to have one: the evident one, a `#` line above numbers, or
    /// else the first row that is more than a title.
    pub fn stated_header(&self) -> Option<usize> {
        let (first, body) = (self.body_start(), self.body());
        let marked = first.checked_sub(1).filter(|&marked| {
            self.heads_the_rest(marked)
                && (!self.is_remark(&self.rows[marked]) || self.has_number(&body[0]))
        });
        let is_title = |row: &Row| row.filled == 1 && (self.width > 2 || row.width < self.width);
        let titles = body.iter().position(|row| !is_title(row)).unwrap_or(0);
        self.evident_header().or(marked).or((!body.is_empty()).then_some(first + titles))
    }

    /// The rows of data if the one at `index` is the header, for as long as the columns stay put.
    pub fn below(&self, index: usize) -> impl Iterator<Item = &Row> + Clone {
        let header = self.rows[index].likeness;
        let rest = self.rows[index + 1..].iter();
        rest.take_while(move |row| !row.likeness.is_shuffle_of(header))
            .filter(move |row| !self.is_remark(row) && row.likeness != header)
    }

    /// Whether most rows below this one have a field for each of its names.
    pub fn heads_the_rest(&self, index: usize) -> bool {
        let header = &self.rows[index];
        let width = header.width - usize::from(self.has_lone_mark(header));
        let fits = |row: &&Row| row.fits(width) || header.fits(row.width) && header.ends_empty();
        2 * self.below(index).filter(fits).count() >= self.below(index).count()
    }

    /// The first row above this one that may be data, if this one is the header.
    pub fn data_above(&self, index: usize) -> Option<&Row> {
        let header = &self.rows[index];
        let is_title = |row: &Row| {
            let has_other_width = !row.fits(header.width) && !header.fits(row.width);
            // A spreadsheet pads a title to the table's width.
            let is_padded = row.filled < header.filled && row.filled <= 2.max(header.filled / 2);
            row.is_marked || has_other_width || is_padded || self.cell(row, 0).ends_with(':')
        };
        self.rows[..index].iter().find(|row| !is_title(row))
    }

    /// Whether the rows above this header are a table with some of its columns, and so no titles.
    pub fn follows_a_table(&self, index: usize) -> bool {
        let Some(last_title) = index.checked_sub(1) else { return false };
        let names = NameSet::new(&self.names(index));
        let heads_a_table = |above: usize| {
            let row = &self.rows[above];
            let filled = self.cells(row).filter(|cell| !cell.is_empty());
            let shared = filled.filter(|cell| names.0.contains(&folded(cell))).count();
            !row.is_marked && shared > 1 && 2 * shared > row.filled
        };
        (0..last_title).any(heads_a_table)
    }

    /// Whether a marked line is for people to read, unlike `#ff0000,red`, `#id,name` or `#,12`.
    pub fn is_remark(&self, row: &Row) -> bool {
        let starts_like_one = || matches!(*self.line(row), [_] | [_, b' ' | b'#' | b'!', ..]);
        let counts_a_mark =
            || !self.by_words && !self.cell(row, 0).contains(' ') && self.has_number(row);
        row.is_marked
            && (!row.fits(self.width)
                || self.dialect.comment.is_some()
                || starts_like_one() && !counts_a_mark())
    }

    /// What a row's cells say of it, beside those below. `None` if nothing.
    pub fn is_header(&self, index: usize) -> Option<bool> {
        let (row, next) = (&self.rows[index], self.below(index).next()?);
        let year_in = |row, column| year(&self.cell(row, column));
        let mut verdict = None;
        for column in 0..row.kept() {
            let look = self.look(row, column);
            if look == Look::Missing || look == Look::Text && verdict.is_some() {
                continue;
            }
            let Some(usual) = self.figures_below(index, column) else { continue };
            match year_in(row, column).filter(|_| year_in(next, column).is_none()) {
                Some(year) if year_in(row, column + 1) == Some(year + 1) => verdict = Some(true),
                None if look == Look::Text => verdict = Some(true),
                None if look == usual => return Some(false),
                _ => {}
            }
        }
        verdict
    }

    /// Whether a row that has text above figures may be data all the same. It may if just one
    /// column is such, and the rows below repeat a cell of it, or have codes like its `85123A`.
    pub fn may_be_data(&self, index: usize) -> bool {
        let row = &self.rows[index];
        let is_text = |column: &usize| self.look(row, *column) == Look::Text;
        let mut telling = self.texts_above_figures(index);
        let (Some(only), None) = (telling.next(), telling.next()) else { return false };
        let is_code = |row| {
            self.look(row, only) == Look::Text && self.cell(row, only).contains(char::is_numeric)
        };
        let repeats_a_cell = |other| {
            let mut pairs = self.cells(row).zip(self.cells(other)).enumerate();
            pairs.any(|(column, (own, other))| own == other && is_text(&column))
        };
        self.below(index).any(repeats_a_cell) || is_code(row) && self.below(index).any(is_code)
    }

    /// The columns in which a row has text above numbers or dates.
    pub fn texts_above_figures(&self, index: usize) -> impl Iterator<Item = usize> {
        let row = &self.rows[index];
        (0..row.kept()).filter(move |&column| {
            self.look(row, column) == Look::Text && self.figures_below(index, column).is_some()
        })
    }

    /// Whether the first row below a header looks like one too, as a row of units does.
    pub fn has_second_header(&self, index: usize) -> bool {
        let is_next = |row: &Row| row.range == self.rows[index + 1].range;
        self.below(index).next().is_some_and(is_next) && self.is_header(index + 1) == Some(true)
    }

    /// The last of a few rows of text that start the table, if it stands above figures. Any of them
    /// may be the header.
    pub fn last_of_several_headers(&self) -> Option<usize> {
        const MOST: usize = 4;
        let texts =
            self.body().iter().take_while(|row| !self.has_figure(row)).take(MOST + 1).count();
        let last = (2..=MOST).contains(&texts).then(|| self.body_start() + texts - 1);
        last.filter(|&index| self.is_header(index) == Some(true))
    }

    /// Whether a row's only figures are dates above numbers, or several years above other figures.
    pub fn may_name_periods(&self, index: usize) -> bool {
        let row = &self.rows[index];
        let figures = (0..row.kept()).filter(|&column| self.look(row, column).is_figure());
        let is_date = |column| {
            self.look(row, column) == Look::Date
                && self.figures_below(index, column) == Some(Look::Number)
        };
        let are_years = |row| figures.clone().all(|column| year(&self.cell(row, column)).is_some());
        match figures.clone().count() {
            0 => false,
            _ if figures.clone().all(is_date) => true,
            1 => false,
            _ => {
                are_years(row)
                    && self.below(index).next().is_some()
                    && !self.below(index).any(are_years)
            }
        }
    }

    /// How a column looks below a row, if nine in ten of its first values are numbers or dates.
    fn figures_below(&self, index: usize, column: usize) -> Option<Look> {
        const ENOUGH: usize = 20;
        let looks = self.below(index).map(|row| self.look(row, column));
        let (mut figures, mut texts, mut last) = (0, 0, None);
        for look in looks.filter(|&look| look != Look::Missing).take(ENOUGH) {
            match look {
                Look::Text if texts == ENOUGH / 10 => return None,
                Look::Text => texts += 1,
                _ => (figures, last) = (figures + 1, Some(look)),
            }
        }
        last.filter(|_| figures >= 9 * texts)
    }

    /// Whether the first word of a header such as `# x y` names no column.
    fn has_lone_mark(&self, row: &Row) -> bool {
        row.is_marked
            && row.width != self.width
            && self.dialect.delimiter.is_ascii_whitespace()
            && self.cell(row, 0).len() == 1
    }
}
