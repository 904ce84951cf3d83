//! Drives a format over one source after another, and accounts for bad records.

use super::Rows;
use super::bad_records::BadRecords;
use super::batch::Batch;
use super::clash::Clash;
use super::columns::number;
use super::filter::Filter;
use super::format::Parser;
use super::layout::{HEADER_ROWS, Layout};
use super::lookup::Lookup;
use super::{Columns, Format, RowOptions, review};
use crate::error::Kind;
use crate::input::Blocks;
use crate::{Budget, Error, Output, Result, split};

pub(super) struct RowReader<'o> {
    options: &'o RowOptions,
    /// What the format reads of each row: the task's columns, the conditions', and the lookup key.
    /// The key also stands in for each column that is looked up.
    columns: Vec<&'o str>,
    /// How many of them the task sees.
    shown: usize,
    parser: Option<Parser>,
    lookup: Option<Box<Lookup>>,
    filter: Filter,
    clashes: Vec<Clash>,
    pub escapes: bool,
    batch: Batch,
    scratch: Vec<u8>,
    bad: BadRecords,
}

impl<'o> RowReader<'o> {
    pub fn new(options: &'o RowOptions, wanted: &'o Columns) -> Result<Self> {
        let tested = options.conditions.iter().map(|condition| &condition.column);
        let mut columns: Vec<_> =
            wanted.iter().chain(tested).chain(&options.on).map(String::as_str).collect();
        let filter = Filter::new(&options.conditions, &options.numbers)?;
        let mut clashes = filter.clashes.clone();
        let mut lookup = None;
        if let (Some(file), Some(on)) = (&options.lookup, &options.on) {
            let loaded = lookup.insert(Box::new(Lookup::open(file, on, &columns)?));
            loaded.joined.iter().for_each(|&(cell, _)| columns[cell] = on);
            loaded.check_clashes(&mut clashes)?;
        }
        let parser = match (&options.pattern, options.format) {
            (Some(pattern), _) => Some(Parser::for_pattern(pattern, &columns, &clashes)?),
            (None, Format::Jsonl)
                if options.header || options.columns.is_some() || options.delimiter.is_some() =>
            {
                return Err(Error::usage(
                    "JSON lines have no header, --columns or --delimiter; a column is a dotted path",
                ));
            }
            (None, Format::Jsonl) => Some(Parser::for_json(&columns, &clashes)),
            (None, Format::Words) if options.delimiter.is_some() => {
                return Err(Error::usage(
                    "--format words splits at blanks; use --format tsv with --delimiter",
                ));
            }
            _ if columns.iter().any(|column| number(column) == Some(0)) => {
                return Err(Error::usage("columns count from 1, so there is no column 0"));
            }
            _ => None,
        };
        Ok(Self {
            options,
            columns,
            shown: wanted.len(),
            parser,
            lookup,
            filter,
            clashes,
            escapes: true,
            batch: Batch::default(),
            scratch: Vec::new(),
            bad: BadRecords::new(options.max_bad),
        })
    }

    pub fn load_lookup(&mut self, budget: &Budget) -> Result<()> {
        self.lookup.iter_mut().try_for_each(|lookup| lookup.load(budget))
    }

    /// Whether each source has a [`Layout`].
    pub fn is_table(&self) -> bool {
        self.options.pattern.is_none() && self.options.format != Format::Jsonl
    }

    pub fn may_have_header(&self) -> bool {
        let named = self.options.columns.is_none()
            && self.columns.iter().any(|column| number(column).is_none());
        self.options.header || self.is_table() && named
    }

    /// Reads the start of a source. `None` if it has no row.
    pub fn find_layout(&self, blocks: &mut Blocks<'_>) -> Result<Option<Layout>> {
        read_head(blocks)?;
        loop {
            let found =
                Layout::find(blocks.block(), blocks.source.start == 0, &self.columns, self.options);
            if let Some(layout) = found.map_err(|error| error.at(&blocks.source.name))? {
                for clash in &self.clashes {
                    if let Some(position) = layout.position_of_name(clash.name())? {
                        return Err(clash.error(position + 1));
                    }
                }
                return Ok(Some(layout));
            }
            // Either every row is blank, or the first is still inside quotes.
            if blocks.block().contains(&b'"') {
                reopen(blocks, 0)?;
            }
            if !blocks.next_lines()? {
                return Ok(None);
            }
        }
    }

