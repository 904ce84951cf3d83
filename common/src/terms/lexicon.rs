//! Remembers what the word rules make of each spelling, since that costs far more than a look-up.

use crate::Result;
use crate::tally::{KeyTable, WordKeys};
use crate::text::Texts;

/// Beyond this, it holds only spellings that are too rare to pay for their cache misses.
const MOST_MEMORY: usize = 32 << 20;

pub(super) struct Lexicon {
    keys: WordKeys,
    memory: usize,
    spellings: KeyTable,
    /// The words of spelling number `n` are `words[bounds[n]..bounds[n + 1]]`, as spans of `text`.
    bounds: Vec<u32>,
    words: Vec<[u32; 2]>,
    text: Vec<u8>,
    /// The number of each spelling of the last batch.
    numbers: Vec<u32>,
}

impl Lexicon {
    /// A lexicon that starts anew when it outgrows `memory`.
    pub fn new(keys: WordKeys, memory: usize) -> Self {
        let memory = memory.min(MOST_MEMORY);
        Self {
            keys,
            memory,
            spellings: KeyTable::new(memory),
            bounds: vec![0],
            words: Vec::new(),
            text: Vec::new(),
            numbers: Vec::new(),
        }
    }

    /// Finds the words of a batch of spellings.
    pub fn look_up(&mut self, spellings: Texts<'_>) -> Result<()> {
        let spans = size_of_val(&*self.bounds) + size_of_val(&*self.words);
        if self.spellings.bytes() + spans + self.text.len() > self.memory {
            *self = Self::new(std::mem::take(&mut self.keys), self.memory);
        }
        let known = self.spellings.len();
        self.spellings.number_all(spellings, &mut self.numbers);
        for new in known..self.spellings.len() {
            self.keys.of(self.spellings.key(new), |key| {
                let start = self.text.len();
                key.word.append_to(&mut self.text);
                self.words.push([start as u32, self.text.len() as u32]);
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
}
