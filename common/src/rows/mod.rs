//! One reader for rows in every format, with the filters and joins that go with it.
//!
//! A [format](format) fills a [`Batch`] with the wanted fields; [`Lookup`], [`Filter`] and escaping
//! each make a pass over it, if they are needed; then the task sees one row at a time.

mod bad_records;
mod batch;
mod clash;
mod columns;
mod condition;
mod delimited;
mod filter;
mod format;
mod json;
mod layout;
mod lookup;
mod options;
mod reader;
mod review;
mod view;

pub use columns::Columns;
pub use condition::Condition;
use layout::Layout;
pub use lookup::LookupFile;
pub use options::{Format, RowOptions};
use reader::{RowReader, read_head};
pub use review::{Review, SKIPPED_RECORDS};
pub use view::{Cells, Rows};

use crate::{Error, Input, Output, Result, Source};

impl Input<'_> {
    /// Hands `each` the fields in `columns` of every row that the options keep. An error from
    /// [`Error::new`] or `?` makes the row a bad record, which `--max-bad` may skip.
    ///
    /// ```no_run
    /// use tabmill::{Input, Output, RowOptions};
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
        let mut reader = RowReader::new(options, columns)?;
        let combines_files = out
            .job()
            .setting(crate::streaming::property::INPUT_FORMAT)
            .is_some_and(|class| class.contains(".Combine"));
        if combines_files && reader.may_have_header() {
            return Err(Error::fatal(
                "this input format joins files, so their headers would be read as data; use TextInputFormat",
            ));
        }
        reader.load_lookup(out.budget())?;
        self.each_named_source(out, |blocks, out| reader.read(blocks, |rows| each(rows, out)))?;
        reader.report(out)
    }
}

impl RowOptions {
    /// The arguments that tell every split what only a file's start shows: its delimiter, header and
    /// columns. `head` is the start of the job's first file, and `columns` are those that the task
    /// reads. None is an option that is set already.
    pub fn layout_arguments(&self, head: Source<'_>, columns: &Columns) -> Result<Vec<String>> {
        let mut layout = None;
        let reader = RowReader::new(self, columns)?;
        if self.columns.is_none() && reader.is_table() {
            Input::from(head)
                .each_source(|blocks| reader.find_layout(blocks).map(|found| layout = found))?;
        }
        let Some(Layout { dialect, names, width, data_start }) = layout else {
            return Ok(Vec::new());
        };
        let is_delimited = self.format != Format::Words;
        let names = names.or_else(|| {
            is_delimited.then(|| (1..=width).map(|number| format!("column-{number}")).collect())
        });
        let arguments = [
            names.map(|names| format!("--columns={}", Columns(names))),
            (is_delimited && self.delimiter.is_none())
                .then(|| format!("--delimiter={}", dialect.delimiter.escape_ascii())),
            (data_start > 0 && !self.header).then(|| "--header".to_owned()),
        ];
        Ok(arguments.into_iter().flatten().collect())
    }
}
