//! Counting more than plain words: n-grams, without stop words, and file by file.
//!
//! ```text
//! spellings -> Lexicon: the words that the rules make of each -> Ngrams -> TermCounts -> lines
//! ```
//!
//! The steps in the middle are left out unless an option needs them.

mod counts;
mod lexicon;
mod ngrams;
mod options;

use self::counts::TermCounts;
use self::lexicon::{Lexicon, WordSet, word_set};
use self::ngrams::Ngrams;
pub use self::options::TermOptions;
use crate::split::{WordRules, WordSplitter};
use crate::streaming::{property, uri};
use crate::{CountOptions, Error, Input, Job, Output, Result, Texts};

impl Input<'_> {
    /// Prints `term TAB count`, or `term TAB file TAB count`, for the `terms` that are made of
    /// words under these `rules`. A line may be of any length.
    pub fn count_terms(
        self,
        rules: &WordRules,
        terms: &TermOptions,
        counting: &CountOptions,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let stop_words = word_set(terms.stop_words.as_deref().unwrap_or_default(), rules)?;
        let ngrams = (terms.ngram.get() > 1).then(|| Ngrams::new(terms.ngram.get().into()));
        // It is cheaper to drop a word once it has been counted, but too late for an n-gram.
        let (dropped_first, dropped_last) = match ngrams {
            Some(_) => (stop_words, WordSet::default()),
            None => (WordSet::default(), stop_words),
        };
        let memory = out.budget().allow(counting.memory);
        let lexicon = (rules.refines() || !dropped_first.is_empty())
            .then(|| Lexicon::new(rules, dropped_first, memory / 8));
        let mut finder = TermFinder { lexicon, ngrams };
        let mut counts = TermCounts::new(counting, &dropped_last, None);

        let separators = rules.separators();
        let mut splitter = WordSplitter::new(separators.clone());
        self.each_named_source(out, |blocks, out| {
            if terms.per_file {
                counts.turn_to(file_name(out.job())?, out)?;
            }
            while blocks.next_units("word", |bytes| separators.whole_words(bytes))? {
                let mut line_ends = LineEnds::new(blocks.block());
                splitter.split(blocks.block(), |spellings| {
                    counts.add_all(finder.terms(spellings, &mut line_ends)?, out)
                })?;
                if finder.ngrams.is_some() && line_ends.any_left() {
                    finder.end_line();
                }
            }
            finder.end_line();
            Ok(())
        })?;
        counts.flush(out)
    }
}

/// Makes terms of what the splitter has found.
struct TermFinder<'r> {
    lexicon: Option<Lexicon<'r>>,
    ngrams: Option<Ngrams>,
}

impl TermFinder<'_> {
    fn terms<'t>(&'t mut self, spellings: Texts<'t>, ends: &mut LineEnds<'_>) -> Result<Texts<'t>> {
        if let Some(lexicon) = &mut self.lexicon {
            lexicon.look_up(spellings)?;
        }
        let Some(ngrams) = &mut self.ngrams else {
            return Ok(self.lexicon.as_mut().map_or(spellings, Lexicon::all_words));
        };
        ngrams.begin_batch()?;
        for (index, spelling) in spellings.iter().enumerate() {
            if ends.pass_to(spelling.offset_in(ends.block)) {
                ngrams.end_line();
            }
            match &self.lexicon {
                Some(lexicon) => lexicon.words_of(index).iter().for_each(|word| ngrams.push(word)),
                None => ngrams.push(spelling),
            }
        }
        Ok(ngrams.batch())
    }

    fn end_line(&mut self) {
        self.ngrams.iter_mut().for_each(Ngrams::end_line);
    }
}

/// Walks the line ends of a block, beside its words.
struct LineEnds<'b> {
    block: &'b [u8],
    /// The first that has not been passed, or else the block's length.
    next: usize,
}

impl<'b> LineEnds<'b> {
    fn new(block: &'b [u8]) -> Self {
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

    fn any_left(&self) -> bool {
        self.next < self.block.len()
    }

    fn first_from(offset: usize, block: &[u8]) -> usize {
        memchr::memchr2(b'\n', b'\r', &block[offset..]).map_or(block.len(), |end| offset + end)
    }
}

/// The name of the file at hand. In a job it is the same on every engine.
fn file_name(job: &Job) -> Result<String> {
    if job.setting(property::INPUT_FORMAT).is_some_and(|class| class.contains("Combine")) {
        return Err(Error::fatal(
            "--per-file cannot tell apart the files of a combined split; leave out -inputformat",
        ));
    }
    Ok(match job.setting(property::WORKING_FOLDER) {
        Some(base) => uri::shortest(job.input_file(), &base),
        None => job.input_file().to_owned(),
    })
}
