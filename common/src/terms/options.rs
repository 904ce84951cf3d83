//! What a word count takes for a term.

use std::num::NonZeroU8;

/// What is counted in place of plain words.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "options", derive(clap::Args))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TermOptions {
    /// Count each run of N words within a line, joined by spaces
    #[cfg_attr(feature = "options", arg(long, value_name = "N", default_value = "1", value_parser = length))]
    pub ngram: NonZeroU8,

    /// Leave out the words in this file, before n-grams are made
    // It holds the file's text, so that a job's plan carries it to every task.
    #[cfg_attr(feature = "options", arg(long, value_name = "FILE", value_parser = text_of))]
    pub stop_words: Option<String>,

    /// Count in each file apart, and print `word TAB file TAB count`
    #[cfg_attr(feature = "options", arg(long))]
    pub per_file: bool,
}

impl TermOptions {
    /// Whether the terms are just the words.
    pub fn are_plain_words(&self) -> bool {
        self.ngram.get() == 1 && self.stop_words.is_none() && !self.per_file
    }
}

impl Default for TermOptions {
    fn default() -> Self {
        Self { ngram: NonZeroU8::MIN, stop_words: None, per_file: false }
    }
}

#[cfg(feature = "options")]
fn length(text: &str) -> Result<NonZeroU8, &'static str> {
    text.parse().map_err(|_| "expected a number from 1 to 255")
}

/// The words of a file, which is read as any input is.
#[cfg(feature = "options")]
fn text_of(path: &str) -> Result<String, String> {
    let file = crate::input::Source::open(path).map_err(|cause| {
        format!("{cause}; a task in a Hadoop job of your own needs it shipped with -files")
    })?;
    let mut text = String::new();
    let read = crate::Input::from(file).words(&Default::default(), |words| {
        for word in words.iter() {
            text.extend([word.to_str()?, " "]);
        }
        Ok(())
    });
    read.map(|()| text).map_err(|cause| cause.to_string())
}
