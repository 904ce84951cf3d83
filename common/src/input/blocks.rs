//! Reads a source in blocks of whole records, and knows the place of each.

use std::cell::Cell;
use std::io::Read;
use std::rc::Rc;

use super::RecordBuffer;
use super::source::{Form, Source};
use crate::error::{ErrorClass, Place};
use crate::{Error, Result, split};

/// The longest line, word or record.
const RECORD_LIMIT: usize = 256 << 20;

/// Reads one source.
pub(crate) struct Blocks<'a> {
    pub source: Source<'a>,
    reader: Box<dyn Read + 'a>,
    buffer: RecordBuffer,
    /// How much of the block the caller has used; the rest starts the next one.
    used: usize,
    exhausted: bool,
    /// The bytes and lines of the source that came before the block. Lines may go uncounted.
    bytes_before: u64,
    lines_before: Option<u64>,
}

impl<'a> Blocks<'a> {
    /// Opens `source`, with the buffer of a finished one.
    pub(super) fn new(
        mut source: Source<'a>,
        finished: Option<Self>,
        stored: Rc<Cell<u64>>,
    ) -> Result<Self> {
        let mut buffer = finished.map_or(RecordBuffer::new(RECORD_LIMIT), |blocks| blocks.buffer);
        buffer.consume(buffer.filled());
        Ok(Self {
            reader: source.take_reader(stored).map_err(|cause| source.cannot_read(cause))?,
            source,
            buffer,
            used: 0,
            exhausted: false,
            bytes_before: 0,
            lines_before: Some(0),
        })
    }

    #[inline]
    pub fn block(&self) -> &[u8] {
        self.buffer.block()
    }

    /// Whether the source ends with the current block.
    #[cfg_attr(not(feature = "rows"), expect(dead_code))]
    pub fn is_last(&self) -> bool {
        self.exhausted
    }

    /// Moves to the next block of whole lines, each with its end. False at the end of the source.
    pub fn next_lines(&mut self) -> Result<bool> {
        if let Some(lines) = &mut self.lines_before {
            *lines += split::count_lines(&self.buffer.block()[..self.used]);
        }
        let found = self.advance("line or record", split::whole_lines)?;
        if found && !matches!(self.block(), [.., b'\n' | b'\r']) {
            self.buffer.push(b'\n');
            self.used = self.block().len();
        }
        Ok(found)
    }

    /// Like [`next_lines`](Self::next_lines), but the block starts at `offset` in this one, and loses
    /// the Ctrl-Z with which DOS ends a file, unless that is the `delimiter`.
    #[cfg(feature = "rows")]
    pub fn next_rows(&mut self, offset: usize, delimiter: Option<u8>) -> Result<bool> {
        self.used = offset;
        let found = self.next_lines()?;
        if let [.., mark @ 0x1a, b'\n'] = self.buffer.block_mut()
            && delimiter != Some(*mark)
        {
            *mark = b'\r';
        }
        Ok(found)
    }

    /// Has places named by byte instead, which saves a pass where nearly all lines are passed over.
    pub fn stop_counting_lines(&mut self) {
        self.lines_before = None;
    }

    /// Moves to the next block of units other than lines. `whole` measures the complete ones at the
    /// start of some bytes. False at the end of the source.
    pub fn next_units(&mut self, unit: &str, whole: impl Fn(&[u8]) -> usize) -> Result<bool> {
        self.stop_counting_lines();
        self.advance(unit, whole)
    }

    fn advance(&mut self, unit: &str, whole: impl Fn(&[u8]) -> usize) -> Result<bool> {
        let returned = self.block().len() - self.used;
        self.bytes_before += self.used as u64;
        self.buffer.consume(std::mem::take(&mut self.used));
        // The caller scans returned bytes again, so they must double for time to stay linear.
        let mut wanted = (2 * returned).min(RECORD_LIMIT);
        while self.block().len() <= returned && !self.exhausted {
            if self.buffer.is_full() {
                return Err(self.too_long(unit, returned > 0));
            }
            wanted = wanted.max(self.buffer.filled() + 1);
            while self.buffer.filled() < wanted && !self.exhausted {
                let count = self.buffer.read_from(&mut self.reader);
                self.exhausted = count.map_err(|cause| self.source.cannot_read(cause))? == 0;
            }
            self.buffer.show(&whole);
        }
        if self.exhausted {
            self.buffer.show_all();
        }
        self.used = self.block().len();
        Ok(self.used > 0)
    }

    fn too_long(&self, unit: &str, in_quotes: bool) -> Error {
        let (kind, remedy) = if in_quotes {
            (ErrorClass::OpenRecord, "look for a quote that is never closed")
        } else {
            (ErrorClass::Fatal, "check that the input is uncompressed text")
        };
        Error::of(kind, format!("a {unit} is longer than the limit of 256 MiB; {remedy}"))
            .at(self.place(0))
    }

    /// Gives the error of a bad record the place of `offset` in the block.
    #[cold]
    pub fn locate(&self, error: Error, offset: usize) -> Error {
        if error.kind() == ErrorClass::Record { error.at(self.place(offset)) } else { error }
    }

    /// Names the place of `offset` in the block as exactly as is known.
    pub fn place(&self, offset: usize) -> Place {
        let Source { name, start, form, .. } = &self.source;
        let line = self
            .lines_before
            .map(|before| before + split::count_lines(&self.block()[..offset]) + 1);
        match line {
            Some(line) if let Some(before) = self.source.lines_before() => {
                format!("{name}, line {}", before + line).into()
            }
            Some(line) if *form == Form::HadoopSplit => {
                format!("{name}, line {line} of the split at byte {start}").into()
            }
            _ => {
                Place { name: name.clone(), byte: Some(start + self.bytes_before + offset as u64) }
            }
        }
    }
}
