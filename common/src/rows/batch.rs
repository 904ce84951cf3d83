//! A few kilobytes of rows, as spans. A format fills a batch, and each later step is a pass over it.

use std::ops::Range;

use crate::output::{ESCAPED, escape};
use crate::{Emit, Error, Fields, Key, Result, Text};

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
    /// Whether a cell may hold a byte that has to be escaped.
    pub may_need_escapes: bool,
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

    /// Escapes the first `shown` of each row's `width` cells.
    pub fn escape(&mut self, block: &[u8], width: usize, shown: usize, scratch: &mut Vec<u8>) {
        for row in 0..self.starts.len() {
            for at in row * width..row * width + shown {
                let text = self.cells(block, at..at + 1).get(0);
                if text.holds_any(ESCAPED) && text != ABSENT {
                    scratch.clear();
                    escape(text, scratch);
                    self.spans[at] =
                        Self::make(&mut self.made, block, |made| made.extend_from_slice(scratch));
                }
            }
        }
    }
}

/// Some fields of one row, unquoted and then escaped. They are emitted tab-separated.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    block: &'a [u8],
    made: &'a [u8],
    spans: &'a [Span],
}

impl<'a> Cells<'a> {
    /// The number of fields.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.spans.len()
    }

    /// Whether there are no fields.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.spans.is_empty()
    }

    /// The field at `index`, counted from 0. Panics if there is none.
    #[inline(always)]
    pub fn get(self, index: usize) -> Text<'a> {
        let (start, end) = self.spans[index];
        match start.checked_sub(self.block.len()) {
            None => Text::within(self.block, start..end),
            Some(made) => Text::within(self.made, made..end - self.block.len()),
        }
    }

    /// Each field in turn.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Text<'a>> + Clone {
        (0..self.len()).map(move |index| self.get(index))
    }

    /// The first `count` fields, and the rest. Panics if there are fewer.
    #[inline(always)]
    pub fn split_at(self, count: usize) -> (Self, Self) {
        let (first, rest) = self.spans.split_at(count);
        (Self { spans: first, ..self }, Self { spans: rest, ..self })
    }

    /// The fields as a key; or if there are none, the key `total`.
    #[inline(always)]
    pub fn or_total(self) -> Self {
        const TOTAL: Cells<'_> =
            Cells { block: b"total                           ", made: &[], spans: &[(0, 5)] };
        if self.is_empty() { TOTAL } else { self }
    }
}

impl Emit for Cells<'_> {
    #[inline(always)]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        match self.as_key() {
            Some(only) => only.emit(fields),
            None => fields.join(self.iter().map(Key)),
        }
    }

    #[inline(always)]
    fn as_key(&self) -> Option<Key<'_>> {
        (self.len() == 1).then(|| Key(self.get(0)))
    }
}
