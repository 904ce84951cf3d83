//! The schemas that all the splits of a job share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Schema;
use crate::JobContext;
use crate::streaming::{property, uri};

/// The schemas of the files that a job cuts into splits, by name. Clones share one table.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Schemas(Arc<Mutex<BTreeMap<String, Arc<Schema>>>>);

impl Schemas {
    /// The schema of the file called `name`, if it has been settled.
    pub fn get(&self, name: &str) -> Option<Arc<Schema>> {
        self.table().get(name).cloned()
    }

    /// Finds the file that Hadoop gave to this task, which was settled by the name that a listing
    /// shows: perhaps relative, or without its file system.
    pub fn recognize_input(&self, job: &JobContext) {
        let base = job.setting(property::WORKING_FOLDER).unwrap_or_default();
        let own = uri::steps(job.input_file(), &base);
        let mut table = self.table();
        if let Some((_, schema)) = table.iter().find(|(name, _)| uri::steps(name, &base) == own) {
            let schema = schema.clone();
            table.insert(job.input_file().to_owned(), schema);
        }
    }

    pub(in crate::rows) fn insert(&self, name: &str, schema: Arc<Schema>) {
        self.table().insert(name.to_owned(), schema);
    }

    fn table(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Schema>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
