//! `--lookup`: a small table whose columns are joined to each row.

use std::path::Path;

use super::batch::{ABSENT, Batch};
use super::clash::{Clash, LOOKUP_PREFIX};
use super::columns::number;
use super::layout::Layout;
use super::{Columns, RowOptions};
use crate::output::ESCAPED;
use crate::tally::Table;
use crate::{Error, Input, Result, Source, Text};

/// The memory that the table may take, which a tally then gives up.
const MEMORY_LIMIT: usize = 24 << 20;

pub(super) struct Lookup {
    /// The cells that are joined: where each stands in a row, and its name.
    pub joined: Vec<(usize, String)>,
    /// The number of each key's row.
    rows: Table,
    /// The joined cells of all rows, end to end, and where each ends.
    text: Vec<u8>,
    ends: Vec<u32>,
    may_need_escapes: bool,
    names: Vec<String>,
    pub unmatched: u64,
}

/// The header of a lookup file.
pub(super) struct Header {
    layout: Layout,
    /// The column named as in `--on`, or else the first.
    key: usize,
}

impl Header {
    pub fn read(path: &Path, on: &str) -> Result<Self> {
        let mut header = None;
        Input::from(open(path)?).each_source(|blocks| {
            super::read_head(blocks)?;
            let named = number(on)
                .is_none()
                .then(|| Layout::find(blocks.block(), true, &[on], &RowOptions::default()).ok());
            header = named.flatten().flatten().or_else(|| Layout::of_first_row(blocks.block()));
            Ok(())
        })?;
        let layout = header.ok_or_else(|| {
            Error::fatal("the lookup file is empty; it needs a header").at(path.display())
        })?;
        Ok(Self { key: layout.position_of_name(on)?.unwrap_or(0), layout })
    }

    /// The position of `column`, if the lookup file adds it.
    pub fn position(&self, column: &str, on: &str) -> Result<Option<usize>> {
        if number(column).is_some() || super::columns::same_name(column, on) {
            return Ok(None);
        }
        self.layout.position_of_name(column.strip_prefix(LOOKUP_PREFIX).unwrap_or(column))
    }
}

fn open(path: &Path) -> Result<Source<'static>> {
    Source::open(path)
        .map_err(|cause| Error::fatal(format!("--lookup {cause}; on Hadoop, ship it with -files")))
}

/// Keys match despite padding, as in `--where`.
#[inline(always)]
fn trimmed(key: Text<'_>) -> Text<'_> {
    let start = key.len() - key.trim_ascii_start().len();
    key.slice(start..start + key.trim_ascii().len())
}

impl Lookup {
    /// Loads those of `columns` that the file has.
    pub fn load(path: &Path, on: &str, columns: &[&str]) -> Result<Self> {
        let header = Header::read(path, on)?;
        let (mut joined, mut picks) = (Vec::new(), vec![header.key]);
        for (cell, &column) in columns.iter().enumerate() {
            if let Some(position) = header.position(column, on)? {
                joined.push((cell, column.to_owned()));
                picks.push(position);
            }
        }
        let mut lookup = Self {
            joined,
            rows: Table::new(MEMORY_LIMIT),
            text: Vec::new(),
            ends: vec![0],
            may_need_escapes: false,
            names: header.layout.names.clone().unwrap_or_default(),
            unmatched: 0,
        };
        let options = RowOptions {
            delimiter: Some(header.layout.dialect.delimiter),
            columns: header.layout.names.map(Columns),
            ..RowOptions::default()
        };
        let picks = Columns(picks.iter().map(|pick| (pick + 1).to_string()).collect());
        let mut reader = super::RowReader::new(&options, &picks)?;
        reader.escapes = false;
        Input::from(open(path)?)
            .each_source(|blocks| {
                reader.read(blocks, |rows| rows.for_each(|cells| lookup.insert(cells)))
            })
            .map_err(Error::in_side_file)?;
        lookup.may_need_escapes = Text::new(&lookup.text).holds_any(ESCAPED);
        Ok(lookup)
    }

    pub fn bytes(&self) -> usize {
        self.rows.bytes() + self.text.len() + size_of_val(&*self.ends)
    }

    fn insert(&mut self, cells: super::Cells<'_>) -> Result<()> {
        let (key, row) = (trimmed(cells.get(0)), self.rows.len());
        if cells.iter().all(|cell| cell.is_empty()) {
            return Ok(());
        }
        if self.rows.number(key) != row {
            return Err(Error::new(format!(
                "the key {key:?} is in the lookup file twice; keep one row per key"
            )));
        }
        for cell in cells.iter().skip(1) {
            self.text.extend_from_slice(&cell);
            self.ends.push(self.text.len() as u32);
        }
        if self.bytes() > MEMORY_LIMIT {
            return Err(Error::new(
                "the lookup table passes the limit of 24 MiB in memory; join large tables in a job of their own",
            ));
        }
        Ok(())
    }

    /// Fails if the file has a column that one of `clashes` names, and adds its own.
    pub fn check_clashes(&self, clashes: &mut Vec<Clash>) -> Result<()> {
        let is_column = |name| self.names.iter().any(|own| super::columns::same_name(own, name));
        if let Some(clash) = clashes.iter().find(|clash| is_column(clash.name())) {
            return Err(clash.error(clash.name()));
        }
        let bare = self.joined.iter().filter(|(_, name)| !name.starts_with(LOOKUP_PREFIX));
        clashes.extend(bare.map(|(_, name)| Clash::Joined(name.clone())));
        Ok(())
    }

    /// Fills in the joined cells of rows that have `width` cells, the last of them the key.
    pub fn apply(&mut self, block: &[u8], width: usize, batch: &mut Batch) {
        batch.may_need_escapes |= self.may_need_escapes;
        for row in (0..batch.starts.len()).map(|row| row * width) {
            let key = trimmed(batch.cells(block, row..row + width).get(width - 1));
            let partner = self.rows.get(key).filter(|_| key != ABSENT);
            self.unmatched += u64::from(partner.is_none());
            for (index, &(cell, _)) in self.joined.iter().enumerate() {
                let text = partner.map_or(Text::new(ABSENT), |partner| {
                    let at = partner * self.joined.len() + index;
                    Text::within(&self.text, self.ends[at] as usize..self.ends[at + 1] as usize)
                });
                batch.spans[row + cell] =
                    Batch::make(&mut batch.made, block, |made| text.append_to(made));
            }
        }
    }
}
