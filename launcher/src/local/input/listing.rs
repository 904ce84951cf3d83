//! Finds the files that a job's inputs stand for.

use std::path::{Path, PathBuf};

use super::glob_syntax::split_list;
use super::version::Version;
use super::{InputFile, glob};
use crate::error::Context;
use crate::local::codec::Codec;
use crate::local::properties::{self as property, Properties, unsupported};
use crate::{Error, Input, Result};

/// The files of `inputs` in order, those of a folder or a glob sorted by name.
pub fn list(inputs: &[Input], properties: &Properties) -> Result<Vec<InputFile>> {
    let mut listing = Listing {
        files: Vec::new(),
        recursive: properties.switch(property::RECURSIVE)?.unwrap_or(false),
        skip_folders: properties.switch(property::SKIP_FOLDERS)?.unwrap_or(false),
    };
    for input in inputs {
        match input {
            Input::Stdin if listing.files.iter().any(|file| file.path.is_none()) => {
                return Err(Error::Usage(
                    "- is given twice, but stdin can be read only once".into(),
                ));
            }
            Input::Stdin => listing.files.push(InputFile {
                path: None,
                name: "stdin".to_owned(),
                version: None,
                codec: None,
            }),
            Input::Path(path) if path.symlink_metadata().is_ok() => {
                listing.add(path.clone(), true)?
            }
            Input::Path(pattern) => listing.add_matches(&pattern.to_string_lossy())?,
            Input::Flag(list) => {
                split_list(list)
                    .into_iter()
                    .try_for_each(|pattern| listing.add_matches(pattern))?;
            }
        }
    }
    Ok(listing.files)
}

struct Listing {
    files: Vec<InputFile>,
    recursive: bool,
    skip_folders: bool,
}

impl Listing {
    fn add_matches(&mut self, pattern: &str) -> Result<()> {
        let (hidden, visible): (Vec<_>, Vec<_>) =
            glob::matches(local_path(pattern)?)?.into_iter().partition(|path| is_hidden(path));
        if visible.is_empty() {
            return Err(Error::Failed(match hidden.is_empty() {
                true => format!("cannot find the input {pattern}"),
                false => format!(
                    "{pattern} is no input: as in Hadoop, names that start with _ or . are skipped"
                ),
            }));
        }
        visible.into_iter().try_for_each(|path| self.add(path, true))
    }

    fn add(&mut self, path: PathBuf, named: bool) -> Result<()> {
        let name = path.display().to_string();
        let metadata = path.metadata().cannot("read", &name)?;
        if !metadata.is_dir() {
            let version =
                metadata.is_file().then(|| Version::new(&path, metadata, self.files.len()));
            self.files.push(InputFile {
                codec: Codec::from_path(&path)?,
                version: version.transpose().cannot("read", &name)?,
                path: Some(path),
                name,
            });
        } else if named || self.recursive {
            for child in glob::children(&path).cannot("list", &name)? {
                if !is_hidden(&child) {
                    self.add(child, false)?;
                }
            }
        } else if !self.skip_folders {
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

/// The path in a `file:` URI, or `location` itself if it is no URI.
pub fn local_path(location: &str) -> Result<&str> {
    match location.split_once(":/") {
        Some(("file", path)) => Ok(match path.strip_prefix('/') {
            Some(path) if path.starts_with('/') => path,
            _ => &location["file:".len()..],
        }),
        // A single letter is a drive.
        Some((scheme, _))
            if scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric()) =>
        {
            Err(unsupported(format!("{scheme}: paths, such as {location}")))
        }
        _ => Ok(location),
    }
}
