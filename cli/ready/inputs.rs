//! A job's input, for a planner that looks at its first rows before the job runs.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use tabmill::engine::streaming::property;
use tabmill::engine::{Binary, Encoding, Source};
use tabmill_launcher::{Error, Interim, Job, ListedFile, Result};
use tabmill_query::formats::parquet;
use tabmill_query::{Storage, StoredFile};

use crate::launch::Launch;

pub struct Inputs<'l> {
    launch: &'l Launch,
    /// A job with the user's options and no input.
    pub blank: Job,
    /// The paths that a name stands for, where it is no path itself: a stream's copy, or several.
    aliases: RefCell<HashMap<PathBuf, Vec<PathBuf>>>,
    listed: RefCell<HashMap<String, ListedFile>>,
    interim: OnceCell<Interim>,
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
            aliases: RefCell::default(),
            listed: RefCell::default(),
            interim: OnceCell::new(),
        })
    }

    /// A job that reads `paths`.
    pub fn job(&self, paths: &[impl AsRef<Path>]) -> Job {
        let aliases = self.aliases.borrow();
        let meant =
            |path: &Path| aliases.get(path).cloned().unwrap_or_else(|| vec![path.to_owned()]);
        paths.iter().flat_map(|path| meant(path.as_ref())).fold(self.blank.clone(), Job::input)
    }

    /// Has `name` stand for all of `paths`.
    pub fn unite(&self, name: &str, paths: &[PathBuf]) -> Result<()> {
        let paths = paths.iter().map(|path| self.rereadable(path)).collect::<Result<_>>()?;
        self.aliases.borrow_mut().insert(name.into(), paths);
        Ok(())
    }

    /// The place between jobs, which is made when it is first asked for.
    pub fn interim(&self) -> Result<&Interim> {
        if let Some(interim) = self.interim.get() {
            return Ok(interim);
        }
        self.launch.interim(&self.blank).map(|interim| self.interim.get_or_init(|| interim))
    }

    /// `path` or, if it is a stream, a copy of that.
    fn rereadable(&self, path: &Path) -> Result<PathBuf> {
        let is_stream = !self.launch.on_hadoop()
            && path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
        if path == Path::new("-") && !self.launch.dry_run {
            self.interim()?.keep_stdin()
        } else if is_stream {
            let unreadable =
                |cause| Error::Io { action: format!("cannot read {}", path.display()), cause };
            let name =
                format!("pipe{}", path.to_string_lossy().replace(std::path::is_separator, "-"));
            self.interim()?.keep(&name, &mut File::open(path).map_err(unreadable)?)
        } else {
            Ok(path.to_owned())
        }
    }

    fn files(&self, path: &str) -> Result<Vec<StoredFile>> {
        if !self.aliases.borrow().contains_key(Path::new(path)) {
            self.unite(path, &[path.into()])?;
        }
        let mut stored = Vec::new();
        for file in self.launch.list(&self.job(&[path]))? {
            let no_size =
                || Error::Usage(format!("{} can be read only once; save it to a file", file.name));
            let factor =
                if Binary::by_suffix(&file.name).is_some() { Binary::USUAL_COMPRESSION } else { 1 };
            stored.push(StoredFile {
                name: file.name.clone(),
                size: file.size.ok_or_else(no_size)?.saturating_mul(factor),
            });
            self.listed.borrow_mut().insert(file.name.clone(), file);
        }
        Ok(stored)
    }
}

impl Storage for Inputs<'_> {
    fn list(&self, path: &str) -> tabmill::Result<Vec<StoredFile>> {
        self.files(path).map_err(tabmill::Error::fatal)
    }

    fn open(&self, file: &StoredFile) -> tabmill::Result<Source<'static>> {
        self.listed.borrow()[&file.name].open().map_err(tabmill::Error::fatal)
    }
}
