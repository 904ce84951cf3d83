//! Drives a parser over one source after another, and passes each batch through the later steps.

use std::ops::Range;
use std::sync::Arc;

use super::bad_records::BadRecords;
use super::batch::{Escapes, RowBatch};
use super::clash::Clash;
use super::columns::number;
use super::delimited::{footer_in_quotes, open_quote};
use super::filter::Filter;
use super::format::{FileLayout, Parser};
use super::hint::Hint;
use super::lookup::{Lookup, LookupHeader};
use super::schema::{LastRow, Schema, Standing, last_lines};
use super::typed::{self, Picks, TypedBatch};
use super::view::StringFields;
use super::{Columns, Format, RowOptions, Rows, review};
use crate::columnar::{Column, ColumnFile, GroupReader, RowGroup, Share};
use crate::input::{Blocks, Form, Source};
use crate::output::ESCAPED;
use crate::{Error, Output, Result, Text, split};

/// How many files' titles a task tells of.
const MOST_NOTES: usize = 3;

pub(super) struct RowReader<'o> {
    options: &'o RowOptions,
    /// The task's columns, then the conditions', then the lookup key. The key also stands in for
    /// each column that is looked up.
    pub columns: Vec<&'o str>,
    /// How many of those are the task's.
    wanted: usize,
    clashes: Vec<Clash>,
    /// Those that the current file's path gives, by position. The parser reads all others.
    constants: Vec<(usize, Vec<u8>)>,
    parser: Parser<'o>,
    /// The schema that the parser is set for.
    schema: Option<Arc<Schema>>,
    holds_text: Vec<bool>,
    pub lookup: Option<Box<Lookup>>,
    filter: Filter,
    /// Whether a source may be a split, although nothing says so.
    pub is_mapper: bool,
    batch: RowBatch,
    scratch: Vec<u8>,
    bad: BadRecords,
    notes: Vec<String>,
}

