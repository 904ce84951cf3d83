//! The output folder, which is filled out of sight and appears whole or not at all.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tabmill::engine::streaming::counter::BYTES_WRITTEN;

use super::Execution;
use super::codec::Encoder;
use super::flow::{ByteSink, OrHalt};
use crate::cleanup::{TempFolder, to_be_made};
use crate::error::IoContext;
use crate::{Error, Result};

/// The folder that becomes the output. It has the usual permissions, unlike the one around it.
const INNER: &str = "output";

pub struct Staging<'a> {
    pub target: &'a Path,
    folder: TempFolder,
}

impl<'a> Staging<'a> {
    /// Makes a hidden folder near `target`: on the same file system, so that a rename commits it.
    pub fn new(target: &'a Path) -> Result<Self> {
        let target = to_be_made(target)?;
        refuse_existing(target)?;
        let absolute = std::path::absolute(target).cannot("make", target.display())?;
        let parent = absolute.ancestors().find(|folder| folder.exists());
        let folder = TempFolder::new_in(parent.unwrap_or(&absolute))?;
        let staging = Self { target, folder };
        fs::create_dir(staging.path()).cannot("make", target.display())?;
        Ok(staging)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join(INNER)
    }

    pub fn commit(self) -> Result<PathBuf> {
        let committed = File::create(self.path().join("_SUCCESS"))
            .and_then(|_| self.target.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| self.folder.move_out(INNER, self.target));
        if committed.is_err() {
            refuse_existing(self.target)?;
        }
        committed.cannot("make", self.target.display())?;
        Ok(self.target.to_owned())
    }
}

fn refuse_existing(target: &Path) -> Result<()> {
    match target.symlink_metadata() {
        Ok(_) => Err(Error::output_exists(target.display())),
        Err(_) => Ok(()),
    }
}

impl Execution<'_> {
    /// Makes a part file of what `produce` writes.
    pub fn write_part(
        &self,
        staging: &Staging<'_>,
        number: usize,
        produce: impl FnOnce(ByteSink<'_>) -> OrHalt,
    ) -> OrHalt {
        let codec = self.plan.output_codec;
        let name = PathBuf::from(format!("part-{number:05}"))
            .with_extension(codec.map_or("", |codec| codec.suffix()));
        let (path, shown) = (staging.path().join(&name), staging.target.join(&name));
        let created = File::create(&path).and_then(|file| match codec {
            Some(codec) => codec.encoder(file),
            None => Ok(Box::new(file) as Box<dyn Encoder>),
        });
        let mut writer = created.cannot("write", shown.display())?;
        let mut empty = true;
        produce(&mut |bytes| {
            if empty && !bytes.is_empty() {
                empty = false;
                writer.write_all(&self.plan.job.part_header).cannot("write", shown.display())?;
            }
            Ok(writer.write_all(bytes).cannot("write", shown.display())?)
        })?;
        let size =
            writer.close().and_then(|file| file.metadata()).cannot("write", shown.display())?.len();
        if empty && self.plan.lazy_output {
            fs::remove_file(path).cannot("remove", shown.display())?;
        } else {
            self.monitor.count(BYTES_WRITTEN, size);
        }
        Ok(())
    }
}
