//! How a table is spelt, and the plain reading of it: a byte at a time, with every rule.

use std::ops::Range;

use crate::{Text, split};

/// The most columns of a table.
pub(crate) const COLUMN_LIMIT: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Dialect {
    pub delimiter: u8,
    pub quoted: bool,
    /// Makes text of a quote, a delimiter, a line end or itself.
    pub escape: Option<u8>,
    /// Starts a line that is no row.
    pub comment: Option<u8>,
    /// Whether spaces before a field belong to the delimiter.
    pub spaced: bool,
}

/// One row as it was cut. Positions count from the block's start.
#[derive(Default)]
pub(crate) struct CutRow {
    /// The fields with their quotes, up to [`COLUMN_LIMIT`] of them.
    pub fields: Vec<Range<usize>>,
    /// The number of all fields, which is 0 for a comment.
    pub width: usize,
    /// Where its line end is.
    pub end: usize,
    /// A closing quote that text follows. Then the record is just its first line, so that a stray
    /// quote takes no good rows with it.
    pub bad_quote: Option<usize>,
}

impl Dialect {
    /// Spreadsheets save a blank row of CSV as nothing but delimiters.
    #[inline]
    pub fn is_blank(self, row: &[u8]) -> bool {
        row.iter().all(|&byte| byte.is_ascii_whitespace() || self.quoted && byte == self.delimiter)
    }

    /// Cuts the record at `start`, and returns where the next starts. `None` if `block` ends first.
    pub fn cut(self, block: &[u8], start: usize, record: &mut CutRow) -> Option<usize> {
        record.fields.clear();
        (record.width, record.bad_quote) = (0, None);
        let is_comment = self.comment == Some(*block.get(start)?);
        if !is_comment {
            self.cut_fields(block, start, record)?;
        }
        if is_comment || record.bad_quote.is_some() {
            record.end = start + memchr::memchr2(b'\n', b'\r', &block[start..])?;
        }
        Some(split::after_line(block, record.end))
    }

    fn cut_fields(self, block: &[u8], mut at: usize, record: &mut CutRow) -> Option<()> {
        let ends_field = |byte| byte == self.delimiter || byte == b'\n' || byte == b'\r';
        loop {
            let start = if self.spaced { self.skip_spaces(block, at) } else { at };
            let end;
            if self.quoted && *block.get(start)? == b'"' {
                end = self.closing_quote(block, start + 1)? + 1;
                at = self.skip_spaces(block, end);
                if !ends_field(*block.get(at)?) {
                    record.bad_quote = Some(end - 1);
                    return Some(());
                }
            } else {
                end = self.find(block, start, ends_field)?;
                at = end;
            }
            record.width += 1;
            if record.width <= COLUMN_LIMIT {
                record.fields.push(start..end);
            }
            if block[at] != self.delimiter {
                record.end = at;
                return Some(());
            }
            at += 1;
        }
    }

    fn skip_spaces(self, block: &[u8], at: usize) -> usize {
        at + block[at..].iter().take_while(|&&byte| byte == b' ' && byte != self.delimiter).count()
    }

    fn closing_quote(self, block: &[u8], mut at: usize) -> Option<usize> {
        loop {
            at = self.find(block, at, |byte| byte == b'"')?;
            if block.get(at + 1) != Some(&b'"') {
                return Some(at);
            }
            at += 2;
        }
    }

    /// The first byte from `at` on that is `wanted` and not escaped.
    #[inline]
    fn find(self, block: &[u8], mut at: usize, wanted: impl Fn(u8) -> bool) -> Option<usize> {
        loop {
            let rest = block.get(at..)?;
            at += rest.iter().position(|&byte| wanted(byte) || self.escape == Some(byte))?;
            if wanted(block[at]) {
                return Some(at);
            }
            at = split::after_line(block, at + 1);
        }
    }

    /// What a field holds between its quotes, if it has any, and whether it has.
    #[inline]
    pub fn inside<'a>(self, field: Text<'a>) -> (Text<'a>, bool) {
        match self.quoted && field.first() == Some(&b'"') {
            true => (field.slice(1..field.len() - 1), true),
            false => (field, false),
        }
    }

    /// Appends the text that a field stands for. Each line end in it becomes LF, as on Hadoop.
    pub fn unquote(self, field: Text<'_>, into: &mut Vec<u8>) {
        let (mut rest, has_quotes) = self.inside(field);
        let escape = self.escape.unwrap_or(b'"');
        while let Some(at) = rest.find_any([b'"', b'\r', escape]) {
            rest.slice(0..at).append_to(into);
            let (text, length): (&[u8], _) = match rest[at..] {
                [b'\r', b'\n', ..] => (b"\n", 2),
                [b'\r', ..] => (b"\n", 1),
                [b'"', b'"', ..] if has_quotes => (b"\"", 2),
                [b'"', ..] => (b"\"", 1),
                [_, b'\n' | b'\r', ..] => (b"", 1),
                [_, next, ..] if [b'"', escape, self.delimiter].contains(&next) => (&[next], 2),
                _ => (&[escape], 1),
            };
            into.extend_from_slice(text);
            rest = rest.slice(at + length..rest.len());
        }
        rest.append_to(into);
    }
}
