//! The lines at a file's end that are not data.

use std::ops::Range;

use bstr::ByteSlice;

use super::Schema;
use super::cell::{Look, is_afterword, is_total};
use super::grid::Grid;
use crate::number::NumberFormat;
use crate::rows::table::DelimitedTable;
use crate::{Error, Result, Text};

/// What a table ends with, above any notes.
pub(in crate::rows) enum LastRow {
    Data,
    /// Where a row that is labelled as a total starts, and the error for it.
    Total(usize, Error),
}

/// The lines of `block` that are neither blank nor the table's comments, from the last back.
pub(in crate::rows) fn last_lines(
    block: &[u8],
    table: Option<&DelimitedTable>,
) -> impl Iterator<Item = Range<usize>> {
    let ends = memchr::memrchr2_iter(b'\n', b'\r', block);
    let starts = ends.clone().skip(1).map(|end| end + 1).chain([0]);
    starts.zip(ends).map(|(start, end)| start..end).filter(move |line| {
        let line = &block[line.clone()];
        match table {
            Some(DelimitedTable { dialect, .. }) => {
                !dialect.is_blank(line) && dialect.comment != Some(line[0])
            }
            None => !line.trim_ascii().is_empty(),
        }
    })
}

impl Schema {
    /// Fails if the file, whose last bytes are `tail`, ends with a total that `--footer` does not
    /// speak of. A source that is all of its file, as one with a footer is, needs no such call.
    pub fn check_end(&self, name: &str, tail: &[u8]) -> Result<()> {
        if self.footer > 0 {
            return Ok(());
        }
        let tail = [tail.trim_end_with(|c| c == '\x1a'), b"\n"].concat();
        match self.last_row(&tail, last_lines(&tail, self.layout.table())) {
            Some(LastRow::Total(_, error)) => Err(error.at(name)),
            _ => Ok(()),
        }
    }

    /// What the last row of `block` is, given its `lines` from the last back. `None` if they are
    /// only notes such as `Source: a survey,,` or `Average,3`, which may follow a total.
    pub(in crate::rows) fn last_row(
        &self,
        block: &[u8],
        lines: impl Iterator<Item = Range<usize>>,
    ) -> Option<LastRow> {
        const LONGEST: usize = 1 << 16;
        const MOST_NOTES: usize = 8;
        let table = self.layout.table().filter(|_| self.refuses_total)?;
        let numbers = NumberFormat::default();
        let (names, mut open_end) = (self.names().unwrap_or_default(), None);
        for (notes, line) in lines.enumerate() {
            let end = open_end.take().unwrap_or(line.end);
            let text = &block[line.start..=end];
            if notes > MOST_NOTES || text.len() > LONGEST {
                return Some(LastRow::Data);
            }
            // An odd quote shows that a field starts on an earlier line.
            if table.dialect.quoted && text.find_iter("\"").count() % 2 == 1 {
                open_end = Some(end);
                continue;
            }
            let grid = Grid::read(text, 0..0, table.dialect, table.by_words, &numbers);
            let Some(row) = grid.rows.last() else { continue };
            let label = grid.cells(row).find(|cell| Look::of(cell, &numbers) == Look::Text);
            let label = label.unwrap_or_default();
            if is_total(&label, names) && grid.has_number(row) {
                let error = self.total_error(grid.line(row), notes);
                return Some(LastRow::Total(line.start, error));
            } else if row.filled > 1 && grid.has_figure(row) && !is_afterword(&label) {
                return Some(LastRow::Data);
            }
        }
        open_end.map(|_| LastRow::Data)
    }

    fn total_error(&self, total: Text<'_>, notes_below: usize) -> Error {
        let first = if self.footer > 0 { "take the footer out and " } else { "" };
        Error::fatal(format!(
            "the last row looks like a total of the others: {total:?}; \
             skip it with --footer {}, or {first}keep it with --footer 0",
            self.footer + notes_below + 1,
        ))
    }
}
