//! The lines at a file's end that are not data.

use std::ops::Range;

use bstr::ByteSlice;

use super::Schema;
use super::cell::is_total;
use super::grid::Grid;
use crate::rows::table::Table;
use crate::{Error, NumberFormat, Result, Text};

/// The lines of `block` that are neither blank nor the table's comments, from the last back.
pub(in crate::rows) fn last_lines(
    block: &[u8],
    table: Option<&Table>,
) -> impl Iterator<Item = Range<usize>> {
    let ends = memchr::memrchr2_iter(b'\n', b'\r', block);
    let starts = ends.clone().skip(1).map(|end| end + 1).chain([0]);
    starts.zip(ends).map(|(start, end)| start..end).filter(move |line| {
        let line = &block[line.clone()];
        match table {
            Some(Table { dialect, .. }) => {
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
        let total =
            last_lines(&tail, self.layout.table()).next().and_then(|line| self.total(&tail, line));
        total.map_or(Ok(()), |error| Err(error.at(name)))
    }

    /// The error for a file whose last line lies at `line`, if that is labelled as a total.
    pub(in crate::rows) fn total(&self, block: &[u8], line: Range<usize>) -> Option<Error> {
        const LONGEST: usize = 1 << 16;
        let table = self.layout.table().filter(|_| self.refuses_total && line.len() < LONGEST)?;
        let (text, numbers) = (&block[line.start..=line.end], NumberFormat::default());
        // An odd quote shows the last line of a longer field.
        if table.dialect.quoted && text.find_iter("\"").count() % 2 == 1 {
            return None;
        }
        let grid = Grid::read(text, 0..0, table.dialect, table.by_words, &numbers);
        let row = grid.rows.first()?;
        let label = grid.cells(row).find(|cell| !cell.is_empty())?;
        (is_total(&label) && grid.has_number(row)).then(|| {
            let first = if self.footer > 0 { "take the footer out and " } else { "" };
            Error::fatal(format!(
                "the last row looks like a total of the others: {:?}; \
                 skip it with --footer {}, or {first}keep it with --footer 0",
                Text::within(block, line),
                self.footer + 1,
            ))
        })
    }
}
