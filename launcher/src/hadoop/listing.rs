//! Finds the files that Hadoop will read for a job's inputs, by Hadoop's own rules.

use std::collections::BTreeMap;
use std::path::Path;

use tabmill::engine::streaming::property;

use super::fs::{DECODING, Entry, FileSystem, NOT_THERE};
use super::quoting::{globs, input_flags, literal_name};
use crate::local::input::{Decoding, Finder, InputFile, scheme};
use crate::{Error, Job, JobInput, Result};

const RENAME_HIDDEN: &str = "Hadoop skips names that start with _ or a dot: rename that input.";

/// A file that the mappers will read.
#[derive(Clone)]
pub struct ClusterFile {
    pub path: String,
    pub size: u64,
}

impl From<&InputFile> for ClusterFile {
    fn from(file: &InputFile) -> Self {
        Self { path: file.name.clone(), size: file.size().unwrap_or(0) }
    }
}

impl FileSystem<'_> {
    /// The files behind the inputs, if they can be reached without Java. Any failure is left for
    /// Hadoop to explain.
    pub fn list_directly(&self, inputs: &[JobInput]) -> Option<Vec<InputFile>> {
        let files = self.finder.as_ref()?.list(inputs, &mut |_| true).ok()?;
        files.iter().all(|file| file.size().is_some()).then_some(files)
    }

    /// Notes the job's files in its inputs, if its tasks may be able to read them without Java.
    pub fn list_once(&self, job: &mut Job) {
        if job.open_columns.is_some()
            && !job.is_listed()
            && let Some(files) = self.list_directly(&job.inputs)
            // Data nodes may be out of reach where the name node is not.
            && files.iter().max_by_key(|file| file.size()).is_none_or(|it| it.signature().is_ok())
        {
            job.keep_listing(&files);
        }
    }

    /// Whether Java needs a UTF-8 locale to see all the input on this machine's disks. It passes
    /// over a name that it cannot decode without a word, so one that is not UTF-8 is refused.
    pub fn has_non_ascii_names(&self, inputs: &[JobInput]) -> Result<bool> {
        // Site files that cannot be read in full may switch recursion on.
        let mut finder = Finder::new(Decoding::new(DECODING, 1, None));
        (finder.recursive, finder.skip_folders) = (self.recursive || !self.sites.is_complete, true);
        let is_on_disk = |flag: &String| {
            scheme(flag).map_or(self.sites.may_default_to_disk(), |it| it == "file")
        };
        let mut names = Vec::new();
        for flag in input_flags(inputs)?.into_iter().filter(is_on_disk) {
            // Any failure is left for Hadoop to explain.
            let _ = finder.list(&[JobInput::Flag(flag)], &mut |name| {
                let is_folder = name.ends_with('/');
                names.extend((!is_folder && !name.is_ascii()).then(|| name.to_owned()));
                is_folder
            });
        }
        // Bytes that are not UTF-8 have been replaced, so such a name leads nowhere.
        match names.iter().find(|name| !Path::new(name).exists()) {
            Some(name) => Err(Error::Failed(format!(
                "Hadoop would skip {name}, as that name is not UTF-8; rename it, or use --engine local"
            ))),
            None => Ok(!names.is_empty()),
        }
    }

    /// What to do about an input that Hadoop has not found, if the cause is evident.
    pub fn remedy_for_missing(&self, inputs: &[JobInput]) -> Option<&'static str> {
        let flags = input_flags(inputs).ok()?;
        if flags.iter().flat_map(|flag| globs(flag)).any(is_hidden) {
            return Some(RENAME_HIDDEN);
        }
        let is_here = flags.iter().any(|flag| Path::new(flag).exists());
        (is_here && !self.sites.defaults_to_disk()).then_some(
            "Hadoop reads its own file system: copy local input there with `hadoop fs -put`.",
        )
    }

    /// The files behind the inputs, in the order given, a folder's by name.
    pub fn list(&self, inputs: &[JobInput]) -> Result<Vec<ClusterFile>> {
        let flags = input_flags(inputs)?;
        let globs: Vec<_> = flags.iter().flat_map(|flag| globs(flag)).collect();
        if let Some(glob) = globs.iter().find(|glob| is_hidden(glob)) {
            return Err(Error::Failed(format!("{glob} is no input. {RENAME_HIDDEN}")));
        }
        // On a local disk Hadoop has rules of its own, for links and checksums.
        let is_in_hdfs = |file: &InputFile| file.uri().starts_with("hdfs:");
        if let Some(files) = self.list_directly(inputs).filter(|files| files.iter().all(is_in_hdfs))
        {
            return Ok(files.iter().map(ClusterFile::from).collect());
        }
        // A listing of a folder does not name it, so what the globs match is asked for first.
        let mut matches = self.matches(&globs).map_err(|error| {
            match self.remedy_for_missing(inputs).filter(|_| error.to_string().contains(NOT_THERE))
            {
                Some(remedy) => Error::Failed(format!("{error}\n{remedy}")),
                None => error,
            }
        })?;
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
                        "{} is a folder inside an input folder; to read it, add -D {}=true",
                        entry.path,
                        property::RECURSIVE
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
