//! `--max-bad`: counts the records that a task reads, and those that it skips.

use crate::{Error, Result};

pub(super) struct BadRecords {
    pub allowed: u64,
    /// All records, good and bad, whether or not they meet the conditions.
    pub read: u64,
    pub skipped: u64,
    pub first: Option<Error>,
}

impl BadRecords {
    pub fn new(allowed: u64) -> Self {
        Self { allowed, read: 0, skipped: 0, first: None }
    }

    /// Accounts for a batch of `records`. Its `faults`, each at an offset that `locate`
    /// can name, are passed over as far as `--max-bad` allows.
    pub fn account(
        &mut self,
        mut faults: Vec<(usize, Error)>,
        records: usize,
        locate: impl Fn(Error, usize) -> Error,
    ) -> Result<()> {
        self.read += records as u64;
        faults.sort_by_key(|&(start, _)| start);
        for (start, error) in faults {
            if !error.is_skippable() {
                return Err(locate(error, start));
            }
            if self.skipped == self.allowed {
                return Err(locate(error, start).advise(match self.allowed {
                    0 => "or skip such records with --max-bad N".to_owned(),
                    allowed => format!("that is more bad records than --max-bad {allowed}"),
                }));
            }
            self.skipped += 1;
            self.first.get_or_insert_with(|| locate(error, start));
        }
        Ok(())
    }
}
