//! Cuts bytes into lines, words and keys without copying them. Nothing here does I/O.

mod lines;
mod rules;
mod words;

pub(crate) use lines::{LineCursor, after_line};
pub use lines::{LineFeeds, Lines, count_lines, lines, whole_lines};
pub use rules::WordRules;
pub(crate) use words::WordCounter;
pub use words::{Separators, WordSplitter};

use crate::Text;
pub use crate::text::Texts;

/// How much an input holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    /// Lines, an unterminated last one included.
    pub lines: u64,
    /// Runs of bytes other than space, TAB, LF, CR and FF.
    pub words: u64,
    /// Bytes as stored.
    pub bytes: u64,
}

impl<'a> Text<'a> {
    /// The runs of bytes other than space, TAB, LF, CR and FF.
    #[inline]
    pub fn words(self) -> impl Iterator<Item = Text<'a>> {
        words::words_of(self)
    }
}

/// Cuts `line` as Hadoop does: the key ends at separator number `key_fields`, and the value is the
/// rest. With fewer separators, the whole line is the key.
///
/// ```
/// let line = tabmill::split::lines(b"a\tb\tc\td").next().unwrap();
/// let (key, value) = tabmill::split::key_value(line, b"\t", 2);
/// assert_eq!((key, value), (&b"a\tb"[..], &b"c\td"[..]));
/// ```
#[inline(always)]
pub fn key_value<'a>(line: Text<'a>, separator: &[u8], key_fields: usize) -> (&'a [u8], &'a [u8]) {
    let bytes = line.as_bytes();
    match key_end(line, separator, key_fields) {
        Some(end) => (&bytes[..end], &bytes[end + separator.len()..]),
        None => (bytes, &[]),
    }
}

/// The position of separator number `key_fields`.
#[inline(always)]
pub(crate) fn key_end(line: Text<'_>, separator: &[u8], key_fields: usize) -> Option<usize> {
    match *separator {
        [byte] if key_fields <= 1 => line.find_any([byte]),
        _ => nth_separator(&line, separator, key_fields.saturating_sub(1)),
    }
}

fn nth_separator(line: &[u8], separator: &[u8], earlier: usize) -> Option<usize> {
    match *separator {
        [byte] => memchr::memchr_iter(byte, line).nth(earlier),
        _ => memchr::memmem::find_iter(line, separator).nth(earlier),
    }
}

/// The text with a letter in place of each byte that is not UTF-8, so positions stay the same.
#[cfg(feature = "unicode")]
pub(crate) fn legible(text: Text<'_>) -> std::borrow::Cow<'_, str> {
    str::from_utf8(text.as_bytes()).map(Into::into).unwrap_or_else(|_| {
        let chunks = text.utf8_chunks();
        chunks
            .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|_| 'x')))
            .collect()
    })
}
