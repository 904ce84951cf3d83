//! The texts of a batch: spans of the input, or of a buffer of their own.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use tabmill::split::Texts;
use tabmill::{Text, engine};

/// The text that is NULL, in the input, in a batch and in the result, as in Hive.
pub const NULL: &[u8] = engine::ABSENT;

/// Room after the last text, so that short ones can be read at a fixed width.
const SLACK: [u8; 32] = [0; 32];

type Span = [u32; 2];

#[derive(Clone)]
pub struct Strings<'a> {
    buffer: Buffer<'a>,
    spans: Cow<'a, [Span]>,
}

#[derive(Clone)]
enum Buffer<'a> {
    Borrowed(&'a [u8]),
    Shared(Rc<Vec<u8>>),
}

impl<'a> Strings<'a> {
    pub fn new(bytes: Vec<u8>, spans: Vec<Span>) -> Self {
        Self { buffer: Buffer::Shared(bytes.into()), spans: spans.into() }
    }

    pub fn repeat(text: &[u8], len: usize) -> Self {
        Self::new([text, &SLACK].concat(), vec![span(0..text.len()); len])
    }

    #[inline]
    pub fn texts(&self) -> Texts<'_> {
        let buffer = match &self.buffer {
            Buffer::Borrowed(buffer) => buffer,
            Buffer::Shared(buffer) => &buffer[..],
        };
        engine::texts(buffer, &self.spans)
    }

    /// The text of a row, which may be [`NULL`].
    #[inline]
    pub fn at(&self, row: usize) -> Text<'_> {
        engine::text_at(self.texts(), row)
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<Text<'_>> {
        Some(self.at(row)).filter(|text| text != NULL)
    }

    /// True only if all are ASCII. It looks at their buffer in one go, where they lie close in that.
    pub fn are_surely_ascii(&self) -> bool {
        const CLOSE: usize = 256;
        let (buffer, spans) = engine::buffer_and_spans(self.texts());
        let bounds = |[least, most]: Span, &[start, end]: &Span| [least.min(start), most.max(end)];
        let [start, end] = spans.iter().fold([u32::MAX, 0], bounds).map(|at| at as usize);
        buffer.get(start..end).is_some_and(|all| all.len() <= CLOSE * spans.len() && all.is_ascii())
    }

    pub fn gather(&self, rows: &[u32]) -> Self {
        let spans = rows.iter().map(|&row| self.spans[row as usize]).collect();
        Self { buffer: self.buffer.clone(), spans }
    }
}

impl<'a> From<Texts<'a>> for Strings<'a> {
    fn from(texts: Texts<'a>) -> Self {
        let (buffer, spans) = engine::buffer_and_spans(texts);
        Self { buffer: Buffer::Borrowed(buffer), spans: spans.into() }
    }
}

/// Texts that are written one after another.
#[derive(Default)]
pub struct StringsBuilder {
    pub bytes: Vec<u8>,
    spans: Vec<Span>,
}

impl StringsBuilder {
    pub fn with_capacity(len: usize) -> Self {
        const USUAL_TEXT: usize = 24;
        Self {
            bytes: Vec::with_capacity(USUAL_TEXT * len + SLACK.len()),
            spans: Vec::with_capacity(len),
        }
    }

    /// Adds the text that `write` appends.
    #[inline]
    pub fn push_with<T>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let start = self.bytes.len();
        let written = write(&mut self.bytes);
        self.spans.push(span(start..self.bytes.len()));
        written
    }

    #[inline]
    pub fn push(&mut self, text: Text<'_>) {
        self.push_with(|bytes| text.append_to(bytes));
    }

    pub fn finish<'a>(mut self) -> Strings<'a> {
        assert!(u32::try_from(self.bytes.len()).is_ok(), "the texts of a few rows pass 4 GiB");
        self.bytes.extend(SLACK);
        Strings::new(self.bytes, self.spans)
    }
}

#[inline]
fn span(range: Range<usize>) -> Span {
    [range.start as u32, range.end as u32]
}
