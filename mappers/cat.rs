//! `cat-mapper`: prints its input's lines.

use std::process::ExitCode;

use clap::Parser;
use tabmill::{Input, Output, Result, Task};

/// Prints its input's lines, each ended by LF
#[derive(Clone, Parser)]
#[command(name = "cat-mapper", version)]
#[command(after_help = "Example: cat-mapper book.txt | wc-reducer")]
pub struct CatMapper {}

impl Task for CatMapper {
    fn run(self, input: Input, out: &mut Output) -> Result<()> {
        input.copy_lines(out)
    }
}

fn main() -> ExitCode {
    tabmill::main::<CatMapper>()
}
