//! One column of one row group, a batch at a time.

use std::rc::Rc;

use bytes::{Buf, Bytes};
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::Page;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};
use tabmill::engine::columnar::{Column, ColumnReader, ColumnValues};
use tabmill::{Error, Result};

use super::damaged;
use super::fields::Meaning;
use super::pages::Pages;
use super::runs::Runs;
use super::stored::{Decoder, StoredValues};

/// About what a dictionary's entry takes besides its stored bytes, once it is read and spelt.
const ENTRY: usize = 48;
/// About the most text that a batch's codes may stand for.
const TEXT_IN_A_BATCH: usize = 1 << 20;

pub struct ColumnChunk {
    pages: Pages,
    /// The column as if it had no nulls, for the crate's decoders.
    bare: ColumnDescPtr,
    meaning: Meaning,
    /// The level of a row that has a value. A lower one is a null.
    present: u32,
    /// The entries, and then a null.
    dictionary: Option<Rc<ColumnValues>>,
    most_codes: usize,
    page: Option<DataPage>,
    /// Room to work in.
    levels: Vec<u32>,
    stored: StoredValues,
}

struct DataPage {
    rows_left: usize,
    levels: Option<Runs>,
    values: PageValues,
}

enum PageValues {
    Codes(Runs),
    /// Each text follows its length.
    Texts(Bytes),
    Other(Box<Decoder>),
}

impl ColumnChunk {
    pub fn new(pages: Pages, column: &ColumnDescriptor, meaning: Meaning) -> Result<Self> {
        let bare = ColumnDescriptor::new(column.self_type_ptr(), 0, 0, column.path().clone());
        Ok(Self {
            pages,
            bare: bare.into(),
            meaning,
            present: column.max_def_level().try_into().map_err(damaged)?,
            dictionary: None,
            most_codes: usize::MAX,
            page: None,
            levels: Vec::new(),
            stored: StoredValues::new(column.physical_type()),
        })
    }

    /// The next page of rows. A dictionary on the way is kept.
    fn next_page(&mut self) -> Result<Option<DataPage>> {
        loop {
            let (mut bytes, rows, encoding, levels) = match self.pages.next()? {
                None => return Ok(None),
                Some(Page::DictionaryPage { buf, num_values, .. }) => {
                    self.read_dictionary(buf, num_values)?;
                    continue;
                }
                Some(Page::DataPage { buf, num_values, encoding, .. }) if self.present == 0 => {
                    (buf, num_values, encoding, 0)
                }
                Some(Page::DataPage {
                    mut buf,
                    num_values,
                    encoding,
                    def_level_encoding: Encoding::RLE,
                    ..
                }) => {
                    let levels = buf.try_get_u32_le().map_err(|_| short_page())?;
                    (buf, num_values, encoding, levels)
                }
                Some(Page::DataPage { .. }) => {
                    return Err(Error::fatal(
                        "its nulls are in Parquet's obsolete BIT_PACKED encoding; write it again",
                    ));
                }
                Some(Page::DataPageV2 {
                    mut buf,
                    num_values,
                    encoding,
                    rep_levels_byte_len,
                    def_levels_byte_len,
                    ..
                }) => {
                    take(&mut buf, rep_levels_byte_len)?;
                    (buf, num_values, encoding, def_levels_byte_len)
                }
            };
            let levels = take(&mut bytes, levels)?;
            return Ok(Some(DataPage {
                rows_left: rows as usize,
                levels: self.present.checked_ilog2().and_then(|top| Runs::new(levels, top + 1)),
                values: self.page_values(bytes, rows, encoding)?,
            }));
        }
    }

    fn page_values(&self, mut bytes: Bytes, most: u32, encoding: Encoding) -> Result<PageValues> {
        Ok(match (encoding, self.meaning, self.bare.physical_type()) {
            (Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY, ..) => {
                // A page of nulls may have not even a width.
                let width = bytes.try_get_u8().unwrap_or(0);
                let codes = Runs::new(bytes, width.into());
                PageValues::Codes(codes.ok_or_else(|| damaged("a page's codes are too wide"))?)
            }
            (Encoding::PLAIN, Meaning::Text, Physical::BYTE_ARRAY) => PageValues::Texts(bytes),
            _ => PageValues::Other(Decoder::new(self.bare.clone(), bytes, most, encoding).into()),
        })
    }

