//! Inputs whose files have been looked for, so that no later step of a job looks again.

use std::sync::Arc;

use crate::JobInput;
use crate::local::input::Location;

/// Some inputs, and the files that they stood for when an engine listed them.
#[derive(Clone, Debug)]
pub struct ListedInputs {
    /// What Hadoop is given, if it is to read them.
    pub(crate) inputs: Vec<JobInput>,
    /// What messages call each file, and where it is.
    pub(crate) files: Arc<[(String, Location)]>,
}

impl PartialEq for ListedInputs {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.files, &other.files)
    }
}

impl Eq for ListedInputs {}
