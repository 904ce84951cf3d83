//! A map-only job: prints each number with its square root.

use std::process::ExitCode;

fn main() -> ExitCode {
    tabmill::map_lines(|line, out| out.pair(line, line.parse::<f64>()?.sqrt()))
}
