//! Takes the quotes off fields.

use std::ops::Range;

use super::structure::Window;
use crate::Text;
use crate::output::escaped;
use crate::rows::batch::{ABSENT, Batch, Span};

impl Window<'_> {
    /// Takes the quotes off the fields, and escapes them or notes that they need it.
    pub fn finish_fields(&self, batch: &mut Batch) {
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
    pub fn unquote(&self, field: Range<usize>, into: &mut Vec<u8>) {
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
