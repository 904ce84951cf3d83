//! Counting words under [`WordRules`].

use super::Groups;
use super::counts::Occurrences;
use crate::split::WordRules;
use crate::{CountOptions, Counts, Key, Output, Result, Texts};

/// Counts words under some rules, and prints `word TAB count`. End with [`flush`](Self::flush).
///
/// It counts each spelling first and applies the rules afterwards, once per spelling rather than
/// once per occurrence, so they cost next to nothing.
pub struct WordCounts {
    rules: WordRules,
    spellings: Option<Groups<Occurrences>>,
    counts: Counts,
}

impl WordCounts {
    /// Starts with no words.
    pub fn new(rules: WordRules, options: &CountOptions) -> Self {
        let two_steps = rules.refines() && !options.no_combine;
        let for_spellings = if two_steps { 5 } else { 0 };
        let spellings =
            || Groups::with_eighths(Occurrences::default(), options.memory, for_spellings);
        Self {
            rules,
            spellings: two_steps.then(spellings),
            counts: Counts::with_eighths(options, 8 - for_spellings),
        }
    }

    /// Counts a batch that was cut at the rules' [separators](WordRules::separators).
    pub fn add_all(&mut self, words: Texts<'_>, out: &mut Output<'_>) -> Result<()> {
        match &mut self.spellings {
            Some(spellings) => {
                spellings.add_all_unbounded(words, Occurrences::count)?;
                if spellings.is_full(out) { self.refine(out) } else { Ok(()) }
            }
            None if self.rules.refines() => words.iter().try_for_each(|spelling| {
                self.rules.refine(spelling, |word| self.counts.add(Key(word), out))
            }),
            None => self.counts.add_all(words, out),
        }
    }

    fn refine(&mut self, out: &mut Output<'_>) -> Result<()> {
        let Some(spellings) = &mut self.spellings else { return Ok(()) };
        spellings.drain(|spelling, counts, number| {
            self.rules.refine(spelling, |word| {
                self.counts.groups.add(Key(word), out, |totals, group| {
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
