//! `regex-mapper`: prints `match TAB count`.

use std::process::ExitCode;

use clap::Parser;
use tabmill::options::{CountOptions, MatchOptions};
use tabmill::pattern::Pattern;
use tabmill::{Counts, Input, Output, Result, Task};

/// Prints `match TAB count` for a regular expression. A match never spans lines
#[derive(Clone, Parser)]
#[command(name = "regex-mapper", version)]
#[command(
    after_help = "Example: regex-mapper '[A-Z][a-z]+' book.txt | LC_ALL=C sort | count-reducer"
)]
pub struct RegexMapper {
    /// What to look for.
    #[command(flatten)]
    pub search: MatchOptions,

    /// How matches are added up.
    #[command(flatten)]
    pub counting: CountOptions,
}

impl Task for RegexMapper {
    fn run(self, input: Input, out: &mut Output) -> Result<()> {
        let mut pattern = Pattern::new(&self.search.pattern, self.search.ignore_case)?;
        let group = pattern.group(&self.search.group)?;
        let mut counts = Counts::new(&self.counting);
        input.matches(&mut pattern, group, out, |found, out| counts.add(found, out))?;
        counts.flush(out)
    }
}

fn main() -> ExitCode {
    tabmill::main::<RegexMapper>()
}
