//! A few kilobytes of rows, as spans. A format fills a batch, and each later step is a pass over it.

use std::ops::Range;

use super::Cells;
use crate::output::{ESCAPED, escape};
use crate::{Error, Text};

/// Where a cell lies: in the block or, past the block's length, in the batch's own bytes.
pub(super) type Span = (usize, usize);

/// How a value that is absent is written.
pub(super) const ABSENT: &[u8] = b"\\N";

#[derive(Default)]
pub(super) struct Batch {
    /// The cells of each row in turn.
    pub spans: Vec<Span>,
    /// Where each row starts in the block.
    pub starts: Vec<usize>,
    /// The text of cells that do not stand in the block as they are.
    pub made: Vec<u8>,
    /// Records that could not be read, by where they start.
    pub faults: Vec<(usize, Error)>,
    /// Whether a cell in `made` may hold a byte that has to be escaped. No other ever does.
    pub may_need_escapes: bool,
    /// Whether a format may escape as it reads, because no later pass needs the text as it was.
    pub may_escape_early: bool,
}

impl Batch {
    pub fn clear(&mut self) {
        self.spans.clear();
        self.starts.clear();
        self.made.clear();
        self.may_need_escapes = false;
    }

    /// Keeps the cell that `write` appends to `made`.
    #[inline(always)]
    pub fn make(made: &mut Vec<u8>, block: &[u8], write: impl FnOnce(&mut Vec<u8>)) -> Span {
        let start = block.len() + made.len();
        write(made);
        (start, block.len() + made.len())
    }

    pub fn absent(&mut self, block: &[u8]) -> Span {
        Self::make(&mut self.made, block, |made| made.extend_from_slice(ABSENT))
    }

    /// The cells at `range` of `spans`.
    #[inline(always)]
    pub fn cells<'a>(&'a self, block: &'a [u8], range: Range<usize>) -> Cells<'a> {
        Cells { block, made: &self.made, spans: &self.spans[range] }
    }

    /// Escapes the first `wanted` of each row's `width` cells.
    pub fn escape(&mut self, block: &[u8], width: usize, wanted: usize, scratch: &mut Vec<u8>) {
        for row in self.spans.chunks_exact_mut(width.max(1)) {
            for span in row[..wanted].iter_mut().filter(|span| span.0 >= block.len()) {
                let text = Text::within(&self.made, span.0 - block.len()..span.1 - block.len());
                if text.holds_any(ESCAPED) && text != ABSENT {
                    scratch.clear();
                    escape(text, scratch);
                    *span =
                        Self::make(&mut self.made, block, |made| made.extend_from_slice(scratch));
                }
            }
        }
    }

    /// The span of a cell that stands in the block, but may have to be escaped.
    #[inline(always)]
    pub fn unchecked(&mut self, block: &[u8], (start, end): Span) -> Span {
        let text = Text::within(block, start..end);
        if !text.holds_any([b'\t', b'\\']) {
            return (start, end);
        }
        self.may_need_escapes = true;
        Self::make(&mut self.made, block, |made| text.append_to(made))
    }
}
