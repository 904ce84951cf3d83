//! `wc-reducer`: prints the number of words, lines or bytes.

use std::process::ExitCode;

use clap::Parser;
use tabmill::{Error, Input, Joined, Output, Result, Task};

/// Prints the number of words; or of lines, words and bytes as asked for, in that order
#[derive(Clone, Parser)]
#[command(name = "wc-reducer", version)]
#[command(after_help = "Example: cat-mapper book.txt | wc-reducer --lines --words")]
pub struct WcReducer {
    /// Print the number of lines
    #[arg(long)]
    lines: bool,

    /// Print the number of words
    #[arg(long)]
    words: bool,

    /// Print the number of bytes
    #[arg(long)]
    bytes: bool,
}

impl Task for WcReducer {
    fn run(self, input: Input, out: &mut Output) -> Result<()> {
        let words = self.words || !(self.lines || self.bytes);
        out.job().require_all_records("wc-reducer")?;
        if self.bytes && out.job().in_hadoop() {
            let cause = "--bytes would count new line ends and the tabs that Hadoop adds; use `hadoop fs -du`";
            return Err(Error::fatal(cause));
        }
        if words && out.job().added_separator().is_some_and(|separator| separator != "\t") {
            let cause =
                "the separator would join words; drop -D stream.reduce.input.field.separator";
            return Err(Error::fatal(cause));
        }
        let extent = input.measure()?;
        let figures = [
            self.lines.then_some(extent.lines),
            words.then_some(extent.words),
            self.bytes.then_some(extent.bytes),
        ];
        out.line(Joined(figures.iter().flatten()))
    }
}

fn main() -> ExitCode {
    tabmill::main::<WcReducer>()
}
