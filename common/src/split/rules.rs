//! What counts as a word, beyond a run of bytes between blanks.

use super::Separators;
use crate::{Result, Text};

/// Ways to cut words further, and to fold them together. Bytes that are not UTF-8 count as letters.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "options", derive(clap::Args))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WordRules {
    /// Fold words to Unicode lower case
    #[cfg_attr(feature = "options", arg(long))]
    pub lowercase: bool,

    /// Also split at each of these characters; \x01 and \\ are escapes
    #[cfg_attr(feature = "options", arg(long, value_name = "CHARS", allow_hyphen_values = true))]
    #[cfg_attr(feature = "options", arg(default_value = "", hide_default_value = true, value_parser = characters))]
    // By its full path, clap takes the list for one value.
    pub split_on: std::vec::Vec<char>,

    /// Keep only Unicode words (UAX 29), which drops punctuation
    #[cfg(feature = "unicode")]
    #[cfg_attr(feature = "options", arg(long))]
    pub unicode_words: bool,
}

#[cfg(feature = "options")]
fn characters(text: &str) -> Result<Vec<char>, std::string::FromUtf8Error> {
    Ok(crate::text::parse_escapes(text)?.chars().collect())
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
            let mut lower = Vec::with_capacity(word.len() + crate::text::PADDING);
            for chunk in word.utf8_chunks() {
                lower.extend(chunk.valid().to_lowercase().bytes());
                lower.extend(chunk.invalid());
            }
            each(crate::text::padded(&mut lower))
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
