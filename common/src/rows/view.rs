//! A batch as a task sees it: rows, and the cells of a row.

use super::batch::{Batch, Span};
use crate::error::Kind;
use crate::{Emit, Error, Fields, Key, Result, Text};

/// A batch of rows, for a task that works on many at once.
pub struct Rows<'a> {
    pub(super) block: &'a [u8],
    pub(super) batch: &'a Batch,
    /// The cells of a row, and how many of them the task sees.
    pub(super) width: usize,
    pub(super) wanted: usize,
    pub(super) holds_text: &'a [bool],
    pub(super) faults: &'a mut Vec<(usize, Error)>,
}

impl<'a> Rows<'a> {
    /// Each row in turn.
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cells<'a>> + use<'a> {
        let &Self { block, batch, width, wanted, .. } = self;
        (0..batch.starts.len())
            .map(move |row| batch.cells(block, row * width..row * width + wanted))
    }

    /// The field at `index` of each row. Panics if there is none.
    #[inline(always)]
    pub fn column(&self, index: usize) -> impl ExactSizeIterator<Item = Text<'a>> + use<'a> {
        assert!(index < self.wanted, "no such column");
        let &Self { block, batch, width, .. } = self;
        let spans = batch.spans[..batch.starts.len() * width].chunks_exact(width);
        spans.map(move |spans| Cells { block, made: &batch.made, spans }.get(index))
    }

    /// Whether the file's first rows show text at `index` that is neither a number nor a word for a
    /// missing one. False where they cannot be known, as in a split of a hand-written Hadoop job.
    pub fn holds_text(&self, index: usize) -> bool {
        self.holds_text.get(index) == Some(&true)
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
    pub(super) block: &'a [u8],
    pub(super) made: &'a [u8],
    pub(super) spans: &'a [Span],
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
