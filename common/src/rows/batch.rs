//! A few kilobytes of rows, column by column. A format fills a batch, and each later step is a pass
//! over it.

use std::ops::Range;

use crate::output::{ESCAPED, escape};
use crate::text::ABSENT;
use crate::{Error, Text};

/// Where a cell starts and ends: in the block or, past the block's length, in the batch's own bytes.
pub(super) type CellSpan = [u32; 2];

#[inline]
pub(super) fn span(range: Range<usize>) -> CellSpan {
    [range.start as u32, range.end as u32]
}

/// Which fields get `\t`, `\r`, `\n` and `\\` for what would break a line's framing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Escapes {
    /// All but words and fields of TSV, which may have been escaped before.
    #[default]
    Usual,
    /// All, so that they can be undone.
    Always,
    /// None.
    Never,
}

pub(super) struct RowBatch {
    /// The cells of each column.
    pub columns: Vec<Vec<CellSpan>>,
    /// Where each row starts in the block.
    pub starts: Vec<u32>,
    /// The cells so far of a row that is being read.
    pub row: Vec<CellSpan>,
    /// The text of cells that do not stand in the block as they are.
    pub rewritten: Vec<u8>,
    /// How many of those bytes, from the first on, are fields of TSV, which have their escapes.
    pub already_escaped: usize,
    /// Records that could not be read, by where they start.
    pub faults: Vec<(usize, Error)>,
    pub escapes: Escapes,
    /// Whether a rewritten cell may hold a byte that has to be escaped. No other ever does.
    pub may_need_escapes: bool,
    /// Whether a format may escape as it reads, because no later pass needs the text as it was.
    pub may_escape_early: bool,
}

impl RowBatch {
    pub fn new(width: usize) -> Self {
        Self {
            columns: vec![Vec::new(); width],
            starts: Vec::new(),
            row: Vec::new(),
            rewritten: Vec::new(),
            already_escaped: 0,
            faults: Vec::new(),
            escapes: Escapes::Usual,
            may_need_escapes: false,
            may_escape_early: false,
        }
    }

    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(Vec::clear);
        self.starts.clear();
        self.rewritten.clear();
        (self.already_escaped, self.may_need_escapes) = (0, false);
    }

    /// Adds the cells in `row` to their columns.
    #[inline]
    pub fn end_row(&mut self, start: usize) {
        self.starts.push(start as u32);
        self.columns.iter_mut().zip(&self.row).for_each(|(column, &cell)| column.push(cell));
        self.row.clear();
    }

    /// Keeps only the rows at `kept`, which ascend.
    pub fn retain(&mut self, kept: &[usize]) {
        fn gather<T: Copy>(items: &mut Vec<T>, kept: &[usize]) {
            kept.iter().enumerate().for_each(|(to, &from)| items[to] = items[from]);
            items.truncate(kept.len());
        }
        self.columns.iter_mut().for_each(|column| gather(column, kept));
        gather(&mut self.starts, kept);
    }

    /// Notes that a row is a bad record.
    pub fn fault(&mut self, row: usize, error: Error) {
        self.faults.push((self.starts[row] as usize, error));
    }

    /// Keeps the cell that `write` appends to `rewritten`.
    #[inline]
    pub fn rewrite(
        rewritten: &mut Vec<u8>,
        block: &[u8],
        write: impl FnOnce(&mut Vec<u8>),
    ) -> CellSpan {
        let start = block.len() + rewritten.len();
        write(rewritten);
        let end = block.len() + rewritten.len();
        assert!(u32::try_from(end).is_ok(), "the fields of one row pass the limit of 4 GiB");
        span(start..end)
    }

    pub fn absent(&mut self, block: &[u8]) -> CellSpan {
        Self::rewrite(&mut self.rewritten, block, |bytes| bytes.extend_from_slice(ABSENT))
    }

    #[inline]
    pub fn cell<'a>(&'a self, block: &'a [u8], column: usize, row: usize) -> Text<'a> {
        text(block, &self.rewritten, self.columns[column][row])
    }

    /// Escapes the cells of the first `wanted` columns, as far as their spans start at `from` or later.
    pub fn escape(&mut self, block: &[u8], from: usize, wanted: usize, scratch: &mut Vec<u8>) {
        let cells = self.columns[..wanted].iter_mut().flatten();
        for cell in cells.filter(|cell| cell[0] as usize >= from) {
            let text = text(block, &self.rewritten, *cell);
            if text.holds_any(ESCAPED) && text != ABSENT {
                scratch.clear();
                escape(text, scratch);
                *cell =
                    Self::rewrite(&mut self.rewritten, block, |to| to.extend_from_slice(scratch));
            }
        }
    }

    /// The span of a cell that stands in the block, but may have to be escaped.
    #[inline(always)]
    pub fn unchecked(&mut self, block: &[u8], cell: Range<usize>) -> CellSpan {
        let text = Text::within(block, cell.clone());
        if !text.holds_any(*b"\t\\") {
            return span(cell);
        }
        self.may_need_escapes = true;
        Self::rewrite(&mut self.rewritten, block, |bytes| text.append_to(bytes))
    }
}

#[inline]
pub(super) fn text<'a>(block: &'a [u8], rewritten: &'a [u8], cell: CellSpan) -> Text<'a> {
    let [start, end] = cell.map(|at| at as usize);
    match start.checked_sub(block.len()) {
        None => Text::within(block, start..end),
        Some(start) => Text::within(rewritten, start..end - block.len()),
    }
}
