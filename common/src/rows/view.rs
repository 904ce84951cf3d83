//! A batch as a task sees it: rows, and the cells of a row.

use std::ops::Range;
use std::sync::LazyLock;

use super::batch::{CellSpan, RowBatch, text};
use super::typed::TypedBatch;
use crate::columnar::{self, Column};
use crate::error::ErrorClass;
use crate::number::{NumberColumn, NumberFormat};
use crate::tally::{Accumulator, Codes, Groups, KeyQueue};
use crate::text::{ABSENT, Texts};
use crate::{Counts, Emit, Error, Fields, Key, Output, Result, Text};

/// A batch of rows, for a task that works on many at once.
pub struct Rows<'a> {
    pub(super) block: &'a [u8],
    pub(super) batch: &'a RowBatch,
    /// How many of the batch's columns the task sees.
    pub(super) wanted: usize,
    pub(super) holds_text: &'a [bool],
    pub(super) strings: StringFields<'a>,
    /// Stands in for the block and for the batch's cells.
    pub(super) typed: Option<&'a TypedBatch<'a>>,
    pub(super) faults: &'a mut Vec<(usize, Error)>,
}

/// Which fields a format itself calls strings.
#[derive(Clone, Copy)]
pub(super) enum StringFields<'a> {
    Unknown,
    Quoted,
    ByColumn(&'a [Option<columnar::Kind>]),
}

impl<'a> Rows<'a> {
    /// Each row in turn.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cells<'a>> + use<'a> {
        let &Self { block, batch, wanted, typed, .. } = self;
        (0..batch.starts.len()).map(move |row| {
            let RowBatch { rewritten, columns, .. } = typed.map_or(batch, TypedBatch::as_text);
            Cells { block, rewritten, columns: &columns[..wanted], row }
        })
    }

    /// The field at `index` of each row. Panics if there is none.
    #[inline]
    pub fn column(&self, index: usize) -> impl ExactSizeIterator<Item = Text<'a>> + use<'a> {
        let (block, rewritten, spans) = match self.typed.map(|typed| typed.columns[index].texts()) {
            Some(Texts { buffer, spans }) => (&[][..], buffer, spans),
            None => (
                self.block,
                &self.batch.rewritten[..],
                &self.batch.columns[..self.wanted][index][..],
            ),
        };
        spans.iter().map(move |&cell| text(block, rewritten, cell))
    }

    /// Whether the file's first rows show text at `index` that is neither a number nor a word for a
    /// missing one. False where they cannot be known, as in a split of a hand-written Hadoop job.
    pub fn holds_text(&self, index: usize) -> bool {
        self.holds_text.get(index) == Some(&true)
    }

    /// Hands `each` every row. An error from [`Error::new`] or `?` makes that row a bad record.
    #[inline]
    pub fn for_each(&mut self, mut each: impl FnMut(Cells<'a>) -> Result<()>) -> Result<()> {
        self.iter()
            .enumerate()
            .try_for_each(|(row, cells)| each(cells).or_else(|error| self.reject(row, error)))
    }

    /// Notes a bad record, and returns any other error.
    #[cold]
    #[doc(hidden)]
    pub fn reject(&mut self, row: usize, error: Error) -> Result<()> {
        if error.kind() != ErrorClass::Record {
            return Err(error);
        }
        self.faults.push((self.batch.starts[row] as usize, error));
        Ok(())
    }

    /// The field at `index` of one row.
    #[doc(hidden)]
    pub fn field(&self, index: usize, row: usize) -> Text<'a> {
        match self.typed {
            Some(typed) => typed.columns[index].text(row),
            None => self.batch.cell(self.block, index, row),
        }
    }

    /// The field at `index` of each row, in one buffer.
    #[doc(hidden)]
    pub fn texts<'q>(&self, index: usize, queue: &'q mut KeyQueue) -> Texts<'q>
    where
        'a: 'q,
    {
        self.joined(index..index + 1, queue)
    }

    /// Reads the plain numbers at `index`.
    #[doc(hidden)]
    pub fn numbers(
        &self,
        index: usize,
        format: &NumberFormat,
        numbers: &mut NumberColumn,
        queue: &mut KeyQueue,
    ) {
        match self.typed.map(|typed| &typed.columns[index]) {
            Some(column) if column.has_numbers() && format.null.is_empty() => {
                column.numbers(numbers)
            }
            _ => numbers.read(self.texts(index, queue), format),
        }
    }

    /// What the file declares the column at `index` to hold, if its format has types.
    #[doc(hidden)]
    pub fn declared(&self, index: usize) -> Option<columnar::Kind> {
        match self.strings {
            StringFields::ByColumn(kinds) => kinds[index],
            _ => None,
        }
    }

    /// Whether the format has a word for an absent value, so that an empty field is not one.
    #[doc(hidden)]
    pub fn spells_absence(&self) -> bool {
        !matches!(self.strings, StringFields::Unknown)
    }

    /// Whether the format says that a field is a string, whatever it looks like.
    #[doc(hidden)]
    pub fn is_string(&self, index: usize, row: usize) -> bool {
        match self.strings {
            StringFields::Unknown => false,
            StringFields::Quoted => {
                let [start, end] = self.batch.columns[index][row].map(|at| at as usize);
                self.block.get(end) == Some(&b'"') && self.block[..start].ends_with(b"\"")
            }
            StringFields::ByColumn(kinds) => {
                kinds[index] == Some(columnar::Kind::Texts) && self.field(index, row) != ABSENT
            }
        }
    }

    /// The number of fields in each row.
    pub fn width(&self) -> usize {
        self.wanted
    }

    /// Codes for the key that these fields make, if the format has dictionaries for all of them.
    #[doc(hidden)]
    pub fn codes(&self, fields: impl IntoIterator<Item = usize>) -> Option<Codes> {
        let mut columns =
            fields.into_iter().map(|field| Some(&self.typed?.columns[field])).peekable();
        columns.peek().is_none_or(Option::is_some).then_some(())?;
        columns
            .try_fold(Codes::new(self.batch.starts.len(), Codes::MOST_OF_A_FILE), |key, column| {
                column?.add_to(key)
            })
    }

    /// Lets `add` put the rows in the groups of their first `key_width` fields.
    #[inline]
    pub(crate) fn add_to<S: Accumulator>(
        &self,
        groups: &mut Groups<S>,
        key_width: usize,
        queue: &mut KeyQueue,
        out: &mut Output<'_>,
        add: impl FnOnce(&mut S, &[u32]) -> Result<()>,
    ) -> Result<()> {
        let Some(codes) = self.codes(0..key_width) else {
            return groups.add_all(self.joined(0..key_width, queue), out, add);
        };
        let new_rows = groups.new_rows(&codes);
        let all = self.joined(0..if new_rows.is_empty() { 0 } else { key_width }, queue);
        let spans: Vec<_> = new_rows.iter().map(|&row| all.spans[row as usize]).collect();
        groups.add_coded(&codes, &new_rows, Texts { spans: &spans, ..all }, out, add)
    }

    /// These fields of each row, joined by tabs, or else `total`. A single column is not copied to
    /// `queue` if it stands in the input as it is.
    pub(crate) fn joined<'q>(&self, fields: Range<usize>, queue: &'q mut KeyQueue) -> Texts<'q>
    where
        'a: 'q,
    {
        let &Self { block, batch, wanted, .. } = self;
        let in_block = |cell: &CellSpan| (cell[0] as usize) < block.len();
        let rows = batch.starts.len();
        if fields.is_empty() {
            return Texts { buffer: TOTAL, spans: queue.repeat(TOTAL_SPAN, rows) };
        }
        if let Some(typed) = self.typed {
            let texts = typed.columns[fields].iter().map(Column::texts);
            let (buffers, columns): (Vec<_>, Vec<_>) =
                texts.map(|it| (it.buffer, it.spans)).unzip();
            return match columns[..] {
                [spans] => Texts { buffer: buffers[0], spans },
                _ => queue.join(&columns, rows, |column, cell| text(&[], buffers[column], cell)),
            };
        }
        match &batch.columns[..wanted][fields] {
            [spans] if batch.rewritten.is_empty() || spans.iter().all(in_block) => {
                Texts { buffer: block, spans }
            }
            columns if batch.rewritten.is_empty() => {
                queue.join(columns, rows, |_, [start, end]| {
                    Text::within(block, start as usize..end as usize)
                })
            }
            columns => queue.join(columns, rows, |_, cell| text(block, &batch.rewritten, cell)),
        }
    }
}

