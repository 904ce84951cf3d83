//! CSV and TSV: picks each row's fields by the positions of their separators.

mod quotes;
mod structure;

use std::ops::Range;

pub(super) use structure::Cutter;

use super::batch::Batch;
use crate::{Error, Text};

/// The most columns of a table.
pub(super) const COLUMN_LIMIT: usize = 100_000;

/// How much of a field is looked at to see whether it is a column's name.
const LONGEST_NAME: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub delimiter: u8,
    pub quoted: bool,
}

impl Dialect {
    /// Spreadsheets save a blank row of CSV as nothing but delimiters.
    #[inline(always)]
    fn is_blank(self, row: &[u8]) -> bool {
        row.iter().all(|&byte| byte.is_ascii_whitespace() || self.quoted && byte == self.delimiter)
    }
}

impl Cutter {
    /// Adds the fields at `picks` of the next few rows to `batch`. Returns where the rows end, which
    /// is `start` if the block ends inside quotes.
    pub fn fill(
        &mut self,
        block: &[u8],
        mut start: usize,
        width: usize,
        picks: &[usize],
        batch: &mut Batch,
    ) -> usize {
        let Some(window) = self.scan(block, start) else { return start };
        let mut fields = window.field_ends;
        batch.starts.resize(window.row_ends.len(), 0);
        batch.spans.resize(window.row_ends.len() * picks.len(), (0, 0));
        let mut rows = 0;
        let (mut slots, starts) = (batch.spans.iter_mut(), &mut batch.starts[..]);
        for &end in window.row_ends {
            let text = &block[start..end as usize];
            let is_blank = window.dialect.is_blank(text);
            match fields.split_at_checked(width) {
                Some((row, rest)) if row.last() == Some(&end) && !is_blank => {
                    starts[rows] = start;
                    for (&pick, span) in picks.iter().zip(&mut slots) {
                        *span = (
                            if pick == 0 { start } else { row[pick - 1] as usize + 1 },
                            row[pick] as usize,
                        );
                    }
                    (fields, rows) = (rest, rows + 1);
                }
                _ => {
                    let found = fields.partition_point(|&field| field <= end);
                    if !is_blank {
                        batch.faults.push((start, wrong_width(Text::new(text), found, width)));
                    }
                    fields = &fields[found..];
                }
            }
            start = window.after_row(end);
        }
        batch.starts.truncate(rows);
        batch.spans.truncate(rows * picks.len());
        if window.has_quotes || !window.oddities.is_empty() {
            window.finish_fields(batch);
        }
        start
    }

    /// The first `most` rows that are not blank: where each lies, and its fields as text.
    pub fn first_rows(&mut self, block: &[u8], most: usize) -> Vec<(Range<usize>, Vec<String>)> {
        let (mut rows, mut start) = (Vec::new(), 0);
        while start < block.len()
            && let Some(window) = self.scan(block, start)
        {
            let mut fields = window.field_ends.iter();
            for &end in window.row_ends {
                let (mut field_start, mut texts) = (start, Vec::new());
                while field_start <= end as usize {
                    let field_end = fields.next().map_or(end, |&end| end) as usize;
                    if texts.len() <= COLUMN_LIMIT {
                        let mut text = Vec::new();
                        window.unquote(
                            field_start..field_end.min(field_start + LONGEST_NAME),
                            &mut text,
                        );
                        texts.push(String::from_utf8_lossy(&text).trim().to_owned());
                    }
                    field_start = field_end + 1;
                }
                let row = start..window.after_row(end);
                start = row.end;
                if !window.dialect.is_blank(&block[row.clone()]) {
                    rows.push((row, texts));
                }
                if rows.len() == most {
                    return rows;
                }
            }
        }
        rows
    }
}

#[cold]
fn wrong_width(row: Text<'_>, found: usize, width: usize) -> Error {
    Error::new(format!(
        "this row has {found} field(s) but the first has {width}: {row:?}; check --delimiter and the quotes, or name the columns if a title comes first"
    ))
}
