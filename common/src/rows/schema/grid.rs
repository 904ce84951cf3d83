//! The first rows of a file, as they read under one delimiter.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use bstr::ByteSlice;

use super::cell::Look;
use crate::number::NumberFormat;
use crate::rows::delimited::{COLUMN_LIMIT, CutRow, Dialect};
use crate::rows::repeats::Likeness;
use crate::{Text, split};

/// How much of a cell is looked at.
const LONGEST_CELL: usize = 4096;

/// A row that is not blank.
pub(super) struct Row {
    /// Where it lies, without its line end.
    pub range: Range<usize>,
    fields: Vec<Range<usize>>,
    /// The number of its fields, which is 0 if its quotes are bad, and of those that are not empty.
    pub width: usize,
    pub filled: usize,
    pub likeness: Likeness,
    /// Whether it is one of the `#` lines or comments that the file starts with.
    pub is_marked: bool,
}

impl Row {
    /// The number of its fields that can be looked at.
    pub fn kept(&self) -> usize {
        self.fields.len()
    }

    pub fn has_bad_quotes(&self) -> bool {
        self.width == 0
    }

    pub fn ends_empty(&self) -> bool {
        self.fields.last().is_some_and(Range::is_empty)
    }

    /// Whether it has `width` fields, but for a trailing delimiter.
    pub fn fits(&self, width: usize) -> bool {
        self.width == width || self.width == width + 1 && self.ends_empty()
    }
}

pub(super) struct Grid<'a> {
    pub text: &'a [u8],
    pub dialect: Dialect,
    pub by_words: bool,
    pub rows: Vec<Row>,
    numbers: &'a NumberFormat,
    /// The most common width of the table's rows, where any are split at all.
    pub width: usize,
    /// Whether the text ends inside quotes.
    pub ends_open: bool,
}

impl<'a> Grid<'a> {
    /// Like [`read`](Self::read), but finds out whether spaces belong to the delimiter.
    pub fn new(
        text: &'a [u8],
        marked: Range<usize>,
        dialect: Dialect,
        by_words: bool,
        numbers: &'a NumberFormat,
    ) -> Self {
        let read = |dialect| Self::read(text, marked.clone(), dialect, by_words, numbers);
        let may_be_spaced = dialect.quoted
            && !dialect.delimiter.is_ascii_whitespace()
            && text.contains_str([dialect.delimiter, b' ']);
        let spaced = may_be_spaced.then(|| read(Dialect { spaced: true, ..dialect }));
        spaced.filter(Self::is_spaced).unwrap_or_else(|| read(dialect))
    }

    /// Reads the `marked` lines of `text`, and all that follows them.
    pub fn read(
        text: &'a [u8],
        marked: Range<usize>,
        dialect: Dialect,
        by_words: bool,
        numbers: &'a NumberFormat,
    ) -> Self {
        let mut grid =
            Self { text, dialect, by_words, rows: Vec::new(), numbers, width: 1, ends_open: false };
        let lines = &text[marked.clone()];
        // A quote in a remark is only text, so each is cut on its own.
        for line in split::lines(lines) {
            let start = marked.start + line.offset_in(lines);
            let end = split::after_line(text, start + line.len());
            grid.add_rows(start..end, Dialect { comment: None, ..dialect }, true);
        }
        grid.add_rows(marked.end..text.len(), dialect, false);
        grid.width = grid.usual_width();
        grid
    }

    fn add_rows(
        &mut self,
        Range { mut start, end }: Range<usize>,
        dialect: Dialect,
        is_marked: bool,
    ) {
        let (text, mut record) = (&self.text[..end], CutRow::default());
        while let Some(next) = match self.by_words {
            true => cut_words(text, start, dialect.comment, &mut record),
            false => dialect.cut(text, start, &mut record),
        } {
            let range = start..record.end;
            if record.bad_quote.is_some() {
                self.rows.push(Row {
                    range,
                    fields: Vec::new(),
                    width: 0,
                    filled: 0,
                    likeness: Likeness::default(),
                    is_marked,
                });
            } else if record.width > 0 && !dialect.is_blank(&text[range.clone()]) {
                let (fields, width) = (record.fields.clone(), record.width);
                let texts = fields.iter().map(|field| text[field.clone()].trim_ascii());
                let filled = texts.filter(|text| !matches!(*text, b"" | b"\"\"")).count();
                let likeness = Likeness::of(fields.iter().map(|field| &text[field.clone()]));
                self.rows.push(Row { range, fields, width, filled, likeness, is_marked });
            }
            start = next;
        }
        self.ends_open = start < end;
    }

    /// The rows below the marked ones, or else those.
    pub fn body(&self) -> &[Row] {
        &self.rows[self.body_start()..]
    }

    pub fn body_start(&self) -> usize {
        self.rows.iter().position(|row| !row.is_marked).unwrap_or(0)
    }

