//! The formats, each of which fills a batch with the wanted fields of a few rows.

use super::batch::{Batch, Span};
use super::clash::Clash;
use super::delimited::{COLUMN_LIMIT, Cutter};
use super::json::Picker;
use super::layout::Layout;
use super::review::AbsentPath;
use crate::split::LineCursor;
use crate::{Error, Pattern, Result, Text};

/// The bytes of lines that make a batch.
const BATCH: usize = 16 << 10;

/// Reads rows in one format. `picks` are positions or group numbers, one per wanted column.
pub(super) enum Parser {
    Delimited { cutter: Cutter, width: usize, picks: Vec<usize> },
    Lines(LineCursor, LineFormat),
}

/// A format with a row per line.
pub(super) enum LineFormat {
    Words { picks: Vec<usize>, words: Vec<Span> },
    Pattern { pattern: Box<Pattern>, picks: Vec<usize> },
    Json(Picker),
}

impl Parser {
    pub fn for_table(layout: &Layout, columns: &[&str], by_words: bool) -> Result<Self> {
        if layout.width > COLUMN_LIMIT && !by_words {
            return Err(Error::fatal(
                "the first row passes the limit of 100,000 columns; check --delimiter and the line ends",
            ));
        }
        let picks = columns
            .iter()
            .map(|column| layout.position(column, !by_words))
            .collect::<Result<_>>()?;
        Ok(match by_words {
            true => Self::Lines(LineCursor::new(), LineFormat::Words { picks, words: Vec::new() }),
            false => {
                Self::Delimited { cutter: Cutter::new(layout.dialect), width: layout.width, picks }
            }
        })
    }

    pub fn for_pattern(pattern: &str, columns: &[&str], clashes: &[Clash]) -> Result<Self> {
        let pattern = Box::new(Pattern::new(pattern, false)?);
        for clash in clashes {
            if let Ok(group) = pattern.group(clash.name()) {
                return Err(clash.error(group));
            }
        }
        let picks = columns.iter().map(|column| pattern.group(column)).collect::<Result<_>>()?;
        Ok(Self::Lines(LineCursor::new(), LineFormat::Pattern { pattern, picks }))
    }

    pub fn for_json(columns: &[&str], clashes: &[Clash]) -> Self {
        Self::Lines(LineCursor::new(), LineFormat::Json(Picker::new(columns, clashes)))
    }

    /// The JSON paths that no record had, if the format is JSON.
    pub fn absent_paths(self) -> Option<Vec<AbsentPath>> {
        match self {
            Self::Lines(_, LineFormat::Json(picker)) => Some(picker.absent_paths()),
            _ => None,
        }
    }

    /// Readies the parser for a block whose rows begin at `start`.
    pub fn begin(&mut self, start: usize) {
        if let Self::Lines(cursor, format) = self {
            cursor.seek(start);
            if let LineFormat::Json(picker) = format {
                picker.begin();
            }
        }
    }

    /// Fills `batch` with the rows from `start` on. Returns where they end, which is `start` if the
    /// block ends inside the first.
    pub fn fill(&mut self, block: &[u8], start: usize, batch: &mut Batch) -> usize {
        let (cursor, format) = match self {
            Self::Delimited { cutter, width, picks } => {
                return cutter.fill(block, start, *width, picks, batch);
            }
            Self::Lines(cursor, format) => (cursor, format),
        };
        while cursor.position() < start + BATCH
            && let Some(range) = cursor.peek(block)
        {
            cursor.advance(block, range.end);
            let line = Text::within(block, range.clone());
            if line.trim_ascii_start().is_empty() {
                continue;
            }
            let cells = batch.spans.len();
            match format.read(block, line, batch) {
                Ok(()) => batch.starts.push(range.start),
                Err(fault) => {
                    batch.spans.truncate(cells);
                    batch.faults.push((range.start, fault));
                }
            }
        }
        cursor.position()
    }
}

impl LineFormat {
    #[inline(always)]
    fn read(&mut self, block: &[u8], line: Text<'_>, batch: &mut Batch) -> Result<()> {
        match self {
            Self::Words { picks, words } => read_words(block, line, picks, words, batch),
            Self::Pattern { pattern, picks } => read_groups(block, line, pattern, picks, batch),
            Self::Json(picker) => picker.read(block, line, batch),
        }
    }
}

#[inline(always)]
fn read_words(
    block: &[u8],
    line: Text<'_>,
    picks: &[usize],
    words: &mut Vec<Span>,
    batch: &mut Batch,
) -> Result<()> {
    let needed = picks.iter().max().map_or(0, |last| last + 1);
    words.clear();
    words.extend(
        line.words()
            .take(needed)
            .map(|word| (word.offset_in(block), word.offset_in(block) + word.len())),
    );
    if words.len() < needed {
        return Err(Error::new(format!(
            "this line has {} word(s), so it has no column {needed}: {line:?}",
            words.len()
        )));
    }
    batch.spans.extend(picks.iter().map(|&pick| words[pick]));
    Ok(())
}

#[inline(always)]
fn read_groups(
    block: &[u8],
    line: Text<'_>,
    pattern: &mut Pattern,
    picks: &[usize],
    batch: &mut Batch,
) -> Result<()> {
    let last_group = picks.iter().copied().max().unwrap_or(0);
    if !pattern.find_in_line(line, last_group)? {
        return Err(Error::new(format!("the line does not match --pattern: {line:?}")));
    }
    let start = line.offset_in(block);
    for &group in picks {
        let span = match pattern.span(group) {
            Some(span) => batch.unchecked(block, (start + span.start, start + span.end)),
            None => batch.absent(block),
        };
        batch.spans.push(span);
    }
    Ok(())
}
