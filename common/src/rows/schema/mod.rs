//! Settles how a file is read, once, from its start. Each of its splits then reads it so.

mod cell;
mod end;
mod explain;
mod grid;
mod head;
mod header;
mod preamble;
mod search;
mod shape;
mod shared;

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

pub use cell::MONTHS;
pub(super) use end::{LastRow, last_lines};
use head::HeadLimit;
use preamble::Preamble;
use search::Search;
use shape::Shape;
pub use shared::Schemas;

use super::batch::RowBatch;
use super::delimited::{self, CutRow};
use super::format::{FileLayout, Parser};
use super::{Format, RowOptions, log};
use crate::input::{Blocks, Form, Source};
use crate::{Input, Result, Text, split};

/// All that reading any part of a file needs to know: its format, dialect, header and columns.
#[derive(Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Schema {
    pub(super) layout: FileLayout,
    /// Where each line above the data starts in the stored file, and then where the data does.
    line_starts: Vec<u64>,
    /// For each column that is read, whether the first rows show text in it.
    pub(super) holds_text: Vec<bool>,
    has_quoted_line_ends: bool,
    refuses_total: bool,
    /// The number of lines that `--footer` skips.
    pub(super) footer: usize,
    /// What the user should know of lines that are passed over.
    pub(super) note: Option<String>,
}

/// What a source is to its file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    WholeFile,
    /// A task's stdin, which may as well be one of Spark's partitions.
    Pipe,
    /// Splits of a hand-written job, which must make do with their own lines.
    FirstSplit,
    LaterSplit,
}

impl Schema {
    /// The columns' names, if a header or the format gives them.
    pub fn names(&self) -> Option<&[String]> {
        match &self.layout {
            FileLayout::Log => Some(&*log::NAMES),
            FileLayout::Columns(names) => Some(names),
            layout => layout.table()?.names.as_deref(),
        }
    }

    /// How many fields a row has, if the file is a table. 1 if bad quotes leave that open.
    pub fn width(&self) -> Option<usize> {
        self.layout.table().map(|table| table.width.max(1))
    }

    /// Whether the file is JSON lines.
    pub fn is_json(&self) -> bool {
        matches!(self.layout, FileLayout::Json)
    }

    /// The number of stored bytes before the data: a byte-order mark, titles and the header.
    pub fn data_offset(&self) -> u64 {
        self.line_starts.last().copied().unwrap_or(0)
    }

    /// Whether a record may hold a line end. If not, the file can be cut after any line.
    pub fn has_quoting(&self) -> bool {
        self.layout.quoting().is_some()
    }

    /// Whether one of the first records does hold a line end.
    pub fn has_quoted_line_ends(&self) -> bool {
        self.has_quoted_line_ends
    }

    /// The length of the records that are surely whole in `block`, which starts with one.
    pub fn whole_records(&self, block: &[u8]) -> usize {
        match self.layout.quoting() {
            Some(dialect) => delimited::whole_records(dialect, block),
            None => split::whole_lines(block),
        }
    }

    /// How many of the lines above the data belong to `source`.
    pub(super) fn lines_to_skip(&self, source: &Source<'_>) -> usize {
        // Hadoop gives a line to the split that holds the byte before it.
        let first = source.start + u64::from(source.form == Form::HadoopSplit && source.start > 0);
        self.line_starts.iter().rev().skip(1).take_while(|&&start| start >= first).count()
    }

    pub(super) fn of_columns(names: &[String]) -> Self {
        Self {
            layout: FileLayout::Columns(names.to_vec()),
            line_starts: Vec::new(),
            holds_text: Vec::new(),
            has_quoted_line_ends: false,
            refuses_total: false,
            footer: 0,
            note: None,
        }
    }

    /// Settles the file that `head` starts, for splits that will know only their offsets in it.
    pub(super) fn of_file(head: Source<'_>, parser: &mut Parser<'_>) -> Result<Arc<Self>> {
        let (stored, mut schema) = (RefCell::new(Vec::new()), None);
        Input::from(head.recorded(&stored)).each_source(|blocks| {
            Self::settle(blocks, parser, Standing::WholeFile).map(|found| schema = Some(found))
        })?;
        let mut schema = schema.expect("one source was read");
        // A byte-order mark or an encoding moves the lines.
        schema.line_starts = line_starts(&stored.borrow()).take(schema.line_starts.len()).collect();
        Ok(Arc::new(schema))
    }

    /// Settles a source from its first block, which it reads and leaves to be read again.
    pub(super) fn settle(
        blocks: &mut Blocks<'_>,
        parser: &mut Parser<'_>,
        standing: Standing,
    ) -> Result<Self> {
        let mut limit = HeadLimit::USUAL;
        loop {
            let length = limit.read(blocks, parser.options.delimiter)?;
            let head = &blocks.block()[..length];
            let is_all = blocks.is_last() && length == blocks.block().len();
            // A footer's lines would speak against the table's shape.
            let footer = parser.options.footer.filter(|_| is_all).unwrap_or(0);
            let first_of_footer = last_lines(head, None).take(footer).last();
            let head = &head[..first_of_footer.map_or(length, |line| line.start)];
            let found = Self::of_head(head, is_all, parser, standing);
            match found.map_err(|error| error.at(&blocks.source.name))? {
                Some(schema) => return Ok(schema),
                None => limit = limit.doubled(),
            }
        }
    }

