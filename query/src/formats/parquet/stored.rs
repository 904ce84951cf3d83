//! Values in their stored types: decoded by the crate, and then given their meaning.

use std::io::Write;

use bytes::Bytes;
use dashu_int::IBig;
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, get_column_reader};
use parquet::data_type::{ByteArray, FixedLenByteArray, Int96};
use parquet::errors::ParquetError;
use parquet::file::statistics::{Statistics, ValueStatistics};
use parquet::schema::types::ColumnDescPtr;
use tabmill::Result;
use tabmill::engine::columnar::ColumnValues;

use super::fields::Meaning;
use super::{damaged, floats, guarded, times};

/// The most bytes of a decimal: enough for over 600 digits.
const LONGEST_DECIMAL: usize = 256;

pub enum StoredValues {
    Booleans(Vec<bool>),
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Int96(Vec<Int96>),
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
    Bytes(Vec<ByteArray>),
    FixedBytes(Vec<FixedLenByteArray>),
}

impl StoredValues {
    pub fn new(physical: Physical) -> Self {
        match physical {
            Physical::BOOLEAN => Self::Booleans(Vec::new()),
            Physical::INT32 => Self::Int32(Vec::new()),
            Physical::INT64 => Self::Int64(Vec::new()),
            Physical::INT96 => Self::Int96(Vec::new()),
            Physical::FLOAT => Self::Floats(Vec::new()),
            Physical::DOUBLE => Self::Doubles(Vec::new()),
            Physical::BYTE_ARRAY => Self::Bytes(Vec::new()),
            Physical::FIXED_LEN_BYTE_ARRAY => Self::FixedBytes(Vec::new()),
        }
    }

    /// The least and the greatest value, if both are stated.
    pub fn extremes(statistics: &Statistics) -> Option<Self> {
        fn both<T: Clone>(statistics: &ValueStatistics<T>) -> Option<Vec<T>> {
            Some(vec![statistics.min_opt()?.clone(), statistics.max_opt()?.clone()])
        }
        // A bound that is cut short still bounds a text, but is another number.
        let is_exact = statistics.min_is_exact() && statistics.max_is_exact();
        Some(match statistics {
            Statistics::Boolean(it) => Self::Booleans(both(it)?),
            Statistics::Int32(it) => Self::Int32(both(it)?),
            Statistics::Int64(it) => Self::Int64(both(it)?),
            Statistics::Float(it) => Self::Floats(both(it)?),
            Statistics::Double(it) => Self::Doubles(both(it)?),
            Statistics::ByteArray(it) => Self::Bytes(both(it)?),
            Statistics::FixedLenByteArray(it) if is_exact => Self::FixedBytes(both(it)?),
            Statistics::FixedLenByteArray(_) | Statistics::Int96(_) => return None,
        })
    }

    pub fn append_to(&self, values: &mut ColumnValues, meaning: Meaning) -> Result<()> {
        match (self, meaning) {
            (Self::Booleans(all), _) => all.iter().for_each(|&is_true| {
                values
                    .push_text(|text| text.extend(if is_true { "true" } else { "false" }.bytes()));
            }),
            (Self::Int32(all), Meaning::Unsigned) => {
                values.extend_numbers(all.iter().map(|it| it.cast_unsigned().into()), 0);
            }
            (Self::Int64(all), Meaning::Unsigned) => all.iter().for_each(|it| match *it {
                units @ 0.. => values.push_number(units, 0),
                units => values.push_spelt(units.cast_unsigned().to_string().as_bytes()),
            }),
            (Self::Int32(all), _) => {
                append_whole(all.iter().map(|&it| it.into()), values, meaning)?
            }
            (Self::Int64(all), _) => append_whole(all.iter().copied(), values, meaning)?,
            (Self::Int96(all), _) => all.iter().try_for_each(|it| times::push_int96(it, values))?,
            (Self::Floats(all), _) => floats::append(all, values),
            (Self::Doubles(all), _) => floats::append(all, values),
            (Self::Bytes(all), _) => {
                all.iter().try_for_each(|it| push_bytes(it.data(), values, meaning))?;
            }
            (Self::FixedBytes(all), _) => {
                all.iter().try_for_each(|it| push_bytes(it.data(), values, meaning))?;
            }
        }
        Ok(())
    }
}

