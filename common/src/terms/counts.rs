//! The counts of terms, and the lines that they become.

use super::lexicon::WordSet;
use crate::tally::grow_column;
use crate::{Accumulator, CountOptions, Groups, Key, Output, Partials, Result, Texts};

/// Counts the terms of one file, or of all. End with [`flush`](Self::flush).
pub(super) struct TermCounts<'a> {
    options: &'a CountOptions,
    groups: Groups<Totals<'a>>,
}

struct Totals<'a> {
    counts: Vec<u64>,
    unwanted: &'a WordSet,
    /// The second field of every key. The table is quicker without it.
    file: Option<String>,
}

impl<'a> TermCounts<'a> {
    pub fn new(options: &'a CountOptions, unwanted: &'a WordSet, file: Option<String>) -> Self {
        let totals = Totals { counts: Vec::new(), unwanted, file };
        Self { options, groups: Groups::new(totals, options.memory) }
    }

    /// Has the terms that follow counted under `file`.
    pub fn turn_to(&mut self, file: String, out: &mut Output<'_>) -> Result<()> {
        let totals = self.groups.state();
        if totals.file.as_ref() == Some(&file) {
            return Ok(());
        }
        // A new table, since emptying a large one for each small file would take long.
        let next = Self::new(self.options, totals.unwanted, Some(file));
        std::mem::replace(self, next).flush(out)
    }

    pub fn add_all(&mut self, terms: Texts<'_>, out: &mut Output<'_>) -> Result<()> {
        if self.options.no_combine {
            return terms.iter().try_for_each(|term| self.groups.state().write(Key(term), 1, out));
        }
        self.groups.add_all(terms, out, |totals, groups| {
            groups.iter().for_each(|&group| totals.counts[group as usize] += 1);
            Ok(())
        })
    }

    pub fn flush(mut self, out: &mut Output<'_>) -> Result<()> {
        self.groups.flush(out)
    }
}

impl Totals<'_> {
    fn write(&self, term: Key<'_>, count: u64, out: &mut Output<'_>) -> Result<()> {
        match &self.file {
            _ if self.unwanted.contains(term.as_bytes()) => Ok(()),
            Some(file) => out.pair((term, file), count),
            None => out.pair(term, count),
        }
    }
}

impl Accumulator for Totals<'_> {
    fn grow(&mut self, groups: usize, expected: usize) {
        grow_column(&mut self.counts, groups, expected, || 0);
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.counts)
    }

    fn write_partials(&mut self, group: usize, partials: &mut Partials<'_, '_>) -> Result<()> {
        self.write(partials.key, self.counts[group], partials.out)
    }

    fn clear(&mut self) {
        self.counts = Vec::new();
    }
}
