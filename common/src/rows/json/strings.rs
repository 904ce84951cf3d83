//! Where JSON strings end, and what their escapes stand for.

use std::ops::Range;

use fearless_simd::Simd;

use crate::Text;
use crate::simd::{self, ByteScan, Chunk, Marks, Positions, WINDOW};

/// The quotes, backslashes and control characters of a block. With these found in advance, the end
/// of one string need not be known before work on the next begins.
pub(super) struct Stops {
    positions: Box<Positions>,
    unread: Range<usize>,
    scanned: usize,
}

impl Stops {
    pub fn new() -> Self {
        Self { positions: simd::positions(), unread: 0..0, scanned: 0 }
    }

    /// Forgets all stops, for a new block or to read a part of this one again.
    pub fn rewind(&mut self) {
        (self.unread, self.scanned) = (0..0, 0);
    }

    /// The first stop from `at` on, which may not be before the last one returned.
    #[inline]
    pub fn next(&mut self, block: &[u8], at: usize) -> usize {
        // Nearly always the next stop is the quote that opened the string, just before `at`.
        let second = self.unread.start + 1;
        if second < self.unread.end && self.positions[(second - 1) % WINDOW] as usize + 1 == at {
            self.unread.start = second + 1;
            return self.positions[second % WINDOW] as usize;
        }
        self.seek(block, at)
    }

    #[cold]
    pub fn seek(&mut self, block: &[u8], at: usize) -> usize {
        loop {
            match self.unread.next().map(|index| self.positions[index] as usize) {
                Some(stop) if stop >= at => return stop,
                Some(_) => {}
                None if self.scanned.max(at) >= block.len() => return block.len(),
                None => self.scan(block, self.scanned.max(at)),
            }
        }
    }

    fn scan(&mut self, block: &[u8], start: usize) {
        struct Find<'a>(Marks<'a>);
        impl ByteScan for Find<'_> {
            #[inline(always)]
            fn chunk<S: Simd>(&mut self, chunk: Chunk<S>) {
                self.0.push::<16, S>(chunk, chunk.any_of(*b"\"\\") | chunk.below(b' '));
            }
        }
        self.scanned = block.len().min(start + WINDOW);
        let marks = Marks::new(&mut self.positions[..], start as u32);
        self.unread = 0..simd::scan(&block[start..self.scanned], Find(marks)).0.len;
    }
}

/// The four hexadecimal digits that `text` starts with.
pub(super) fn hex(text: &[u8]) -> Option<u16> {
    text.first_chunk::<4>()?
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// Appends the text of a checked string, given without its quotes. `None` for half a surrogate pair.
pub(super) fn decode(mut text: Text<'_>, into: &mut Vec<u8>) -> Option<()> {
    while let Some(at) = text.find_any(*b"\\") {
        text.slice(0..at).append_to(into);
        let (c, length) = match text[at + 1] {
            b'u' => {
                let second = text[at + 6..].strip_prefix(b"\\u").and_then(hex);
                let c = char::decode_utf16(hex(&text[at + 2..]).into_iter().chain(second))
                    .next()?
                    .ok()?;
                (c, 6 * c.len_utf16())
            }
            b'b' => ('\x08', 2),
            b'f' => ('\x0c', 2),
            b'n' => ('\n', 2),
            b'r' => ('\r', 2),
            b't' => ('\t', 2),
            other => (char::from(other), 2),
        };
        into.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        text = text.slice(at + length..text.len());
    }
    text.append_to(into);
    Some(())
}
