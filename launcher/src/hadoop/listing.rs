//! Finds the files that Hadoop will read for a job's inputs, by Hadoop's own rules.

use std::collections::BTreeMap;

use super::fs::{Entry, FileSystem};
use super::quoting::{globs, input_flag, literal_name};
use crate::local::input;
use crate::{Error, JobInput, Result};

/// A file that the mappers will read.
#[derive(Clone)]
pub struct ClusterFile {
    pub path: String,
    pub size: u64,
}

impl From<&input::InputFile> for ClusterFile {
    fn from(file: &input::InputFile) -> Self {
        Self { path: file.name.clone(), size: file.size().unwrap_or(0) }
    }
}

impl FileSystem<'_> {
    /// The files behind the inputs, if they can be reached without Java. Any failure is left for
    /// Hadoop to explain.
    pub fn list_directly(&self, inputs: &[JobInput]) -> Option<Vec<input::InputFile>> {
        let files = self.finder.as_ref()?.list(inputs, &mut |_| true).ok()?;
        files.iter().all(|file| file.size().is_some()).then_some(files)
    }

    /// The files behind the inputs, in the order given, a folder's by name.
    pub fn list(&self, inputs: &[JobInput]) -> Result<Vec<ClusterFile>> {
        let flags = inputs.iter().map(input_flag).collect::<Result<Vec<_>>>()?;
        let globs: Vec<_> = flags.iter().flat_map(|flag| globs(flag)).collect();
        if let Some(glob) = globs.iter().find(|glob| is_hidden(glob)) {
            return Err(Error::Failed(format!(
                "{glob} is no input: Hadoop skips names that start with _ or ."
            )));
        }
        // On a local disk Hadoop has rules of its own, for links and checksums.
        let is_in_hdfs = |file: &input::InputFile| file.uri().starts_with("hdfs:");
        if let Some(files) = self.list_directly(inputs).filter(|files| files.iter().all(is_in_hdfs))
        {
            return Ok(files.iter().map(ClusterFile::from).collect());
        }
        // A listing of a folder does not name it, so what the globs match is asked for first.
        let mut matches = self.matches(&globs)?;
        matches.retain(|entry| !is_hidden(&entry.path));
        let folders = matches.iter().filter(|entry| entry.is_folder);
        let folders: Vec<_> = folders.map(|folder| literal_name(&folder.path)).collect();
        let contents = self.ls(self.recursive.then_some("-R"), &folders)?;
        // Hadoop leaves a large folder of a local disk unsorted.
        let contents: BTreeMap<_, _> = contents.iter().map(|entry| (names(entry), entry)).collect();

        let mut files = Vec::new();
        let mut add =
            |file: &Entry| files.push(ClusterFile { path: file.path.clone(), size: file.size });
        for matched in &matches {
            if !matched.is_folder {
                add(matched);
                continue;
            }
            let folder = names(matched);
            for (path, entry) in contents.range(folder.clone()..) {
                let Some(below) = path.strip_prefix(folder.as_slice()) else {
                    break;
                };
                let is_within_reach = below.len() == 1 || (self.recursive && !below.is_empty());
                if !is_within_reach || below.iter().any(|name| name.starts_with(['_', '.'])) {
                    continue;
                }
                if !entry.is_folder {
                    add(entry);
                } else if !self.recursive && !self.ignores_subfolders {
                    return Err(Error::Failed(format!(
                        "{} is a folder inside an input folder; to read it, add -D mapreduce.input.fileinputformat.input.dir.recursive=true",
                        entry.path
                    )));
                }
            }
        }
        Ok(files)
    }
}

/// The names along a path. A relative one starts with `.`, which Hadoop leaves out.
fn names(entry: &Entry) -> Vec<&str> {
    let path = entry.path.as_str();
    let is_relative = !path.starts_with('/') && !path.contains(":/") && path != ".";
    is_relative.then_some(".").into_iter().chain(path.trim_end_matches('/').split('/')).collect()
}

fn is_hidden(path: &str) -> bool {
    let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    name.starts_with(['_', '.']) && !matches!(name, "." | "..")
}
