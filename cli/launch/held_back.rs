//! Keeps a local job's result to itself until the job has passed.

use std::io::{self, Seek, Write};

use tabmill_launcher::{Error, Outcome, Result};

/// Writes to `out` what `run` has written, if it succeeds.
pub fn hold_back(
    out: &mut dyn Write,
    run: impl FnOnce(&mut dyn Write) -> Result<Outcome>,
) -> Result<Outcome> {
    let mut held_back = tempfile::spooled_tempfile(1 << 20);
    let outcome = run(&mut held_back).map_err(|error| match error {
        Error::Write(cause) => {
            let action =
                "cannot hold the result back for --max-bad (set TMPDIR to use another folder)";
            Error::Io { action: action.into(), cause }
        }
        other => other,
    })?;
    held_back.rewind().and_then(|()| io::copy(&mut held_back, out)).map_err(Error::Write)?;
    Ok(outcome)
}
