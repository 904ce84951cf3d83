//! The values of one key, read as they are needed.

use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;

use crate::exchange::Inbox;
use crate::input::LineReader;
use crate::sort::Merge;
use crate::streaming::KeyCut;
use crate::text::{HEAD, LOW_BYTES, are_equal, padded};
use crate::{Aggregate, Key, Result, Text};

/// The values of one key, in no particular order unless the reducer [declares one](crate::Reduce::sort_by).
/// They are streamed, so any number fits in memory, and those left unread are skipped.
pub struct Values<'g, 'a> {
    pub(super) origin: ValueSource<'g, 'a>,
    pub(super) key: Key<'g>,
    pub(super) memory: usize,
}

pub(super) enum ValueSource<'g, 'a> {
    Lines(&'g mut LineReader<'a>, &'g GroupPrefix<'g>),
    Records(&'g mut Inbox<'a>, Position),
    /// Each record's key ends with the value, and its value is that one's length.
    Sorted(&'g mut Merge<'a>, Position),
}

/// Where a group stands among the records of an [`Inbox`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    AtFirst,
    /// The record at hand has been handed out.
    AtTaken,
    PastLast,
}

/// What the lines of one group have in common.
#[derive(Clone, Copy)]
pub(super) struct GroupPrefix<'g> {
    cut: &'g KeyCut,
    /// The first line up to its value; or if it is a bare key, up to and with its line end.
    prefix: Text<'g>,
    key_len: usize,
    /// The prefix as a number, and the bits of it that count.
    head: u128,
    mask: u128,
}

impl<'g> GroupPrefix<'g> {
    /// The group that begins with `line` of `block`. It keeps its prefix in `storage`.
    #[inline(always)]
    pub fn new(
        cut: &'g KeyCut,
        block: &[u8],
        line: Range<usize>,
        storage: &'g mut Vec<u8>,
    ) -> Self {
        let (key_len, prefix_len) = match cut.key_end(Text::within(block, line.clone())) {
            Some(end) => (end, end + cut.separator.len()),
            None => (line.len(), line.len() + 1),
        };
        let original = Text::within(block, line.start..line.start + prefix_len);
        let mask = LOW_BYTES[prefix_len.min(HEAD)];
        storage.clear();
        original.append_to(storage);
        let prefix = padded(storage);
        Self { cut, prefix, key_len, head: original.head(), mask }
    }

    pub fn key(&self) -> Text<'g> {
        self.prefix.slice(0..self.key_len)
    }

    /// The value of `line`, if it starts as the group's first line does.
    #[inline(always)]
    fn value_after_prefix<'b>(&self, block: &'b [u8], line: Range<usize>) -> Option<Text<'b>> {
        let rest = Text::within(block, line.start..block.len());
        let same_head = u128::from_le_bytes(rest.peek()) & self.mask == self.head;
        (same_head && (self.prefix.len() <= HEAD || rest.starts_with(&self.prefix)))
            .then(|| Text::within(block, line.end.min(line.start + self.prefix.len())..line.end))
    }

    /// Where the value starts in `line`, if the line is of this group.
    #[inline(always)]
    fn value_start(&self, block: &[u8], line: Range<usize>) -> Option<usize> {
        if let Some(value) = self.value_after_prefix(block, line.clone()) {
            return Some(line.len() - value.len());
        }
        let line = Text::within(block, line);
        // The prefix tells `key` from `key TAB`, yet both have the same key.
        if line.len() < self.key_len || line[..self.key_len].last() != self.key().last() {
            return None;
        }
        let (key, value) = crate::split::key_value(line, &self.cut.separator, self.cut.fields);
        (self.key() == *key).then_some(line.len() - value.len())
    }
}

/// The next value of `group` among `lines`.
#[inline(always)]
fn next_in_lines<'l>(
    lines: &'l mut LineReader<'_>,
    group: &GroupPrefix<'_>,
) -> Result<Option<Text<'l>>> {
    let Some(line) = lines.peek()? else { return Ok(None) };
    let Some(start) = group.value_start(lines.block(), line.clone()) else { return Ok(None) };
    lines.advance(&line);
    Ok(Some(Text::within(lines.block(), line.start + start..line.end)))
}

/// The next value of `key` among records.
#[inline]
fn next_in_records<'i>(
    inbox: &'i mut Inbox<'_>,
    position: &mut Position,
    key: Key<'_>,
) -> Result<Option<Text<'i>>> {
    match *position {
        Position::AtFirst => {}
        Position::AtTaken => inbox.advance()?,
        Position::PastLast => return Ok(None),
    }
    let found = inbox
        .pair()
        .filter(|&(theirs, _)| *position == Position::AtFirst || are_equal(theirs, *key));
    *position = if found.is_some() { Position::AtTaken } else { Position::PastLast };
    Ok(found.map(|(_, value)| value))
}

