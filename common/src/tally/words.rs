//! Counting words under [`WordRules`].

use super::Table;
use crate::split::WordRules;
use crate::{Aggregate, Count, CountOptions, Counts, Key, Output, Result, Texts};

/// Counts words under some rules, and prints `word TAB count`. End with [`flush`](Self::flush).
///
/// It counts each spelling first and applies the rules afterwards, once per spelling rather than
/// once per occurrence, so they cost next to nothing.
pub struct WordCounts {
    rules: WordRules,
    spellings: Option<Table<Count>>,
    spelling_memory: usize,
    counts: Counts,
}

impl WordCounts {
    /// Starts with no words.
    pub fn new(rules: WordRules, options: &CountOptions) -> Self {
        let two_steps = rules.refines() && !options.no_combine;
        let spelling_memory = if two_steps { options.memory / 8 * 5 } else { 0 };
        Self {
            rules,
            spellings: two_steps.then(|| Table::new(spelling_memory)),
            spelling_memory,
            counts: Counts::new(&CountOptions {
                memory: options.memory - spelling_memory,
                ..*options
            }),
        }
    }

    /// Counts a batch that was cut at the rules' [separators](WordRules::separators).
    pub fn add_all(&mut self, words: Texts<'_>, out: &mut Output<'_>) -> Result<()> {
        match &mut self.spellings {
            Some(spellings) => {
                spellings.count_all(words);
                if spellings.bytes() > self.spelling_memory {
                    self.refine(out)?;
                    super::release_memory(self.spelling_memory, out);
                }
                Ok(())
            }
            None if self.rules.refines() => words.iter().try_for_each(|spelling| {
                self.rules.refine(spelling, |word| self.counts.add(Key(word), out))
            }),
            None => self.counts.add_all(words, out),
        }
    }

    fn refine(&mut self, out: &mut Output<'_>) -> Result<()> {
        let Some(spellings) = &mut self.spellings else { return Ok(()) };
        spellings.drain(|spelling, count| {
            self.rules.refine(spelling, |word| {
                self.counts.tally.update(Key(word), |total| total.merge(count), out)
            })
        })
    }

    /// Writes the counts so far.
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.refine(out)?;
        self.counts.flush(out)
    }
}
