//! `--max-bad` as a bound on a whole job.

use std::io::{self, Seek, Write};

use tabmill::SKIPPED_RECORDS;
use tabmill_launcher::{Counters, Error, Job, Local, Observer, Outcome, Result};

/// Runs a job, and gives its result only if its tasks skip at most `limit` records in all. They
/// share out the input by chance, so a limit for each would pass on one run and fail on the next.
pub fn run_within_limit(
    engine: Local,
    job: &Job,
    limit: u64,
    out: &mut dyn Write,
    observer: Observer<'_>,
) -> Result<Outcome> {
    let check = |counters: &Counters| {
        let skipped = counters.get(SKIPPED_RECORDS.0, SKIPPED_RECORDS.1);
        if skipped.unsigned_abs() > limit {
            return Err(Error::Failed(format!(
                "the input has {skipped} bad records; that is more than --max-bad {limit}"
            )));
        }
        Ok(())
    };
    let mut held_back = tempfile::spooled_tempfile(1 << 20);
    let outcome =
        engine.run_checked(job, &mut held_back, observer, &check).map_err(|error| match error {
            Error::Write(cause) => Error::Io {
                action:
                    "cannot hold the result back for --max-bad (set TMPDIR to use another folder)"
                        .into(),
                cause,
            },
            other => other,
        })?;
    held_back.rewind().and_then(|()| io::copy(&mut held_back, out)).map_err(Error::Write)?;
    Ok(outcome)
}
