//! Drives a parser over one source after another, and passes each batch through the later steps.

use std::ops::Range;
use std::sync::Arc;

use super::bad_records::BadRecords;
use super::batch::Batch;
use super::columns::number;
use super::delimited::{footer_in_quotes, open_quote};
use super::filter::Filter;
use super::format::{Layout, Parser};
use super::lookup::Lookup;
use super::schema::{LastRow, Schema, Standing, last_lines};
use super::{Columns, Escapes, Format, RowOptions, Rows, review};
use crate::input::{Blocks, Form};
use crate::{Budget, Error, Output, Result, split};

/// How many files' titles a task tells of.
const MOST_NOTES: usize = 3;

pub(super) struct RowReader<'o> {
    options: &'o RowOptions,
    /// Reads the task's columns, then the conditions', then the lookup key. The key also stands in
    /// for each column that is looked up.
    pub parser: Parser<'o>,
    /// How many of those are the task's.
    wanted: usize,
    /// The schema that the parser is set for.
    schema: Option<Arc<Schema>>,
    holds_text: Vec<bool>,
    lookup: Option<Box<Lookup>>,
    filter: Filter,
    /// Whether a source may be a split, although nothing says so.
    pub is_mapper: bool,
    batch: Batch,
    scratch: Vec<u8>,
    bad: BadRecords,
    notes: Vec<String>,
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
            let opened = lookup.insert(Box::new(Lookup::open(file, on, &columns)?));
            opened.joined.iter().for_each(|&(cell, _)| columns[cell] = on);
            opened.check_clashes(&mut clashes)?;
        }
        Ok(Self {
            options,
            batch: Batch::new(columns.len()),
            parser: Parser::new(options, columns, clashes)?,
            wanted: wanted.len(),
            schema: None,
            holds_text: Vec::new(),
            lookup,
            filter,
            is_mapper: false,
            scratch: Vec::new(),
            bad: BadRecords::new(options.max_bad),
            notes: Vec::new(),
        })
    }

    pub fn load_lookup(&mut self, budget: &Budget) -> Result<()> {
        self.lookup.iter_mut().try_for_each(|lookup| lookup.load(budget))
    }

    pub fn may_have_header(&self) -> bool {
        let RowOptions { pattern, format, columns, header, no_header, schemas, .. } = self.options;
        let is_table = pattern.is_none() && !matches!(format, Format::Jsonl | Format::Log);
        let has_names = self.parser.columns.iter().any(|column| number(column).is_none());
        *header || is_table && !no_header && columns.is_none() && (has_names || schemas.is_some())
    }

    /// Hands `each` every row of one source.
    #[inline]
    pub fn read(
        &mut self,
        blocks: &mut Blocks<'_>,
        mut each: impl FnMut(&mut Rows<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut data = self.open(blocks)?;
        if matches!(data.schema.layout, Layout::Empty) {
            return Ok(());
        }
        while let Some(rows) = data.next_block(blocks)? {
            let block = &blocks.block()[..rows.end];
            self.parser.begin(rows.start);
            while let Some(records) = self.fill(block, &mut data.position) {
                let mut faults = std::mem::take(&mut self.batch.faults);
                each(&mut Rows {
                    block,
                    batch: &self.batch,
                    wanted: self.wanted,
                    holds_text: &self.holds_text,
                    is_json: matches!(data.schema.layout, Layout::Json),
                    faults: &mut faults,
                })?;
                self.bad.settle(faults, records, blocks)?;
            }
        }
        Ok(())
    }

    /// Starts on a source, by the job's schema for its file or else by its own first rows.
    fn open(&mut self, blocks: &mut Blocks<'_>) -> Result<Data> {
        let (options, name) = (self.options, blocks.source.name.clone());
        let given = options.schemas.as_ref().and_then(|schemas| schemas.get(&name));
        let standing = self.standing(blocks, given.is_some()).map_err(|error| error.at(&name))?;
        let is_current =
            |schema| self.schema.as_ref().is_some_and(|last| Arc::ptr_eq(last, schema));
        let schema = match &given {
            // The blocks of a stream come one after another.
            Some(schema) if is_current(schema) => schema.clone(),
            _ => self.adopt(given.clone(), blocks, standing)?,
        };
        if let Some(note) = schema.note.as_ref().filter(|_| blocks.source.start == 0) {
            self.notes.push(Error::fatal(note).at(&name).to_string());
        }
        Ok(Data {
            lines_to_skip: schema.lines_to_skip(&blocks.source),
            checks_total: given.is_none() || schema.footer > 0,
            schema,
            total: None,
            position: 0,
            end: None,
        })
    }

    /// Sets the parser for the `given` schema, or for one that it settles.
    fn adopt(
        &mut self,
        given: Option<Arc<Schema>>,
        blocks: &mut Blocks<'_>,
        standing: Standing,
    ) -> Result<Arc<Schema>> {
        let schema = match given {
            Some(schema) => {
                self.parser.adopt(&schema.layout).map_err(|error| error.at(&blocks.source.name))?;
                schema
            }
            None => Arc::new(Schema::settle(blocks, &mut self.parser, standing)?),
        };
        self.holds_text.clone_from(&schema.holds_text);
        self.holds_text.resize(self.parser.columns.len(), false);
        if let Some(lookup) = &self.lookup {
            lookup.mark_texts(&mut self.holds_text, &self.options.numbers);
        }
        Ok(self.schema.insert(schema).clone())
    }

    fn standing(&self, blocks: &Blocks<'_>, has_schema: bool) -> Result<Standing> {
        let (source, in_job) = (&blocks.source, self.options.schemas.is_some());
        let lack = match source.start {
            0 if in_job => return Ok(Standing::WholeFile),
            0 if self.is_mapper || source.form == Form::HadoopSplit => {
                return Ok(Standing::FirstSplit);
            }
            0 if source.name == "stdin" => return Ok(Standing::Pipe),
            0 => return Ok(Standing::WholeFile),
            _ if self.options.needs_whole_files() => {
                "cannot tell where the lines of --footer begin"
            }
            _ if in_job && !has_schema => "belongs to a file whose start the job has not seen",
            _ => return Ok(Standing::LaterSplit),
        };
        Err(Error::fatal(format!(
            "this split {lack}; keep files whole: -D mapreduce.input.fileinputformat.split.minsize=9223372036854775807"
        )))
    }

    /// Fills the batch with the rows from `start` on, and moves `start` past them. Returns the
    /// number of records, good and bad, or `None` if the block has no more that are whole.
    fn fill(&mut self, block: &[u8], start: &mut usize) -> Option<usize> {
        let (width, batch) = (self.batch.columns.len(), &mut self.batch);
        batch.clear();
        batch.escapes = self.options.escapes;
        batch.may_escape_early = batch.escapes == Escapes::Usual && width == self.wanted;
        let end = (*start < block.len()).then(|| self.parser.fill(block, *start, batch));
        *start = end.filter(|end| end > start)?;
        let records = batch.starts.len() + batch.faults.len();
        if let Some(lookup) = &mut self.lookup {
            lookup.apply(block, batch);
        }
        self.filter.apply(block, self.wanted, batch);
        match batch.escapes {
            Escapes::Always => batch.escape(block, 0, self.wanted, &mut self.scratch),
            Escapes::Usual if batch.may_need_escapes => {
                batch.escape(block, block.len(), self.wanted, &mut self.scratch);
            }
            _ => {}
        }
        Some(records)
    }

    pub fn report(self, out: &mut Output<'_>) -> Result<()> {
        self.notes.iter().take(MOST_NOTES).for_each(|note| out.log(note));
        if let Some(more @ 1..) = self.notes.len().checked_sub(MOST_NOTES) {
            out.log(format_args!("rows above the data were skipped in {more} more file(s)"));
        }
        if let Some(lookup) = self.lookup.filter(|lookup| lookup.unmatched > 0) {
            out.counter("tabmill", "Rows without a lookup partner", lookup.unmatched as i64);
        }
        review::report(self.bad, self.parser.absent_paths(), out)
    }
}

