//! Prints a job's part files as one result, in the order that the local engine gives.

use std::cmp::Reverse;
use std::io::Write;
use std::path::Path;

use tabmill::engine::streaming::property;

use super::fs::{FileSystem, PRIVATE};
use super::quoting::literal_path;
use crate::{Error, Job, JobInput, Result, parts};

/// How the part files make up the result.
pub enum PartOrder {
    /// As reducers' parts do.
    Keys,
    /// One after another, by these task numbers.
    Tasks(Vec<usize>),
}

impl PartOrder {
    /// Makes the job write to `folder`, in a way that can be put in order afterwards. If it has
    /// `shares`, so many mappers are in order already.
    pub fn arrange(
        job: &mut Job,
        file_system: &FileSystem<'_>,
        folder: String,
        shares: Option<usize>,
    ) -> Result<Self> {
        if job.streaming_args.iter().any(|flag| flag == "-outputformat") {
            return Err(Error::Usage("a job with -outputformat needs an output folder".into()));
        }
        job.output = Some(folder.into());
        let mut set = |(name, value): (&str, &str)| job.settings.insert(name.into(), value.into());
        set(PRIVATE);
        set((property::COMPRESS, "false"));
        if job.reducer_count()? > 0 {
            return Ok(Self::Keys);
        }
        if let Some(mappers) = shares {
            return Ok(Self::Tasks((0..mappers).collect()));
        }

        // Nothing tells which split a part came from, but Hadoop numbers its mappers by size,
        // largest first and ties as given. With each file named and left whole, that is enough.
        if job.input_format.as_ref().is_some_and(|class| {
            !matches!(class.rsplit('.').next(), Some("TextInputFormat" | "KeyValueTextInputFormat"))
        }) {
            return Err(Error::Usage(
                "on Hadoop, a map-only job with this -inputformat needs an output folder".into(),
            ));
        }
        let files = file_system.list(&job.inputs)?;
        if !files.is_empty() {
            job.inputs =
                files.iter().map(|file| JobInput::Flag(literal_path(&file.path))).collect();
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

    /// Prints the part files that `job` wrote, which are in `folder`.
    pub fn print(&self, job: &Job, folder: &Path, out: &mut dyn Write) -> Result<()> {
        let Self::Tasks(tasks) = self else { return parts::print_reduced(job, folder, out) };
        let parts = parts::list(folder)?;
        if parts.iter().any(|&(task, _)| task >= tasks.len()) {
            return Err(Error::Failed(
                "Hadoop cut the input, so its order is lost; give an output folder".into(),
            ));
        }
        // With `-lazyOutput`, a task that printed nothing has no part.
        let mut found = tasks
            .iter()
            .filter_map(|task| parts.binary_search_by_key(task, |&(task, _)| task).ok());
        found.try_for_each(|index| parts::print_whole(&parts[index].1, out))
    }
}
