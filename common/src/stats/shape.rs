//! What a job's summaries are of.

use super::StatList;
use super::list::Needs;

/// One value column, and the statistics that are wanted of it.
#[derive(Clone, Debug)]
pub(super) struct Wanted {
    /// As the mapper was given it. Raw values and partials of version 1 have none.
    pub name: Option<String>,
    pub stats: StatList,
    pub needs: Needs,
}

impl Wanted {
    pub fn new(name: Option<String>, stats: StatList) -> Self {
        Self { name, needs: stats.needs(), stats }
    }
}
