//! The formats, each of which fills a batch with the wanted fields of a few rows.

use super::batch::{CellSpan, RowBatch, span};
use super::clash::Clash;
use super::columns::number;
use super::delimited::{Dialect, RowCutter};
use super::json::Picker;
use super::log::LogReader;
use super::names::NameIndex;
use super::repeats::Repeats;
use super::review::AbsentPath;
use super::table::{DelimitedTable, Widths};
use super::{Format, RowOptions};
use crate::pattern::Pattern;
use crate::split::LineCursor;
use crate::{Error, Result, Text};

/// The bytes of lines that make a batch.
const BATCH: usize = 16 << 10;

/// The format of one file.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum FileLayout {
    /// It has no rows to tell by.
    Empty,
    Table(DelimitedTable),
    /// Typed columns of these names, which need no parser.
    Columns(Vec<String>),
    Json,
    Log,
    Pattern,
}

impl FileLayout {
    pub fn table(&self) -> Option<&DelimitedTable> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    /// The dialect, if it lets a record hold a line end.
    pub fn quoting(&self) -> Option<Dialect> {
        let dialect = self.table()?.dialect;
        (dialect.quoted || dialect.escape.is_some()).then_some(dialect)
    }
}

/// Reads some columns of one file after another, each in its own layout.
pub(super) struct Parser<'o> {
    pub options: &'o RowOptions,
    pub columns: Vec<&'o str>,
    clashes: Vec<Clash>,
    /// The reader of the current file, unless that is JSON or has no rows.
    current: Option<FormatReader>,
    /// One picker reads all JSON, as it notes the paths that no record has.
    json: Option<Picker>,
    cursor: LineCursor,
}

/// `picks` are positions or group numbers, one for each column.
enum FormatReader {
    Delimited(Box<RowCutter>),
    Words(Box<Words>),
    Log(LogReader),
    Pattern { pattern: Box<Pattern>, picks: Vec<usize> },
}

impl<'o> Parser<'o> {
    pub fn new(
        options: &'o RowOptions,
        columns: Vec<&'o str>,
        clashes: Vec<Clash>,
    ) -> Result<Self> {
        let mut current = None;
        match (&options.pattern, options.format) {
            (Some(pattern), _) => {
                let pattern = Box::new(Pattern::new(pattern, false)?);
                for clash in &clashes {
                    if let Ok(group) = pattern.group(clash.name()) {
                        return Err(clash.error(group));
                    }
                }
                let picks =
                    columns.iter().map(|name| pattern.group(name)).collect::<Result<_>>()?;
                current = Some(FormatReader::Pattern { pattern, picks });
            }
            (_, Format::Jsonl) if options.speak_of_tables() => {
                return Err(Error::usage(
                    "JSON lines have no header, --columns or --delimiter; a column is a dotted path",
                ));
            }
            (_, Format::Jsonl) => {}
            (_, Format::Log) if options.speak_of_tables() => {
                return Err(Error::usage(
                    "--format log has columns of its own, so it takes no --header, --columns or --delimiter",
                ));
            }
            (_, Format::Log) => {
                current = Some(FormatReader::Log(LogReader::new(&columns, &clashes)?))
            }
            (_, Format::Words) if options.delimiter.or(options.escape).is_some() => {
                return Err(Error::usage(
                    "--format words splits at every blank; use --format tsv with --delimiter",
                ));
            }
            _ if columns.iter().any(|column| number(column) == Some(0)) => {
                return Err(Error::usage("columns count from 1, so there is no column 0"));
            }
            _ => {}
        }
        Ok(Self { options, columns, clashes, current, json: None, cursor: LineCursor::new() })
    }

    /// Readies the parser for a file in `layout`.
    pub fn adopt(&mut self, layout: &FileLayout) -> Result<()> {
        match layout {
            FileLayout::Log | FileLayout::Pattern | FileLayout::Columns(_) | FileLayout::Empty => {}
            FileLayout::Json => {
                self.json.get_or_insert_with(|| Picker::new(&self.columns, &self.clashes));
                self.current = None;
            }
            FileLayout::Table(table) => {
                let index = NameIndex::new(table.names.as_deref().unwrap_or_default());
                index.refuse(&self.clashes)?;
                let (picks, table) = (table.positions(&index, &self.columns)?, table.clone());
                self.current = Some(match table.by_words {
                    true => FormatReader::Words(Box::new(Words::new(table, picks))),
                    false => FormatReader::Delimited(Box::new(RowCutter::new(table, picks))),
                });
            }
        }
        Ok(())
    }

    /// The JSON paths that no record had, if any file was JSON.
    pub fn absent_paths(self) -> Option<Vec<AbsentPath>> {
        self.json.map(Picker::absent_paths)
    }

    /// Readies the parser for a block whose rows begin at `start`.
    pub fn begin(&mut self, start: usize) {
        self.cursor.seek(start);
        self.json.iter_mut().for_each(Picker::begin);
    }

