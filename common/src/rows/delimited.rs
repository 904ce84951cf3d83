//! CSV and TSV: finds the separators outside quotes, 64 bytes at a time, and picks fields by them.

use std::ops::Range;

use fearless_simd::Simd;

use super::batch::{ABSENT, Batch, Span};
use crate::output::{ESCAPED, escaped};
use crate::simd::{self, Chunk, Marks, Scan};
use crate::{Error, Text};

/// Several rows even of a wide table, since the last, partial one is scanned again.
const WINDOW: usize = 16 << 10;

/// The most columns of a table.
pub(super) const COLUMN_LIMIT: usize = 100_000;

/// How much of a field is looked at to see whether it is a column's name.
const LONGEST_NAME: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dialect {
    pub delimiter: u8,
    pub quoted: bool,
}

impl Dialect {
    /// Spreadsheets save a blank row of CSV as nothing but delimiters.
    fn is_blank(self, row: &[u8]) -> bool {
        row.iter().all(|&byte| byte.is_ascii_whitespace() || self.quoted && byte == self.delimiter)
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
        if odd | u64::from(self.oddities.len > 0) != 0 {
            self.oddities.push::<4, S>(chunk, odd);
        }
    }
}

/// Bit `i` says whether an odd number of bits up to and with `i` are set.
#[inline(always)]
fn prefix_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

/// Cuts blocks into rows and fields, a window at a time.
pub(super) struct Cutter {
    dialect: Dialect,
    slots: [Vec<u32>; 3],
}

/// The whole rows of one window. All positions count from the block's start.
struct Window<'a> {
    block: &'a [u8],
    dialect: Dialect,
    field_ends: &'a [u32],
    row_ends: &'a [u32],
    oddities: &'a [u32],
    has_quotes: bool,
    is_irregular: bool,
}

impl Cutter {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, slots: Default::default() }
    }

    /// Scans from `start` until a row is whole. `None` if none is before the block ends.
    fn scan<'a>(&'a mut self, block: &'a [u8], start: usize) -> Option<Window<'a>> {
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

    /// Adds the fields at `picks` of the next few rows to `batch`. Returns where the rows end, which
    /// is `start` if the block ends inside quotes.
    pub fn fill(
        &mut self,
        block: &[u8],
        mut start: usize,
        width: usize,
        picks: &[usize],
        batch: &mut Batch,
    ) -> usize {
        let Some(window) = self.scan(block, start) else { return start };
        let mut fields = window.field_ends;
        batch.starts.resize(window.row_ends.len(), 0);
        batch.spans.resize(window.row_ends.len() * picks.len(), (0, 0));
        let (mut rows, shortest) = (0, if window.dialect.quoted { width } else { 1 });
        let (mut slots, starts) = (batch.spans.iter_mut(), &mut batch.starts[..]);
        for &end in window.row_ends {
            match fields.split_at_checked(width) {
                Some((row, rest))
                    if row.last() == Some(&end) && end as usize >= start + shortest =>
                {
                    starts[rows] = start;
                    for (&pick, span) in picks.iter().zip(&mut slots) {
                        *span = (
                            if pick == 0 { start } else { row[pick - 1] as usize + 1 },
                            row[pick] as usize,
                        );
                    }
                    (fields, rows) = (rest, rows + 1);
                }
                _ => {
                    let found = fields.partition_point(|&field| field <= end);
                    let row = Text::within(block, start..end as usize);
                    if !window.dialect.is_blank(&row) {
                        batch.faults.push((start, wrong_width(row, found, width)));
                    }
                    fields = &fields[found..];
                }
            }
            start = window.after_row(end);
        }
        batch.starts.truncate(rows);
        batch.spans.truncate(rows * picks.len());
        if window.has_quotes || !window.oddities.is_empty() {
            window.finish_fields(batch);
        }
        start
    }

    /// The first `most` rows that are not blank: where each lies, and its fields as text.
    pub fn first_rows(&mut self, block: &[u8], most: usize) -> Vec<(Range<usize>, Vec<String>)> {
        let (mut rows, mut start) = (Vec::new(), 0);
        while start < block.len()
            && let Some(window) = self.scan(block, start)
        {
            let mut fields = window.field_ends.iter();
            for &end in window.row_ends {
                let (mut field_start, mut texts) = (start, Vec::new());
                while field_start <= end as usize {
                    let field_end = fields.next().map_or(end, |&end| end) as usize;
                    if texts.len() <= COLUMN_LIMIT {
                        let mut text = Vec::new();
                        window.unquote(
                            field_start..field_end.min(field_start + LONGEST_NAME),
                            &mut text,
                        );
                        texts.push(String::from_utf8_lossy(&text).trim().to_owned());
                    }
                    field_start = field_end + 1;
                }
                let row = start..window.after_row(end);
                start = row.end;
                if !window.dialect.is_blank(&block[row.clone()]) {
                    rows.push((row, texts));
                }
                if rows.len() == most {
                    return rows;
                }
            }
        }
        rows
    }
}

