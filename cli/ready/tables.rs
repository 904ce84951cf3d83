//! What must be known or shipped before a job's mappers can read rows.

use std::path::PathBuf;

use tabmill::engine::Schemas;
use tabmill_launcher::{Job, Result};
use tabmill_query::Query;

use crate::launch::Launch;

/// Readies the query's rows and the job for each other. Returns the input's header, if it has one.
pub fn prepare(query: &mut Query, job: &mut Job, launch: &Launch) -> Result<Vec<String>> {
    let Some((rows, columns)) = query.rows() else { return Ok(Vec::new()) };
    rows.schemas = Some(Schemas::default());
    // On this machine, only a column that is given by number needs a look ahead, for its name.
    let looks_ahead =
        launch.on_hadoop() || columns.iter().any(|column| column.parse::<usize>().is_ok());
    let schema = if looks_ahead { launch.settle(job, rows, &columns)? } else { None };
    if let Some(lookup) = rows.lookup.as_mut().filter(|_| launch.on_hadoop()) {
        let name = format!("lookup-{}.csv", std::process::id());
        job.files.push(format!("{}#{name}", lookup.path().display()));
        *lookup = lookup.at(PathBuf::from(name));
    }
    Ok(schema.as_ref().and_then(|schema| schema.names()).unwrap_or_default().to_vec())
}
