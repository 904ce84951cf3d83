//! Text with stray bytes, which are not UTF-8.
//!
//! Nobody has said what characters they stand for. So the text is searched with several characters
//! in their place, and a result stands only if it is the same each time.

use std::ops::Range;

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::{Error, Result, Text};

/// What a stray byte may be: itself in Latin-1, any letter, or any symbol. Each takes two bytes.
const STAND_INS: [fn(u8) -> char; 3] = [char::from, |_| 'é', |_| '§'];

/// How much a pattern's matches depend on what stray bytes stand for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dependence {
    /// It sees only ASCII, or asks for bytes.
    None,
    /// It has classes such as `.` and `\w`, which the stand-ins put to the test.
    OnKind,
    /// It names characters beyond ASCII, which any stray bytes may be.
    OnIdentity,
}

impl Dependence {
    pub fn of(pattern: &str, hir: &Hir) -> Self {
        let escapes = [r"\p", r"\P", r"\u", r"\U", r"\x{"];
        if !hir.properties().is_utf8() || !sees_beyond_ascii(hir) {
            Self::None
        } else if pattern.is_ascii() && !escapes.iter().any(|escape| pattern.contains(escape)) {
            Self::OnKind
        } else {
            Self::OnIdentity
        }
    }

    /// Whether a search of `text` has to go through [`agreed`](Self::agreed).
    #[cfg(feature = "rows")]
    #[inline]
    pub fn casts_doubt_on(self, text: &[u8]) -> bool {
        self != Self::None && !text.is_ascii() && simdutf8::basic::from_utf8(text).is_err()
    }

    /// Where the lines from `from` on end that can be searched as they are.
    pub fn sound_lines(self, block: &[u8], from: usize) -> usize {
        let checked = if self == Self::None { &[] } else { &block[from..] };
        let Err(stray) = simdutf8::compat::from_utf8(checked) else { return block.len() };
        let line_end = memchr::memrchr2(b'\n', b'\r', &checked[..stray.valid_up_to()]);
        from + line_end.map_or(0, |end| end + 1)
    }

    /// What `search` finds in every reading of `text`.
    #[cold]
    pub fn agreed<T: PartialEq>(
        self,
        text: Text<'_>,
        mut search: impl FnMut(&PatchedText) -> T,
    ) -> Result<T> {
        let [first, others @ ..] =
            STAND_INS.map(|stand_in| search(&PatchedText::new(text, stand_in)));
        if self == Self::OnIdentity || others.iter().any(|other| *other != first) {
            return Err(Error::not_utf8(text, "what the pattern matches"));
        }
        Ok(first)
    }
}

fn sees_beyond_ascii(hir: &Hir) -> bool {
    // Ignoring case adds the long s and the Kelvin sign to ASCII's letters.
    let is_foreign = |c: char| !c.is_ascii() && !matches!(c, 'ſ' | '\u{212a}');
    match hir.kind() {
        HirKind::Literal(literal) => !literal.0.is_ascii(),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|range| (range.start()..=range.end()).any(is_foreign))
        }
        HirKind::Look(_) => hir.properties().look_set().contains_word_unicode(),
        kind => kind.subs().iter().any(sees_beyond_ascii),
    }
}

/// A text with a character in place of each stray byte.
pub(super) struct PatchedText {
    pub text: Vec<u8>,
    /// Where each of those characters starts.
    stand_ins: Vec<usize>,
}

impl PatchedText {
    fn new(original: Text<'_>, stand_in: fn(u8) -> char) -> Self {
        let (mut text, mut stand_ins) = (String::with_capacity(original.len() + 8), Vec::new());
        for chunk in original.utf8_chunks() {
            text += chunk.valid();
            for &byte in chunk.invalid() {
                stand_ins.push(text.len());
                text.push(stand_in(byte));
            }
        }
        Self { text: text.into_bytes(), stand_ins }
    }

    /// Where `span` lies in the original text.
    pub fn original(&self, span: Range<usize>) -> Range<usize> {
        let position = |at| at - self.stand_ins.partition_point(|&start| start < at);
        position(span.start)..position(span.end)
    }
}
