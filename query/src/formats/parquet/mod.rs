//! Parquet. The `parquet` crate reads the footer and unpacks the pages; their values then reach a
//! job as numbers, texts and dictionary codes.
//!
//! | File | Job |
//! |---|---|
//! | `fields` | The columns, and what their stored values mean |
//! | `pages` | The pages of one column in one row group, within the memory budget |
//! | `chunk` | Those pages as batches |
//! | `runs` | The encoding of dictionary codes and of nulls |
//! | `stored`, `floats`, `times` | Stored values as numbers and texts |

mod chunk;
mod fields;
mod floats;
mod pages;
mod runs;
mod stored;
mod times;

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use parquet::basic::{ColumnOrder, SortOrder};
use parquet::errors::ParquetError;
use parquet::file::metadata::{FooterTail, ParquetMetaData, ParquetMetaDataReader};
use tabmill::engine::columnar::{Bytes, ColumnFile, ColumnReader, ColumnValues, Kind, RowGroup};
use tabmill::engine::{Budget, Hold};
use tabmill::{Error, Result};

use self::chunk::ColumnChunk;
use self::fields::{Field, Meaning};
use self::pages::Pages;
use self::stored::StoredValues;

/// The footer's length, and `PAR1`.
const TAIL: usize = 8;
/// About how much more room the footer takes once it is parsed.
const FOOTER_GROWTH: usize = 8;
/// The end of one file and the start of the next, and how many bytes are searched for that.
const SEAM: &[u8] = b"PAR1PAR1\x15";
const SEAM_SEARCH: u64 = 64 << 10;
/// `PAR1` and the tail.
const SMALLEST_FILE: u64 = 12;

/// Reads a file's footer. That and the pages which are read at once must fit in `budget`.
pub fn open(bytes: Arc<dyn Bytes>, budget: &Budget) -> Result<Arc<dyn ColumnFile>> {
    let mut hold = budget.hold();
    let metadata = read_footer(&*bytes, &mut hold)?;
    let groups = row_groups(&metadata, bytes.size())?;
    let (names, fields) = fields::of(metadata.file_metadata().schema_descr());
    let budget = budget.clone();
    Ok(Arc::new(ParquetFile { bytes, metadata, names, fields, groups, budget, _hold: hold }))
}

#[derive(Debug)]
struct ParquetFile {
    bytes: Arc<dyn Bytes>,
    metadata: ParquetMetaData,
    names: Vec<String>,
    fields: Vec<Field>,
    groups: Vec<RowGroup>,
    budget: Budget,
    _hold: Hold,
}

impl ParquetFile {
    fn meaning(&self, column: usize) -> Result<Meaning> {
        self.fields[column].meaning.map_err(|what| {
            Error::fatal(format!(
                "the column {:?} holds {what}, which tabmill cannot read; \
                 leave it out, or write it as text",
                self.names[column]
            ))
        })
    }
}

impl ColumnFile for ParquetFile {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn kind(&self, column: usize) -> Result<Kind> {
        self.meaning(column).map(Meaning::kind)
    }

    fn groups(&self) -> &[RowGroup] {
        &self.groups
    }

    fn extremes(&self, group: usize, column: usize) -> Option<ColumnValues> {
        let (leaf, meaning) = (self.fields[column].leaf, self.meaning(column).ok()?);
        let statistics = self.metadata.row_group(group).column(leaf).statistics()?;
        // Old writers compared all values as signed, whatever they meant.
        let is_ordered = matches!(
            self.metadata.file_metadata().column_order(leaf),
            ColumnOrder::TYPE_DEFINED_ORDER(SortOrder::SIGNED | SortOrder::UNSIGNED)
                | ColumnOrder::IEEE_754_TOTAL_ORDER
        );
        if !is_ordered || statistics.is_min_max_deprecated() {
            return None;
        }
        let mut values = meaning.no_values();
        StoredValues::extremes(statistics)?.append_to(&mut values, meaning).ok()?;
        Some(values)
    }

    fn read(&self, group: usize, column: usize) -> Result<Box<dyn ColumnReader>> {
        let chunk = self.metadata.row_group(group).column(self.fields[column].leaf);
        let pages = Pages::new(self.bytes.clone(), chunk, self.budget.hold())?;
        Ok(Box::new(ColumnChunk::new(pages, chunk.column_descr(), self.meaning(column)?)?))
    }
}

