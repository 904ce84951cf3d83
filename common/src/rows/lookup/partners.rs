//! A lookup file's rows in memory, by key.

use crate::budget::{Budget, Hold};
use crate::number::NumberFormat;
use crate::output::ESCAPED;
use crate::rows::Cells;
use crate::tally::{KeyTable, reserve};
use crate::text::ABSENT;
use crate::{Error, Result, Text};

/// How many rows show whether a column holds text.
const SAMPLED_ROWS: usize = 1000;

pub(in crate::rows) struct LookupRows {
    /// The number of each key's row.
    rows: KeyTable,
    /// The cells of all rows, end to end, and where each ends.
    text: Vec<u8>,
    ends: Vec<usize>,
    /// The cells of a row, without its key.
    width: usize,
    pub may_need_escapes: bool,
    /// Whether some keys go beyond ASCII in UTF-8, and whether some do in another encoding.
    has_utf8_keys: bool,
    has_other_keys: bool,
    hold: Hold,
    /// The most bytes that the budget would grant.
    limit: usize,
}

/// Keys match despite padding, as in `--where`.
#[inline]
pub(super) fn trimmed(key: Text<'_>) -> Text<'_> {
    let start = key.len() - key.trim_ascii_start().len();
    key.slice(start..start + key.trim_ascii().len())
}

impl LookupRows {
    pub fn new(width: usize, budget: &Budget) -> Self {
        Self {
            rows: KeyTable::new(budget.most_held()),
            text: Vec::new(),
            ends: vec![0],
            width,
            may_need_escapes: false,
            has_utf8_keys: false,
            has_other_keys: false,
            hold: budget.hold(),
            limit: budget.most_held(),
        }
    }

    /// Adds a row, given as its key and its cells.
    pub fn insert(&mut self, cells: Cells<'_>) -> Result<()> {
        let (key, row) = (trimmed(cells.get(0)), self.rows.len());
        if cells.iter().all(|cell| cell.is_empty()) {
            return Ok(());
        }
        if self.rows.number(key) != row {
            return Err(Error::new(format!(
                "the key {key:?} is in the lookup file twice; keep one row per key"
            )));
        }
        if !key.is_ascii() {
            let is_utf8 = str::from_utf8(&key).is_ok();
            self.has_utf8_keys |= is_utf8;
            self.has_other_keys |= !is_utf8;
        }
        reserve(&mut self.ends, self.width, self.limit);
        for cell in cells.iter().skip(1) {
            self.may_need_escapes |= cell.holds_any(ESCAPED);
            reserve(&mut self.text, cell.len(), self.limit);
            self.text.extend_from_slice(&cell);
            self.ends.push(self.text.len());
        }
        let bytes = self.rows.bytes() + self.text.len() + size_of_val(&*self.ends);
        if !self.hold.grow_to(bytes) {
            return Err(Error::new(format!(
                "the lookup table passes the {:.1} MiB that it may take: raise --memory",
                self.limit as f64 / f64::from(1 << 20)
            )));
        }
        Ok(())
    }

    /// The number of the row with this key.
    #[inline]
    pub fn find(&self, key: Text<'_>) -> Option<usize> {
        self.rows.get(key).filter(|_| key != ABSENT)
    }

    #[inline]
    pub fn cell(&self, row: usize, index: usize) -> Text<'_> {
        let at = row * self.width + index;
        Text::within(&self.text, self.ends[at]..self.ends[at + 1])
    }

    /// Whether one of the first rows has a cell at `index` that is neither a number nor missing.
    pub fn holds_text(&self, index: usize, numbers: &NumberFormat) -> bool {
        (0..self.rows.len().min(SAMPLED_ROWS))
            .any(|row| numbers.parse(self.cell(row, index)).is_err())
    }

    /// An error if `key` may lack a partner only because the two files differ in their encoding.
    pub fn doubt_about(&self, key: Text<'_>) -> Option<Error> {
        if key.is_ascii() {
            None
        } else if str::from_utf8(&key).is_err() {
            let is_open = self.has_utf8_keys && !self.has_other_keys;
            is_open.then(|| Error::not_utf8(key, "whether the lookup file has it"))
        } else {
            (self.has_other_keys && !self.has_utf8_keys).then(|| {
                Error::new(format!(
                    "the lookup file is not UTF-8, so it may hold {key:?} in other bytes; \
                     convert the file: iconv -f windows-1252 -t UTF-8"
                ))
            })
        }
    }
}
