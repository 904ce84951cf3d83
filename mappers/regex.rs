//! `regex-mapper`: prints `match TAB count`.

use std::process::ExitCode;

use clap::Parser;
use tabmill::{CountOptions, Counts, Input, Output, Pattern, Result, Task};

/// Prints `match TAB count` for a regular expression. A match never spans lines
#[derive(Clone, Parser)]
#[command(name = "regex-mapper", version)]
#[command(
    after_help = "Example: regex-mapper '[A-Z][a-z]+' book.txt | LC_ALL=C sort | count-reducer"
)]
pub struct RegexMapper {
    /// A regular expression, in the syntax of Rust's regex crate
    pattern: String,

    /// Count this group, by number or name, instead of the whole match
    #[arg(long, value_name = "N", default_value = "0")]
    group: String,

    /// Match letters of either case
    #[arg(long)]
    ignore_case: bool,

    #[command(flatten)]
    counting: CountOptions,
}

impl Task for RegexMapper {
    fn run(self, input: Input, out: &mut Output) -> Result<()> {
        let mut pattern = Pattern::new(&self.pattern, self.ignore_case)?;
        let group = pattern.group(&self.group)?;
        let mut counts = Counts::new(&self.counting);
        input.matches(&mut pattern, group, out, |found, out| counts.add(found, out))?;
        counts.flush(out)
    }
}

fn main() -> ExitCode {
    tabmill::main::<RegexMapper>()
}
