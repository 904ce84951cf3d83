//! Counting more than plain words: n-grams, without stop words, and file by file.
//!
//! [`WordCounts`] drops stop words and adds the file once it has counted the spellings, which costs
//! next to nothing. N-grams must be made before that, of words that are already refined.

mod lexicon;
mod ngrams;
mod options;

use self::ngrams::{LineEnds, Ngrams};
pub use self::options::TermOptions;
use crate::split::{WordRules, WordSplitter};
use crate::streaming::{property, uri};
use crate::tally::{CountOptions, WordKeys, WordSet};
use crate::{Error, Input, JobContext, Output, Result, WordCounts};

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
        let stop_words = words_in(terms.stop_words.as_deref().unwrap_or_default(), rules)?;
        let mut keys = WordKeys { rules: rules.clone(), unwanted: stop_words.into(), file: None };
        let for_ngrams = out.budget().allow(counting.memory) / 8;
        let n = terms.ngram.get().into();
        let mut ngrams = (n > 1).then(|| Ngrams::new(n, std::mem::take(&mut keys), for_ngrams));
        let mut counts = WordCounts::under(keys.clone(), counting);

        let separators = rules.separators();
        let mut splitter = WordSplitter::new(separators.clone());
        self.each_named_source(out, |blocks, out| {
            let file = terms.per_file.then(|| file_name(out.job())).transpose()?;
            if file != keys.file {
                counts.flush(out)?;
                keys.file = file;
                counts = WordCounts::under(keys.clone(), counting);
            }
            while blocks.next_units("word", |bytes| separators.whole_words(bytes))? {
                let block = blocks.block();
                let Some(ngrams) = &mut ngrams else {
                    splitter.split(block, |spellings| counts.add_all(spellings, out))?;
                    continue;
                };
                let mut line_ends = LineEnds::new(block);
                splitter.split(block, |spellings| {
                    counts.add_all(ngrams.ending_in(spellings, &mut line_ends)?, out)
                })?;
                if line_ends.any_left() {
                    ngrams.end_line();
                }
            }
            ngrams.iter_mut().for_each(Ngrams::end_line);
            Ok(())
        })?;
        counts.flush(out)
    }
}

/// The words that `rules` find in `text`.
fn words_in(text: &str, rules: &WordRules) -> Result<WordSet> {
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

/// The name of the file at hand. In a job it is the same on every engine.
fn file_name(job: &JobContext) -> Result<String> {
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
