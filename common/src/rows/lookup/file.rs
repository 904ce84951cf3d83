//! Reads a lookup file, once for all the tasks of a process.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::partners::LookupRows;
use crate::budget::Budget;
use crate::input::Source;
use crate::rows::columns::number;
use crate::rows::options::Escapes;
use crate::rows::reader::RowReader;
use crate::rows::schema::Schemas;
use crate::rows::table::NameIndex;
use crate::rows::{Columns, RowOptions};
use crate::{Error, Input, Result};

/// The file of [`RowOptions::lookup`]. It is read when it is first needed, and its clones share
/// what was read.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct LookupFile {
    path: PathBuf,
    /// By the column that is joined on.
    #[cfg_attr(feature = "serde", serde(skip))]
    headers: Shared<String, LookupHeader>,
    /// By the positions that are kept.
    #[cfg_attr(feature = "serde", serde(skip))]
    tables: Shared<Vec<usize>, LookupRows>,
}

pub(super) struct LookupHeader {
    /// The options that hold the file's schema.
    options: RowOptions,
    names: NameIndex,
    /// The column named as in `--on`, or else the first.
    pub key: usize,
}

impl LookupHeader {
    pub fn position(&self, name: &str) -> Result<Option<usize>> {
        self.names.position(name)
    }
}

impl LookupFile {
    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn header(&self, on: &str) -> Result<Arc<LookupHeader>> {
        once(&self.headers, on.to_owned(), || self.read_header(on))
    }

    /// The rows, with the key and the cells at `picks`.
    pub(super) fn partners(
        &self,
        header: &LookupHeader,
        picks: &[usize],
        budget: &Budget,
    ) -> Result<Arc<LookupRows>> {
        once(&self.tables, picks.to_vec(), || self.read_rows(header, picks, budget))
    }

    fn open(&self) -> Result<Source<'static>> {
        // It is read twice, and a pipe would be empty the second time.
        if self.path.metadata().is_ok_and(|found| !found.is_file()) {
            let cause = "--lookup needs a plain file; save the table to one";
            return Err(Error::usage(cause).at(self.path.display()));
        }
        Source::open(&self.path).map_err(|cause| {
            Error::fatal(format!("--lookup {cause}; on Hadoop, ship it with -files"))
        })
    }

    fn read_header(&self, on: &str) -> Result<LookupHeader> {
        let options = RowOptions {
            header: true,
            escapes: Escapes::Never,
            schemas: Some(Schemas::default()),
            ..RowOptions::default()
        };
        let settle =
            |names: &[String]| options.settle(&Columns(names.to_vec()), self.open()?, None);
        let by_name = number(on).is_none().then(|| settle(&[on.to_owned()]));
        let schema = by_name.filter(Result::is_ok).unwrap_or_else(|| settle(&[]))?;
        let names = schema.names().map(NameIndex::new).ok_or_else(|| {
            Error::fatal("the lookup file is empty; it needs a header").at(self.path.display())
        })?;
        Ok(LookupHeader { key: names.position(on)?.unwrap_or(0), names, options })
    }

    fn read_rows(
        &self,
        header: &LookupHeader,
        picks: &[usize],
        budget: &Budget,
    ) -> Result<LookupRows> {
        let mut partners = LookupRows::new(picks.len() - 1, budget);
        let picks = Columns(picks.iter().map(|pick| (pick + 1).to_string()).collect());
        let mut reader = RowReader::new(&header.options, &picks)?;
        Input::from(self.open()?)
            .each_source(|blocks| {
                reader.read(blocks, |rows| rows.for_each(|cells| partners.insert(cells)))
            })
            .map_err(Error::in_side_file)?;
        Ok(partners)
    }
}

impl From<PathBuf> for LookupFile {
    fn from(path: PathBuf) -> Self {
        Self { path, headers: Shared::default(), tables: Shared::default() }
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
