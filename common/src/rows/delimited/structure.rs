//! Finds the separators outside quotes, 64 bytes at a time.

use fearless_simd::Simd;

use super::Dialect;
use crate::output::ESCAPED;
use crate::simd::{self, ByteScan, Chunk, Marks};
use crate::split;

/// A window of this size stays in the first-level cache, with all that is made of it.
pub(super) const WINDOW: usize = 16 << 10;

/// Each batch has a fixed cost, so windows of long rows grow towards so many, up to that size.
const WANTED_ROWS: usize = 384;
const LARGEST_WINDOW: usize = 4 * WINDOW;

/// Finds the rows and fields of blocks, a window at a time. It knows only delimiters and quotes.
pub(super) struct Scanner {
    dialect: Dialect,
    slots: [Vec<u32>; 2],
    /// The size of the next window.
    reach: usize,
}

/// The whole rows of one window. All positions count from the block's start.
pub(super) struct RowWindow<'a> {
    pub block: &'a [u8],
    pub dialect: Dialect,
    pub start: usize,
    /// The end of every field, and how many of them end rows. A last, partial row may have some.
    pub field_ends: &'a mut [u32],
    pub rows: usize,
    /// The bytes that are not printed as they stand: the second of two quotes, and those to escape.
    pub specials: &'a [u32],
    pub has_quotes: bool,
}

impl RowWindow<'_> {
    #[inline]
    pub fn ends_row(&self, field_end: u32) -> bool {
        self.block[field_end as usize] != self.dialect.delimiter
    }

    /// Where the next row starts, after each.
    pub fn after_rows(&self) -> impl DoubleEndedIterator<Item = usize> {
        let row_ends = self.field_ends.iter().filter(|&&end| self.ends_row(end));
        row_ends.map(|&end| split::after_line(self.block, end as usize))
    }
}

impl Scanner {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, slots: Default::default(), reach: WINDOW }
    }

    /// Scans from `start` until a row is whole. `None` if none is before the block ends, or if the
    /// rows need a rule that only [`Dialect::cut`] knows.
    pub fn scan<'a>(&'a mut self, block: &'a [u8], start: usize) -> Option<RowWindow<'a>> {
        let Dialect { escape, comment, spaced, quoted, .. } = self.dialect;
        let unknown = [escape, (spaced && quoted).then_some(b'"')];
        let mut end = start;
        let (lengths, rows, has_quotes) = loop {
            end = block.len().min(start + self.reach.max(2 * (end - start)));
            let text = &block[start..end];
            if unknown.into_iter().flatten().any(|byte| memchr::memchr(byte, text).is_some()) {
                return None;
            }
            let [field_ends, specials] = self.slots.each_mut().map(|slots| {
                if slots.len() < end - start + simd::SPARE_SLOTS {
                    // Fresh zeros cost no memory until they are written.
                    *slots = vec![0; end - start + simd::SPARE_SLOTS];
                }
                Marks::new(slots, start as u32)
            });
            let structure = Structure {
                dialect: self.dialect,
                field_ends,
                rows: 0,
                specials,
                inside: 0,
                may_open: true,
                after_closing: false,
                after_cr: false,
                has_quotes: false,
                has_text_after_quote: false,
            };
            let found = simd::scan(text, structure);
            if found.has_text_after_quote || found.rows == 0 && end == block.len() {
                return None;
            }
            if found.rows > 0 {
                let lengths = [found.field_ends.len, found.specials.len];
                break (lengths, found.rows, found.has_quotes);
            }
        };
        self.reach =
            ((end - start) / rows).saturating_mul(WANTED_ROWS).clamp(WINDOW, LARGEST_WINDOW);
        let [field_ends, specials] = &mut self.slots;
        let window = RowWindow {
            block,
            dialect: self.dialect,
            start,
            field_ends: &mut field_ends[..lengths[0]],
            rows,
            specials: &specials[..lengths[1]],
            has_quotes,
        };
        let is_comment = |start| block.get(start) == comment.as_ref();
        let has_comment = comment.is_some() && window.after_rows().chain([start]).any(is_comment);
        (!has_comment).then_some(window)
    }
}

/// Finds the structure of a window that starts with a row.
struct Structure<'a> {
    dialect: Dialect,
    field_ends: Marks<'a>,
    rows: usize,
    specials: Marks<'a>,
    /// All ones inside quotes.
    inside: u64,
    may_open: bool,
    after_closing: bool,
    after_cr: bool,
    has_quotes: bool,
    has_text_after_quote: bool,
}

impl ByteScan for Structure<'_> {
    #[inline(always)]
    fn chunk<S: Simd>(&mut self, chunk: Chunk<S>) {
        let Dialect { delimiter, quoted, .. } = self.dialect;
        let (line_ends, delimiters) = (chunk.line_ends(&mut self.after_cr), chunk.equal(delimiter));
        let separators = delimiters | line_ends | chunk.equal(b'\n');
        let mut quotes = if quoted { chunk.equal(b'"') } else { 0 };
        let mut special =
            if quoted { chunk.any_of(*b"\t\\") } else { chunk.equal(b'\t') } & !delimiters;
        let mut inside = 0;
        if quotes | self.inside != 0 || self.after_closing {
            self.has_quotes = true;
            // A quote opens only at a field's start, or just after closing. Any other is plain text.
            loop {
                inside = prefix_parity(quotes) ^ self.inside;
                let stray =
                    quotes & inside & !((separators | quotes) << 1 | u64::from(self.may_open));
                if stray == 0 {
                    break;
                }
                quotes ^= stray.isolate_lowest_one();
            }
            self.inside = (inside.cast_signed() >> 63).cast_unsigned();
            // What follows a closing quote and does not end the field: in good CSV, a second quote.
            let trailing = chunk.after(quotes & !inside, &mut self.after_closing) & !separators;
            self.has_text_after_quote |= trailing & !quotes != 0;
            special |= trailing;
            special |= inside & chunk.any_of(ESCAPED);
        }
        self.may_open = (separators | quotes) >> 63 == 1;
        self.field_ends.push::<16, S>(chunk, (delimiters | line_ends) & !inside);
        self.rows += (line_ends & !inside).count_ones() as usize;
        // Once there is one there are often many, and then a test costs more than a push.
        if special != 0 || self.specials.len > 0 {
            self.specials.push::<4, S>(chunk, special);
        }
    }
}

/// Bit `i` says whether an odd number of bits up to and with `i` are set.
#[inline(always)]
fn prefix_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}
