//! CSV and TSV: picks each row's fields.
//!
//! A [`Scanner`] finds the separators of a window of rows at once, which is enough if all are
//! regular. A window that holds anything else is cut again by [`Dialect::cut`], to the same effect.

mod dialect;
mod fields;
mod structure;

pub(super) use dialect::{COLUMN_LIMIT, Dialect, Record};
use structure::{Scanner, WINDOW, Window};

use super::batch::Batch;
use super::table::{Table, Widths};
use crate::error::Kind;
use crate::{Error, Text, split};

/// Cuts the blocks of one table into rows, and picks some fields of each.
pub(super) struct Cutter {
    table: Table,
    picks: Vec<usize>,
    scanner: Scanner,
    record: Record,
}

impl Cutter {
    pub fn new(table: Table, picks: Vec<usize>) -> Self {
        Self { scanner: Scanner::new(table.dialect), table, picks, record: Record::default() }
    }

    /// Adds the next few rows to an empty `batch`. Returns where they end, which is `start` if the
    /// block ends inside the first.
    pub fn fill(&mut self, block: &[u8], start: usize, batch: &mut Batch) -> usize {
        if let Some(window) = self.scanner.scan(block, start)
            && self.picks.iter().all(|&pick| pick < self.table.width)
            && let Some(end) = pick_regular_rows(&window, start, &self.table, &self.picks, batch)
        {
            window.finish_fields(batch);
            return end;
        }
        batch.clear();
        self.fill_plainly(block, start, batch)
    }

    #[inline(never)]
    fn fill_plainly(&mut self, block: &[u8], mut start: usize, batch: &mut Batch) -> usize {
        let Self { table, picks, record, .. } = self;
        let stop = start + WINDOW;
        while start < stop
            && let Some(next) = table.dialect.cut(block, start, record)
        {
            let row = Text::within(block, start..record.end);
            if record.bad_quote.is_some() || record.width > 0 && table.is_data(&row) {
                match fault(table, block, row, record) {
                    Some(fault) => batch.faults.push((start, fault)),
                    None => {
                        batch.starts.push(start);
                        for &pick in &*picks {
                            let field = record.fields.get(pick).cloned().unwrap_or(start..start);
                            let span = fields::finish(table.dialect, block, field, batch);
                            batch.spans.push(span);
                        }
                    }
                }
            }
            start = next;
        }
        start
    }
}

/// Notes where the fields at `picks` lie, and returns where the rows end. `None` if a row is
/// neither of the usual width nor blank, or may repeat the header.
fn pick_regular_rows(
    window: &Window<'_>,
    mut start: usize,
    table: &Table,
    picks: &[usize],
    batch: &mut Batch,
) -> Option<usize> {
    let (block, dialect, header) = (window.block, window.dialect, table.header_ending());
    let ends_in_delimiter = table.widths == Widths::UsuallyTrailing;
    let width = table.width + usize::from(ends_in_delimiter);
    batch.starts.resize(window.row_ends.len(), 0);
    batch.spans.resize(window.row_ends.len() * picks.len(), (0, 0));
    let (mut fields, mut rows) = (window.field_ends, 0);
    let (mut spans, starts) = (batch.spans.iter_mut(), &mut batch.starts[..]);
    for &end in window.row_ends {
        let text = &block[start..end as usize];
        if dialect.is_blank(text) {
            fields = &fields[fields.iter().position(|&field| field == end)? + 1..];
        } else {
            let row = fields.split_off(..width).filter(|row| row.last() == Some(&end))?;
            if header.ends(&block[..end as usize]) && !table.is_data(text)
                || ends_in_delimiter && text.last() != Some(&dialect.delimiter)
            {
                return None;
            }
            for (&pick, span) in picks.iter().zip(&mut spans) {
                let field_start = if pick == 0 { start } else { row[pick - 1] as usize + 1 };
                *span = (field_start, row[pick] as usize);
            }
            starts[rows] = start;
            rows += 1;
        }
        start = split::after_line(block, end as usize);
    }
    batch.starts.truncate(rows);
    batch.spans.truncate(rows * picks.len());
    Some(start)
}

/// What makes `row` a bad record, if anything does.
fn fault(table: &Table, block: &[u8], row: Text<'_>, record: &Record) -> Option<Error> {
    if let Some(quote) = record.bad_quote {
        let remedy = match table.dialect {
            Dialect { escape: None, .. } if block[quote - 1] == b'\\' => {
                r"if a backslash escapes quotes, add --escape '\'"
            }
            Dialect { delimiter: b'\t', .. } => "if quotes are plain text, add --format tsv",
            _ => {
                "double the quotes inside a field, or if all are plain text add --format tsv and --delimiter"
            }
        };
        let which = if quote < record.end { "in" } else { "on a later line than" };
        let cause = format!("text follows a closing quote {which} the row {row:?}; {remedy}");
        return Some(Error::new(cause));
    }
    if table.takes(record.width, record.fields.last().is_some_and(|last| last.is_empty())) {
        return None;
    }
    let remedy = match row.first() {
        Some(b'#') => "if it is a comment, add --comment '#'",
        _ if table.dialect.escape.is_none() && row.windows(2).any(|pair| pair == b"\\\"") => {
            r"if a backslash escapes quotes, add --escape '\'"
        }
        _ => "--ragged takes short and long rows, and --footer N skips a file's last lines",
    };
    let (found, width) = (record.width, table.width);
    Some(Error::new(format!(
        "this row has {found} field(s) but the table has {width}: {row:?}; {remedy}"
    )))
}

/// The error for input that ends inside a record.
pub(super) fn open_quote() -> Error {
    let cause = "the input ends inside the quotes of a row; close them, or if quotes are plain text use --format tsv. \
                 If a split cut a field that holds a line end, keep files whole: -D mapreduce.input.fileinputformat.split.minsize=9223372036854775807";
    Error::of(Kind::OpenRecord, cause)
}

/// The length of the records that are surely whole in `block`, which starts with one.
pub(super) fn whole_records(dialect: Dialect, block: &[u8]) -> usize {
    let block = &block[..split::whole_lines(block)];
    let (mut scanner, mut record) = (Scanner::new(dialect), Record::default());
    if memchr::memchr2(b'"', dialect.escape.unwrap_or(b'"'), block).is_none() {
        return block.len();
    }
    let mut start = 0;
    while start < block.len() {
        if let Some(&end) = scanner.scan(block, start).and_then(|window| window.row_ends.last()) {
            start = split::after_line(block, end as usize);
            continue;
        }
        let stop = start + WINDOW;
        while start < stop {
            let Some(next) = dialect.cut(block, start, &mut record) else { return start };
            start = next;
        }
    }
    start
}