/// The next value of a group that [`Values::sorted`] has sorted.
#[inline(never)]
fn next_in_sorted<'m>(
    merge: &'m mut Merge<'_>,
    position: &mut Position,
) -> Result<Option<Text<'m>>> {
    if *position == Position::AtTaken && merge.record().is_some() {
        merge.advance()?;
    }
    *position = Position::AtTaken;
    Ok(merge.record().map(|record| {
        let len = u32::from_le_bytes(record.value().try_into().expect("we wrote it")) as usize;
        let end = record.key().len();
        record.body().slice(end - len..end)
    }))
}

impl<'g> Values<'g, '_> {
    /// The key that they belong to.
    pub fn key(&self) -> Key<'g> {
        self.key
    }

    /// The next value, which is borrowed until the one after it is asked for.
    #[inline(always)]
    #[expect(
        clippy::should_implement_trait,
        reason = "an `Iterator` cannot lend from its own buffer"
    )]
    pub fn next(&mut self) -> Result<Option<Text<'_>>> {
        match &mut self.origin {
            ValueSource::Lines(lines, group) => next_in_lines(lines, group),
            ValueSource::Records(inbox, position) => next_in_records(inbox, position, self.key),
            ValueSource::Sorted(merge, position) => next_in_sorted(merge, position),
        }
    }

    /// Hands `each` every value. This is the fastest way through them.
    #[inline(always)]
    pub fn for_each(&mut self, mut each: impl FnMut(Text<'_>) -> Result<()>) -> Result<()> {
        while let Some(value) = self.next()? {
            each(value)?;
            self.for_each_at_hand(
                #[inline(always)]
                |_, value| each(value),
            )?;
        }
        Ok(())
    }

    /// Hands `each` those of the next values that take no more reading, perhaps none, and their block.
    #[inline(always)]
    pub(crate) fn for_each_at_hand(
        &mut self,
        mut each: impl FnMut(&[u8], Text<'_>) -> Result<()>,
    ) -> Result<()> {
        let ValueSource::Lines(lines, group) = &mut self.origin else { return Ok(()) };
        let group = **group;
        lines.pass_while(
            #[inline(always)]
            |block, line| match group.value_after_prefix(block, line) {
                Some(value) => each(block, value).map(|()| true),
                None => Ok(false),
            },
        )
    }

    /// Hands `take` the same values as one batch. With an error it says which of them is to blame.
    #[cfg(feature = "stats")]
    pub(crate) fn batch_at_hand(
        &mut self,
        spans: &mut Vec<[u32; 2]>,
        take: impl FnOnce(crate::text::Texts<'_>) -> Result<(), (usize, crate::Error)>,
    ) -> Result<()> {
        let count = self.note_spans(spans)?;
        let ValueSource::Lines(lines, _) = &mut self.origin else { return Ok(()) };
        let batch = crate::text::Texts { buffer: lines.block(), spans: &spans[..count] };
        take(batch).map_err(|(row, error)| {
            lines.blame(spans[row][0] as usize);
            error
        })
    }

    #[cfg(feature = "stats")]
    #[inline(never)]
    fn note_spans(&mut self, spans: &mut Vec<[u32; 2]>) -> Result<usize> {
        // A window has no more lines than bytes.
        spans.resize(crate::simd::WINDOW, [0; 2]);
        let (spans, mut count) = (&mut spans[..crate::simd::WINDOW], 0);
        self.for_each_at_hand(|block, value| {
            let start = value.offset_in(block);
            spans[count] = [start as u32, (start + value.len()) as u32];
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    /// An iterator of what `convert` makes of each value.
    #[inline]
    pub fn map<T>(
        &mut self,
        mut convert: impl FnMut(Text<'_>) -> Result<T>,
    ) -> impl Iterator<Item = Result<T>> {
        std::iter::from_fn(move || {
            self.next().transpose().map(|value| value.and_then(&mut convert))
        })
    }

    /// An iterator of the values, parsed.
    #[inline]
    pub fn parse<T: FromStr<Err: Display>>(&mut self) -> impl Iterator<Item = Result<T>> {
        self.map(|value| value.parse())
    }

    /// Reads each value as a partial, and merges it into `total`.
    #[inline(always)]
    pub fn merge_into<A: Aggregate>(&mut self, mut total: A) -> Result<A> {
        self.for_each(
            #[inline(always)]
            |partial| total.merge(total.read_partial(partial)?),
        )?;
        Ok(total)
    }

    /// The number of values left.
    pub fn count(&mut self) -> Result<u64> {
        self.map(|_| Ok(1)).sum()
    }

    /// The bytes of `--memory` that the reducer may use for this key.
    pub fn memory(&self) -> usize {
        self.memory
    }
}