    fn read_dictionary(&mut self, bytes: Bytes, entries: u32) -> Result<()> {
        let count = entries as usize;
        if count > 8 * bytes.len() {
            return Err(short_page());
        }
        self.pages.keep(bytes.len() + count * ENTRY)?;
        let mut values = self.meaning.no_values();
        let mut page = self.page_values(bytes, entries, Encoding::PLAIN)?;
        page.append(count, self.meaning, &mut self.stored, &mut values)?;
        values.push_null();
        self.most_codes = (TEXT_IN_A_BATCH / values.longest_text().max(1)).max(1);
        self.dictionary = Some(values.into());
        Ok(())
    }
}

impl ColumnReader for ColumnChunk {
    fn ready(&mut self) -> Result<usize> {
        loop {
            match &self.page {
                Some(DataPage { rows_left: rows @ 1.., values: PageValues::Codes(_), .. }) => {
                    return Ok(self.most_codes.min(*rows));
                }
                Some(DataPage { rows_left: rows @ 1.., .. }) => return Ok(*rows),
                _ => {}
            }
            // The last page is freed first.
            self.page = None;
            match self.next_page()? {
                Some(page) => self.page = Some(page),
                None => return Ok(0),
            }
        }
    }

    fn read(&mut self, rows: usize, column: &mut Column) -> Result<()> {
        let page = self.page.as_mut().expect("rows are ready");
        page.rows_left -= rows;
        let mut count = rows;
        if let Some(levels) = &mut page.levels
            && !levels.skip_run_of(self.present, rows).ok_or_else(short_page)?
        {
            self.levels.resize(rows, 0);
            levels.read(&mut self.levels).ok_or_else(short_page)?;
            count = self.levels.iter().filter(|&&level| level == self.present).count();
        }
        let (codes, null) = if let PageValues::Codes(runs) = &mut page.values {
            let dictionary = self.dictionary.as_ref().ok_or_else(|| damaged("no dictionary"))?;
            let (codes, null) = (column.code_into(dictionary), dictionary.null().unwrap_or(0));
            codes.resize(count, 0);
            runs.read(codes).ok_or_else(short_page)?;
            if codes.iter().fold(false, |found, &code| found | (code >= null)) {
                return Err(damaged("a code is not in its dictionary"));
            }
            (codes, null)
        } else {
            let values = column.list(self.meaning.kind());
            page.values.append(count, self.meaning, &mut self.stored, values)?;
            if count == rows {
                return Ok(());
            }
            let null = values.push_null();
            let codes = column.code_list();
            codes.extend(0..null);
            (codes, null)
        };
        if count < rows {
            spread(codes, &self.levels, self.present, null);
        }
        Ok(())
    }
}

impl PageValues {
    /// Appends the next `count` of a page that has no codes to `values`.
    fn append(
        &mut self,
        count: usize,
        meaning: Meaning,
        stored: &mut StoredValues,
        values: &mut ColumnValues,
    ) -> Result<()> {
        match self {
            _ if count == 0 => Ok(()),
            Self::Codes(_) => unreachable!("codes are read as they are"),
            Self::Texts(bytes) => {
                let length = values.extend_prefixed(bytes, count).ok_or_else(short_page)?;
                bytes.advance(length);
                Ok(())
            }
            Self::Other(decoder) => match decoder.read(count, stored)? == count {
                true => stored.append_to(values, meaning),
                false => Err(short_page()),
            },
        }
    }
}

/// Moves `codes` to the rows whose level is `present`, and gives all others `null`.
fn spread(codes: &mut Vec<u32>, levels: &[u32], present: u32, null: u32) {
    let mut unmoved = codes.len();
    codes.resize(levels.len(), null);
    for (row, &level) in levels.iter().enumerate().rev() {
        unmoved -= usize::from(level == present);
        codes[row] = if level == present { codes[unmoved] } else { null };
    }
}

fn take(bytes: &mut Bytes, length: u32) -> Result<Bytes> {
    (length as usize <= bytes.len()).then(|| bytes.split_to(length as usize)).ok_or_else(short_page)
}

fn short_page() -> Error {
    damaged("a page holds fewer values than it says")
}