    /// Where most rows from the first that is split are split too, their most common width; else 1.
    /// Rows with bad quotes have no say.
    fn usual_width(&self) -> usize {
        let body: Vec<_> = self.body().iter().filter(|row| !row.has_bad_quotes()).collect();
        let mut counts = HashMap::<_, (usize, _)>::new();
        let rows = &body[body.iter().position(|row| row.width > 1).unwrap_or(0)..];
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.width > 1) {
            counts.entry(row.width).or_insert((0, Reverse(index))).0 += 1;
        }
        let split: usize = counts.values().map(|count| count.0).sum();
        let is_table = 2 * split >= rows.len() && (split > 1 || rows.len() == body.len());
        let usual = counts.into_iter().max_by_key(|&(_, count)| count).filter(|_| is_table);
        usual.map_or(1, |(width, _)| width)
    }

    /// Whether a space follows every delimiter. A quote, and the header of a longer table, may do without.
    fn is_spaced(&self) -> bool {
        let rows: Vec<_> = self.body().iter().filter(|row| row.width == self.width).collect();
        let fields = rows[usize::from(rows.len() > 2)..].iter().flat_map(|row| &row.fields[1..]);
        let mut filled = fields.filter(|field| !field.is_empty());
        let is_spaced = |field: &Range<usize>| self.text[field.start - 1] == b' ';
        filled.clone().any(is_spaced)
            && filled.all(|field| is_spaced(field) || self.text[field.start] == b'"')
    }

    /// How well the rows bear out that they have `width` fields under this delimiter: two for each
    /// of their lines, or one if it falls inside another delimiter's quotes.
    pub fn support(&self, width: usize) -> u64 {
        let is_torn = |field: &[u8]| matches!(field, [first, .., b'"'] if *first != b'"');
        let score = |row: &Row| {
            let lines = 1 + split::count_lines(&self.line(row));
            if self.fields(row).any(is_torn) { lines } else { 2 * lines }
        };
        self.body().iter().filter(|row| row.fits(width)).map(score).sum()
    }

    /// Whether this is CSV with a broken row or two, and `other` is cut at the mark inside a column
    /// of lists or pairs.
    pub fn may_hold_lists(&self, other: &Self) -> bool {
        matches!((self.dialect.delimiter, other.dialect.delimiter), (b',', b';' | b'|'))
            && self.width > other.width
            && self.support(self.width) > self.body().len() as u64
            && self.body().iter().all(|row| row.width > 1)
    }

    /// Whether there are commas between the fields, and each could be the one in `1,200`.
    pub fn may_split_numbers(&self) -> bool {
        let is_between_thousands = |field: &Range<usize>| {
            let digits = self.text[field.clone()].iter().take_while(|byte| byte.is_ascii_digit());
            self.text[..field.start - 1].last().is_some_and(u8::is_ascii_digit)
                && digits.count() == 3
        };
        let mut later = self.body().iter().flat_map(|row| row.fields.iter().skip(1)).peekable();
        self.dialect.delimiter == b',' && later.peek().is_some() && later.all(is_between_thousands)
    }

    pub fn line(&self, row: &Row) -> Text<'a> {
        Text::within(self.text, row.range.clone())
    }

    /// A row's fields as they are spelt.
    pub fn fields(&self, row: &Row) -> impl Iterator<Item = &'a [u8]> {
        row.fields.iter().map(|field| &self.text[field.clone()])
    }

    /// A cell's text without its outer spaces.
    pub fn cell(&self, row: &Row, column: usize) -> Cow<'a, str> {
        let field = Text::within(self.text, row.fields.get(column).cloned().unwrap_or_default());
        let text = self.dialect.inside(field).0.as_bytes();
        let text = &text[..text.len().min(LONGEST_CELL)];
        if text.len() == LONGEST_CELL || text.find_byteset(b"\"\r\\").is_none() {
            return text.trim_ascii().to_str_lossy();
        }
        let mut text = Vec::new();
        self.dialect.unquote(field, &mut text);
        text.trim_ascii().to_str_lossy().into_owned().into()
    }

    pub fn cells(&self, row: &Row) -> impl Iterator<Item = Cow<'a, str>> {
        (0..row.fields.len()).map(move |column| self.cell(row, column))
    }

    pub fn look(&self, row: &Row, column: usize) -> Look {
        Look::of(&self.cell(row, column), self.numbers)
    }

    fn looks(&self, row: &Row) -> impl Iterator<Item = Look> {
        (0..row.kept()).map(move |column| self.look(row, column))
    }

    pub fn has_number(&self, row: &Row) -> bool {
        self.looks(row).any(|look| look == Look::Number)
    }

    pub fn has_figure(&self, row: &Row) -> bool {
        self.looks(row).any(Look::is_figure)
    }

    pub fn has_text(&self, row: &Row) -> bool {
        self.looks(row).any(|look| look == Look::Text)
    }
}

/// As [`Dialect::cut`], for fields that runs of blanks separate.
fn cut_words(text: &[u8], start: usize, comment: Option<u8>, record: &mut CutRow) -> Option<usize> {
    record.end = start + text[start..].find_byteset(b"\n\r")?;
    record.fields.clear();
    if comment != Some(text[start]) {
        let words = Text::within(text, start..record.end).words().take(COLUMN_LIMIT);
        record
            .fields
            .extend(words.map(|word| word.offset_in(text)..word.offset_in(text) + word.len()));
    }
    record.width = record.fields.len();
    Some(split::after_line(text, record.end))
}
