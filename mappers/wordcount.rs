//! `wordcount-mapper`: prints `word TAB count`.

use std::process::ExitCode;

use clap::Parser;
use tabmill::split::WordRules;
use tabmill::{CountOptions, Input, Output, Result, Task, WordCounts};

/// Prints `word TAB count`. A word is a run of bytes other than space, TAB, LF, CR and FF
#[derive(Clone, Parser)]
#[command(name = "wordcount-mapper", version)]
#[command(after_help = "Example: wordcount-mapper book.txt | LC_ALL=C sort | count-reducer")]
pub struct WordcountMapper {
    /// Fold words to Unicode lower case
    #[arg(long)]
    lowercase: bool,

    /// Also split at each of these characters; \x01 and \\ are escapes
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true, value_parser = tabmill::parse_escapes)]
    split_on: Option<String>,

    /// Keep only Unicode words (UAX 29), which drops punctuation
    #[arg(long)]
    unicode_words: bool,

    #[command(flatten)]
    counting: CountOptions,
}

impl Task for WordcountMapper {
    fn run(self, input: Input, out: &mut Output) -> Result<()> {
        let rules = WordRules {
            split_on: self.split_on.unwrap_or_default().chars().collect(),
            unicode_words: self.unicode_words,
            lowercase: self.lowercase,
        };
        let separators = rules.separators();
        let mut counts = WordCounts::new(rules, &self.counting);
        input.words(&separators, |words| counts.add_all(words, out))?;
        counts.flush(out)
    }
}

fn main() -> ExitCode {
    tabmill::main::<WordcountMapper>()
}