    /// Fills an empty `batch` with the rows from `start` on. Returns where they end, which is `start`
    /// if the block ends inside the first.
    pub fn fill(&mut self, block: &[u8], start: usize, batch: &mut RowBatch) -> usize {
        let (cursor, comment) = (&mut self.cursor, self.options.comment);
        match (&mut self.current, &mut self.json) {
            (Some(FormatReader::Delimited(cutter)), _) => cutter.fill(block, start, batch),
            (Some(FormatReader::Words(words)), _) => {
                let comment = words.table.dialect.comment;
                fill_by_lines(cursor, block, comment, batch, |line, batch| {
                    words.read(block, line, batch)
                })
            }
            (Some(FormatReader::Log(log)), _) => {
                fill_by_lines(cursor, block, comment, batch, |line, batch| {
                    log.read(block, line, batch).map(|()| true)
                })
            }
            (Some(FormatReader::Pattern { pattern, picks }), _) => {
                fill_by_lines(cursor, block, comment, batch, |line, batch| {
                    read_groups(block, line, pattern, picks, batch).map(|()| true)
                })
            }
            (None, Some(picker)) => fill_by_lines(cursor, block, comment, batch, |line, batch| {
                picker.read(block, line, batch).map(|()| true)
            }),
            (None, None) => block.len(),
        }
    }

    /// For each column, whether a row of `head` from `start` on holds text in it: something that is
    /// neither a number nor a word for a missing one.
    pub fn text_columns(&mut self, head: &[u8], mut start: usize) -> Vec<bool> {
        let (width, numbers) = (self.columns.len(), &self.options.numbers);
        let (mut found, mut batch) = (vec![false; width], RowBatch::new(width));
        self.begin(start);
        while start < head.len() && found.contains(&false) {
            batch.clear();
            let end = self.fill(head, start, &mut batch);
            for (found, column) in found.iter_mut().zip(0..) {
                let mut cells = (0..batch.starts.len()).map(|row| batch.cell(head, column, row));
                *found = *found || cells.any(|cell| numbers.parse(cell).is_err());
            }
            start = if end > start { end } else { head.len() };
        }
        found
    }
}

/// Fills `batch` in a format with a row per line. `read` says whether a line is a row.
#[inline]
fn fill_by_lines(
    cursor: &mut LineCursor,
    block: &[u8],
    comment: Option<u8>,
    batch: &mut RowBatch,
    mut read: impl FnMut(Text<'_>, &mut RowBatch) -> Result<bool>,
) -> usize {
    let stop = cursor.position() + BATCH;
    while cursor.position() < stop
        && let Some(range) = cursor.peek(block)
    {
        cursor.advance(block, range.end);
        let line = Text::within(block, range.clone());
        if line.trim_ascii_start().is_empty() || comment == Some(line[0]) {
            continue;
        }
        match read(line, batch) {
            Ok(true) => batch.end_row(range.start),
            Ok(false) => {}
            Err(fault) => {
                batch.row.clear();
                batch.faults.push((range.start, fault));
            }
        }
    }
    cursor.position()
}

struct Words {
    table: DelimitedTable,
    repeats: Repeats,
    picks: Vec<usize>,
    words: Vec<CellSpan>,
}

impl Words {
    fn new(table: DelimitedTable, picks: Vec<usize>) -> Self {
        Self { repeats: Repeats::new(&table.header), table, picks, words: Vec::new() }
    }

    #[inline]
    fn read(&mut self, block: &[u8], line: Text<'_>, batch: &mut RowBatch) -> Result<bool> {
        let needed = self.picks.iter().max().map_or(0, |last| last + 1);
        let cell = |word: Text<'_>| span(word.offset_in(block)..word.offset_in(block) + word.len());
        self.words.clear();
        self.words.extend(line.words().take(needed.max(1)).map(cell));
        if let Some(&[start, end]) = self.words.first()
            && self.repeats.may_be_name(&block[..end as usize], (end - start) as usize)
            && self.repeats.is_header(line, line.words().map(Text::as_bytes))?
        {
            return Ok(false);
        }
        if self.words.len() < needed && self.table.widths != Widths::Any {
            return Err(Error::new(format!(
                "this line has {} word(s), so it has no column {needed}: {line:?}; --ragged takes short lines",
                self.words.len()
            )));
        }
        batch.row.extend(
            self.picks.iter().map(|&pick| self.words.get(pick).copied().unwrap_or_default()),
        );
        Ok(true)
    }
}

#[inline]
fn read_groups(
    block: &[u8],
    line: Text<'_>,
    pattern: &mut Pattern,
    picks: &[usize],
    batch: &mut RowBatch,
) -> Result<()> {
    let last_group = picks.iter().copied().max().unwrap_or(0);
    if !pattern.find_in_line(line, last_group)? {
        return Err(Error::new(format!("the line does not match --pattern: {line:?}")));
    }
    let start = line.offset_in(block);
    for &group in picks {
        let span = match pattern.span(group) {
            Some(span) => batch.unchecked(block, start + span.start..start + span.end),
            None => batch.absent(block),
        };
        batch.row.push(span);
    }
    Ok(())
}
