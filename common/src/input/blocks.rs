//! The block reader: one reused buffer that shows whole records and keeps the partial last one.

use std::cell::Cell;
use std::io::Read;
use std::rc::Rc;

use super::source::{Form, Source};
use crate::error::{Kind, Place};
use crate::{Error, Result, split};

/// The usual size of a block: large enough to hide the system call, small enough to stay in cache.
const BLOCK: usize = 128 << 10;

/// The longest line, word or record.
const RECORD_LIMIT: usize = 256 << 20;

/// Reads one source.
pub(crate) struct Blocks<'a> {
    pub source: Source<'a>,
    reader: Box<dyn Read + 'a>,
    /// The current block, then bytes that are read but not yet shown, then free space.
    buffer: Vec<u8>,
    block_len: usize,
    filled: usize,
    /// How much of the block the caller has used; the rest starts the next one.
    used: usize,
    exhausted: bool,
    /// The bytes and lines of the source that came before the block. Lines may go uncounted.
    bytes_before: u64,
    lines_before: Option<u64>,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(mut source: Source<'a>, mut buffer: Vec<u8>, stored: Rc<Cell<u64>>) -> Self {
        buffer.resize(BLOCK, 0);
        Self {
            reader: source.take_reader(stored),
            source,
            buffer,
            block_len: 0,
            filled: 0,
            used: 0,
            exhausted: false,
            bytes_before: 0,
            lines_before: Some(0),
        }
    }

    pub(super) fn into_buffer(self) -> Vec<u8> {
        self.buffer
    }

    #[inline(always)]
    pub fn block(&self) -> &[u8] {
        &self.buffer[..self.block_len]
    }

    /// Whether the source ends with the current block.
    #[cfg_attr(not(feature = "rows"), expect(dead_code))]
    pub fn is_last(&self) -> bool {
        self.exhausted
    }

    /// Moves to the next block of whole lines, each with its end. False at the end of the source.
    pub fn next_lines(&mut self) -> Result<bool> {
        if let Some(lines) = &mut self.lines_before {
            *lines += split::count_lines(&self.buffer[..self.used]);
        }
        let found = self.advance("line or record", split::whole_lines)?;
        if found && !matches!(self.block(), [.., b'\n' | b'\r']) {
            self.buffer.truncate(self.filled);
            self.buffer.push(b'\n');
            (self.block_len, self.filled, self.used) =
                (self.filled + 1, self.filled + 1, self.filled + 1);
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

    /// Has the next block start at `offset` in this one, with more after it.
    #[cfg_attr(not(feature = "rows"), expect(dead_code))]
    pub fn resume_at(&mut self, offset: usize) {
        self.used = offset;
    }

    fn advance(&mut self, unit: &str, whole: impl Fn(&[u8]) -> usize) -> Result<bool> {
        self.buffer.copy_within(self.used..self.filled, 0);
        self.filled -= self.used;
        self.bytes_before += self.used as u64;
        let returned = self.block_len - self.used;
        (self.block_len, self.used) = (0, 0);
        // The caller scans returned bytes again, so they must double for time to stay linear.
        let mut wanted = (2 * returned).min(RECORD_LIMIT);
        while self.block_len <= returned && !self.exhausted {
            if self.filled > RECORD_LIMIT + 1 {
                return Err(self.too_long(unit, returned > 0));
            }
            // One byte back, as a CR there has only now been settled.
            let searched = self.filled.saturating_sub(1);
            wanted = wanted.max(self.filled + 1);
            while self.filled < wanted && !self.exhausted {
                self.read()?;
            }
            match whole(&self.buffer[searched..self.filled]) {
                0 => {}
                length => self.block_len = searched + length,
            }
        }
        if self.exhausted {
            self.block_len = self.filled;
        }
        self.used = self.block_len;
        self.refuse_cut_utf16()?;
        Ok(self.block_len > 0)
    }

    fn read(&mut self) -> Result<()> {
        // Growing a step at a time touches no more memory than a long record needs.
        let end = if self.filled <= BLOCK / 2 { BLOCK } else { self.filled + BLOCK };
        let end = end.min(RECORD_LIMIT + 2);
        if end > self.buffer.capacity() && end > 64 * BLOCK {
            self.buffer.reserve_exact(RECORD_LIMIT + 3 - self.buffer.len());
        }
        self.buffer.resize(self.buffer.len().max(end), 0);
        let count = self.reader.read(&mut self.buffer[self.filled..end]);
        let count = count
            .map_err(|cause| Error::fatal(format!("cannot read: {cause}")).at(&self.source.name))?;
        self.filled += count;
        self.exhausted = count == 0;
        Ok(())
    }

    fn refuse_cut_utf16(&self) -> Result<()> {
        let at_file_start =
            self.source.form == Form::HadoopSplit && self.source.start + self.bytes_before == 0;
        if at_file_start && matches!(self.block(), [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            let cause = "this file is UTF-16, which Hadoop cuts in the middle of characters; \
                         convert it first: iconv -f UTF-16 -t UTF-8";
            return Err(Error::fatal(cause).at(&self.source.name));
        }
        Ok(())
    }

    fn too_long(&self, unit: &str, in_quotes: bool) -> Error {
        let (kind, remedy) = if in_quotes {
            (Kind::OpenRecord, "look for a quote that is never closed")
        } else {
            (Kind::Fatal, "check that the input is uncompressed text")
        };
        Error::of(kind, format!("a {unit} is longer than the limit of 256 MiB; {remedy}"))
            .at(self.place(0))
    }

    /// Gives the error of a bad record the place of `offset` in the block.
    #[cold]
    pub fn locate(&self, error: Error, offset: usize) -> Error {
        if error.kind() == Kind::Record { error.at(self.place(offset)) } else { error }
    }

    /// Names the place of `offset` in the block as exactly as is known.
    pub fn place(&self, offset: usize) -> Place {
        let Source { name, start, form, .. } = &self.source;
        let line =
            self.lines_before.map(|before| before + split::count_lines(&self.buffer[..offset]) + 1);
        match line {
            Some(line) if *start == 0 => format!("{name}, line {line}").into(),
            Some(line) if *form == Form::HadoopSplit => {
                format!("{name}, line {line} of the split at byte {start}").into()
            }
            _ => {
                Place { name: name.clone(), byte: Some(start + self.bytes_before + offset as u64) }
            }
        }
    }
}
