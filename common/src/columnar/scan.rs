//! Reads some columns of a group side by side.

use std::io::{self, BufRead, Cursor, Read};
use std::ops::Range;
use std::sync::Arc;

use super::{Column, ColumnFile, ColumnReader};
use crate::{Error, Result};

/// The most rows in a batch.
const BATCH: u64 = 1024;

/// Some groups of a file.
#[derive(Clone)]
pub(crate) struct RowGroups {
    pub file: Arc<dyn ColumnFile>,
    pub groups: Range<usize>,
}

impl RowGroups {
    /// The groups that start within `bytes`.
    pub fn new(file: Arc<dyn ColumnFile>, bytes: Range<u64>) -> Self {
        let first_from = |byte| file.groups().partition_point(|group| group.offset < byte);
        Self { groups: first_from(bytes.start)..first_from(bytes.end), file }
    }
}

pub(crate) struct GroupReader {
    /// The reader of each column that comes from the file.
    readers: Vec<Option<Box<dyn ColumnReader>>>,
    rows_left: u64,
}

impl GroupReader {
    /// Reads each of `picks` that is a position in the file.
    pub fn new(file: &dyn ColumnFile, group: usize, picks: &[Option<usize>]) -> Result<Self> {
        let rows_left = file.groups()[group].rows;
        let start = |pick: &Option<usize>| {
            pick.filter(|_| rows_left > 0).map(|column| file.read(group, column)).transpose()
        };
        Ok(Self { readers: picks.iter().map(start).collect::<Result<_>>()?, rows_left })
    }

    /// Fills those of `columns` with the next batch, and returns its rows. 0 after the last.
    pub fn next(&mut self, columns: &mut [Column]) -> Result<usize> {
        let mut rows = self.rows_left.min(BATCH) as usize;
        for reader in self.readers.iter_mut().flatten() {
            let ready = reader.ready()?;
            if (ready == 0) != (self.rows_left == 0) {
                return Err(Error::fatal(
                    "the file is damaged: its columns differ in length; write or copy it again",
                ));
            }
            rows = rows.min(ready);
        }
        for (reader, column) in self.readers.iter_mut().zip(columns).filter(|_| rows > 0) {
            reader.iter_mut().try_for_each(|reader| reader.read(rows, column))?;
        }
        self.rows_left -= rows as u64;
        Ok(rows)
    }
}

/// All columns as lines, with tabs between the fields and nothing for a null.
pub(crate) struct RowsAsLines {
    name: String,
    unread: RowGroups,
    group: Option<GroupReader>,
    columns: Vec<Column>,
    text: Cursor<Vec<u8>>,
}

impl RowsAsLines {
    pub fn new(name: String, unread: RowGroups) -> Self {
        Self { name, unread, group: None, columns: Vec::new(), text: Cursor::default() }
    }

    /// Replaces the text with that of the next batch, and says whether there was one.
    fn advance(&mut self) -> Result<bool> {
        let Some(group) = &mut self.group else {
            let (file, width) = (&*self.unread.file, self.unread.file.names().len());
            let picks: Vec<_> = (0..width).map(Some).collect();
            self.columns.resize_with(width, Column::default);
            let next = self.unread.groups.next().map(|group| GroupReader::new(file, group, &picks));
            self.group = next.transpose()?;
            return Ok(self.group.is_some());
        };
        let rows = group.next(&mut self.columns)?;
        self.group.take_if(|_| rows == 0);
        self.text.set_position(0);
        let text = self.text.get_mut();
        text.clear();
        for row in 0..rows {
            for (index, column) in self.columns.iter().enumerate() {
                text.extend((index > 0).then_some(b'\t'));
                if !column.is_null(row) {
                    column.text(row).append_to(text);
                }
            }
            text.push(b'\n');
        }
        Ok(true)
    }
}

impl Read for RowsAsLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.fill_buf()?.is_empty() && self.advance().map_err(|it| it.at(&self.name))? {}
        self.text.read(buffer)
    }
}
