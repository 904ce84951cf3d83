//! The schema of a file that will not be cut, for its names and for early errors.

use std::io::Read;
use std::sync::Arc;

use tabmill::engine::{Encoding, Peeked, Schema, Schemas, Source};
use tabmill::rows::{Columns, RowOptions};

use crate::Result;
use crate::error::IoContext;

/// Settles a file without telling the job's mappers. `None` if it starts with only blanks and the
/// bytes of byte order marks.
pub fn preview(
    rows: &RowOptions,
    wanted: &Columns,
    name: &str,
    text: impl Read,
    encoding: Option<Encoding>,
) -> Result<Option<Arc<Schema>>> {
    let text = Peeked::new(text).cannot("read", name)?;
    if text.head().iter().all(|byte| b" \t\r\n\0\xEF\xBB\xBF\xFE\xFF".contains(byte)) {
        return Ok(None);
    }
    let rows = RowOptions { schemas: Some(Schemas::default()), ..rows.clone() };
    Ok(Some(rows.settle(wanted, Source::new(name, text).encoded(encoding), None)?))
}