impl Window<'_> {
    #[inline(always)]
    fn after_row(&self, end: u32) -> usize {
        crate::split::after_line(self.block, end as usize)
    }

    /// Takes the quotes off the fields, and escapes them or notes that they need it.
    fn finish_fields(&self, batch: &mut Batch) {
        let escapes_now = batch.may_escape_early && self.dialect.quoted && !self.is_irregular;
        let (mut next, mut position) = (0, 0);
        let oddity = |index: usize| self.oddities.get(index).map_or(usize::MAX, |&at| at as usize);
        for span in &mut batch.spans {
            let (start, end) = *span;
            // Fields may be picked in any order.
            while start < position && next > 0 && oddity(next - 1) >= start {
                next -= 1;
            }
            while oddity(next) < start {
                next += 1;
            }
            position = end;
            let quote = usize::from(self.dialect.quoted && self.block[start] == b'"');
            *span = (start + quote, end - quote);
            if oddity(next) >= end {
                continue;
            }
            if !escapes_now {
                batch.may_need_escapes = self.dialect.quoted;
                *span = self.rewrite(start..end, &mut batch.made);
            } else if self.block[span.0..span.1] != *ABSENT {
                let (mut from, to) = *span;
                *span = Batch::make(&mut batch.made, self.block, |made| {
                    // Each oddity is the second of two quotes, or a byte to escape.
                    while oddity(next) < to {
                        let at = oddity(next);
                        Text::within(self.block, from..at).append_to(made);
                        if let Some(escaped) = escaped(self.block[at]) {
                            made.extend_from_slice(&escaped);
                        }
                        (from, next) = (at + 1, next + 1);
                    }
                    Text::within(self.block, from..to).append_to(made);
                });
            }
        }
    }

    #[inline(always)]
    fn rewrite(&self, field: Range<usize>, made: &mut Vec<u8>) -> Span {
        Batch::make(made, self.block, |made| match self.dialect.quoted {
            true => self.unquote(field, made),
            // TSV is escaped already, but under another delimiter a TAB can still be in a field.
            false => made.extend(bstr::ByteSlice::replace(&self.block[field], "\t", "\\t")),
        })
    }

    /// Appends the field's text. What follows a closing quote is kept as it stands.
    #[inline(always)]
    fn unquote(&self, field: Range<usize>, into: &mut Vec<u8>) {
        let mut rest = Text::within(self.block, field);
        if self.dialect.quoted && rest.first() == Some(&b'"') {
            rest = rest.slice(1..rest.len());
            while let Some(quote) = rest.find_any([b'"']) {
                let doubled = rest.get(quote + 1) == Some(&b'"');
                let kept = quote + usize::from(doubled);
                rest.slice(0..kept).append_to(into);
                rest = rest.slice(kept + 1..rest.len());
                if !doubled {
                    break;
                }
            }
        }
        rest.append_to(into);
    }
}

#[cold]
fn wrong_width(row: Text<'_>, found: usize, width: usize) -> Error {
    Error::new(format!(
        "this row has {found} field(s) but the first has {width}: {row:?}; check --delimiter and the quotes, or name the columns if a title comes first"
    ))
}
