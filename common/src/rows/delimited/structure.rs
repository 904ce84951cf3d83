//! Finds the separators outside quotes, 64 bytes at a time.

use fearless_simd::Simd;

use super::Dialect;
use crate::output::ESCAPED;
use crate::simd::{self, Chunk, Marks, Scan};

/// Several rows even of a wide table, since the last, partial one is scanned again.
const WINDOW: usize = 16 << 10;

/// Cuts blocks into rows and fields, a window at a time.
pub(crate) struct Cutter {
    dialect: Dialect,
    slots: [Vec<u32>; 3],
}

/// The whole rows of one window. All positions count from the block's start.
pub(super) struct Window<'a> {
    pub block: &'a [u8],
    pub dialect: Dialect,
    pub field_ends: &'a [u32],
    pub row_ends: &'a [u32],
    pub oddities: &'a [u32],
    pub has_quotes: bool,
    pub is_irregular: bool,
}

impl Window<'_> {
    #[inline(always)]
    pub fn after_row(&self, end: u32) -> usize {
        crate::split::after_line(self.block, end as usize)
    }
}

impl Cutter {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, slots: Default::default() }
    }

    /// Scans from `start` until a row is whole. `None` if none is before the block ends.
    pub(super) fn scan<'a>(&'a mut self, block: &'a [u8], start: usize) -> Option<Window<'a>> {
        let mut end = start;
        let (lengths, has_quotes, is_irregular) = loop {
            end = block.len().min(start + WINDOW.max(2 * (end - start)));
            let [field_ends, row_ends, oddities] = self.slots.each_mut().map(|slots| {
                if slots.len() < end - start + 64 {
                    // Fresh zeros cost no memory until they are written.
                    *slots = vec![0; end - start + 64];
                }
                Marks::new(slots, start as u32)
            });
            let structure = Structure {
                dialect: self.dialect,
                field_ends,
                row_ends,
                oddities,
                inside: 0,
                may_open: true,
                after_closing: false,
                after_cr: false,
                has_quotes: false,
                is_irregular: false,
            };
            let found = simd::scan(&block[start..end], structure);
            if found.row_ends.len > 0 {
                break (
                    [found.field_ends.len, found.row_ends.len, found.oddities.len],
                    found.has_quotes,
                    found.is_irregular,
                );
            }
            if end == block.len() {
                return None;
            }
        };
        let [field_ends, row_ends, oddities] =
            [0, 1, 2].map(|list| &self.slots[list][..lengths[list]]);
        Some(Window {
            block,
            dialect: self.dialect,
            field_ends,
            row_ends,
            oddities,
            has_quotes,
            is_irregular,
        })
    }
}

/// Finds the structure of a window that starts with a row.
struct Structure<'a> {
    dialect: Dialect,
    /// The end of every field, and of every row.
    field_ends: Marks<'a>,
    row_ends: Marks<'a>,
    /// The bytes that keep a field from being a plain slice of the input, with or without its quotes.
    oddities: Marks<'a>,
    /// All ones inside quotes.
    inside: u64,
    may_open: bool,
    after_closing: bool,
    after_cr: bool,
    has_quotes: bool,
    /// Whether text follows a closing quote.
    is_irregular: bool,
}

impl Scan for Structure<'_> {
    #[inline(always)]
    fn chunk<S: Simd>(&mut self, chunk: Chunk<S>) {
        let Dialect { delimiter, quoted } = self.dialect;
        let (line_ends, delimiters) = (chunk.line_ends(&mut self.after_cr), chunk.equal(delimiter));
        let breaks = delimiters | line_ends | chunk.equal(b'\n');
        let mut quotes = if quoted { chunk.equal(b'"') } else { 0 };
        let mut odd =
            if quoted { chunk.any_of(*b"\t\\") } else { chunk.equal(b'\t') } & !delimiters;
        let mut inside = 0;
        if quotes | self.inside != 0 || self.after_closing {
            self.has_quotes = true;
            // A quote opens only at a field's start, or just after closing. Any other is plain text.
            loop {
                inside = prefix_parity(quotes) ^ self.inside;
                let stray = quotes & inside & !((breaks | quotes) << 1 | u64::from(self.may_open));
                if stray == 0 {
                    break;
                }
                quotes ^= stray & stray.wrapping_neg();
            }
            self.inside = (inside.cast_signed() >> 63).cast_unsigned();
            // A closing quote is odd unless the field ends there; this catches doubled ones too.
            let unended = chunk.after(quotes & !inside, &mut self.after_closing) & !breaks;
            self.is_irregular |= unended & !quotes != 0;
            odd |= unended;
            odd |= inside & chunk.any_of(ESCAPED);
        }
        self.may_open = (breaks | quotes) >> 63 == 1;
        self.field_ends.push::<16, S>(chunk, (delimiters | line_ends) & !inside);
        self.row_ends.push::<4, S>(chunk, line_ends & !inside);
        // Once there is one there are often many, and then a test costs more than a push.
        if odd != 0 || self.oddities.len > 0 {
            self.oddities.push::<4, S>(chunk, odd);
        }
    }
}

/// Bit `i` says whether an odd number of bits up to and with `i` are set.
#[inline(always)]
fn prefix_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}
