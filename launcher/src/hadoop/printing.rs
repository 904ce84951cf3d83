//! Prints a job's part files as one result, in the order that the local engine gives.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use tabmill::streaming::{KeyCut, property};

use super::fs::{FileSystem, PRIVATE};
use super::quoting::literal_path;
use crate::error::Context;
use crate::{Error, Input, Job, Result};

/// How many files are merged at once, well within any limit on open files.
const FAN_IN: usize = 128;

/// How the part files make up the result.
pub enum Order {
    /// Merged, by keys of this many tab-separated fields.
    Keys(usize),
    /// One after another, by these task numbers.
    Tasks(Vec<usize>),
}

impl Order {
    /// Makes the job write to `folder`, in a way that can be put in order afterwards.
    pub fn arrange(job: &mut Job, file_system: &FileSystem<'_>, folder: String) -> Result<Self> {
        if job.streaming_args.iter().any(|flag| flag == "-outputformat") {
            return Err(Error::Usage("a job with -outputformat needs an output folder".into()));
        }
        job.output = Some(folder.into());
        let mut set = |(name, value): (&str, &str)| job.settings.insert(name.into(), value.into());
        set(PRIVATE);
        set((property::COMPRESS, "false"));
        if job.reducer_count()? > 0 {
            // Parts in an order of the job's own cannot be merged by bytes.
            if job.setting(property::COMPARATOR).is_some() {
                job.reducers = Some(1);
            }
            let cut = KeyCut::of_output(&property::MAP, &job.settings.iter().collect())?;
            return Ok(Self::Keys(cut.fields));
        }

        // Nothing tells which split a part came from, but Hadoop numbers its mappers by size,
        // largest first and ties as given. With each file named and left whole, that is enough.
        if job.input_format.as_ref().is_some_and(|class| {
            !class.ends_with(".TextInputFormat") && !class.ends_with("KeyValueTextInputFormat")
        }) {
            return Err(Error::Usage(
                "on Hadoop, a map-only job with this -inputformat needs an output folder".into(),
            ));
        }
        let files = file_system.list(&job.inputs)?;
        if !files.is_empty() {
            job.inputs = files.iter().map(|file| Input::Flag(literal_path(&file.path))).collect();
        }
        job.whole_files = true;
        job.settings
            .insert("mapreduce.input.fileinputformat.list-status.num-threads".into(), "1".into());
        let mut file_of_task: Vec<_> = (0..files.len()).collect();
        file_of_task.sort_by_key(|&file| Reverse(files[file].size));
        let mut tasks: Vec<_> = (0..files.len()).collect();
        tasks.sort_by_key(|&task| file_of_task[task]);
        Ok(Self::Tasks(tasks))
    }

    /// Prints the part files in `folder`, where it may also write.
    pub fn print(&self, folder: &Path, out: &mut dyn Write) -> Result<()> {
        let mut parts = parts(folder).cannot("read", folder.display())?;
        let mut out = BufWriter::with_capacity(1 << 16, out);
        match self {
            Self::Tasks(tasks) => {
                if parts.iter().any(|&(task, _)| task >= tasks.len()) {
                    return Err(Error::Failed(
                        "Hadoop cut the input, so its order is lost; give an output folder".into(),
                    ));
                }
                for task in tasks {
                    // With `-lazyOutput`, a task that printed nothing has no part.
                    let part = parts.binary_search_by_key(task, |&(task, _)| task).ok();
                    merge(
                        part.map(|index| &parts[index..=index]).unwrap_or_default(),
                        1,
                        &mut out,
                    )?;
                }
            }
            &Self::Keys(fields) => {
                for round in 0.. {
                    if parts.len() <= FAN_IN {
                        break;
                    }
                    let path = folder.join(format!("merged-{round}"));
                    let mut file =
                        BufWriter::new(File::create(&path).cannot("write", path.display())?);
                    merge(&parts[..FAN_IN], fields, &mut file)?;
                    parts.drain(..FAN_IN);
                    parts.push((round, path));
                }
                merge(&parts, fields, &mut out)?;
            }
        }
        Ok(())
    }
}

/// The number and path of each part file, in order.
fn parts(folder: &Path) -> io::Result<Vec<(usize, PathBuf)>> {
    let mut parts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if let Some(rest) = entry.file_name().to_string_lossy().strip_prefix("part-") {
            // A cluster can insist on compression.
            let unreadable = |_| {
                io::Error::other(format!("part-{rest} is not plain text; give an output folder"))
            };
            parts.push((rest.parse().map_err(unreadable)?, entry.path()));
        }
    }
    parts.sort();
    Ok(parts)
}

/// Merges files by key, keeping the order of the lines within each.
fn merge(parts: &[(usize, PathBuf)], key_fields: usize, out: &mut impl Write) -> Result<()> {
    let open = |(_, path): &(usize, PathBuf)| {
        File::open(path).map(BufReader::new).cannot("read", path.display())
    };
    let mut readers = parts.iter().map(open).collect::<Result<Vec<_>>>()?;
    // A line is held as its key and the rest, with its file between them to settle ties.
    let mut next = |index: usize, mut key: Vec<u8>| {
        key.clear();
        let read =
            readers[index].read_until(b'\n', &mut key).cannot("read", parts[index].1.display())?;
        let mut tabs = (0..read).filter(|&position| key[position] == b'\t');
        let end = tabs.nth(key_fields.saturating_sub(1)).unwrap_or(read.saturating_sub(1));
        let rest = key.split_off(end);
        Ok::<_, Error>((read > 0).then_some(Reverse((key, index, rest))))
    };
    let mut heap = BinaryHeap::new();
    for index in 0..parts.len() {
        heap.extend(next(index, Vec::new())?);
    }
    while let Some(Reverse((key, index, rest))) = heap.pop() {
        out.write_all(&key).and_then(|()| out.write_all(&rest)).map_err(Error::Write)?;
        heap.extend(next(index, key)?);
    }
    out.flush().map_err(Error::Write)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compressed_part_is_not_passed_over() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("part-00000.gz"), "").unwrap();
        let error = Order::Keys(1).print(folder.path(), &mut io::sink()).unwrap_err();
        assert!(error.to_string().contains("part-00000.gz"), "{error}");
    }

    #[test]
    fn merges_more_parts_than_are_opened_at_once() {
        let folder = tempfile::tempdir().unwrap();
        let count = 2 * FAN_IN + 1;
        let line = |key: usize| format!("k\t{key:04}\tvalue\n");
        for part in 0..count {
            let lines = line(count - 1 - part) + &line(count + part);
            fs::write(folder.path().join(format!("part-{part:05}")), lines).unwrap();
        }
        let mut printed = Vec::new();
        Order::Keys(2).print(folder.path(), &mut printed).unwrap();
        let expected: String = (0..2 * count).map(line).collect();
        assert_eq!(printed, expected.as_bytes());
    }
}
