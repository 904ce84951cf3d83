//! Runs of neighbouring words.
//!
//! The words are copied once, each followed by a space. Every n-gram is a span of that copy.

use super::lexicon::Lexicon;
use crate::tally::WordKeys;
use crate::text::Texts;
use crate::{Error, Result, Text};

/// With a batch on top, an offset still fits in 32 bits.
const LONGEST_NGRAM: usize = 1 << 30;

/// Makes n-grams of the spellings that a splitter finds.
pub(super) struct Ngrams {
    /// `None` if every spelling is a word as it is.
    lexicon: Option<Lexicon>,
    line: LineWords,
}

impl Ngrams {
    /// N-grams of the words that `keys` make. `memory` is for remembering those.
    pub fn new(n: usize, keys: WordKeys, memory: usize) -> Self {
        let lexicon = keys.differ_from_spellings().then(|| Lexicon::new(keys, memory));
        Self { lexicon, line: LineWords { n, ..LineWords::default() } }
    }

    /// The n-grams whose last word is in this batch, which is of the block of `ends`.
    pub fn ending_in(
        &mut self,
        spellings: Texts<'_>,
        ends: &mut LineEnds<'_>,
    ) -> Result<Texts<'_>> {
        let Self { lexicon, line } = self;
        if let Some(lexicon) = lexicon {
            lexicon.look_up(spellings)?;
        }
        line.begin_batch()?;
        for (index, spelling) in spellings.iter().enumerate() {
            if ends.pass_to(spelling.offset_in(ends.block)) {
                line.starts.clear();
            }
            match lexicon {
                Some(lexicon) => lexicon.words_of(index).iter().for_each(|word| line.push(word)),
                None => line.push(spelling),
            }
        }
        Ok(Texts { buffer: &line.text, spans: &line.found })
    }

    pub fn end_line(&mut self) {
        self.line.starts.clear();
    }
}

#[derive(Default)]
struct LineWords {
    n: usize,
    text: Vec<u8>,
    /// Where the words of the line at hand start.
    starts: Vec<u32>,
    /// The n-grams that have ended since the batch began.
    found: Vec<[u32; 2]>,
}

impl LineWords {
    /// Forgets all but the words that can still start an n-gram.
    fn begin_batch(&mut self) -> Result<()> {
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
    fn push(&mut self, word: Text<'_>) {
        self.starts.push(self.text.len() as u32);
        word.append_to(&mut self.text);
        if let Some(first) = self.starts.len().checked_sub(self.n) {
            self.found.push([self.starts[first], self.text.len() as u32]);
        }
        self.text.push(b' ');
    }
}

/// Walks the line ends of a block, beside its words.
pub(super) struct LineEnds<'b> {
    block: &'b [u8],
    /// The first that has not been passed, or else the block's length.
    next: usize,
}

impl<'b> LineEnds<'b> {
    pub fn new(block: &'b [u8]) -> Self {
        Self { block, next: Self::first_from(0, block) }
    }

    /// Moves on to `offset`, and says whether a line ended on the way.
    fn pass_to(&mut self, offset: usize) -> bool {
        let passed = self.next < offset;
        if passed {
            self.next = Self::first_from(offset, self.block);
        }
        passed
    }

    pub fn any_left(&self) -> bool {
        self.next < self.block.len()
    }

    fn first_from(offset: usize, block: &[u8]) -> usize {
        memchr::memchr2(b'\n', b'\r', &block[offset..]).map_or(block.len(), |end| offset + end)
    }
}
