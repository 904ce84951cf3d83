//! What counts as a word, beyond a run of bytes between blanks.

use super::Separators;
use crate::{Result, Text};

/// Ways to cut words further, and to fold them together. Bytes that are not UTF-8 count as letters.
#[derive(Clone, Debug, Default)]
pub struct WordRules {
    /// Characters that separate words, besides the blanks.
    pub split_on: Vec<char>,
    /// Keep only what Unicode's UAX 29 calls words, which drops punctuation.
    #[cfg(feature = "unicode")]
    pub unicode_words: bool,
    /// Fold words to Unicode lower case.
    pub lowercase: bool,
}

impl WordRules {
    /// The part of the rules that the splitter applies as it scans.
    pub fn separators(&self) -> Separators {
        Separators::with(self.split_on.iter().filter(|c| c.is_ascii()).map(|&c| c as u8))
    }

    /// Whether anything is left for [`refine`](Self::refine) to do.
    pub(crate) fn refines(&self) -> bool {
        #[cfg(feature = "unicode")]
        if self.unicode_words {
            return true;
        }
        self.lowercase || self.has_wide_separators()
    }

    fn has_wide_separators(&self) -> bool {
        !self.split_on.iter().all(char::is_ascii)
    }

    /// Hands `each` the words that the rules make of one that the splitter found.
    pub(crate) fn refine(
        &self,
        word: Text<'_>,
        mut each: impl FnMut(Text<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut fold = |word: Text<'_>| {
            if !self.lowercase
                || word.iter().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())
            {
                return each(word);
            }
            let mut lower = Vec::with_capacity(word.len() + 32);
            for chunk in word.utf8_chunks() {
                lower.extend(chunk.valid().to_lowercase().bytes());
                lower.extend(chunk.invalid());
            }
            each(crate::output::padded(&mut lower))
        };
        let mut segment = |piece: Text<'_>| {
            #[cfg(feature = "unicode")]
            if self.unicode_words {
                return unicode_segmentation::UnicodeSegmentation::unicode_word_indices(
                    &*super::legible(piece),
                )
                .try_for_each(|(start, found)| fold(piece.slice(start..start + found.len())));
            }
            fold(piece)
        };
        if !self.has_wide_separators() {
            return segment(word);
        }
        let mut start = 0;
        let separators = bstr::ByteSlice::char_indices(word.as_bytes())
            .filter(|&(from, to, c)| {
                self.split_on.contains(&c) && str::from_utf8(&word[from..to]).is_ok()
            })
            .map(|(from, to, _)| (from, to));
        for (end, next) in separators.chain([(word.len(), word.len())]) {
            if end > start {
                segment(word.slice(start..end))?;
            }
            start = next;
        }
        Ok(())
    }
}