    /// `None` if `head` has no whole row yet.
    fn of_head(
        head: &[u8],
        is_all: bool,
        parser: &mut Parser<'_>,
        standing: Standing,
    ) -> Result<Option<Self>> {
        let options = parser.options;
        let remarks = match standing {
            Standing::LaterSplit => 0,
            _ => Preamble::of(head, options.comment).marked.end,
        };
        let first_line = first_line(&head[remarks..], options.comment);
        if first_line.is_none() && remarks == 0 && !is_all {
            return Ok(None);
        }
        let shape = if options.pattern.is_some() {
            shape_of_lines(head, parser, standing)
        } else if options.format == Format::Log {
            Shape { data_start: remarks, ..Shape::new(FileLayout::Log) }
        } else if is_json(first_line.as_deref().unwrap_or_default(), options) {
            Shape { data_start: remarks, ..Shape::new(FileLayout::Json) }
        } else {
            match Search::table(head, is_all, &parser.columns, options, standing)? {
                Some(shape) => shape,
                None => return Ok(None),
            }
        };
        let Shape { layout, data_start, note, rows, .. } = shape;
        parser.adopt(&layout)?;
        let holds_text = match standing {
            Standing::WholeFile | Standing::Pipe => parser.text_columns(head, data_start),
            // The splits of one file must not disagree.
            Standing::FirstSplit | Standing::LaterSplit => Vec::new(),
        };
        Ok(Some(Self {
            line_starts: line_starts(&head[..data_start]).collect(),
            holds_text,
            has_quoted_line_ends: has_quoted_line_ends(&layout, &head[data_start..]),
            refuses_total: options.footer != Some(0) && rows > 1,
            footer: options.footer.unwrap_or(0),
            layout,
            note,
        }))
    }
}

/// The format and dialect, in words.
impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let table = match &self.layout {
            FileLayout::Table(table) => table,
            FileLayout::Empty => return f.write_str("An empty input"),
            FileLayout::Json => return f.write_str("JSON lines"),
            FileLayout::Pattern => return f.write_str("Lines that match a pattern"),
            FileLayout::Columns(_) => return f.write_str("Parquet"),
            FileLayout::Log => return f.write_str("An access log"),
        };
        let delimiter = char::from(table.dialect.delimiter);
        match (table.by_words, table.dialect.quoted) {
            (true, _) => write!(f, "Words between blanks"),
            (false, true) => write!(f, "CSV, delimiter {delimiter:?}"),
            (false, false) => write!(f, "TSV, delimiter {delimiter:?}"),
        }?;
        f.write_str(if table.names.is_some() { ", named columns" } else { ", no header" })
    }
}

/// The shape of a file that `--pattern` reads.
fn shape_of_lines(head: &[u8], parser: &mut Parser<'_>, standing: Standing) -> Shape {
    let mut shape = Shape::new(FileLayout::Pattern);
    let has_header = parser.options.header && standing != Standing::LaterSplit;
    if let Some(line) = first_line(head, parser.options.comment).filter(|_| has_header) {
        shape.data_start = split::after_line(head, line.offset_in(head) + line.len());
        let mut batch = RowBatch::new(parser.columns.len());
        parser.begin(0);
        parser.fill(&head[..shape.data_start], 0, &mut batch);
        let may_be_data = standing == Standing::Pipe && !batch.starts.is_empty();
        shape.note = may_be_data.then(|| explain::dropped_header(line));
    }
    shape
}

/// The first line that is neither blank nor a comment.
fn first_line(text: &[u8], comment: Option<u8>) -> Option<Text<'_>> {
    split::lines(text).find(|line| !line.trim_ascii().is_empty() && comment != Some(line[0]))
}

/// Where each line starts, and where the last one ends.
fn line_starts(text: &[u8]) -> impl Iterator<Item = u64> {
    split::lines(text).map(|line| line.offset_in(text)).chain([text.len()]).map(|at| at as u64)
}

/// Whether a file that starts with `line` is JSON. So is an array, which the parser names as one.
fn is_json(line: &[u8], options: &RowOptions) -> bool {
    let (line, inner) = (line.trim_ascii(), line.trim_ascii().get(1..).unwrap_or_default());
    match (options.format, line.first(), inner.trim_ascii_start().first()) {
        (Format::Jsonl, ..) => true,
        (format, ..) if format != Format::Auto || options.speak_of_tables() => false,
        (_, Some(b'{' | b'['), None) | (_, Some(b'['), Some(b'{')) => true,
        (_, Some(b'{'), Some(b'"')) => line.contains(&b':'),
        (_, Some(b'{'), Some(b'}')) => line.ends_with(b"}"),
        (_, Some(b'['), Some(b'"')) => line.ends_with(b"]"),
        _ => false,
    }
}

fn has_quoted_line_ends(layout: &FileLayout, rows: &[u8]) -> bool {
    let Some(dialect) = layout.quoting() else { return false };
    // Only a line with an escape or an odd number of quotes can leave a field open.
    let may_stay_open =
        |line: &[u8]| memchr::memchr_iter(b'"', line).count() % 2 == 1 || dialect.escape.is_some();
    if memchr::memchr2(b'"', dialect.escape.unwrap_or(b'"'), rows).is_none() {
        return false;
    }
    split::lines(rows).filter(|line| may_stay_open(line)).any(|line| {
        let start = line.offset_in(rows);
        dialect.cut(&rows[..=start + line.len()], start, &mut CutRow::default()).is_none()
    })
}
