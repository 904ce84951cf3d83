//! A place for what the steps of a longer job hand to one another.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, io};

use crate::cleanup::TempFolder;
use crate::error::IoContext;
use crate::hadoop::RemoteFolder;
use crate::{Hadoop, Job, Result};

/// Private folders, on this machine and in the engine's file system. They go when this is dropped.
pub struct Interim {
    here: TempFolder,
    remote: Option<RemoteFolder>,
}

impl Interim {
    /// For the local engine.
    pub fn local() -> Result<Self> {
        Ok(Self { here: TempFolder::new_in(&env::temp_dir())?, remote: None })
    }

    /// For jobs that Hadoop runs with the settings of `job`.
    pub fn on_hadoop(hadoop: &Hadoop, job: &Job) -> Result<Self> {
        Ok(Self { remote: Some(hadoop.private_folder(job)?), ..Self::local()? })
    }

    /// Where a file may be put for a later job's [`files`](Job::files).
    pub fn here(&self) -> &Path {
        self.here.path()
    }

    /// Where a job may put its output, for a later one to read.
    pub fn folder(&self) -> &Path {
        self.remote.as_ref().map_or(self.here(), RemoteFolder::path)
    }

    /// Copies stdin to a file in [`folder`](Self::folder), which can be read more than once.
    pub fn keep_stdin(&self) -> Result<PathBuf> {
        match &self.remote {
            Some(remote) => {
                remote.upload("stdin", Stdio::inherit()).map(|()| self.folder().join("stdin"))
            }
            None => self.keep("stdin", &mut io::stdin().lock()),
        }
    }

    /// Copies any stream to a file [`here`](Self::here).
    pub fn keep(&self, name: &str, stream: &mut impl io::Read) -> Result<PathBuf> {
        let path = self.here().join(name);
        let copied = File::create_new(&path).and_then(|mut file| io::copy(stream, &mut file));
        copied.cannot(
            "copy the input to",
            format_args!("{} (set TMPDIR to use another folder)", path.display()),
        )?;
        Ok(path)
    }
}