    /// Moves to the first block of a source, and returns where its data starts.
    fn open(&mut self, blocks: &mut Blocks<'_>) -> Result<Option<usize>> {
        if !self.is_table() {
            let has_header =
                blocks.next_lines()? && self.options.header && blocks.source.start == 0;
            let header = split::lines(blocks.block()).next().filter(|_| has_header);
            return Ok(Some(
                header.map_or(0, |line| split::after_line(blocks.block(), line.len())),
            ));
        }
        let Some(layout) = self.find_layout(blocks)? else { return Ok(None) };
        let parser =
            Parser::for_table(&layout, &self.columns, self.options.format == Format::Words);
        self.parser = Some(parser.map_err(|error| error.at(&blocks.source.name))?);
        Ok(Some(layout.data_start))
    }

    /// Hands `each` every row of one source.
    #[inline]
    pub fn read(
        &mut self,
        blocks: &mut Blocks<'_>,
        mut each: impl FnMut(&mut Rows<'_>) -> Result<()>,
    ) -> Result<()> {
        let Some(mut start) = self.open(blocks)? else { return Ok(()) };
        self.parser.iter_mut().for_each(|parser| parser.begin(start));
        while let Some(records) = self.fill(blocks, &mut start)? {
            let mut faults = std::mem::take(&mut self.batch.faults);
            let (block, width) = (blocks.block(), self.columns.len());
            each(&mut Rows {
                block,
                batch: &self.batch,
                width,
                shown: self.shown,
                faults: &mut faults,
            })?;
            self.bad.settle(faults, records, blocks)?;
        }
        Ok(())
    }

    /// Fills the batch with the rows from `start` on, and moves `start` past them. Returns the
    /// number of records, good and bad, or `None` at the end.
    fn fill(&mut self, blocks: &mut Blocks<'_>, start: &mut usize) -> Result<Option<usize>> {
        let Some(parser) = &mut self.parser else { return Ok(None) };
        let (batch, width) = (&mut self.batch, self.columns.len());
        batch.clear();
        batch.may_escape_early = self.escapes && width == self.shown;
        loop {
            if *start < blocks.block().len() {
                let end = parser.fill(blocks.block(), *start, batch);
                if end > std::mem::replace(start, end) {
                    break;
                }
                reopen(blocks, *start)?;
            }
            if !blocks.next_lines()? {
                return Ok(None);
            }
            *start = 0;
            parser.begin(0);
        }
        let records = batch.starts.len() + batch.faults.len();
        if let Some(lookup) = &mut self.lookup {
            lookup.apply(blocks.block(), width, batch);
        }
        self.filter.apply(blocks.block(), width, self.shown, batch);
        if batch.may_need_escapes && self.escapes {
            batch.escape(blocks.block(), width, self.shown, &mut self.scratch);
        }
        Ok(Some(records))
    }

    pub fn report(self, out: &mut Output<'_>) -> Result<()> {
        if let Some(lookup) = self.lookup.filter(|lookup| lookup.unmatched > 0) {
            out.counter("tabmill", "Rows without a lookup partner", lookup.unmatched as i64);
        }
        review::report(self.bad, self.parser.and_then(Parser::absent_paths), out)
    }
}

/// Moves to a first block that holds the rows among which a header may be, however a pipe doles
/// them out.
pub(super) fn read_head(blocks: &mut Blocks<'_>) -> Result<()> {
    let is_short =
        |block: &[u8]| block.len() < 4 << 20 && split::count_lines(block) < 4 * HEADER_ROWS as u64;
    while blocks.next_lines()? && !blocks.is_last() && is_short(blocks.block()) {
        blocks.resume_at(0);
    }
    Ok(())
}

/// Has the next block begin with the record at `start`, which this one leaves inside quotes.
fn reopen(blocks: &mut Blocks<'_>, start: usize) -> Result<()> {
    if blocks.is_last() {
        let cause = "the input ends inside the quotes of this row; close them, or if quotes are plain text use --format tsv. \
                     If a split cut a field that holds a line end, keep files whole: -D mapreduce.input.fileinputformat.split.minsize=9223372036854775807";
        return Err(Error::of(Kind::OpenRecord, cause).at(blocks.place(start)));
    }
    blocks.resume_at(start);
    Ok(())
}
