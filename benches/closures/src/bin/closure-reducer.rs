//! Adds each key's values, on tabmill.

use std::process::ExitCode;

fn main() -> ExitCode {
    tabmill::reduce(|key, values, out| out.pair(key, values.sum()?))
}
