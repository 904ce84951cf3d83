//! `--lookup`: a table in memory whose columns are joined to each row.

mod file;
mod partners;

use std::sync::Arc;

pub use file::LookupFile;
pub(super) use file::LookupHeader;
pub(super) use partners::LookupRows;
use partners::trimmed;

use super::batch::RowBatch;
use super::clash::{Clash, LOOKUP_PREFIX};
use super::columns::number;
use super::names::same_name;
use crate::number::NumberFormat;
use crate::text::ABSENT;
use crate::{Result, Text};

/// One reader's use of a lookup file.
pub(super) struct Lookup {
    file: LookupFile,
    header: Arc<LookupHeader>,
    /// The cells that are joined: where each stands in a row, and its name.
    pub joined: Vec<(usize, String)>,
    /// The positions in the file of its key and of those cells.
    picks: Vec<usize>,
    partners: Option<Arc<LookupRows>>,
    pub unmatched: u64,
}

impl Lookup {
    /// Finds those of `columns` that the file has. Its rows wait for [`load`](Self::load).
    pub fn new(
        file: &LookupFile,
        header: Arc<LookupHeader>,
        on: &str,
        columns: &[&str],
    ) -> Result<Self> {
        let (mut joined, mut picks) = (Vec::new(), vec![header.key]);
        for (cell, &column) in columns.iter().enumerate() {
            if number(column).is_none()
                && !same_name(column, on)
                && let Some(position) = header.names.position(column.trim_prefix(LOOKUP_PREFIX))?
            {
                joined.push((cell, column.to_owned()));
                picks.push(position);
            }
        }
        Ok(Self { file: file.clone(), header, joined, picks, partners: None, unmatched: 0 })
    }

    /// Has `read` load the cells at some positions of the file, unless another reader has.
    pub fn load(
        &mut self,
        read: impl FnOnce(&LookupFile, &LookupHeader, &[usize]) -> Result<LookupRows>,
    ) -> Result<()> {
        let Self { file, header, picks, .. } = self;
        self.partners = Some(file.rows(picks, || read(file, header, picks))?);
        Ok(())
    }

    /// Fails if the file has a column that one of `clashes` names, and adds its own.
    pub fn check_clashes(&self, clashes: &mut Vec<Clash>) -> Result<()> {
        for clash in clashes.iter() {
            if self.header.names.position(clash.name())?.is_some() {
                return Err(clash.error(clash.name()));
            }
        }
        let bare = self.joined.iter().filter(|(_, name)| !name.starts_with(LOOKUP_PREFIX));
        clashes.extend(bare.map(|(_, name)| Clash::Joined(name.clone())));
        Ok(())
    }

    /// Sets, for each joined cell of a row, whether its column holds text.
    pub fn mark_texts(&self, holds_text: &mut [bool], numbers: &NumberFormat) {
        for (index, &(cell, _)) in self.joined.iter().enumerate() {
            holds_text[cell] =
                self.partners.as_ref().is_some_and(|rows| rows.holds_text(index, numbers));
        }
    }

    /// Fills in the joined cells of rows whose last cell is the key.
    pub fn apply(&mut self, block: &[u8], batch: &mut RowBatch) {
        let partners = self.partners.as_deref().expect("the lookup is loaded before rows are read");
        batch.may_need_escapes |= partners.may_need_escapes;
        for row in 0..batch.starts.len() {
            let key = trimmed(batch.cell(block, batch.columns.len() - 1, row));
            let partner = partners.find(key);
            if partner.is_none() {
                self.unmatched += 1;
                if let Some(doubt) = partners.doubt_about(key) {
                    batch.fault(row, doubt.never_skipped());
                }
            }
            for (index, &(cell, _)) in self.joined.iter().enumerate() {
                let text = partner.map_or(Text::new(ABSENT), |row| partners.cell(row, index));
                batch.columns[cell][row] =
                    RowBatch::rewrite(&mut batch.rewritten, block, |rewritten| {
                        text.append_to(rewritten)
                    });
            }
        }
    }
}
