//! The checks that need all of the input: how much was skipped, and JSON paths that no record has.
//!
//! A task sees only its share, so it counts what it saw. The verdict comes from the counters of the
//! whole job, and so is the same however the job is split. A task outside a job judges its own.

use std::sync::{Mutex, PoisonError};

use super::bad_records::BadRecords;
use crate::job::Counters;
use crate::{Error, Output, Result};

/// The counter of the bad records that `--max-bad` let a task skip, as group and name.
pub const SKIPPED_RECORDS: (&str, &str) = ("tabmill", "Bad records skipped");

/// The counters in [`Review::COUNTERS`] are this one, `COLUMN lacks PATH` and `COLUMN has PATH`.
const RECORDS: &str = "records";

/// Hadoop fails a job that has too many counters, so only this many columns are reviewed.
pub(super) const REVIEWED_COLUMNS: usize = 32;

/// What stands between the count and the example where a task logs its bad records.
const SKIPPED_THE_FIRST: &str = " bad record(s); the first: ";

/// A JSON path that none of a task's records has.
pub(super) struct AbsentPath {
    pub column: usize,
    pub path: String,
    /// A path that is spelt nearly the same, and that some record has.
    pub near: Option<String>,
}

/// Judges a job by what its tasks found in their rows.
#[derive(Debug, Default)]
pub struct Review {
    max_bad: Option<u64>,
    /// The records that earlier jobs of the same command have skipped.
    skipped_before: u64,
    example: Mutex<Option<String>>,
}

impl Review {
    /// The group of counters that is meant for the review, rather than for people.
    pub const COUNTERS: &str = "tabmill review";

    /// A review that lets the tasks skip `max_bad` records between them, or each its own number.
    pub fn new(max_bad: Option<u64>) -> Self {
        Self { max_bad, ..Self::default() }
    }

    /// The same for a job that follows others, which have skipped so many records already.
    #[must_use]
    pub fn after_skipping(self, skipped_before: u64) -> Self {
        Self { skipped_before, ..self }
    }

    /// Takes a line of a task's log if it tells of skipped records, which the verdict sums up.
    pub fn takes(&self, line: &str) -> bool {
        let told =
            line.strip_prefix("skipped ").and_then(|line| line.split_once(SKIPPED_THE_FIRST));
        let Some((_, example)) = told else { return false };
        // An example starts with its place. Of two in one file, this keeps the earlier line.
        let rank = |example: &str| (example.find(": "), example.to_owned());
        let mut kept = self.example.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.as_deref().is_none_or(|kept| rank(example) < rank(kept)) {
            *kept = Some(example.to_owned());
        }
        true
    }

    /// Fails if the job's result would mislead. Otherwise returns what its user should be told.
    pub fn verdict(&self, counters: &Counters) -> Result<Vec<String>> {
        let records = counters.get(Self::COUNTERS, RECORDS);
        let skipped = counters.get(SKIPPED_RECORDS.0, SKIPPED_RECORDS.1);
        let mut notes = Vec::new();
        if skipped > 0 {
            notes.push(self.judge_skipping(skipped.unsigned_abs(), records.unsigned_abs())?);
        }
        let findings = counters.iter().filter(|&(group, ..)| group == Self::COUNTERS);
        let findings: Vec<_> = findings.map(|(_, name, total)| (name, total)).collect();
        for (name, _) in findings.iter().filter(|&&(_, total)| total == records) {
            let Some((column, path)) = name.split_once(" lacks ") else { continue };
            let near = |&(name, _): &(&str, _)| {
                Some(name.strip_prefix(column)?.strip_prefix(" has ")?.to_owned())
            };
            if let Some(near) = findings.iter().find_map(near) {
                return Err(Error::fatal(format!(
                    "no record has `{path}`; did you mean `{near}`?"
                )));
            }
            notes.push(format!("no record has `{path}`, so it is missing in every row"));
        }
        notes.dedup();
        Ok(notes)
    }

    fn judge_skipping(&self, skipped: u64, records: u64) -> Result<String> {
        let example = self.example.lock().unwrap_or_else(PoisonError::into_inner);
        let first = example.iter().flat_map(|example| ["; the first: ", example]);
        let first: String = first.collect();
        let total = skipped + self.skipped_before;
        match self.max_bad {
            Some(limit) if total > limit => Err(Error::fatal(format!(
                "the input has {total} bad records; that is more than --max-bad {limit}{first}"
            ))),
            _ if 2 * skipped > records => Err(Error::fatal(format!(
                "{skipped} of the {records} records would be skipped as bad, and --max-bad \
                 never skips more than it keeps{first}"
            ))),
            _ => Ok(format!("skipped {skipped} bad record(s){first}")),
        }
    }
}

/// Ends a task's reading of rows: tells the job what it found, or judges that if there is no job.
/// `absent` is for JSON only.
pub(super) fn report(
    bad: BadRecords,
    absent: Option<Vec<AbsentPath>>,
    out: &mut Output<'_>,
) -> Result<()> {
    let (records, mut counters) = (bad.read as i64, Counters::default());
    if records == 0 || bad.allowed == 0 && absent.is_none() {
        return Ok(());
    }
    counters.add(Review::COUNTERS, RECORDS, records);
    for AbsentPath { column, path, near } in absent.into_iter().flatten() {
        counters.add(Review::COUNTERS, &format!("{column} lacks {path}"), records);
        if let Some(near) = near {
            counters.add(Review::COUNTERS, &format!("{column} has {near}"), 1);
        }
    }
    if bad.skipped > 0 {
        counters.add(SKIPPED_RECORDS.0, SKIPPED_RECORDS.1, bad.skipped as i64);
    }
    counters.iter().for_each(|(group, name, total)| out.counter(group, name, total));

    let example = bad.first.map(|first| first.to_string());
    let notes = if out.job().embedded || out.job().in_hadoop() {
        let told =
            example.map(|first| format!("skipped {}{SKIPPED_THE_FIRST}{first}", bad.skipped));
        told.into_iter().collect()
    } else {
        Review { example: example.into(), ..Review::default() }.verdict(&counters)?
    };
    notes.iter().for_each(|note| out.log(note));
    Ok(())
}