/// The key of rows that have none, with room after it.
const TOTAL: &[u8] = b"total                           ";
const TOTAL_SPAN: CellSpan = [0, 5];

impl Counts {
    /// Counts each of `rows` under all its fields.
    pub fn add_rows(&mut self, rows: &Rows<'_>, out: &mut Output<'_>) -> Result<()> {
        let mut queue = std::mem::take(&mut self.joined);
        let counted = match self.combining() {
            Some(groups) => rows.add_to(groups, rows.width(), &mut queue, out, |counts, groups| {
                counts.count(groups)
            }),
            None => self.add_all(rows.joined(0..rows.width(), &mut queue), out),
        };
        self.joined = queue;
        counted
    }
}

/// Some fields of one row, unquoted and then escaped. They are emitted tab-separated.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    block: &'a [u8],
    rewritten: &'a [u8],
    columns: &'a [Vec<CellSpan>],
    row: usize,
}

impl<'a> Cells<'a> {
    /// The number of fields.
    #[inline]
    pub fn len(self) -> usize {
        self.columns.len()
    }

    /// Whether there are no fields.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.columns.is_empty()
    }

    /// The field at `index`, counted from 0. Panics if there is none.
    #[inline]
    pub fn get(self, index: usize) -> Text<'a> {
        text(self.block, self.rewritten, self.columns[index][self.row])
    }

    /// Each field in turn.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Text<'a>> + Clone {
        self.columns.iter().map(move |column| text(self.block, self.rewritten, column[self.row]))
    }

    /// The first `count` fields, and the rest. Panics if there are fewer.
    #[inline]
    pub fn split_at(self, count: usize) -> (Self, Self) {
        let (first, rest) = self.columns.split_at(count);
        (Self { columns: first, ..self }, Self { columns: rest, ..self })
    }

    /// The fields as a key; or if there are none, the key `total`.
    #[inline]
    pub fn or_total(self) -> Self {
        static SPANS: LazyLock<[Vec<CellSpan>; 1]> = LazyLock::new(|| [vec![TOTAL_SPAN]]);
        let total = || Cells { block: TOTAL, rewritten: &[], columns: &*SPANS, row: 0 };
        if self.is_empty() { total() } else { self }
    }
}

impl Emit for Cells<'_> {
    #[inline(always)]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        match self.as_key() {
            Some(only) => only.emit(fields),
            None => fields.join(self.iter().map(Key)),
        }
    }

    #[inline]
    fn as_key(&self) -> Option<Key<'_>> {
        (self.len() == 1).then(|| Key(self.get(0)))
    }
}
