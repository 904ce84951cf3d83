//! Prints a job's part files as one result.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use tabmill::engine::sort::{Keys, RunWriter};
use tabmill::engine::streaming::{KeyCut, property};

use crate::error::IoContext;
use crate::{Error, Job, Result};

const BUFFER: usize = 64 << 10;

/// The buffers of all the parts that are being merged.
const MERGE_MEMORY: usize = 4 << 20;

/// The number and path of each part file in `folder`, in order.
pub fn list(folder: &Path) -> Result<Vec<(usize, PathBuf)>> {
    let mut parts = Vec::new();
    for entry in fs::read_dir(folder).cannot("read", folder.display())? {
        let entry = entry.cannot("read", folder.display())?;
        if let Some(rest) = entry.file_name().to_string_lossy().strip_prefix("part-") {
            // A cluster can insist on compression.
            let unreadable =
                |_| Error::Failed(format!("part-{rest} is not plain text; give an output folder"));
            parts.push((rest.parse().map_err(unreadable)?, entry.path()));
        }
    }
    parts.sort();
    Ok(parts)
}

/// Prints what the reducers of `job` wrote to `folder`: merged by key, or one part after another if
/// the job has an order of its own. The lines of each part stay in their order.
pub fn print_reduced(job: &Job, folder: &Path, out: &mut dyn Write) -> Result<()> {
    let parts = list(folder)?;
    let has_own_order =
        job.setting(property::COMPARATOR).is_some() && job.setting(property::SORTS_LINES).is_none();
    if parts.len() == 1 || has_own_order {
        return parts.iter().try_for_each(|(_, path)| print_whole(path, out));
    }
    let key_fields = KeyCut::of_output(&property::MAP, &job.settings.iter().collect())?.fields;
    let (mut runs, mut line) = (RunWriter::new()?, Vec::new());
    for (_, path) in &parts {
        let mut part = open(path)?;
        while part.read_until(b'\n', &mut line).cannot("read", path.display())? > 0 {
            let key_end = memchr::memchr_iter(b'\t', &line).nth(key_fields.saturating_sub(1));
            runs.push(&line, key_end.unwrap_or(line.len() - 1))?;
            line.clear();
        }
        runs.end_run()?;
    }
    let (runs, mut out) = (runs.finish(), BufWriter::with_capacity(BUFFER, out));
    let mut merge = runs.merge(&Keys::default(), MERGE_MEMORY)?;
    while let Some(record) = merge.record() {
        out.write_all(&record.body()).map_err(Error::Write)?;
        merge.advance()?;
    }
    out.flush().map_err(Error::Write)
}

/// Prints one part as it is.
pub fn print_whole(path: &Path, out: &mut dyn Write) -> Result<()> {
    let mut part = open(path)?;
    loop {
        let bytes = part.fill_buf().cannot("read", path.display())?;
        let count = out.write_all(bytes).map(|()| bytes.len()).map_err(Error::Write)?;
        if count == 0 {
            return out.flush().map_err(Error::Write);
        }
        part.consume(count);
    }
}

fn open(path: &Path) -> Result<impl BufRead> {
    let file = File::open(path).cannot("read", path.display())?;
    Ok(BufReader::with_capacity(BUFFER, file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compressed_part_is_not_passed_over() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("part-00000.gz"), "").unwrap();
        let error = list(folder.path()).unwrap_err();
        assert!(error.to_string().contains("part-00000.gz"), "{error}");
    }

    #[test]
    fn many_parts_are_merged_by_all_the_fields_of_their_keys() {
        let folder = tempfile::tempdir().unwrap();
        let count = 257;
        let line = |key: usize| format!("k\t{key:04}\tvalue\n");
        for part in 0..count {
            let lines = line(count - 1 - part) + &line(count + part);
            fs::write(folder.path().join(format!("part-{part:05}")), lines).unwrap();
        }
        let (job, mut printed) =
            (Job::new().set("stream.num.map.output.key.fields", "2"), Vec::new());
        print_reduced(&job, folder.path(), &mut printed).unwrap();
        assert_eq!(printed, (0..2 * count).map(line).collect::<String>().as_bytes());
    }
}
