//! A lookup file, and what has been read of it for all the tasks of a process.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::partners::LookupRows;
use crate::Result;
use crate::input::Encoding;
use crate::rows::names::NameIndex;
use crate::rows::schema::Schemas;

/// The file of [`RowOptions::lookup`](crate::rows::RowOptions::lookup). It is read when it is
/// first needed, and its clones share what was read.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LookupFile {
    path: Box<Path>,
    pub(in crate::rows) encoding: Option<Encoding>,
    /// By the column that is joined on.
    #[cfg_attr(feature = "serde", serde(skip))]
    headers: Shared<String, LookupHeader>,
    /// By the positions that are kept.
    #[cfg_attr(feature = "serde", serde(skip))]
    tables: Shared<Vec<usize>, LookupRows>,
}

pub(in crate::rows) struct LookupHeader {
    /// Holds the file's schema.
    pub schemas: Option<Schemas>,
    /// What the file is decoded from.
    pub encoding: Option<Encoding>,
    pub names: NameIndex,
    /// The column named as in `--on`, or else the first.
    pub key: usize,
}

impl LookupFile {
    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The same file at another place, of which nothing has been read.
    #[must_use]
    pub fn at(&self, path: PathBuf) -> Self {
        Self { encoding: self.encoding, ..path.into() }
    }

    /// Has the file decoded from the input's `encoding`, unless it is evidently Unicode.
    pub fn share_encoding(&mut self, encoding: Option<Encoding>) {
        self.encoding = encoding;
    }

    /// The header for a join `on` a column. Only the first to ask has to `read` it.
    pub(in crate::rows) fn header(
        &self,
        on: &str,
        read: impl FnOnce() -> Result<LookupHeader>,
    ) -> Result<Arc<LookupHeader>> {
        once(&self.headers, on.to_owned(), read)
    }

    /// The rows, with the key and the cells at `picks`. Only the first to ask has to `read` them.
    pub(super) fn rows(
        &self,
        picks: &[usize],
        read: impl FnOnce() -> Result<LookupRows>,
    ) -> Result<Arc<LookupRows>> {
        once(&self.tables, picks.to_vec(), read)
    }
}

impl From<PathBuf> for LookupFile {
    fn from(path: PathBuf) -> Self {
        Self {
            path: path.into(),
            encoding: None,
            headers: Shared::default(),
            tables: Shared::default(),
        }
    }
}

impl From<OsString> for LookupFile {
    fn from(path: OsString) -> Self {
        PathBuf::from(path).into()
    }
}

impl fmt::Debug for LookupFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// What has been read, or why that failed, under what was asked for.
type Shared<K, V> = Arc<Mutex<Vec<(K, Result<Arc<V>>)>>>;

/// The outcome of the first `read` for `key`. Other threads wait for it.
fn once<K: PartialEq, V>(
    shared: &Shared<K, V>,
    key: K,
    read: impl FnOnce() -> Result<V>,
) -> Result<Arc<V>> {
    let mut known = shared.lock().unwrap_or_else(PoisonError::into_inner);
    let at = known.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
        known.push((key, read().map(Arc::new)));
        known.len() - 1
    });
    known[at].1.clone()
}
