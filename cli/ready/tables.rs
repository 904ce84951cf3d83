//! What must be known or shipped before a job's mappers can read rows.

use tabmill::{Columns, Format, RowOptions, Source};
use tabmill_launcher::{Error, Input, Job, Result};

use crate::launch::Launch;

/// Readies `rows` and the job for each other. Returns the input's header, if it has one.
pub fn prepare(
    rows: &mut RowOptions,
    columns: &Columns,
    job: &mut Job,
    launch: &Launch,
) -> Result<Vec<String>> {
    if rows.pattern.is_none() && rows.format != Format::Jsonl && rows.columns.is_none() {
        let name = match job.inputs.first() {
            Some(Input::Path(path)) => path.display().to_string(),
            _ => "the input".into(),
        };
        match launch.head(job)? {
            Some(head) => {
                for argument in rows
                    .layout_arguments(Source::new(name, &head[..]).encoded(job.encoding), columns)?
                {
                    match argument.split_once('=') {
                        Some(("--columns", names)) => rows.columns = names.parse().ok(),
                        Some((_, text)) => {
                            rows.delimiter =
                                tabmill::parse_escapes(text).ok().map(|text| text.as_bytes()[0])
                        }
                        None => rows.header = true,
                    }
                }
            }
            // Each mapper must then find the header for itself.
            None => job.whole_files = true,
        }
    }
    if let Some(lookup) = rows.lookup.as_mut().filter(|_| launch.on_hadoop()) {
        let name = format!("lookup-{}.csv", std::process::id());
        job.files.push(format!("{}#{name}", lookup.path().display()));
        *lookup = std::path::PathBuf::from(name).into();
    }
    Ok(rows.columns.clone().unwrap_or_default().0)
}
