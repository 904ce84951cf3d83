//! A job's output folder: of two jobs exactly one gets it, and neither harms the other's files.
//!
//! Hadoop checks that the folder is free only when it accepts a job, and makes it much later.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use tabmill::engine::streaming::property;

use super::fs::{FileSystem, Scratch};
use super::quoting::{literal_name, no_leading_dash, text};
use crate::cleanup::to_be_made;
use crate::local::input::Volume;
use crate::{Error, Job, Result};

/// The file systems that rename a folder in one step. Any other may copy it, file by file.
const RENAME_AT_ONCE: [&str; 6] = ["file", "hdfs", "maprfs", "swebhdfs", "viewfs", "webhdfs"];

/// How long a later claim is given to be withdrawn.
const CLAIM_PATIENCE: Duration = Duration::from_secs(30);

/// The way in which a job's files get to the folder that was asked for.
pub enum OutputRoute<'a> {
    /// The job fills a hidden folder beside it, which is then renamed.
    Staged { target: String, staging: Scratch<'a> },
    /// The job writes in place, as a rename would be a copy. A hidden folder beside it keeps
    /// other jobs away.
    Claimed { target: String, claim: Scratch<'a> },
}

impl<'a> OutputRoute<'a> {
    /// Points the job at the folder that it may fill. `None` if its output is not ours to manage.
    pub fn arrange(job: &mut Job, file_system: &'a FileSystem<'a>) -> Result<Option<Self>> {
        let Some(output) = job.output.as_ref().filter(|_| writes_files(job)) else {
            return Ok(None);
        };
        let target = no_leading_dash(text(to_be_made(output)?)?);
        let place = file_system.look_up(&target)?;
        if place.exists {
            return Err(Error::output_exists(&target));
        }
        let (parent, name) = parent_and_name(&target);
        if RENAME_AT_ONCE.contains(&place.scheme.as_str()) {
            let folder = format!("{parent}.tabmill-{:016x}", fastrand::u64(..));
            let staging = file_system.scratch_at(folder);
            job.output = Some(staging.folder().into());
            return Ok(Some(Self::Staged { target, staging }));
        }
        let claim = claim(&target, &format!("{parent}.{name}.tabmill-"), file_system)?;
        Ok(Some(Self::Claimed { target, claim }))
    }

    /// Makes the result of a job that succeeded appear.
    pub fn commit(self, file_system: &FileSystem<'_>) -> Result<()> {
        let Self::Staged { target, staging } = self else {
            return Ok(());
        };
        let staging = staging.keep();
        match rename(&staging, &target, file_system) {
            Ok(true) => Ok(()),
            Ok(false) => Err(Error::output_exists(&target)),
            Err(error) => Err(Error::Failed(format!(
                "the job succeeded, but its result may still be in {staging}: {error}"
            ))),
        }
    }

    /// Clears up after a job that ran and has stopped. Returns a note on what has to stay.
    pub fn discard(self, file_system: &FileSystem<'_>) -> Option<String> {
        match self {
            Self::Staged { mut staging, .. } => {
                staging.mark_used();
                None
            }
            // Any program may have put files there, so only an empty folder is surely ours.
            Self::Claimed { target, claim: _held } => {
                let _ = file_system.run(&["-rmdir", &literal_name(&target)], "remove the output");
                file_system.look_up(&target).is_ok_and(|place| place.exists).then(|| {
                    format!("{target} may hold unfinished output; remove it before the next run.")
                })
            }
        }
    }

    /// Leaves everything to a job that may still be running. Returns a note that says so.
    pub fn leave(self) -> String {
        match self {
            Self::Staged { target, staging } => format!(
                "The job may still be writing to {}; if _SUCCESS appears there, rename it to {target}.",
                staging.keep()
            ),
            Self::Claimed { target, claim } => format!(
                "The job may still be writing to {target}; when it has ended, remove {}.",
                claim.keep()
            ),
        }
    }
}

/// An output format of the user's own may write anywhere, or add to a folder that exists.
fn writes_files(job: &Job) -> bool {
    let flagged = job.streaming_args.windows(2).filter(|pair| pair[0] == "-outputformat");
    let set =
        [property::OUTPUT_FORMAT, "mapreduce.job.outputformat.class"].map(|name| job.setting(name));
    flagged.map(|pair| &*pair[1]).chain(set.into_iter().flatten()).all(|class| {
        let name = class.trim_prefix("org.apache.hadoop.mapred.");
        matches!(name, "TextOutputFormat" | "SequenceFileOutputFormat" | "MapFileOutputFormat")
    })
}

/// Cuts a path after the slash before its last name.
fn parent_and_name(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// Renames `staging` and returns true, or removes it if `target` has been taken.
fn rename(staging: &str, target: &str, file_system: &FileSystem<'_>) -> Result<bool> {
    let lose = || file_system.remove(staging).map(|_| false);
    let rename = |volume: &dyn Volume, from: &Path| {
        volume.rename(from, &from.with_file_name(parent_and_name(target).1))
    };
    if file_system.directly(staging, rename).is_some() {
        return Ok(true);
    }
    if file_system.directly(target, |volume, path| volume.exists(path)) == Some(true) {
        return lose();
    }
    match file_system.run(&["-mv", &literal_name(staging), &literal_name(target)], "rename it") {
        // Given a folder that exists, Hadoop moves ours into it, where its name keeps it hidden.
        Ok(_) => Ok(!file_system.remove(&format!("{target}/{}", parent_and_name(staging).1))?),
        Err(_) if file_system.look_up(target)?.exists && file_system.look_up(staging)?.exists => {
            lose()
        }
        Err(error) => Err(error),
    }
}

/// Wins the right to write `target`, with no help from an atomic operation.
///
/// Each job makes a folder whose name starts with `prefix`, and then lists them all, so of any two
/// at least one sees the other. A job goes ahead only when it sees itself alone, and withdraws
/// when it sees an earlier one.
fn claim<'a>(target: &str, prefix: &str, file_system: &'a FileSystem<'a>) -> Result<Scratch<'a>> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    let ticket = format!("{now:012x}{:08x}", fastrand::u32(..));
    let mut claim = file_system.scratch_at(format!("{prefix}{ticket}"));
    claim.make()?;
    let deadline = Instant::now() + CLAIM_PATIENCE;
    loop {
        let claims = file_system.matches(&[format!("{}*", literal_name(prefix))])?;
        let tickets = claims.iter().filter_map(|claim| claim.path.rsplit('-').next());
        let Some(rival) = tickets.filter(|&other| other != ticket).min() else {
            return Ok(claim);
        };
        if rival < ticket.as_str() || Instant::now() > deadline {
            return Err(Error::Failed(format!(
                "another job is writing {target}; choose another folder, or if that job is gone, remove {prefix}{rival}"
            )));
        }
        thread::sleep(Duration::from_secs(1));
    }
}