/// Finds the data in each block of a source: below the header, and above the footer.
struct Data {
    schema: Arc<Schema>,
    lines_to_skip: usize,
    /// Whether the source ends its file, as far as anyone knows.
    checks_total: bool,
    /// The error for the last row so far, if it is a total.
    total: Option<Error>,
    /// How far the block has been read, and where its data ends.
    position: usize,
    end: Option<usize>,
}

impl Data {
    /// Moves to a block that starts with what is unread, and returns where its data lies.
    fn next_block(&mut self, blocks: &mut Blocks<'_>) -> Result<Option<Range<usize>>> {
        if let Some(end) = self.end.filter(|_| blocks.is_last()) {
            if self.position < end {
                let error = if self.schema.footer > 0 { footer_in_quotes() } else { open_quote() };
                return Err(error.at(blocks.place(self.position)));
            }
            return self.total.take().map_or(Ok(None), Err);
        }
        // Settling the schema may have read the first block.
        if self.end.is_some() || blocks.block().is_empty() {
            blocks.next_rows(self.position)?;
        }
        let (block, table, mut start) = (blocks.block(), self.schema.layout.table(), 0);
        for line in split::lines(block).take(self.lines_to_skip) {
            start = split::after_line(block, line.offset_in(block) + line.len());
            self.lines_to_skip -= 1;
        }
        if let Some(at) = table.and_then(|table| table.change_of_fields(&block[start..])) {
            let cause =
                "the log's fields change here; cut the file at this line, and give both parts";
            return Err(Error::fatal(cause).at(blocks.place(start + at)));
        }
        let mut lines = last_lines(block, table).take_while(|line| line.start >= start);
        let end = match self.schema.footer.checked_sub(1) {
            Some(index) => lines.nth(index).map_or(start, |line| line.start),
            None => block.len(),
        };
        if self.checks_total {
            match self.schema.last_row(block, lines) {
                Some(LastRow::Total(at, error)) => self.total = Some(error.at(blocks.place(at))),
                Some(LastRow::Data) => self.total = None,
                None => {}
            }
        }
        (self.position, self.end) = (start, Some(end));
        Ok(Some(start..end))
    }
}
