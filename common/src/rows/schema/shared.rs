//! The schemas that all the splits of a job share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Schema;

/// The schemas of the files that a job cuts into splits, by name. Clones share one table.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Schemas(Arc<Mutex<BTreeMap<String, Arc<Schema>>>>);

impl Schemas {
    /// The schema of the file called `name`, if it has been settled.
    pub fn get(&self, name: &str) -> Option<Arc<Schema>> {
        self.table().get(path_of(name)).cloned()
    }

    pub(in crate::rows) fn insert(&self, name: &str, schema: Arc<Schema>) {
        self.table().insert(path_of(name).to_owned(), schema);
    }

    fn table(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Schema>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A local file is `/a`, `file:/a` or `file:///a`, as the part of Hadoop that names it pleases.
fn path_of(name: &str) -> &str {
    let path = name.strip_prefix("file://").or(name.strip_prefix("file:"));
    path.filter(|path| path.starts_with('/')).unwrap_or(name)
}
