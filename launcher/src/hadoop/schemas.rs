//! Settles the schemas of the files that Hadoop will cut. A later split never sees its file's
//! start, and each look at one starts Java, so files that gain little from being cut stay whole.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread;

use tabmill::engine::streaming::{property, uri};
use tabmill::engine::{Binary, Schema, Source};
use tabmill::rows::{Columns, RowOptions};

use super::direct;
use super::fs::FileSystem;
use super::listing::ClusterFile;
use super::quoting::literal_path;
use super::sites::DEFAULT_MAPS;
use crate::local::input::LOCAL_BLOCK;
use crate::preview::preview;
use crate::pruning::{Keep, prune};
use crate::{Job, JobInput, Result};

/// So many files are settled without counting the cost.
const FEW: usize = 8;
/// What a mapper reads in the time that it takes to settle a file.
const COST_OF_SETTLING: u64 = 64 << 20;
/// How many files are settled at once.
const THREADS: usize = 4;

/// See [`Engine::settle`](crate::Engine::settle).
pub fn settle(
    file_system: &FileSystem<'_>,
    job: &mut Job,
    rows: &RowOptions,
    wanted: &Columns,
) -> Result<Option<Arc<Schema>>> {
    if job.inputs.contains(&JobInput::Stdin) {
        job.whole_files = true;
        return Ok(None);
    }
    let encoding = job.encoding;
    let look_at = |ClusterFile { path, size }: &ClusterFile| match file_system.reach(path) {
        _ if *size == 0 => Ok(None),
        Some(file) => file.preview(rows, wanted, encoding),
        None => preview(rows, wanted, path, file_system.open(path)?, encoding),
    };
    file_system.list_once(job);
    let surveyed = direct::survey(job, file_system);
    let all = match &surveyed {
        Some(files) => files.iter().map(ClusterFile::from).collect(),
        None => file_system.list(&job.inputs)?,
    };
    let list = |keep: Keep<'_>| Ok(all.iter().filter(|file| keep(&file.path)).cloned().collect());
    let (files, is_pruned) = prune(rows, wanted, list, look_at)?;
    if is_pruned {
        job.inputs = files.iter().map(|file| JobInput::Flag(literal_path(&file.path))).collect();
        if let Some(mut surveyed) = surveyed {
            let kept: BTreeSet<_> = files.iter().map(|file| &file.path).collect();
            surveyed.retain(|file| kept.contains(&file.name));
            job.keep_listing(&surveyed);
        }
    }
    // Only a mapper can say that there are no rows.
    job.adds_empty_file = files.is_empty() && (is_pruned || job.reducer_count()? > 0);
    // A mapper that opens its file itself also settles it.
    if direct::survey(job, file_system).is_some() {
        job.whole_files |= rows.needs_whole_files();
        return files.iter().find_map(|file| look_at(file).transpose()).transpose();
    }
    // A task knows its file by the path alone, which two file systems could share.
    let origins: BTreeSet<_> = files.iter().map(|file| uri::split(&file.path).0).collect();
    let is_printed_in_order = job.output.is_none() && job.reducer_count()? == 0;
    job.whole_files |= origins.len() > 1 || is_printed_in_order || rows.needs_whole_files();
    let cut = if job.whole_files { Vec::new() } else { choose_cuts(job, &files) };

    let settle = |file: &&ClusterFile| -> Result<()> {
        let head = Source::new(&*file.path, file_system.open(&file.path)?).encoded(encoding);
        rows.settle(wanted, head, file_system.tail(&file.path)?.as_deref())?;
        Ok(())
    };
    thread::scope(|scope| {
        let shares = cut.chunks(cut.len().div_ceil(THREADS).max(1));
        let threads: Vec<_> =
            shares.map(|share| scope.spawn(|| share.iter().try_for_each(settle))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("settling does not panic"))
    })?;

    let first = files.iter().filter(|file| file.size > 0).map(|file| {
        let settled = rows.schemas.as_ref().and_then(|schemas| schemas.get(&file.path));
        settled.map_or_else(|| look_at(file), |schema| Ok(Some(schema)))
    });
    first.take(FEW).find_map(Result::transpose).transpose()
}

/// Returns the files that Hadoop may cut, and makes sure that it cuts no other.
fn choose_cuts<'f>(job: &mut Job, files: &'f [ClusterFile]) -> Vec<&'f ClusterFile> {
    let number = |name| job.setting(name).and_then(|value| value.trim().parse::<u64>().ok());
    let total: u64 = files.iter().map(|file| file.size).sum();
    let least = number(property::MIN_SPLIT).unwrap_or(1);
    // No other file system has smaller blocks.
    let split = (total / number(property::MAPS).unwrap_or(DEFAULT_MAPS).max(1))
        .min(number(property::BLOCK_SIZE).unwrap_or(LOCAL_BLOCK))
        .max(least);

    let can_be_cut =
        |file: &&ClusterFile| matches!(Binary::by_suffix(&file.path), None | Some(Binary::Bzip2));
    let mut files: Vec<_> = files.iter().filter(can_be_cut).collect();
    files.sort_by_key(|file| Reverse(file.size));
    let size = |rank: usize| files.get(rank).map_or(0, |file| file.size);
    let count = match files.partition_point(|file| split_that_holds(file.size) > split) {
        few @ ..=FEW => few,
        // The job lasts about as long as the settling, and then the longest split.
        many => {
            (0..=many).min_by_key(|&cut| cut as u64 * COST_OF_SETTLING + size(cut)).unwrap_or(0)
        }
    };
    if split_that_holds(size(count)) > least {
        job.settings.insert(property::MIN_SPLIT.into(), split_that_holds(size(count)).to_string());
    }
    files.truncate(count);
    files
}

/// The least split size at which a file stays whole: a last split may be a tenth larger.
fn split_that_holds(size: u64) -> u64 {
    size - size / 11 + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    /// How many of the files are cut, and the least split size in MiB.
    fn choice(files: &[(usize, u64, &str)]) -> (usize, u64) {
        let sized = |&(count, size, name): &(usize, u64, &str)| {
            let path = name.to_owned();
            (0..count).map(move |_| ClusterFile { path: path.clone(), size: size * MIB })
        };
        let (mut job, files) = (Job::new(), files.iter().flat_map(sized).collect::<Vec<_>>());
        let count = choose_cuts(&mut job, &files).len();
        (count, job.setting(property::MIN_SPLIT).map_or(0, |size| size.parse().unwrap()) / MIB)
    }

    #[test]
    fn files_are_cut_where_that_saves_more_time_than_it_takes() {
        assert_eq!(choice(&[(1, 5, "a"), (1, 1, "b.gz")]), (1, 0));
        assert_eq!(choice(&[(3, 100, "a"), (1000, 11, "b"), (1, 9000, "c.gz")]), (3, 10));
        assert_eq!(choice(&[(100, 100_000, "a")]), (100, 0));
        assert_eq!(choice(&[(2, 100_000, "a.bz2"), (5000, 1100, "b")]), (2, 1000));
    }
}
