//! CSV and TSV: picks each row's fields.
//!
//! A [`Scanner`] finds the separators of a window of rows at once, which is enough if all are
//! regular. A window that holds anything else is cut again by [`Dialect::cut`], to the same effect.

mod dialect;
mod fields;
mod regular;
mod structure;

pub(super) use dialect::{COLUMN_LIMIT, CutRow, Dialect};
use regular::RegularRows;
use structure::{Scanner, WINDOW};

use super::batch::RowBatch;
use super::log;
use super::repeats::{Endings, Repeats};
use super::table::DelimitedTable;
use crate::error::ErrorClass;
use crate::input::BYTE_ORDER_MARK;
use crate::streaming::property::MIN_SPLIT;
use crate::{Error, Result, Text, split};

/// Cuts the blocks of one table into rows, and picks some fields of each.
pub(super) struct RowCutter {
    table: DelimitedTable,
    repeats: Repeats,
    endings: Endings,
    picks: Vec<usize>,
    scanner: Scanner,
    record: CutRow,
}

impl RowCutter {
    pub fn new(table: DelimitedTable, picks: Vec<usize>) -> Self {
        Self {
            scanner: Scanner::new(table.dialect),
            repeats: Repeats::new(&table.header),
            endings: Endings::new(&table.header, table.dialect.delimiter),
            table,
            picks,
            record: CutRow::default(),
        }
    }

    /// Adds the next few rows to an empty `batch`. Returns where they end, which is `start` if the
    /// block ends inside the first.
    pub fn fill(&mut self, block: &[u8], start: usize, batch: &mut RowBatch) -> usize {
        let Self { table, repeats, endings, picks, scanner, .. } = self;
        let regular = RegularRows::new(table, repeats, endings);
        if let Some(mut window) = scanner.scan(block, start)
            && picks.iter().all(|&pick| pick < table.width)
            && let Some(end) = regular.find(&mut window, &mut batch.starts)
            && !(picks.contains(&0) && has_mark(table, block, &batch.starts))
        {
            for (&pick, column) in picks.iter().zip(&mut batch.columns) {
                regular.gather(&window, &batch.starts, pick, column);
            }
            window.finish_fields(batch);
            return end;
        }
        batch.clear();
        self.fill_plainly(block, start, batch)
    }

    #[inline(never)]
    fn fill_plainly(&mut self, block: &[u8], mut start: usize, batch: &mut RowBatch) -> usize {
        let Self { table, repeats, endings, picks, record, .. } = self;
        let stop = start + WINDOW;
        while start < stop {
            let is_marked = has_mark(table, block, &[start as u32]);
            let first = start + if is_marked { BYTE_ORDER_MARK.len() } else { 0 };
            let Some(next) = table.dialect.cut(block, first, record) else { break };
            let row = Text::within(block, first..record.end);
            match is_data(table, repeats, endings, block, row, record) {
                Ok(true) => {
                    for &pick in &*picks {
                        let field = record.fields.get(pick).cloned().unwrap_or(start..start);
                        let span = fields::finish(table.dialect, block, field, batch);
                        batch.row.push(span);
                    }
                    batch.end_row(start);
                }
                Ok(false) => {}
                Err(fault) => batch.faults.push((start, fault)),
            }
            start = next;
        }
        start
    }
}

/// Whether a row at one of `starts` begins with the mark of a file that was joined on. Where there
/// is a header, the mark comes before that.
fn has_mark(table: &DelimitedTable, block: &[u8], starts: &[u32]) -> bool {
    table.header.is_empty()
        && starts.iter().any(|&start| block[start as usize..].starts_with(BYTE_ORDER_MARK))
}

/// Whether `row` is neither a comment, nor blank, nor the header again. An error is a bad record.
fn is_data(
    table: &DelimitedTable,
    repeats: &Repeats,
    endings: &Endings,
    block: &[u8],
    row: Text<'_>,
    record: &CutRow,
) -> Result<bool> {
    if record.bad_quote.is_none() {
        let Some(first) = record.fields.first() else { return Ok(false) };
        let fields = record.fields.iter().map(|field| &block[field.clone()]);
        // A row that could as well be read in a window must pass the same test as there.
        let may_end_header = !table.is_usual(record.width)
            || endings.may_end(&block[..record.fields[table.width.max(1) - 1].end]);
        if table.dialect.is_blank(&row)
            || may_end_header
                && repeats.may_be_name(&block[..first.end], first.len())
                && repeats.is_header(row, fields)?
        {
            return Ok(false);
        }
    }
    fault(table, block, row, record).map_or(Ok(true), Err)
}

/// What makes `row` a bad record, if anything does.
fn fault(table: &DelimitedTable, block: &[u8], row: Text<'_>, record: &CutRow) -> Option<Error> {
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
        _ if log::is_entry(row) => "for an access log, add --format log",
        _ if table.dialect.escape.is_none() && row.windows(2).any(|pair| pair == b"\\\"") => {
            r"if a backslash escapes quotes, add --escape '\'"
        }
        _ if table.width == 1 && table.dialect.delimiter != b'\t' && table.dialect.quoted => {
            "if each line is one value, add --format tsv; --ragged ignores all but the first field"
        }
        _ if record.width > table.width => {
            "quote any field that holds the delimiter; --ragged ignores fields past the last column"
        }
        _ => "--ragged takes short rows, and --footer N skips a file's last lines",
    };
    let (found, width) = (record.width, table.width);
    Some(Error::new(format!(
        "this row has {found} field(s) but the table has {width}: {row:?}; {remedy}"
    )))
}

/// The error for input that ends inside a record.
pub(super) fn open_quote() -> Error {
    let cause = format!(
        "the input ends inside the quotes of a row; close them, or if quotes are plain text use --format tsv and --delimiter. \
                 If a split cut a field that holds a line end, keep files whole: -D {MIN_SPLIT}={}",
        i64::MAX
    );
    Error::of(ErrorClass::OpenRecord, cause)
}

/// The error for a record that is still open where `--footer` ends the data.
pub(super) fn footer_in_quotes() -> Error {
    Error::fatal(
        "the quotes of this row are still open where the footer starts; \
         close them, or have --footer count each line of the row",
    )
}

/// The length of the records that are surely whole in `block`, which starts with one.
pub(super) fn whole_records(dialect: Dialect, block: &[u8]) -> usize {
    let block = &block[..split::whole_lines(block)];
    let (mut scanner, mut record) = (Scanner::new(dialect), CutRow::default());
    if memchr::memchr2(b'"', dialect.escape.unwrap_or(b'"'), block).is_none() {
        return block.len();
    }
    let mut start = 0;
    while start < block.len() {
        if let Some(next) =
            scanner.scan(block, start).and_then(|window| window.after_rows().next_back())
        {
            start = next;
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
