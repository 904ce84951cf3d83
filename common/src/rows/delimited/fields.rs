//! Turns fields as they are spelt into the text that they stand for.

use std::ops::Range;

use bstr::ByteSlice;

use super::Dialect;
use super::structure::RowWindow;
use crate::Text;
use crate::output::{ESCAPED, escaped};
use crate::rows::batch::{CellSpan, Escapes, RowBatch, span};
use crate::text::ABSENT;

/// The span of the text that `field` stands for.
#[inline]
pub(super) fn finish(
    dialect: Dialect,
    block: &[u8],
    field: Range<usize>,
    batch: &mut RowBatch,
) -> CellSpan {
    let field = Text::within(block, field);
    let (text, _) = dialect.inside(field);
    if dialect.quoted || dialect.escape.is_some() {
        if text.holds_any(ESCAPED) || text.holds_any([b'"', dialect.escape.unwrap_or(b'"')]) {
            batch.may_need_escapes = true;
            return RowBatch::rewrite(&mut batch.rewritten, block, |rewritten| {
                dialect.unquote(field, rewritten)
            });
        }
    } else if text.holds_any(*b"\t") {
        // TSV is escaped already, but under another delimiter a TAB can still be in a field.
        let tab = if batch.escapes == Escapes::Usual { "\\t" } else { "\t" };
        let escaped = text.replace("\t", tab);
        let cell =
            RowBatch::rewrite(&mut batch.rewritten, block, |rewritten| rewritten.extend(escaped));
        batch.already_escaped = batch.rewritten.len();
        return cell;
    }
    span(text.offset_in(block)..text.offset_in(block) + text.len())
}

impl RowWindow<'_> {
    /// Does to all fields of the batch what [`finish`] does to one.
    pub fn finish_fields(&self, batch: &mut RowBatch) {
        if self.dialect.spaced {
            for [start, end] in batch.columns.iter_mut().flatten() {
                let field = &self.block[*start as usize..*end as usize];
                *start += field.iter().take_while(|&&byte| byte == b' ').count() as u32;
            }
        }
        if !self.has_quotes && self.specials.is_empty() {
            return;
        }
        let mut columns = std::mem::take(&mut batch.columns);
        columns.iter_mut().for_each(|column| self.finish_column(column, batch));
        batch.columns = columns;
    }

    fn finish_column(&self, column: &mut [CellSpan], batch: &mut RowBatch) {
        let (block, is_quoted) = (self.block, self.dialect.quoted);
        let inside = |[start, end]: CellSpan| {
            let quote = u32::from(is_quoted && block[start as usize] == b'"');
            [start + quote, end - quote]
        };
        if self.specials.is_empty() {
            return column.iter_mut().for_each(|cell| *cell = inside(*cell));
        }
        let escapes_now = batch.may_escape_early && is_quoted;
        // The special bytes that are not before the field.
        let mut specials = self.specials;
        for cell in column {
            let [start, end] = *cell;
            *cell = inside(*cell);
            specials = not_before(specials, start);
            if specials.first().is_none_or(|&at| at >= end) {
                continue;
            }
            let [mut from, to] = cell.map(|at| at as usize);
            if !escapes_now {
                *cell = finish(self.dialect, self.block, start as usize..end as usize, batch);
            } else if self.block[from..to] != *ABSENT {
                *cell = RowBatch::rewrite(&mut batch.rewritten, self.block, |rewritten| {
                    for at in specials.iter().map(|&at| at as usize).take_while(|&at| at < to) {
                        Text::within(self.block, from..at).append_to(rewritten);
                        if let Some(respelt) = self.respelt(at) {
                            rewritten.extend_from_slice(&respelt);
                        }
                        from = at + 1;
                    }
                    Text::within(self.block, from..to).append_to(rewritten);
                });
            }
        }
    }

    /// How the special byte at `at` is written. The second of two quotes is not, nor the CR of CRLF.
    #[inline]
    fn respelt(&self, at: usize) -> Option<[u8; 2]> {
        match self.block[at..] {
            [b'\r', b'\n', ..] => None,
            [b'\r', ..] => escaped(b'\n'),
            _ => escaped(self.block[at]),
        }
    }
}

/// Those of some ascending `positions` that are not before `start`. Few usually are.
#[inline]
fn not_before(mut positions: &[u32], start: u32) -> &[u32] {
    while let Some(eight) = positions.first_chunk::<8>() {
        let before = eight.iter().filter(|&&at| at < start).count();
        positions = &positions[before..];
        if before < 8 {
            return positions;
        }
    }
    &positions[positions.iter().take_while(|&&at| at < start).count()..]
}
