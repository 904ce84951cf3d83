//! One reused buffer that shows whole records and keeps the partial last one.

use std::io::{self, Read};

use crate::{Error, Result, split};

/// The usual size of a block: large enough to hide the system call, small enough to stay in cache.
const BLOCK: usize = 128 << 10;

/// A buffer that outgrows this reserves its whole limit, so that it is never copied again.
const LARGEST_TO_MOVE: usize = 64 * BLOCK;

/// The longest line that a task may write: a record of 256 MiB, with room for its count.
const LONGEST_LINE: usize = 257 << 20;

/// Turns bytes that are cut anywhere into blocks of whole records.
///
/// ```
/// let mut buffer = tabmill::engine::RecordBuffer::new(1 << 20);
/// buffer.read_from(&mut &b"a\nb"[..])?;
/// buffer.show(tabmill::split::whole_lines);
/// assert_eq!(buffer.block(), b"a\n");
/// buffer.consume(2);
/// buffer.show_all();
/// assert_eq!(buffer.block(), b"b");
/// # std::io::Result::Ok(())
/// ```
pub struct RecordBuffer {
    /// The block, then bytes that are read but not yet shown, then free space.
    bytes: Vec<u8>,
    shown: usize,
    /// How far the end of a record has been sought.
    searched: usize,
    filled: usize,
    /// The longest record, with a CRLF.
    limit: usize,
}

impl RecordBuffer {
    /// An empty buffer for records of up to `longest` bytes.
    pub fn new(longest: usize) -> Self {
        Self { bytes: Vec::new(), shown: 0, searched: 0, filled: 0, limit: longest + 2 }
    }

    /// An empty buffer for the lines that a task writes.
    pub fn for_lines() -> Self {
        Self::new(LONGEST_LINE)
    }

    /// Drops the block, takes some of `text`, and shows the lines that are now whole.
    pub fn next_lines(&mut self, text: &mut &[u8]) -> Result<&[u8]> {
        self.consume(self.shown);
        if self.is_full() {
            return Err(Error::fatal(
                "a line is over the limit of 256 MiB for a record; \
                 check that the input is text and that the tasks end their lines",
            ));
        }
        self.read_from(text)?;
        self.show(split::whole_lines);
        Ok(self.block())
    }

    /// Drops the block, and shows what follows it, as no more will come.
    pub fn last_line(&mut self) -> &[u8] {
        self.consume(self.shown);
        self.show_all();
        self.block()
    }

    /// The records that are shown.
    #[inline]
    pub fn block(&self) -> &[u8] {
        &self.bytes[..self.shown]
    }

    #[cfg(feature = "rows")]
    pub(super) fn block_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.shown]
    }

    /// How many bytes it holds, shown or not.
    pub fn filled(&self) -> usize {
        self.filled
    }

    /// Whether it can take no more. With no block to show, a record is then too long.
    pub fn is_full(&self) -> bool {
        self.filled >= self.limit
    }

    /// Reads once, and returns how many bytes that gave.
    pub fn read_from(&mut self, reader: &mut impl Read) -> io::Result<usize> {
        // Growing a step at a time touches no more memory than a long record needs.
        let end = if self.filled <= BLOCK / 2 { BLOCK } else { self.filled + BLOCK };
        let end = end.min(self.limit);
        if end > self.bytes.capacity() && end > LARGEST_TO_MOVE {
            self.bytes.reserve_exact(self.limit + 1 - self.bytes.len());
        }
        self.bytes.resize(self.bytes.len().max(end), 0);
        reader.read(&mut self.bytes[self.filled..end]).inspect(|count| self.filled += count)
    }

    /// Shows the records that are complete. `whole` measures those at the start of some bytes.
    pub fn show(&mut self, whole: impl Fn(&[u8]) -> usize) {
        // One byte back, as a CR there has only now been settled.
        let from = std::mem::replace(&mut self.searched, self.filled).saturating_sub(1);
        match whole(&self.bytes[from..self.filled]) {
            0 => {}
            length => self.shown = from + length,
        }
    }

    /// Shows all that it holds, as no more will come.
    pub fn show_all(&mut self) {
        self.shown = self.filled;
    }

    /// Drops the block's first `used` bytes. The rest starts the next block.
    pub fn consume(&mut self, used: usize) {
        if used > 0 {
            self.bytes.copy_within(used..self.filled, 0);
        }
        self.filled -= used;
        (self.shown, self.searched) = (0, self.filled);
    }

    /// Adds a byte to a block that is all it holds.
    pub(super) fn push(&mut self, byte: u8) {
        self.bytes.truncate(self.filled);
        self.bytes.push(byte);
        self.filled += 1;
        self.show_all();
    }
}
