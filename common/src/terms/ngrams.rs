//! Runs of neighbouring words.
//!
//! The words are copied once, each followed by a space. Every n-gram is a span of that copy.

use crate::{Error, Result, Text, Texts};

/// With a batch on top, an offset still fits in 32 bits.
const LONGEST_NGRAM: usize = 1 << 30;

pub(super) struct Ngrams {
    n: usize,
    text: Vec<u8>,
    /// Where the words of the line at hand start.
    starts: Vec<u32>,
    found: Vec<[u32; 2]>,
}

impl Ngrams {
    pub fn new(n: usize) -> Self {
        Self { n, text: Vec::new(), starts: Vec::new(), found: Vec::new() }
    }

    /// Forgets all but the words that can still start an n-gram.
    pub fn begin_batch(&mut self) -> Result<()> {
        self.found.clear();
        self.starts.drain(..self.starts.len().saturating_sub(self.n - 1));
        let used = self.starts.first().copied().unwrap_or(self.text.len() as u32);
        self.text.drain(..used as usize);
        self.starts.iter_mut().for_each(|start| *start -= used);
        if self.text.len() > LONGEST_NGRAM {
            return Err(Error::fatal("an n-gram is longer than the limit of 1 GiB; lower --ngram"));
        }
        Ok(())
    }

    #[inline]
    pub fn push(&mut self, word: Text<'_>) {
        self.starts.push(self.text.len() as u32);
        word.append_to(&mut self.text);
        if let Some(first) = self.starts.len().checked_sub(self.n) {
            self.found.push([self.starts[first], self.text.len() as u32]);
        }
        self.text.push(b' ');
    }

    pub fn end_line(&mut self) {
        self.starts.clear();
    }

    /// The n-grams that have ended since the batch began.
    pub fn batch(&self) -> Texts<'_> {
        Texts { buffer: &self.text, spans: &self.found }
    }
}
