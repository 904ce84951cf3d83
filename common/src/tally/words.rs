//! Counting words under [`WordRules`].

use std::collections::HashSet;
use std::sync::Arc;

use super::Groups;
use super::counts::Occurrences;
use super::groups::ALL_EIGHTHS;
use crate::split::WordRules;
use crate::tally::CountOptions;
use crate::text::Texts;
use crate::{Counts, Emit, Fields, Key, Output, Result, Text};

/// Spellings outnumber the words that they stand for, so they get more of the memory.
const EIGHTHS_FOR_SPELLINGS: usize = 5;

pub(crate) type WordSet = HashSet<Vec<u8>, foldhash::fast::RandomState>;

/// Counts words under some rules, and prints `word TAB count`. End with [`flush`](Self::flush).
///
/// It counts each spelling first and applies the rules afterwards, once per spelling rather than
/// once per occurrence, so they cost next to nothing.
pub struct WordCounts {
    keys: WordKeys,
    spellings: Option<Groups<Occurrences>>,
    counts: Counts,
}

impl WordCounts {
    /// Starts with no words.
    pub fn new(rules: WordRules, options: &CountOptions) -> Self {
        Self::under(WordKeys { rules, ..WordKeys::default() }, options)
    }

    pub(crate) fn under(keys: WordKeys, options: &CountOptions) -> Self {
        let two_steps = keys.differ_from_spellings() && !options.no_combine;
        let for_spellings = if two_steps { EIGHTHS_FOR_SPELLINGS } else { 0 };
        let spellings =
            || Groups::with_eighths(Occurrences::default(), options.memory, for_spellings);
        Self {
            keys,
            spellings: two_steps.then(spellings),
            counts: Counts::with_eighths(options, ALL_EIGHTHS - for_spellings),
        }
    }

    /// Counts a batch that was cut at the rules' [separators](WordRules::separators).
    pub fn add_all(&mut self, words: Texts<'_>, out: &mut Output<'_>) -> Result<()> {
        match &mut self.spellings {
            Some(spellings) => {
                spellings.add_all_unbounded(words, Occurrences::count)?;
                if spellings.is_full(out) { self.refine(out) } else { Ok(()) }
            }
            None if self.keys.differ_from_spellings() => words
                .iter()
                .try_for_each(|spelling| self.keys.of(spelling, |key| self.counts.add(key, out))),
            None => self.counts.add_all(words, out),
        }
    }

    fn refine(&mut self, out: &mut Output<'_>) -> Result<()> {
        let Some(spellings) = &mut self.spellings else { return Ok(()) };
        spellings.drain(|spelling, counts, number| {
            self.keys.of(spelling, |key| {
                self.counts.groups.add(key, out, |totals, group| {
                    totals.0[group] += counts.0[number];
                    Ok(())
                })
            })
        })
    }

    /// Writes the counts so far.
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.refine(out)?;
        self.counts.flush(out)
    }
}

/// The keys that a spelling counts under.
#[derive(Clone, Default)]
pub(crate) struct WordKeys {
    pub rules: WordRules,
    /// Words that are not counted.
    pub unwanted: Arc<WordSet>,
    /// The second field of every key.
    pub file: Option<String>,
}

impl WordKeys {
    pub fn differ_from_spellings(&self) -> bool {
        self.rules.refines() || !self.unwanted.is_empty() || self.file.is_some()
    }

    pub fn of(
        &self,
        spelling: Text<'_>,
        mut each: impl FnMut(WordKey<'_>) -> Result<()>,
    ) -> Result<()> {
        self.rules.refine(spelling, |word| match self.unwanted.contains(word.as_bytes()) {
            true => Ok(()),
            false => each(WordKey { word, file: self.file.as_deref() }),
        })
    }
}

pub(crate) struct WordKey<'a> {
    pub word: Text<'a>,
    file: Option<&'a str>,
}

impl Emit for WordKey<'_> {
    #[inline]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        match self.file {
            Some(file) => (Key(self.word), file).emit(fields),
            None => Key(self.word).emit(fields),
        }
    }

    #[inline]
    fn as_key(&self) -> Option<Key<'_>> {
        self.file.is_none().then_some(Key(self.word))
    }
}
