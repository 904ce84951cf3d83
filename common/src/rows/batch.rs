//! A few kilobytes of rows, as spans. A format fills a batch, and each later step is a pass over it.

use std::ops::Range;

use crate::error::Kind;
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

    /// Escapes the first `shown` of each row's `width` cells.
    pub fn escape(&mut self, block: &[u8], width: usize, shown: usize, scratch: &mut Vec<u8>) {
        for row in self.spans.chunks_exact_mut(width.max(1)) {
            for span in row[..shown].iter_mut().filter(|span| span.0 >= block.len()) {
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

/// A batch of rows, for a task that works on many at once.
pub struct Rows<'a> {
    pub(super) block: &'a [u8],
    pub(super) batch: &'a Batch,
    /// The cells of a row, and how many of them the task sees.
    pub(super) width: usize,
    pub(super) shown: usize,
    pub(super) faults: &'a mut Vec<(usize, Error)>,
}

impl<'a> Rows<'a> {
    /// Each row in turn.
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cells<'a>> + use<'a> {
        let &Self { block, batch, width, shown, .. } = self;
        (0..batch.starts.len()).map(move |row| batch.cells(block, row * width..row * width + shown))
    }

    /// The field at `index` of each row. Panics if there is none.
    #[inline(always)]
    pub fn column(&self, index: usize) -> impl ExactSizeIterator<Item = Text<'a>> + use<'a> {
        assert!(index < self.shown, "no such column");
        let &Self { block, batch, width, .. } = self;
        let spans = batch.spans[..batch.starts.len() * width].chunks_exact(width);
        spans.map(move |spans| Cells { block, made: &batch.made, spans }.get(index))
    }

    /// Hands `each` every row. An error from [`Error::new`] or `?` makes that row a bad record.
    #[inline(always)]
    pub fn for_each(&mut self, mut each: impl FnMut(Cells<'a>) -> Result<()>) -> Result<()> {
        self.iter()
            .enumerate()
            .try_for_each(|(row, cells)| each(cells).or_else(|error| self.reject(row, error)))
    }

    /// Notes a bad record, and returns any other error.
    #[cold]
    pub(crate) fn reject(&mut self, row: usize, error: Error) -> Result<()> {
        if error.kind() != Kind::Record {
            return Err(error);
        }
        self.faults.push((self.batch.starts[row], error));
        Ok(())
    }

    /// The first `width` fields of each row, as keys: see [`Cells::or_total`].
    #[cfg(feature = "stats")]
    pub(crate) fn keys<'q>(
        &self,
        width: usize,
        queue: &'q mut crate::tally::KeyQueue,
    ) -> Result<crate::Texts<'q>>
    where
        'a: 'q,
    {
        queue.clear();
        if width == 1 && self.batch.made.is_empty() {
            let spans =
                self.batch.spans[..self.batch.starts.len() * self.width].chunks_exact(self.width);
            return Ok(queue.refer_to(self.block, spans.map(|row| row[0])));
        }
        for row in self.iter() {
            queue.push(row.split_at(width).0.or_total())?;
        }
        Ok(queue.keys())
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
