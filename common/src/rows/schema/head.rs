//! The lines that a schema is settled from. They are the same however a pipe doles them out, and
//! whether or not Hadoop has rewritten their ends.

use crate::input::Blocks;
use crate::{Result, split};

/// How much of a file's start is looked at: whichever limit comes first.
#[derive(Clone, Copy)]
pub(super) struct HeadLimit {
    /// Lines that are neither blank nor among the `#` lines at the start.
    lines: usize,
    bytes: usize,
}

impl HeadLimit {
    /// Enough for a plain table.
    pub const GLANCE: Self = Self { lines: 50, bytes: 2 << 20 };
    pub const USUAL: Self = Self { lines: 1000, ..Self::GLANCE };

    pub fn doubled(self) -> Self {
        Self { lines: 2 * self.lines, bytes: 2 * self.bytes }
    }

    /// The start of `text`, if there is that much.
    pub fn of(mut self, text: &[u8]) -> Option<&[u8]> {
        let mut has_rows = false;
        let last = split::lines(text).find(|line| {
            let is_row = !line.trim_ascii_start().is_empty() && (has_rows || line[0] != b'#');
            has_rows |= is_row;
            self.lines -= usize::from(is_row);
            self.bytes = self.bytes.saturating_sub(line.len() + 1);
            self.lines == 0 || self.bytes == 0
        })?;
        Some(&text[..split::after_line(text, last.offset_in(text) + last.len())])
    }

    /// Grows the first block until it holds that much, or all of the source. Returns the length.
    pub fn read(self, blocks: &mut Blocks<'_>, delimiter: Option<u8>) -> Result<usize> {
        loop {
            match self.of(blocks.block()) {
                Some(head) => return Ok(head.len()),
                None if blocks.is_last() => return Ok(blocks.block().len()),
                None => blocks.next_rows(0, delimiter)?,
            };
        }
    }
}
