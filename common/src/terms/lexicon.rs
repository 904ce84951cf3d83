//! Remembers what the word rules make of each spelling, since that costs far more than a look-up.

use std::collections::HashSet;

use crate::split::{WordRules, WordSplitter};
use crate::tally::Table;
use crate::{Result, Texts};

/// Beyond this, it holds only spellings that are too rare to pay for their cache misses.
const MOST_MEMORY: usize = 32 << 20;

pub(super) type WordSet = HashSet<Vec<u8>, foldhash::fast::RandomState>;

/// The words that `rules` find in `text`.
pub(super) fn word_set(text: &str, rules: &WordRules) -> Result<WordSet> {
    let mut set = WordSet::default();
    WordSplitter::new(rules.separators()).split(text.as_bytes(), |spellings| {
        spellings.iter().try_for_each(|spelling| {
            rules.refine(spelling, |word| {
                set.insert(word.to_vec());
                Ok(())
            })
        })
    })?;
    Ok(set)
}

pub(super) struct Lexicon<'r> {
    rules: &'r WordRules,
    unwanted: WordSet,
    memory: usize,
    spellings: Table,
    /// The words of spelling number `n` are `words[bounds[n]..bounds[n + 1]]`, as spans of `text`.
    bounds: Vec<u32>,
    words: Vec<[u32; 2]>,
    text: Vec<u8>,
    /// The number of each spelling of the last batch, and all their words.
    numbers: Vec<u32>,
    batch: Vec<[u32; 2]>,
}

impl<'r> Lexicon<'r> {
    /// A lexicon without the `unwanted` words, which starts anew when it outgrows `memory`.
    pub fn new(rules: &'r WordRules, unwanted: WordSet, memory: usize) -> Self {
        let memory = memory.min(MOST_MEMORY);
        Self {
            rules,
            unwanted,
            memory,
            spellings: Table::new(memory),
            bounds: vec![0],
            words: Vec::new(),
            text: Vec::new(),
            numbers: Vec::new(),
            batch: Vec::new(),
        }
    }

    /// Finds the words of a batch of spellings.
    pub fn look_up(&mut self, spellings: Texts<'_>) -> Result<()> {
        let spans = size_of_val(&*self.bounds) + size_of_val(&*self.words);
        if self.spellings.bytes() + spans + self.text.len() > self.memory {
            *self = Self::new(self.rules, std::mem::take(&mut self.unwanted), self.memory);
        }
        let known = self.spellings.len();
        self.spellings.number_all(spellings, &mut self.numbers);
        for new in known..self.spellings.len() {
            self.rules.refine(self.spellings.key(new), |word| {
                if !self.unwanted.contains(word.as_bytes()) {
                    let start = self.text.len();
                    word.append_to(&mut self.text);
                    self.words.push([start as u32, self.text.len() as u32]);
                }
                Ok(())
            })?;
            self.bounds.push(self.words.len() as u32);
        }
        Ok(())
    }

    /// The words of one spelling of the last batch.
    #[inline]
    pub fn words_of(&self, index: usize) -> Texts<'_> {
        let number = self.numbers[index] as usize;
        let words = self.bounds[number] as usize..self.bounds[number + 1] as usize;
        Texts { buffer: &self.text, spans: &self.words[words] }
    }

    /// The words of all the last batch.
    pub fn all_words(&mut self) -> Texts<'_> {
        let mut batch = std::mem::take(&mut self.batch);
        batch.clear();
        for index in 0..self.numbers.len() {
            // There is nearly always one, which is quicker to push than to copy.
            self.words_of(index).spans.iter().for_each(|&word| batch.push(word));
        }
        self.batch = batch;
        Texts { buffer: &self.text, spans: &self.batch }
    }
}
