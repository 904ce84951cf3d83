//! What must be known or shipped before a job's mappers can read rows.

use tabmill::{Columns, RowOptions, Schemas, Source};
use tabmill_launcher::{Job, Result};

use crate::launch::Launch;

/// Readies `rows` and the job for each other. Returns the input's header, if it has one.
pub fn prepare(
    rows: &mut RowOptions,
    columns: &Columns,
    job: &mut Job,
    launch: &Launch,
) -> Result<Vec<String>> {
    rows.schemas = Some(Schemas::default());
    // On Hadoop each mapper settles its own file.
    job.whole_files = launch.on_hadoop();
    let first = RowOptions { schemas: Some(Schemas::default()), ..rows.clone() };
    let head = launch.head(job)?.unwrap_or_default();
    let schema = first.settle(columns, Source::new("", &head[..]).encoded(job.encoding), None).ok();
    if let Some(lookup) = rows.lookup.as_mut().filter(|_| launch.on_hadoop()) {
        let name = format!("lookup-{}.csv", std::process::id());
        job.files.push(format!("{}#{name}", lookup.path().display()));
        *lookup = std::path::PathBuf::from(name).into();
    }
    Ok(schema.as_ref().and_then(|schema| schema.names()).unwrap_or_default().to_vec())
}
