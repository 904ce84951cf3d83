//! CSV, TSV, JSON lines and logs by column, with filters, lookups and exact numbers: what
//! [`Input::rows`] takes and gives.

// Each file's `Schema` is settled from its start. Then a format fills a `RowBatch` with the wanted
// fields; lookups, filters and escaping each make a pass over it, if they are needed; then the task
// sees one row at a time.

mod bad_records;
pub(crate) mod batch;
mod clash;
mod columns;
mod condition;
mod delimited;
mod filter;
mod format;
mod hashing;
pub(crate) mod hint;
pub(crate) mod json;
mod log;
mod lookup;
pub(crate) mod names;
mod options;
pub(crate) mod paths;
mod reader;
mod repeats;
pub(crate) mod review;
pub(crate) mod schema;
mod side_table;
mod table;
mod typed;
mod view;

pub use columns::Columns;
pub use condition::Condition;
pub use lookup::LookupFile;
pub use options::{Format, RowOptions};
pub use view::{Cells, Rows};

pub use crate::number::{Decimal, Number, NumberFormat, Small};

use std::sync::Arc;

use self::paths::FolderFilter;
use self::schema::Schema;
use self::side_table::joining_reader;
use crate::input::Source;
use crate::{Error, Input, Output, Result};

impl Input<'_> {
    /// Hands `each` the fields in `columns` of every row that the options keep. An error from
    /// [`Error::new`] or `?` makes the row a bad record, which `--max-bad` may skip.
    ///
    /// ```no_run
    /// use tabmill::{Input, Output};
    /// use tabmill::rows::RowOptions;
    ///
    /// tabmill::run(|input: Input, out: &mut Output| {
    ///     let columns = "origin,distance".parse().unwrap();
    ///     input.rows(&RowOptions::default(), &columns, out, |row, out| {
    ///         out.pair(row.get(0), row.get(1).parse::<f64>()? * 1.609)
    ///     })
    /// });
    /// ```
    #[inline]
    pub fn rows(
        self,
        options: &RowOptions,
        columns: &Columns,
        out: &mut Output<'_>,
        mut each: impl FnMut(Cells<'_>, &mut Output<'_>) -> Result<()>,
    ) -> Result<()> {
        self.row_batches(options, columns, out, |rows, out| rows.for_each(|cells| each(cells, out)))
    }

    /// Like [`rows`](Self::rows), but hands `each` a few hundred rows at a time.
    #[inline]
    pub fn row_batches(
        self,
        options: &RowOptions,
        columns: &Columns,
        out: &mut Output<'_>,
        mut each: impl FnMut(&mut Rows<'_>, &mut Output<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut reader = joining_reader(options, columns, self.encoding())?;
        let combines_files = out
            .job()
            .setting(crate::streaming::property::INPUT_FORMAT)
            .is_some_and(|class| class.contains(".Combine"));
        if combines_files && reader.may_have_header() {
            return Err(Error::fatal(
                "this input format joins files, so their headers would be read as data; use TextInputFormat",
            ));
        }
        side_table::load(&mut reader, out.budget())?;
        reader.is_mapper = out.job().on_map_side();
        self.each_named_source(out, |blocks, out| reader.read(blocks, |rows| each(rows, out)))?;
        reader.report(out)
    }
}

impl RowOptions {
    /// Settles how a file is read, and keeps that in [`schemas`](Self::schemas) for every source of
    /// the same name. `columns` are those that the task reads.
    ///
    /// `head` is the file from its start, of which only the first rows are read. Without its last
    /// bytes in `tail`, [`Schema::check_end`] is left to the caller.
    pub fn settle(
        &self,
        columns: &Columns,
        head: Source<'_>,
        tail: Option<&[u8]>,
    ) -> Result<Arc<Schema>> {
        let name = head.name.clone();
        let schema = joining_reader(self, columns, head.encoding)?.settle(head)?;
        tail.map_or(Ok(()), |tail| schema.check_end(&name, tail))?;
        self.schemas.iter().for_each(|schemas| schemas.insert(&name, schema.clone()));
        Ok(schema)
    }

    /// What tells the folders that a task which reads `columns` need not be given.
    pub fn folder_filter(&self, columns: &Columns) -> Result<FolderFilter> {
        FolderFilter::new(self, &joining_reader(self, columns, None)?.columns)
    }
}
