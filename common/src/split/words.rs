//! Words: runs of bytes between separators.

use fearless_simd::Simd;

use crate::Text;
use crate::simd::{self, ByteScan, Chunk, Marks, Positions, WINDOW};
use crate::text::Texts;

/// What separates words in Hadoop's WordCount.
const BLANKS: [u8; 5] = *b" \t\n\r\x0c";

/// The bytes that separate words: space, TAB, LF, CR, FF, and any that are added.
#[derive(Clone, Debug, Default)]
pub struct Separators {
    added: Vec<u8>,
}

impl Separators {
    /// The blanks and `bytes`.
    pub fn with(bytes: impl IntoIterator<Item = u8>) -> Self {
        Self { added: bytes.into_iter().collect() }
    }

    pub(crate) fn contains(&self, byte: u8) -> bool {
        BLANKS.contains(&byte) || self.added.contains(&byte)
    }

    /// The length of the words in `bytes` that are surely complete.
    pub(crate) fn whole_words(&self, bytes: &[u8]) -> usize {
        bytes.iter().rposition(|&byte| self.contains(byte)).map_or(0, |end| end + 1)
    }

    /// The bytes of `chunk` that belong to words.
    #[inline(always)]
    fn letters<S: Simd>(&self, chunk: Chunk<S>) -> u64 {
        let mut separators = chunk.any_of(BLANKS);
        for &byte in &self.added {
            separators |= chunk.equal(byte);
        }
        !separators & chunk.valid
    }
}

/// Finds words a batch at a time.
pub struct WordSplitter {
    separators: Separators,
    edges: Box<Positions>,
}

impl WordSplitter {
    /// A splitter that cuts at `separators`.
    pub fn new(separators: Separators) -> Self {
        Self { separators, edges: simd::positions() }
    }

    /// Hands `each` all the words of `bytes`, in order. No word may be 4 GiB long.
    pub fn split<E>(
        &mut self,
        mut bytes: &[u8],
        mut each: impl FnMut(Texts<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        while !bytes.is_empty() {
            let (edges, used) = self.find_edges(bytes);
            each(Texts { buffer: bytes, spans: self.edges[..edges].as_chunks().0 })?;
            bytes = &bytes[used..];
        }
        Ok(())
    }

    /// Notes where each word that starts in the first window starts and ends. Returns the number of
    /// these edges, and of the bytes that they cover.
    fn find_edges(&mut self, bytes: &[u8]) -> (usize, usize) {
        struct Edges<'a> {
            marks: Marks<'a>,
            separators: &'a Separators,
            after_letter: bool,
        }
        impl ByteScan for Edges<'_> {
            #[inline(always)]
            fn chunk<S: Simd>(&mut self, chunk: Chunk<S>) {
                let letters = self.separators.letters(chunk);
                let edges = letters ^ chunk.after(letters, &mut self.after_letter);
                self.marks.push::<28, S>(chunk, edges);
            }
        }
        let (window, rest) = bytes.split_at(bytes.len().min(WINDOW));
        let marks = Marks::new(&mut self.edges[..], 0);
        let edges = Edges { marks, separators: &self.separators, after_letter: false };
        let found = simd::scan(window, edges).marks.len;
        if found % 2 == 0 {
            return (found, window.len());
        }
        let overhang = rest.iter().position(|&byte| self.separators.contains(byte));
        let end = window.len() + overhang.unwrap_or(rest.len());
        self.edges[found] = end as u32;
        (found + 1, end)
    }
}

/// Counts the words and line ends of bytes that arrive in arbitrary pieces.
#[derive(Default)]
pub(crate) struct WordCounter {
    pub words: u64,
    pub line_ends: u64,
    after_letter: bool,
    after_cr: bool,
}

impl ByteScan for WordCounter {
    #[inline(always)]
    fn chunk<S: Simd>(&mut self, chunk: Chunk<S>) {
        let letters = !chunk.any_of(BLANKS) & chunk.valid;
        self.words +=
            u64::from((letters & !chunk.after(letters, &mut self.after_letter)).count_ones());
        self.line_ends += u64::from(chunk.line_ends(&mut self.after_cr).count_ones());
    }
}

/// The words of one line. It is too short to pay for choosing an instruction set, so this uses the
/// one that every CPU of its kind has.
#[inline]
pub(crate) fn words_of(text: Text<'_>) -> impl Iterator<Item = Text<'_>> {
    // The edges not yet used, of the 64 bytes before `scanned`.
    let (mut edges, mut scanned, mut after_letter) = (0u64, 0, false);
    let mut next_edge = move || {
        while edges == 0 {
            if scanned >= text.len() {
                return None;
            }
            let rest = text.slice(scanned..text.len());
            let letters =
                !simd::any_of(rest.peek::<64>(), BLANKS) & u64::MAX >> (64 - rest.len().min(64));
            edges = letters ^ (letters << 1 | u64::from(after_letter));
            (scanned, after_letter) = (scanned + 64, letters >> 63 == 1);
        }
        let edge = scanned - 64 + edges.trailing_zeros() as usize;
        edges &= edges - 1;
        Some(edge)
    };
    std::iter::from_fn(move || Some(text.slice(next_edge()?..next_edge().unwrap_or(text.len()))))
}
