//! Finds the files that a job's inputs stand for.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use tabmill::engine::streaming::uri;

use super::glob_syntax::split_list;
use super::volume::{Disk, Location, Volume};
use super::{Decoding, InputFile, glob};
use crate::error::IoContext;
use crate::local::properties::{self as property, unsupported};
use crate::pruning::Keep;
use crate::{Error, JobInput, Result};

/// Looks for files on this machine and in HDFS.
pub struct Finder {
    pub decoding: Decoding,
    /// Whether folders inside input folders are read, and if not, whether they are skipped.
    pub recursive: bool,
    pub skip_folders: bool,
    /// Whether a path that is no URI leads into HDFS.
    pub defaults_to_hdfs: bool,
    /// The folder of the cluster's configuration, if it is not the usual, and what overrules that.
    pub configuration: Option<PathBuf>,
    pub settings: BTreeMap<String, String>,
    /// Who reads HDFS, if not the owner of this process.
    pub user: Option<String>,
    clusters: Mutex<HashMap<String, Arc<dyn Volume>>>,
}

impl Finder {
    pub fn new(decoding: Decoding) -> Self {
        Self {
            decoding,
            recursive: false,
            skip_folders: false,
            defaults_to_hdfs: false,
            configuration: None,
            settings: BTreeMap::new(),
            user: None,
            clusters: Mutex::default(),
        }
    }

    /// The files of `inputs` in order, those of a folder or a glob sorted by name.
    pub fn list(&self, inputs: &[JobInput], keep: Keep<'_>) -> Result<Vec<InputFile>> {
        let mut listing = Listing { finder: self, keep, files: Vec::new() };
        for input in inputs {
            match input {
                JobInput::Stdin => {
                    let stdin =
                        InputFile::new("stdin".into(), Location::Stream(None), &self.decoding);
                    listing.files.push(stdin?);
                }
                JobInput::Path(path)
                    if !self.defaults_to_hdfs && path.symlink_metadata().is_ok() =>
                {
                    listing.add(&Disk, path, true)?;
                }
                JobInput::Path(location) => {
                    listing.add_matches(&location.to_string_lossy(), true)?
                }
                JobInput::Flag(list) => {
                    split_list(list)
                        .into_iter()
                        .try_for_each(|it| listing.add_matches(it, false))?;
                }
                JobInput::Listed(listed) => {
                    for (name, place) in listed.files.iter().cloned() {
                        if (listing.keep)(&name) {
                            listing.files.push(InputFile::new(name, place, &self.decoding)?);
                        }
                    }
                }
            }
        }
        Ok(listing.files)
    }

    /// The one file at `location`, which is no glob.
    pub fn file(&self, location: &str) -> Result<InputFile> {
        let (volume, path) = self.locate(location)?;
        let place = volume.file(Path::new(path), 0).cannot("read", location)?;
        InputFile::new(location.to_owned(), place, &self.decoding)
    }

    /// The file system that `location` is in, and its path there.
    pub fn locate<'l>(&self, location: &'l str) -> Result<(Arc<dyn Volume>, &'l str)> {
        let (origin, path) = match uri::split(location) {
            ("", _) if location.starts_with("hdfs:") => location.split_at("hdfs:".len()),
            parts => parts,
        };
        if !(origin.starts_with("hdfs:") || origin.is_empty() && self.defaults_to_hdfs) {
            return Ok((Arc::new(Disk), local_path(location)?));
        }
        let mut clusters = self.clusters.lock().unwrap_or_else(PoisonError::into_inner);
        if !clusters.contains_key(origin) {
            clusters.insert(origin.to_owned(), self.connect(origin, location)?);
        }
        Ok((clusters[origin].clone(), if path.is_empty() { "/" } else { path }))
    }

    #[cfg(feature = "hdfs")]
    fn connect(&self, origin: &str, location: &str) -> Result<Arc<dyn Volume>> {
        let hdfs = super::hdfs::Hdfs::new(
            origin,
            self.configuration.as_deref(),
            &self.settings,
            self.user.as_deref(),
        );
        Ok(Arc::new(hdfs.cannot("read", location)?))
    }

    #[cfg(not(feature = "hdfs"))]
    fn connect(&self, _: &str, location: &str) -> Result<Arc<dyn Volume>> {
        Err(unsupported(format!("{location} without the launcher's feature `hdfs`")))
    }
}

struct Listing<'a> {
    finder: &'a Finder,
    keep: Keep<'a>,
    files: Vec<InputFile>,
}

impl Listing<'_> {
    /// With `may_be_plain`, a path of just that name is no glob, and is read even if it is hidden.
    fn add_matches(&mut self, pattern: &str, may_be_plain: bool) -> Result<()> {
        let (volume, glob) = self.finder.locate(pattern)?;
        if may_be_plain && volume.exists(glob.as_ref()).cannot("read", pattern)? {
            return self.add(&*volume, glob.as_ref(), true);
        }
        let (hidden, visible): (Vec<PathBuf>, _) =
            glob::matches(&*volume, glob)?.into_iter().partition(|path| is_hidden(path));
        if visible.is_empty() {
            return Err(Error::Failed(match hidden.is_empty() {
                true => format!("cannot find the input {pattern}"),
                false => format!(
                    "{pattern} is no input: as in Hadoop, names that start with _ or . are skipped"
                ),
            }));
        }
        visible.iter().try_for_each(|path| self.add(&*volume, path, true))
    }

    fn add(&mut self, volume: &dyn Volume, path: &Path, named: bool) -> Result<()> {
        let name = volume.name(path);
        if !volume.is_folder(path).cannot("read", &name)? {
            if (self.keep)(&name) {
                let place = volume.file(path, self.files.len()).cannot("read", &name)?;
                let mut file = InputFile::new(name, place, &self.finder.decoding)?;
                // Its plain path would lead into the default file system.
                if self.finder.defaults_to_hdfs && file.uri().starts_with("file:") {
                    file.name = file.uri();
                }
                self.files.push(file);
            }
        } else if named || self.finder.recursive {
            let own_name = format!("{}/", path.file_name().unwrap_or_default().display());
            if named || (self.keep)(&own_name) {
                let children = glob::children(volume, path).cannot("list", &name)?;
                let mut visible = children.iter().filter(|child| !is_hidden(child));
                visible.try_for_each(|child| self.add(volume, child, false))?;
            }
        } else if !self.finder.skip_folders {
            return Err(Error::Failed(format!(
                "{name} is a folder within an input folder; to read it too, add -D {}=true",
                property::RECURSIVE
            )));
        }
        Ok(())
    }
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    matches!(name.as_encoded_bytes(), [b'_' | b'.', ..])
}

/// The kind of file system that `location` names, such as `hdfs`. A plain path names none.
pub fn scheme(location: &str) -> Option<&str> {
    let (scheme, rest) = location.split_once(':')?;
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
    // A single letter is a drive.
    let is_uri = scheme.len() > 1 && scheme.bytes().all(is_allowed) && rest.starts_with('/');
    (is_uri || scheme == "hdfs").then_some(scheme)
}

/// The path in a `file:` URI, or `location` itself if it is no URI.
pub fn local_path(location: &str) -> Result<&str> {
    match scheme(location) {
        None => Ok(location),
        Some("file") if location.starts_with("file:///") => Ok(&location["file://".len()..]),
        Some("file") => Ok(&location["file:".len()..]),
        Some(scheme) => Err(unsupported(format!("{scheme}: paths, such as {location}"))),
    }
}
