//! `wordcount-mapper`: prints `word TAB count`.

use std::process::ExitCode;

use clap::Parser;
use tabmill::options::{CountOptions, TermOptions};
use tabmill::split::WordRules;
use tabmill::{Input, Output, Result, Task, WordCounts};

/// Prints `word TAB count`. A word is a run of bytes other than space, TAB, LF, CR and FF
#[derive(Clone, Parser)]
#[command(name = "wordcount-mapper", version)]
#[command(after_help = "Example: wordcount-mapper book.txt | LC_ALL=C sort | count-reducer")]
pub struct WordcountMapper {
    /// What counts as a word.
    #[command(flatten)]
    pub rules: WordRules,

    /// N-grams, stop words and counts by file.
    #[command(flatten)]
    pub terms: TermOptions,

    /// How words are added up.
    #[command(flatten)]
    pub counting: CountOptions,
}

impl Task for WordcountMapper {
    fn run(self, input: Input, out: &mut Output) -> Result<()> {
        if !self.terms.are_plain_words() {
            return input.count_terms(&self.rules, &self.terms, &self.counting, out);
        }
        let separators = self.rules.separators();
        let mut counts = WordCounts::new(self.rules, &self.counting);
        input.words(&separators, |words| counts.add_all(words, out))?;
        counts.flush(out)
    }
}

fn main() -> ExitCode {
    tabmill::main::<WordcountMapper>()
}
