//! A batch of typed columns, and its text.

use std::cell::OnceCell;

use super::batch::{RowBatch, span};
use crate::columnar::Column;

/// A batch of typed columns, as [`Rows`](super::Rows) sees it.
pub(super) struct TypedBatch<'a> {
    pub columns: &'a [Column],
    as_text: OnceCell<RowBatch>,
}

impl<'a> TypedBatch<'a> {
    pub fn new(columns: &'a [Column]) -> Self {
        Self { columns, as_text: OnceCell::new() }
    }

    /// The same as text, with no block.
    pub fn as_text(&self) -> &RowBatch {
        self.as_text.get_or_init(|| {
            let mut batch = RowBatch::new(self.columns.len());
            spell(self.columns, &mut batch);
            batch
        })
    }
}

/// Gives an empty `batch`, which has no block, the text of `columns`.
pub(super) fn spell(columns: &[Column], batch: &mut RowBatch) {
    let bytes = &mut batch.rewritten;
    for (column, cells) in columns.iter().zip(&mut batch.columns) {
        cells.extend(column.texts().iter().map(|text| {
            text.append_to(bytes);
            span(bytes.len() - text.len()..bytes.len())
        }));
    }
    assert!(u32::try_from(bytes.len()).is_ok(), "the text of one batch passes the limit of 4 GiB");
}
