//! Where the records of one file end.

use std::io::{self, Read};
use std::sync::Arc;

use tabmill::engine::{Encoding, Peeked, Schema, Source};
use tabmill::split;

use super::InputFile;
use crate::Result;
use crate::error::IoContext;
use crate::local::codec::BoxedReader;
use crate::task::RecordKind;

/// How much of a file's end is looked at for a row of totals.
pub const TAIL: usize = 1024;

/// Where the records of one file end: as its schema says, or else with their lines.
#[derive(Clone)]
pub struct RecordEnds(Option<Arc<Schema>>);

impl RecordEnds {
    /// Reads the start of a file that will be cut. The mapper then finds its schema by its name.
    pub fn settle(records: &RecordKind, head: Source<'_>, tail: Option<&[u8]>) -> Result<Self> {
        Ok(Self(match records {
            RecordKind::Lines => None,
            RecordKind::Rows(options, wanted) => Some(options.settle(wanted, head, tail)?),
        }))
    }

    /// The same for a file that can be read from the middle, unless its bytes do not show where
    /// its lines end.
    pub fn of_cut_file(
        file: &InputFile,
        records: &RecordKind,
        stated: Option<Encoding>,
    ) -> Result<Option<Self>> {
        let text = file.open().and_then(|stored| file.unpack_by_suffix(stored));
        let head = text.and_then(Peeked::new).cannot("read", &file.name)?;
        let encoding = Encoding::of_file(head.head(), stated);
        if !encoding.is_ok_and(|encoding| encoding.is_none_or(Encoding::has_plain_line_ends)) {
            return Ok(None);
        }
        let tail =
            file.is_seekable().then(|| file.tail()).transpose().cannot("read", &file.name)?;
        let head = Source::new(&*file.name, head).encoded(stated);
        Self::settle(records, head, tail.as_deref()).map(Some)
    }

    /// Whether a record may hold a line end.
    pub fn has_quoting(&self) -> bool {
        self.0.as_deref().is_some_and(Schema::has_quoting)
    }

    /// Whether one of the first records does.
    pub fn has_quoted_line_ends(&self) -> bool {
        self.0.as_deref().is_some_and(Schema::has_quoted_line_ends)
    }

    /// The length of the whole records in `bytes`, which are at `offset` and follow a whole record.
    pub fn whole_records(&self, bytes: &[u8], offset: u64) -> usize {
        let Some(schema) = &self.0 else { return split::whole_lines(bytes) };
        let header = schema.data_offset().saturating_sub(offset) as usize;
        match bytes.get(header..).map(|rows| schema.whole_records(rows)) {
            None | Some(0) => 0,
            Some(length) => header + length,
        }
    }

    /// The `rest` of the file `name`, which fails at its end if the schema objects to the last row.
    pub fn checking_end(self, name: &str, rest: BoxedReader<'static>) -> BoxedReader<'static> {
        match self.0 {
            Some(schema) => {
                Box::new(CheckedEnd { schema, name: name.into(), rest, tail: Vec::new() })
            }
            None => rest,
        }
    }
}

struct CheckedEnd {
    schema: Arc<Schema>,
    name: String,
    rest: BoxedReader<'static>,
    tail: Vec<u8>,
}

impl Read for CheckedEnd {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.rest.read(buffer)?;
        if count == 0 {
            self.schema.check_end(&self.name, &self.tail)?;
        }
        self.tail.extend_from_slice(&buffer[count.saturating_sub(TAIL)..count]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL));
        Ok(count)
    }
}
