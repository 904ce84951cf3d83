//! Leaves out the partition folders that a job's filters rule out.

use std::sync::Arc;

use tabmill::engine::Schema;
use tabmill::rows::{Columns, RowOptions};

use crate::Result;

/// Says whether to read a file, by its path, or a folder inside an input, by its name and a `/`.
pub type Keep<'a> = &'a mut dyn FnMut(&str) -> bool;

/// The files that may hold wanted rows, and whether there are others. `schema` looks at a file.
pub fn prune<F>(
    rows: &RowOptions,
    wanted: &Columns,
    list: impl Fn(Keep<'_>) -> Result<Vec<F>>,
    schema: impl Fn(&F) -> Result<Option<Arc<Schema>>>,
) -> Result<(Vec<F>, bool)> {
    let mut folders = rows.folder_filter(wanted)?;
    let first_schema =
        |files: &[F]| files.iter().map(&schema).find_map(Result::transpose).transpose();
    loop {
        let mut has_skipped = false;
        let kept = list(&mut |path| {
            let is_ruled_out = folders.rules_out(path);
            has_skipped |= is_ruled_out;
            !is_ruled_out
        })?;
        if !has_skipped {
            return Ok((kept, false));
        }
        // A column of the files' own comes before a folder's. One file speaks for all.
        let sample = match first_schema(&kept)? {
            None => first_schema(&list(&mut |_| true)?)?,
            found => found,
        };
        if !sample.is_some_and(|sample| folders.leave_to_files(&sample)) {
            return Ok((kept, true));
        }
    }
}