impl<'o> RowReader<'o> {
    /// The lookup file that the options name, if any, has this `header`.
    pub fn new(
        options: &'o RowOptions,
        wanted: &'o Columns,
        header: Option<Arc<LookupHeader>>,
    ) -> Result<Self> {
        let tested = options.conditions.iter().map(|condition| &condition.column);
        let mut columns: Vec<_> =
            wanted.iter().chain(tested).chain(&options.on).map(String::as_str).collect();
        let filter = Filter::new(&options.conditions, &options.numbers)?;
        let mut clashes = filter.clashes.clone();
        let mut lookup = None;
        if let (Some(file), Some(header), Some(on)) = (&options.lookup, header, &options.on) {
            let opened = lookup.insert(Box::new(Lookup::new(file, header, on, &columns)?));
            opened.joined.iter().for_each(|&(cell, _)| columns[cell] = on);
            opened.check_clashes(&mut clashes)?;
        }
        Ok(Self {
            options,
            batch: RowBatch::new(columns.len()),
            parser: Parser::new(options, Vec::new(), clashes.clone())?,
            columns,
            clashes,
            constants: Vec::new(),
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

    pub fn may_have_header(&self) -> bool {
        let RowOptions { pattern, format, columns, header, no_header, schemas, .. } = self.options;
        let is_table = pattern.is_none() && !matches!(format, Format::Jsonl | Format::Log);
        let has_names = self.columns.iter().any(|column| number(column).is_none());
        *header || is_table && !no_header && columns.is_none() && (has_names || schemas.is_some())
    }

    /// Settles the file that `head` starts.
    pub fn settle(mut self, head: Source<'_>) -> Result<Arc<Schema>> {
        if let Some(Share { file, .. }) = self.typed_columns(&head) {
            self.picks(&*file, &head.name).map_err(|error| error.at(&head.name))?;
            return Ok(Arc::new(Schema::of_columns(file.names())));
        }
        self.aim(&head.name, None)?;
        Schema::of_file(head, &mut self.parser)
    }

    /// A pattern reads even typed columns as lines.
    fn typed_columns(&self, source: &Source<'_>) -> Option<Share> {
        source.columns.clone().filter(|_| self.options.pattern.is_none())
    }

    fn picks(&self, file: &dyn ColumnFile, name: &str) -> Result<Picks> {
        let mut picks = Picks::new(file, name, &self.columns, &self.clashes, self.options)?;
        if let Some(lookup) = &self.lookup {
            lookup.joined.iter().for_each(|&(cell, _)| picks.kinds[cell] = None);
        }
        Ok(picks)
    }

    /// Shares out the columns between the file's path and the parser. Says whether that is new.
    fn aim(&mut self, name: &str, schema: Option<&Schema>) -> Result<bool> {
        let mut parsed = Vec::new();
        self.constants.clear();
        for (cell, &column) in self.columns.iter().enumerate() {
            match self.options.value_in_path(name, column) {
                Some(value) if !schema.is_some_and(|schema| schema.has_column(column)) => {
                    self.constants.push((cell, value));
                }
                _ => parsed.push(column),
            }
        }
        let is_new = parsed != self.parser.columns;
        if is_new {
            self.parser = Parser::new(self.options, parsed, self.clashes.clone())?;
        }
        Ok(is_new)
    }

    /// Hands `each` every row of one source.
    #[inline]
    pub fn read(
        &mut self,
        blocks: &mut Blocks<'_>,
        mut each: impl FnMut(&mut Rows<'_>) -> Result<()>,
    ) -> Result<()> {
        if let Some(share) = self.typed_columns(&blocks.source) {
            return self.read_typed(share, &blocks.source.name, &mut each);
        }
        let mut data = self.open(blocks)?;
        if matches!(data.schema.layout, FileLayout::Empty) {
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
                    strings: match data.schema.layout {
                        FileLayout::Json => StringFields::Quoted,
                        _ => StringFields::Unknown,
                    },
                    typed: None,
                    faults: &mut faults,
                })?;
                self.bad.settle(faults, records, |error, start| blocks.locate(error, start))?;
            }
        }
        Ok(())
    }

    fn read_typed(
        &mut self,
        Share { file, groups }: Share,
        name: &str,
        each: &mut dyn FnMut(&mut Rows<'_>) -> Result<()>,
    ) -> Result<()> {
        let named = |error: Error| error.at(name);
        let mut picks = self.picks(&*file, name).map_err(named)?;
        if let Some(lookup) = &self.lookup {
            lookup.mark_texts(&mut picks.holds_text, &self.options.numbers);
        }
        let hints =
            [self.filter.hints(&self.options.conditions), self.options.hints.clone()].concat();
        let mut columns: Vec<_> = self.columns.iter().map(|_| Column::default()).collect();
        let mut tested = RowBatch::new(self.options.conditions.len());
        for group in groups {
            let rules_out = |hint: &Hint| {
                let cell = self.columns.iter().position(|column| *column == hint.column);
                cell.is_some_and(|cell| picks.rules_out(&*file, group, cell, hint))
            };
            let RowGroup { mut first_row, rows, .. } = file.groups()[group];
            if hints.iter().any(rules_out) {
                self.bad.read += rows;
                continue;
            }
            let mut reader = GroupReader::new(&*file, group, &picks.positions).map_err(named)?;
            while let rows @ 1.. = reader.next(&mut columns).map_err(named)? {
                picks.add_constants(&mut columns, rows);
                let stays_typed = self.refine_typed(&mut columns, rows, &mut tested);
                let batch = if stays_typed { &mut tested } else { &mut self.batch };
                let mut faults = std::mem::take(&mut batch.faults);
                each(&mut Rows {
                    block: &[],
                    batch,
                    wanted: self.wanted,
                    holds_text: &picks.holds_text,
                    strings: StringFields::ByColumn(&picks.kinds),
                    typed: stays_typed.then(|| TypedBatch::new(&columns[..self.wanted])).as_ref(),
                    faults: &mut faults,
                })?;
                self.bad.settle(faults, rows, |error, row| {
                    error.at(format_args!("{name}, row {}", first_row + row as u64 + 1))
                })?;
                first_row += rows as u64;
            }
        }
        Ok(())
    }

    /// Drops the rows that fail the conditions, which are spelt in `tested`. If the others must be
    /// text, it puts them in the reader's batch instead, and returns false.
    fn refine_typed(&mut self, columns: &mut [Column], rows: usize, tested: &mut RowBatch) -> bool {
        let may_escape = self.options.escapes != Escapes::Never;
        let stays_typed = self.lookup.is_none()
            && !(may_escape && columns[..self.wanted].iter().any(Column::needs_escapes));
        let (batch, first) = if stays_typed { (tested, self.wanted) } else { (&mut self.batch, 0) };
        batch.clear();
        batch.starts.extend(0..rows as u32);
        typed::spell(&columns[first..], batch);
        if !stays_typed {
            batch.may_need_escapes = true;
            self.refine(&[]);
            return false;
        }
        self.filter.apply(&[], 0, batch);
        if batch.starts.len() < rows {
            columns[..first].iter_mut().for_each(|column| column.retain(&batch.starts));
        }
        true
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
        let name = blocks.source.name.clone();
        let is_given = given.is_some();
        let schema = match given {
            Some(schema) => schema,
            None => {
                self.aim(&name, None)?;
                Arc::new(Schema::settle(blocks, &mut self.parser, standing)?)
            }
        };
        if self.aim(&name, Some(&schema))? || is_given {
            self.parser.adopt(&schema.layout).map_err(|error| error.at(&name))?;
        }
        // A schema is settled without the columns that the path could give.
        let (options, mut parsed) = (self.options, schema.holds_text.iter());
        let holds_text = |column: &&str| match options.value_in_path(&name, column) {
            Some(value) => options.numbers.parse(Text::new(&value)).is_err(),
            None => parsed.next() == Some(&true),
        };
        self.holds_text = self.columns.iter().map(holds_text).collect();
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
        let needs_escapes = |(_, value): &(_, Vec<u8>)| Text::new(value).holds_any(ESCAPED);
        let has_escapes = self.constants.iter().any(needs_escapes);
        batch.may_escape_early =
            batch.escapes == Escapes::Usual && width == self.wanted && !has_escapes;
        self.constants.iter().rev().for_each(|&(cell, _)| drop(batch.columns.remove(cell)));
        let end = (*start < block.len()).then(|| self.parser.fill(block, *start, batch));
        for (cell, value) in &self.constants {
            let span = RowBatch::rewrite(&mut batch.rewritten, block, |bytes| bytes.extend(value));
            batch.columns.insert(*cell, vec![span; batch.starts.len()]);
        }
        batch.may_need_escapes |= has_escapes;
        *start = end.filter(|end| end > start)?;
        let records = batch.starts.len() + batch.faults.len();
        self.refine(block);
        Some(records)
    }

    /// Passes the batch through the lookup, the filter and escaping.
    fn refine(&mut self, block: &[u8]) {
        let batch = &mut self.batch;
        if let Some(lookup) = &mut self.lookup {
            lookup.apply(block, batch);
        }
        self.filter.apply(block, self.wanted, batch);
        match self.options.escapes {
            Escapes::Always => batch.escape(block, 0, self.wanted, &mut self.scratch),
            Escapes::Usual if batch.may_need_escapes => {
                batch.escape(block, block.len(), self.wanted, &mut self.scratch);
            }
            _ => {}
        }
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
