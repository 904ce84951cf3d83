//! JSON lines: each line is a record, and a column is a path into it.

mod line;
mod paths;
mod strings;
mod unseen;

use line::{DEPTH_LIMIT, JsonFault, JsonLine};
use paths::Paths;
use strings::{Stops, decode};
use unseen::Unseen;

use super::batch::{CellSpan, RowBatch, span};
use super::clash::Clash;
use super::review::AbsentPath;
use crate::{Error, Result, Text};

/// Picks some columns out of each line of a block.
pub(super) struct Picker {
    /// The columns' paths, and then those of the clashes.
    paths: Paths,
    /// The JSON text at each path in the current line.
    found: Vec<Option<CellSpan>>,
    clashes: Vec<Clash>,
    unseen: Unseen,
    stops: Stops,
}

impl Picker {
    pub fn new(columns: &[&str], clashes: &[Clash]) -> Self {
        Self {
            paths: Paths::new(columns.iter().copied().chain(clashes.iter().map(Clash::name))),
            found: vec![None; columns.len() + clashes.len()],
            clashes: clashes.to_vec(),
            unseen: Unseen::new(columns),
            stops: Stops::new(),
        }
    }

    /// Readies the picker for a new block, which ends with a line end.
    pub fn begin(&mut self) {
        self.stops.rewind();
    }

    /// The columns that none of the records had.
    pub fn absent_paths(self) -> Vec<AbsentPath> {
        self.unseen.paths
    }

    /// Adds the cells of `line` to the batch.
    #[inline]
    pub fn read(&mut self, block: &[u8], line: Text<'_>, batch: &mut RowBatch) -> Result<()> {
        if let [b'[', items @ ..] = line.trim_ascii_start() {
            self.refuse_array_of_records(items)?;
        }
        let Self { paths, found, clashes, unseen, stops } = self;
        let start = line.offset_in(block);
        found.fill(None);
        let read = JsonLine { block, paths, found, unseen, stops }.read(start);
        read.map_err(|fault| explain(fault, line, start))?;
        unseen.see(found);

        let (values, clashing) = found.split_at(found.len() - clashes.len());
        if let Some(clash) = clashing.iter().position(Option::is_some).map(|at| &clashes[at]) {
            return Err(clash.error(format_args!(".{}", clash.name())));
        }
        for &value in values {
            let span = cell(block, value, batch)?;
            batch.row.push(span);
        }
        Ok(())
    }

    /// Fails for a line that opens an array of records, unless a path asks for one of its `items`.
    fn refuse_array_of_records(&self, items: &[u8]) -> Result<()> {
        let by_index = self.paths.root().edges.iter().any(|edge| edge.name.parse::<u32>().is_ok());
        if matches!((items.trim_ascii_start(), by_index), ([], _) | ([b'{', ..], false)) {
            let cause = "this is a JSON array, not JSON lines; \
                         put each record on a line of its own: jq -c '.[]'";
            return Err(Error::new(cause).never_skipped());
        }
        Ok(())
    }
}

/// The cell for the JSON text at `value`.
#[inline]
fn cell(block: &[u8], value: Option<CellSpan>, batch: &mut RowBatch) -> Result<CellSpan> {
    let Some([start, end]) = value.map(|cell| cell.map(|at| at as usize)) else {
        return Ok(batch.absent(block));
    };
    Ok(match block[start] {
        // `null` and `NaN`.
        b'n' | b'N' => batch.absent(block),
        b'{' | b'[' => batch.unchecked(block, start..end),
        b'"' => {
            let (text, mut is_whole) = (Text::within(block, start + 1..end - 1), true);
            if !text.holds_any(*b"\\") {
                return Ok(span(start + 1..end - 1));
            }
            batch.may_need_escapes = true;
            let span = RowBatch::rewrite(&mut batch.rewritten, block, |rewritten| {
                is_whole = decode(text, rewritten).is_some()
            });
            is_whole.then_some(span).ok_or_else(|| {
                Error::new(format!("the JSON string {text:?} holds half a surrogate pair"))
            })?
        }
        _ => span(start..end),
    })
}

#[cold]
fn explain(fault: JsonFault, line: Text<'_>, start: usize) -> Error {
    Error::new(match fault {
        JsonFault::Syntax(_) if line.trim_ascii() == b"{" => {
            "this JSON is spread over several lines; put each record on a line of its own: jq -c ."
                .to_owned()
        }
        JsonFault::Syntax(at) => format!(
            "broken JSON at byte {} of {line:?}; each line must be one whole value",
            at - start + 1
        ),
        JsonFault::TooDeep => {
            format!("the JSON is nested deeper than the limit of {DEPTH_LIMIT}: {line:?}")
        }
    })
}
