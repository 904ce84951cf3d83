//! Prints `word TAB 1` for each word, on tabmill.

use std::process::ExitCode;

fn main() -> ExitCode {
    tabmill::map_lines(|line, out| {
        for word in line.words() {
            out.pair(word, 1)?;
        }
        Ok(())
    })
}