fn read_footer(bytes: &dyn Bytes, hold: &mut Hold) -> Result<ParquetMetaData> {
    let read = |range| bytes.read_range(range).map_err(cannot_read);
    let cut_short = || damaged("it has no footer, as when a file is cut short or still written");
    let end = bytes.size().checked_sub(TAIL as u64).ok_or_else(cut_short)?;
    let tail = read(end..bytes.size())?.try_into().map_err(|_| cut_short())?;
    let tail = FooterTail::try_new(&tail).map_err(|_| cut_short())?;
    if tail.is_encrypted_footer() {
        return Err(encrypted());
    }
    let length = tail.metadata_length();
    let start = end.checked_sub(length as u64).ok_or_else(cut_short)?;
    reserve(hold, length.saturating_mul(FOOTER_GROWTH), "its footer")?;
    let footer = read(start..end)?;
    let metadata = guarded(|| ParquetMetaDataReader::decode_metadata(&footer))?;
    // The last of several joined files has a footer that could pass for the first's. It then leaves
    // as many bytes unexplained as lie before its own file, and perhaps a few more.
    if let unexplained @ SMALLEST_FILE.. = start.saturating_sub(described_end(&metadata)) {
        let near = unexplained.saturating_sub(SEAM_SEARCH)..unexplained + SEAM.len() as u64;
        if memchr::memmem::find(&read(near)?, SEAM).is_some() {
            return Err(Error::fatal(
                "it is several Parquet files joined end to end, as by `cat` or `getmerge`; \
                 give the files themselves, or their folder",
            ));
        }
    }
    Ok(metadata)
}

/// Where the last thing ends that the footer tells of.
fn described_end(metadata: &ParquetMetaData) -> u64 {
    let chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
    let ends = chunks.flat_map(|chunk| {
        [
            (chunk.bloom_filter_offset(), chunk.bloom_filter_length()),
            (chunk.column_index_offset(), chunk.column_index_length()),
            (chunk.offset_index_offset(), chunk.offset_index_length()),
        ]
        .map(|(start, length)| start?.checked_add(length?.into())?.try_into().ok())
        .into_iter()
        .chain([pages::range(chunk).map(|range| range.end)])
    });
    ends.flatten().max().unwrap_or(0)
}

/// The row groups, if they lie within a file of `size` bytes and hold all of its rows.
fn row_groups(metadata: &ParquetMetaData, size: u64) -> Result<Vec<RowGroup>> {
    let contradiction = || damaged("its footer contradicts itself");
    let (mut groups, mut first_row) = (Vec::<RowGroup>::new(), 0_u64);
    for group in metadata.row_groups() {
        let rows = u64::try_from(group.num_rows()).map_err(|_| contradiction())?;
        let mut offset = 0;
        for chunk in group.columns().iter().rev().filter(|_| rows > 0) {
            let range = pages::range(chunk).filter(|range| range.end <= size);
            offset = range.ok_or_else(|| damaged("its footer points past its end"))?.start;
            if chunk.column_descr().max_rep_level() == 0 && chunk.num_values() != group.num_rows() {
                return Err(contradiction());
            }
        }
        // Each group must fall to exactly one split, and the splits must keep their order.
        let offset = offset.max(groups.last().map_or(0, |last| last.offset)).min(size - 1);
        groups.push(RowGroup { offset, first_row, rows });
        first_row = first_row.checked_add(rows).ok_or_else(contradiction)?;
    }
    let stated = u64::try_from(metadata.file_metadata().num_rows());
    if stated == Ok(first_row) { Ok(groups) } else { Err(contradiction()) }
}

/// Calls the `parquet` crate, which panics at some kinds of damage.
fn guarded<T>(call: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    match panic::catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(ParquetError::General(cause) | ParquetError::EOF(cause))) => Err(damaged(cause)),
        Ok(Err(ParquetError::External(cause))) => Err(damaged(cause)),
        Ok(Err(cause)) => Err(damaged(cause)),
        Err(_) => Err(damaged("it cannot be decoded")),
    }
}

fn reserve(hold: &mut Hold, bytes: usize, what: &str) -> Result<()> {
    hold.grow_to(bytes).ok_or_else(|| {
        Error::fatal(format!(
            "{what} needs {} MiB, for which --memory has no room; \
             unless the file is damaged, raise --memory",
            bytes.div_ceil(1 << 20)
        ))
    })
}

fn damaged(cause: impl Display) -> Error {
    Error::fatal(format!("the Parquet file is damaged: {cause}; write or copy it again"))
}

fn encrypted() -> Error {
    Error::fatal("it is an encrypted Parquet file; write it again without encryption")
}

fn cannot_read(cause: std::io::Error) -> Error {
    Error::fatal(format!("cannot read: {cause}"))
}
