//! The rows of a window in which each is blank or has the table's usual width.

use super::structure::RowWindow;
use crate::rows::batch::CellSpan;
use crate::rows::repeats::{Endings, Repeats};
use crate::rows::table::{DelimitedTable, Widths};
use crate::split;

pub(super) struct RegularRows<'a> {
    table: &'a DelimitedTable,
    repeats: &'a Repeats,
    endings: &'a Endings,
    /// The delimiters after a row's last field: one or none.
    trailing: usize,
    /// The field ends of one row.
    stride: usize,
}

impl<'a> RegularRows<'a> {
    pub fn new(table: &'a DelimitedTable, repeats: &'a Repeats, endings: &'a Endings) -> Self {
        let trailing = usize::from(table.widths == Widths::UsuallyTrailing);
        Self { table, repeats, endings, trailing, stride: (table.width + trailing).max(1) }
    }

    /// Drops the window's blank rows, notes where each other starts, and returns where all end.
    /// `None` if a row is not of the usual width, or may repeat the header.
    ///
    /// A row is taken to end with its last field if a line end is there. Should that pass over
    /// another line end, the window runs out of them.
    pub fn find(&self, window: &mut RowWindow<'_>, starts: &mut Vec<u32>) -> Option<usize> {
        let (block, dialect, stride) = (window.block, window.dialect, self.stride);
        // One more than the rows, since the last says where they end.
        starts.resize(window.rows + 1, window.start as u32);
        let (mut rows, mut ends_read) = (0, 0);
        while rows + 1 < starts.len() {
            let (start, ends) = (starts[rows] as usize, &window.field_ends[ends_read..]);
            let usual = ends.get(..stride).filter(|ends| window.ends_row(ends[stride - 1]));
            match usual.map(|ends| (ends, ends[stride - 1] as usize)) {
                Some((row_ends, end)) if !dialect.is_blank(&block[start..end]) => {
                    self.is_data(block, start, row_ends).then_some(())?;
                    starts[rows + 1] = split::after_line(block, end) as u32;
                    let run = 1 + self.plain_rows(block, &ends[stride..], &mut starts[rows + 1..]);
                    let run_ends = ends_read..ends_read + run * stride;
                    if ends_read > rows * stride {
                        window.field_ends.copy_within(run_ends.clone(), rows * stride);
                    }
                    (rows, ends_read) = (rows + run, run_ends.end);
                }
                _ => {
                    let last = ends.iter().position(|&end| window.ends_row(end))?;
                    let end = ends[last] as usize;
                    dialect.is_blank(&block[start..end]).then_some(())?;
                    starts[rows] = split::after_line(block, end) as u32;
                    starts.pop();
                    ends_read += last + 1;
                }
            }
        }
        starts.pop().map(|end| end as usize)
    }

    /// Whether the row at `start`, whose fields have these `ends`, ends as it should and cannot be
    /// the header.
    fn is_data(&self, block: &[u8], start: usize, ends: &[u32]) -> bool {
        let end = ends[self.stride - 1] as usize;
        let ends = ends[..self.table.width].iter().map(|&end| end as usize);
        let starts = [start].into_iter().chain(ends.clone().map(|end| end + 1));
        let fields = starts.zip(ends).map(|(start, end)| &block[start..end]);
        (self.trailing == 0 || block[end - 1] == self.table.dialect.delimiter)
            && !(self.endings.may_end(&block[..end - self.trailing])
                && self.repeats.may_be_names(fields))
    }

    /// Counts the rows from `starts[0]` on that a glance at their edges shows to be data, and notes
    /// the start that follows each. Nearly all rows go this way, so it has all the registers.
    #[inline(never)]
    fn plain_rows(&self, block: &[u8], ends: &[u32], starts: &mut [u32]) -> usize {
        match self.trailing {
            0 => self.plain_rows_with::<0>(block, ends, starts),
            _ => self.plain_rows_with::<1>(block, ends, starts),
        }
    }

    fn plain_rows_with<const TRAILING: usize>(
        &self,
        block: &[u8],
        ends: &[u32],
        starts: &mut [u32],
    ) -> usize {
        /// The bytes that are looked at before a row's end, and from there on.
        const BEFORE: usize = 9;
        const AROUND: usize = BEFORE + 2;

        let (delimiter, mut start) = (self.table.dialect.delimiter, starts[0] as usize);
        let is_plain = |(ends, next_start): (&[u32], &mut u32)| {
            let end = *ends.last()? as usize;
            let around: &[u8; AROUND] = block.get(end.wrapping_sub(BEFORE)..)?.first_chunk()?;
            let first = *block.get(start)?;
            let is_doubtful = around[BEFORE] == delimiter
                || TRAILING == 1 && around[BEFORE - 1] != delimiter
                || self.endings.may_end(&around[..BEFORE - TRAILING])
                || (first <= b' ' || first == delimiter)
                    && self.table.dialect.is_blank(&block[start..end]);
            (!is_doubtful).then(|| {
                start = end - BEFORE + split::after_line(around, BEFORE);
                *next_start = start as u32;
            })
        };
        ends.chunks_exact(self.stride).zip(&mut starts[1..]).map_while(is_plain).count()
    }

    /// Appends field number `pick` of each row that [`find`](Self::find) has left at `starts`.
    pub fn gather(
        &self,
        window: &RowWindow<'_>,
        starts: &[u32],
        pick: usize,
        column: &mut Vec<CellSpan>,
    ) {
        let rows = window.field_ends.chunks_exact(self.stride).zip(starts);
        match pick {
            0 => column.extend(rows.map(|(ends, &start)| [start, ends[0]])),
            _ => column.extend(rows.map(|(ends, _)| [ends[pick - 1] + 1, ends[pick]])),
        }
    }
}
