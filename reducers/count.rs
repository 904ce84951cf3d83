//! `count-reducer`: prints `key TAB total`.

use std::process::ExitCode;

use clap::Parser;
use tabmill::options::GroupOptions;
use tabmill::{Count, Input, Output, Result, Task, Top};

/// Adds each key's whole numbers and prints `key TAB total`. A key with no value counts as 1
#[derive(Clone, Parser)]
#[command(name = "count-reducer", version)]
#[command(after_help = "Example: wordcount-mapper book.txt | LC_ALL=C sort | count-reducer")]
pub struct CountReducer {
    /// Print only the N largest totals, largest first, ties by key
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,

    /// How keys are found.
    #[command(flatten)]
    pub grouping: GroupOptions,
}

impl Task for CountReducer {
    fn run(self, input: Input, out: &mut Output) -> Result<()> {
        let Some(n) = self.top else {
            return input.groups(&self.grouping, out, |key, values, out| {
                out.pair(key, values.merge_into(Count(0))?)
            });
        };
        out.job().require_all_records("--top")?;
        let mut top = Top::within(n, out.budget());
        input.groups(&self.grouping, out, |key, values, _| {
            let total = values.merge_into(Count(0))?;
            top.offer(key, total, total);
            Ok(())
        })?;
        top.write(out)
    }
}

fn main() -> ExitCode {
    tabmill::main::<CountReducer>()
}
