//! Turns fields as they are spelt into the text that they stand for.

use std::ops::Range;

use super::Dialect;
use super::structure::Window;
use crate::Text;
use crate::output::{ESCAPED, escaped};
use crate::rows::batch::{ABSENT, Batch, Span};

/// The span of the text that `field` stands for.
#[inline]
pub(super) fn finish(
    dialect: Dialect,
    block: &[u8],
    field: Range<usize>,
    batch: &mut Batch,
) -> Span {
    let field = Text::within(block, field);
    let (text, _) = dialect.inside(field);
    if dialect.quoted || dialect.escape.is_some() {
        if text.holds_any(ESCAPED) || text.holds_any([b'"', dialect.escape.unwrap_or(b'"')]) {
            batch.may_need_escapes = true;
            return Batch::make(&mut batch.made, block, |made| dialect.unquote(field, made));
        }
    } else if text.holds_any([b'\t']) {
        // TSV is escaped already, but under another delimiter a TAB can still be in a field.
        let escaped = bstr::ByteSlice::replace(text.as_bytes(), "\t", "\\t");
        return Batch::make(&mut batch.made, block, |made| made.extend(escaped));
    }
    (text.offset_in(block), text.offset_in(block) + text.len())
}

impl Window<'_> {
    /// Does to all fields of the batch what [`finish`] does to one.
    pub fn finish_fields(&self, batch: &mut Batch) {
        if self.dialect.spaced {
            for (start, end) in &mut batch.spans {
                *start += self.block[*start..*end].iter().take_while(|&&byte| byte == b' ').count();
            }
        }
        if !self.has_quotes && self.specials.is_empty() {
            return;
        }
        let escapes_now = batch.may_escape_early && self.dialect.quoted;
        let special = |index: usize| self.specials.get(index).map_or(usize::MAX, |&at| at as usize);
        // The index of the first special byte that is not before the field.
        let (mut next, mut previous_end) = (0, 0);
        let mut spans = std::mem::take(&mut batch.spans);
        for span in &mut spans {
            let (start, end) = *span;
            // Fields may be picked in any order.
            while start < previous_end && next > 0 && special(next - 1) >= start {
                next -= 1;
            }
            while special(next) < start {
                next += 1;
            }
            previous_end = end;
            let quote = usize::from(self.dialect.quoted && self.block[start] == b'"');
            *span = (start + quote, end - quote);
            if special(next) >= end {
                continue;
            }
            if !escapes_now {
                *span = finish(self.dialect, self.block, start..end, batch);
            } else if self.block[span.0..span.1] != *ABSENT {
                let (mut from, to) = *span;
                *span = Batch::make(&mut batch.made, self.block, |made| {
                    while special(next) < to {
                        let at = special(next);
                        Text::within(self.block, from..at).append_to(made);
                        made.extend(self.respelt(at).into_iter().flatten());
                        (from, next) = (at + 1, next + 1);
                    }
                    Text::within(self.block, from..to).append_to(made);
                });
            }
        }
        batch.spans = spans;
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
