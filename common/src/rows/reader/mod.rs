//! Drives a parser over one source after another, and passes each batch through the later steps.

mod data;
mod typed;

use std::sync::Arc;

use data::DataCursor;

use super::bad_records::BadRecords;
use super::batch::{Escapes, RowBatch};
use super::clash::Clash;
use super::columns::number;
use super::filter::Filter;
use super::format::{FileLayout, Parser};
use super::lookup::{Lookup, LookupHeader};
use super::schema::{Schema, Standing};
use super::view::StringFields;
use super::{Columns, Format, RowOptions, Rows, review};
use crate::columnar::RowGroups;
use crate::input::{Blocks, Form, Source};
use crate::output::ESCAPED;
use crate::streaming::property::MIN_SPLIT;
use crate::{Error, Output, Result, Text};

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
        if let Some(RowGroups { file, .. }) = self.typed_columns(&head) {
            self.picks(&*file, &head.name).map_err(|error| error.at(&head.name))?;
            return Ok(Arc::new(Schema::of_columns(file.names())));
        }
        self.divide_columns(&head.name, None)?;
        Schema::of_file(head, &mut self.parser)
    }

    /// Divides the columns between the file's path and the parser. Says whether that is new.
    fn divide_columns(&mut self, name: &str, schema: Option<&Schema>) -> Result<bool> {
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
        if let Some(groups) = self.typed_columns(&blocks.source) {
            return self.read_typed(groups, &blocks.source.name, &mut each);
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
                self.bad.account(faults, records, |error, start| blocks.locate(error, start))?;
            }
        }
        Ok(())
    }

    /// Starts on a source, by the job's schema for its file or else by its own first rows.
    fn open(&mut self, blocks: &mut Blocks<'_>) -> Result<DataCursor> {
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
        Ok(DataCursor::new(schema, &blocks.source, given.is_some()))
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
                self.divide_columns(&name, None)?;
                Arc::new(Schema::settle(blocks, &mut self.parser, standing)?)
            }
        };
        if self.divide_columns(&name, Some(&schema))? || is_given {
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
            "this split {lack}; keep files whole: -D {MIN_SPLIT}={}",
            i64::MAX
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
                let from = block.len() + batch.already_escaped;
                batch.escape(block, from, self.wanted, &mut self.scratch);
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