fn append_whole(
    mut all: impl Iterator<Item = i64> + Clone,
    values: &mut ColumnValues,
    meaning: Meaning,
) -> Result<()> {
    match meaning {
        Meaning::Decimal(scale) => {
            values.extend_numbers(all, scale);
            Ok(())
        }
        Meaning::Date => all.try_for_each(|days| times::push_date(days, values)),
        Meaning::Time(rate) => all.try_for_each(|ticks| times::push_time(ticks, rate, values)),
        Meaning::Timestamp(rate) => all.try_for_each(|it| times::push_timestamp(it, rate, values)),
        _ => Err(damaged("a column's type does not suit its values")),
    }
}

fn push_bytes(bytes: &[u8], values: &mut ColumnValues, meaning: Meaning) -> Result<()> {
    match meaning {
        Meaning::Decimal(scale) if bytes.len() <= LONGEST_DECIMAL => match small_units(bytes) {
            Some(units) => values.push_number(units, scale),
            None => values.push_digits(&IBig::from_be_bytes(bytes).to_string(), scale),
        },
        Meaning::Uuid => values.push_text(|text| {
            for (at, byte) in bytes.iter().enumerate() {
                let dash = if matches!(at, 4 | 6 | 8 | 10) { "-" } else { "" };
                write!(text, "{dash}{byte:02x}").expect("a vector takes all bytes");
            }
        }),
        Meaning::Text => values.push_text(|text| text.extend_from_slice(bytes)),
        _ => return Err(damaged("a column's type does not suit its values")),
    }
    Ok(())
}

/// The number in big-endian two's complement, if it fits.
fn small_units(bytes: &[u8]) -> Option<i64> {
    let sign = -i128::from(bytes.first().is_some_and(|&first| first >= 0x80));
    let units = bytes.iter().fold(sign, |sum, &byte| sum << 8 | i128::from(byte));
    units.try_into().ok().filter(|_| bytes.len() <= size_of::<i128>())
}

/// The crate's decoder, for the values of one page.
pub struct Decoder(ColumnReader);

impl Decoder {
    /// `bytes` hold up to `most` values of a column that has no levels.
    pub fn new(column: ColumnDescPtr, bytes: Bytes, most: u32, encoding: Encoding) -> Self {
        // The crate holds the bytes of this type to their count.
        let width = u32::try_from(column.type_length()).ok();
        let width = width.filter(|_| column.physical_type() == Physical::FIXED_LEN_BYTE_ARRAY);
        let count = match encoding {
            Encoding::PLAIN => width.and_then(|width| (bytes.len() as u32).checked_div(width)),
            _ => None,
        };
        let page = Page::DataPage {
            buf: bytes,
            num_values: count.unwrap_or(most),
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        Self(get_column_reader(column, Box::new(OnePage(Some(page)))))
    }

    /// Replaces `stored` with the next `count` values, and returns how many there were.
    pub fn read(&mut self, count: usize, stored: &mut StoredValues) -> Result<usize> {
        macro_rules! read {
            ($($reader:ident: $values:ident),*) => {
                match (&mut self.0, stored) {
                    $((ColumnReader::$reader(reader), StoredValues::$values(values)) => {
                        values.clear();
                        reader.read_records(count, None, None, values).map(|(_, read, _)| read)
                    })*
                    _ => unreachable!("both are of the column's type"),
                }
            };
        }
        guarded(|| {
            read!(
                BoolColumnReader: Booleans,
                Int32ColumnReader: Int32,
                Int64ColumnReader: Int64,
                Int96ColumnReader: Int96,
                FloatColumnReader: Floats,
                DoubleColumnReader: Doubles,
                ByteArrayColumnReader: Bytes,
                FixedLenByteArrayColumnReader: FixedBytes
            )
        })
    }
}

struct OnePage(Option<Page>);

impl Iterator for OnePage {
    type Item = Result<Page, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageReader for OnePage {
    fn get_next_page(&mut self) -> Result<Option<Page>, ParquetError> {
        self.next().transpose()
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>, ParquetError> {
        let rows = self.0.as_ref().map(|page| Some(page.num_values() as usize));
        Ok(rows.map(|rows| PageMetadata { num_rows: rows, num_levels: rows, is_dict: false }))
    }

    fn skip_next_page(&mut self) -> Result<(), ParquetError> {
        self.get_next_page().map(drop)
    }
}
