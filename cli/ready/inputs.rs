//! A job's input, for a planner that looks at its first rows before the job runs.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use tabmill::engine::streaming::property;
use tabmill::engine::{Binary, Encoding, Source};
use tabmill_launcher::{Error, Interim, Job, JobInput, ListedFile, Result};
use tabmill_query::formats::parquet;
use tabmill_query::{Storage, StoredFile};

use crate::launch::Launch;

pub struct Inputs<'l> {
    launch: &'l Launch,
    /// A job with the user's options and no input.
    pub blank: Job,
    /// What each name stands for that has been looked up.
    found: RefCell<HashMap<PathBuf, FoundTable>>,
    listed: RefCell<HashMap<String, ListedFile>>,
    /// The pipes that have been copied.
    copied: RefCell<HashSet<(u64, u64)>>,
    interim: OnceCell<Interim>,
}

struct FoundTable {
    /// For a job to read. A stream has become a copy of it.
    inputs: Vec<JobInput>,
    files: Vec<StoredFile>,
}

impl<'l> Inputs<'l> {
    pub fn new(launch: &'l Launch, encoding: Option<Encoding>) -> Result<Self> {
        let mut blank =
            launch.configure(Job { encoding, open_columns: Some(parquet::open), ..Job::new() })?;
        // Hadoop's default is to fail on a folder inside a folder.
        if blank.setting(property::RECURSIVE).is_none() {
            blank = blank.set(property::RECURSIVE, "true");
        }
        Ok(Self {
            launch,
            blank,
            found: RefCell::default(),
            listed: RefCell::default(),
            copied: RefCell::default(),
            interim: OnceCell::new(),
        })
    }

    /// A job that reads `paths`.
    pub fn job(&self, paths: &[impl AsRef<Path>]) -> Result<Job> {
        let job = paths.iter().fold(self.blank.clone(), Job::input);
        job.refuse_repeated_stdin()?;
        let found = self.found.borrow();
        let meant = |path: &Path| found.get(path).map_or(vec![path.into()], |it| it.inputs.clone());
        Ok(Job { inputs: paths.iter().flat_map(|path| meant(path.as_ref())).collect(), ..job })
    }

    /// Has `name` stand for the files that `paths` have now.
    pub fn unite(&self, name: &str, paths: &[PathBuf]) -> Result<()> {
        let mut job = self.job(paths)?;
        job.inputs = job.inputs.into_iter().map(|it| self.rereadable(it)).collect::<Result<_>>()?;
        let listed = self.launch.list(&mut job)?;
        let files = listed.iter().map(stored).collect::<Result<_>>()?;
        self.listed.borrow_mut().extend(listed.into_iter().map(|file| (file.name.clone(), file)));
        self.found.borrow_mut().insert(name.into(), FoundTable { inputs: job.inputs, files });
        Ok(())
    }

    /// The place between jobs, which is made when it is first asked for.
    pub fn interim(&self) -> Result<&Interim> {
        if let Some(interim) = self.interim.get() {
            return Ok(interim);
        }
        self.launch.interim(&self.blank).map(|interim| self.interim.get_or_init(|| interim))
    }

    /// `input` or, if it is a stream, a copy of that.
    fn rereadable(&self, input: JobInput) -> Result<JobInput> {
        let is_pipe = |path: &Path| path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
        match input {
            JobInput::Stdin if !self.launch.dry_run => {
                self.refuse_second_reading(Path::new("/dev/stdin"))?;
                self.interim()?.keep_stdin()
            }
            JobInput::Path(path) if !self.launch.on_hadoop() && is_pipe(&path) => {
                self.refuse_second_reading(&path)?;
                self.interim()?.keep_pipe(&path)
            }
            input => Ok(input),
        }
    }

    /// A pipe that has been copied under another name would now seem empty.
    fn refuse_second_reading(&self, path: &Path) -> Result<()> {
        match pipe_identity(path).is_some_and(|pipe| !self.copied.borrow_mut().insert(pipe)) {
            true => Err(Error::Usage(format!(
                "{} is a pipe that was read under another name; use one name for it",
                path.display()
            ))),
            false => Ok(()),
        }
    }
}

/// The device and inode of what `path` leads to, if that is a pipe.
fn pipe_identity(path: &Path) -> Option<(u64, u64)> {
    cfg_select! {
        unix => {
            use std::os::unix::fs::{FileTypeExt, MetadataExt};
            let pipe = path.metadata().ok().filter(|it| it.file_type().is_fifo())?;
            Some((pipe.dev(), pipe.ino()))
        }
        _ => { let _ = path; None }
    }
}

/// A file as the planner sees it, with about the size of its text.
fn stored(ListedFile { name, size, .. }: &ListedFile) -> Result<StoredFile> {
    let no_size = || Error::Usage(format!("{name} can be read only once; save it to a file"));
    let factor = if Binary::by_suffix(name).is_some() { Binary::USUAL_COMPRESSION } else { 1 };
    Ok(StoredFile { name: name.clone(), size: size.ok_or_else(no_size)?.saturating_mul(factor) })
}

impl Storage for Inputs<'_> {
    fn list(&self, path: &str) -> tabmill::Result<Vec<StoredFile>> {
        if !self.found.borrow().contains_key(Path::new(path)) {
            self.unite(path, &[path.into()]).map_err(tabmill::Error::fatal)?;
        }
        Ok(self.found.borrow()[Path::new(path)].files.clone())
    }

    fn open(&self, file: &StoredFile) -> tabmill::Result<Source<'static>> {
        self.listed.borrow()[&file.name].open().map_err(tabmill::Error::fatal)
    }
}
