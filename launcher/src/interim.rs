//! A place for what the steps of a longer job hand to one another.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;
use std::{env, io};

use tempfile::NamedTempFile;

use crate::cleanup::TempFolder;
use crate::error::IoContext;
use crate::hadoop::RemoteFolder;
use crate::local::input::{Disk, Volume};
use crate::{Hadoop, Job, JobInput, ListedInputs, Result};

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

    /// Copies stdin, as an input that can be read more than once.
    pub fn keep_stdin(&self) -> Result<JobInput> {
        match &self.remote {
            Some(remote) => {
                remote.upload("stdin", Stdio::inherit())?;
                Ok(self.folder().join("stdin").into())
            }
            None => self.keep("stdin".into(), io::stdin().lock()),
        }
    }

    /// The same for a pipe, on the local engine.
    pub fn keep_pipe(&self, path: &Path) -> Result<JobInput> {
        self.keep(path.display().to_string(), File::open(path).cannot("read", path.display())?)
    }

    /// The copy goes by the stream's `name`, in messages and in results.
    fn keep(&self, name: String, mut stream: impl io::Read) -> Result<JobInput> {
        let copied = NamedTempFile::new_in(self.here()).and_then(|file| {
            let (mut file, path) = file.keep()?;
            io::copy(&mut stream, &mut file)?;
            Ok((Disk.file(&path, 0)?, path))
        });
        let folder = self.here().display();
        let (place, path) = copied.cannot(
            "copy",
            format_args!("{name} to {folder} (set TMPDIR to use another folder)"),
        )?;
        let (inputs, files) = (vec![path.into()], [(name, place)].into());
        Ok(JobInput::Listed(ListedInputs { inputs, files }))
    }
}
