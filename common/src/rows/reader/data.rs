//! Finds the data in each block of a source: below the header, and above the footer.

use std::ops::Range;
use std::sync::Arc;

use crate::input::{Blocks, Source};
use crate::rows::delimited::{footer_in_quotes, open_quote};
use crate::rows::schema::{LastRow, Schema, last_lines};
use crate::{Error, Result, split};

pub(super) struct DataCursor {
    pub schema: Arc<Schema>,
    lines_to_skip: usize,
    /// Whether the source ends its file, as far as anyone knows.
    checks_total: bool,
    /// The error for the last row so far, if it is a total.
    total: Option<Error>,
    /// How far the block has been read, and where its data ends.
    pub position: usize,
    end: Option<usize>,
}

impl DataCursor {
    /// Starts on `source`. A job that has given its schema has also checked the file's end.
    pub fn new(schema: Arc<Schema>, source: &Source<'_>, is_given: bool) -> Self {
        Self {
            lines_to_skip: schema.lines_to_skip(source),
            checks_total: !is_given || schema.footer > 0,
            schema,
            total: None,
            position: 0,
            end: None,
        }
    }

    /// Moves to a block that starts with what is unread, and returns where its data lies.
    pub fn next_block(&mut self, blocks: &mut Blocks<'_>) -> Result<Option<Range<usize>>> {
        if let Some(end) = self.end.filter(|_| blocks.is_last()) {
            if self.position < end {
                let error = if self.schema.footer > 0 { footer_in_quotes() } else { open_quote() };
                return Err(error.at(blocks.place(self.position)));
            }
            return self.total.take().map_or(Ok(None), Err);
        }
        let table = self.schema.layout.table();
        // Settling the schema may have read the first block.
        if self.end.is_some() || blocks.block().is_empty() {
            blocks.next_rows(self.position, table.map(|table| table.dialect.delimiter))?;
        }
        let (block, mut start) = (blocks.block(), 0);
        for line in split::lines(block).take(self.lines_to_skip) {
            start = split::after_line(block, line.offset_in(block) + line.len());
            self.lines_to_skip -= 1;
        }
        if let Some(at) = table.and_then(|table| table.change_of_fields(&block[start..])) {
            let cause =
                "the log's fields change here; cut the file at this line, and give both parts";
            return Err(Error::fatal(cause).at(blocks.place(start + at)));
        }
        let mut lines = last_lines(block, table).take_while(|line| line.start >= start);
        let end = match self.schema.footer.checked_sub(1) {
            Some(index) => lines.nth(index).map_or(start, |line| line.start),
            None => block.len(),
        };
        if self.checks_total {
            match self.schema.last_row(block, lines) {
                Some(LastRow::Total(at, error)) => self.total = Some(error.at(blocks.place(at))),
                Some(LastRow::Data) => self.total = None,
                None => {}
            }
        }
        (self.position, self.end) = (start, Some(end));
        Ok(Some(start..end))
    }
}
