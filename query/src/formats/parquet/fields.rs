//! A file's columns, and what their stored values mean.

use parquet::basic::{ConvertedType, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor, Type};
use tabmill::engine::columnar::{ColumnValues, Kind};

/// No writer has more decimals, and each takes a byte to spell.
const MOST_DECIMALS: i32 = 255;

/// A column, or a field of a struct.
#[derive(Debug)]
pub struct Field {
    /// Its position among the stored columns, of which a list or a map may take several.
    pub leaf: usize,
    /// If it cannot be read, what it holds.
    pub meaning: Result<Meaning, &'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Boolean,
    /// Whole numbers, to be divided by this power of ten.
    Decimal(u8),
    Unsigned,
    Float,
    Text,
    Uuid,
    Date,
    /// Each in so many ticks a second.
    Time(i64),
    Timestamp(i64),
}

impl Meaning {
    pub fn kind(self) -> Kind {
        match self {
            Self::Decimal(0) | Self::Unsigned => Kind::Integers,
            Self::Decimal(_) => Kind::Decimals,
            Self::Float => Kind::Floats,
            Self::Date => Kind::Dates,
            Self::Timestamp(_) => Kind::Times,
            Self::Boolean => Kind::Booleans,
            Self::Text | Self::Uuid | Self::Time(_) => Kind::Texts,
        }
    }

    pub fn no_values(self) -> ColumnValues {
        ColumnValues::new(self.kind())
    }

    fn of(column: &ColumnDescriptor) -> Result<Self, &'static str> {
        use ConvertedType::*;

        let ticks = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => 1_000_000_000,
        };
        // The older annotations are filled in from the newer, where they can say the same.
        Ok(match (column.logical_type_ref(), column.converted_type(), column.physical_type()) {
            (.., Physical::INT96) => Self::Timestamp(1_000_000_000),
            (Some(LogicalType::Timestamp(time)), ..) => Self::Timestamp(ticks(&time.unit)),
            (Some(LogicalType::Time(time)), ..) => Self::Time(ticks(&time.unit)),
            (Some(LogicalType::Uuid), ..) => Self::Uuid,
            (_, TIMESTAMP_MILLIS, _) => Self::Timestamp(1_000),
            (_, TIMESTAMP_MICROS, _) => Self::Timestamp(1_000_000),
            (_, TIME_MILLIS, _) => Self::Time(1_000),
            (_, TIME_MICROS, _) => Self::Time(1_000_000),
            (_, DATE, _) => Self::Date,
            (_, DECIMAL, _) => match column.type_scale() {
                scale @ 0..=MOST_DECIMALS => Self::Decimal(scale as u8),
                _ => return Err("numbers with over 255 decimals"),
            },
            (_, UINT_32 | UINT_64, _) => Self::Unsigned,
            (_, UTF8 | ENUM | JSON, _) | (None, NONE, Physical::BYTE_ARRAY) => Self::Text,
            (_, INTERVAL, _) => return Err("intervals"),
            (Some(LogicalType::Float16), ..) => return Err("16-bit floats"),
            (.., Physical::BOOLEAN) => Self::Boolean,
            (.., Physical::INT32 | Physical::INT64) => Self::Decimal(0),
            (.., Physical::FLOAT | Physical::DOUBLE) => Self::Float,
            (.., Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY) => {
                return Err("binary values");
            }
        })
    }
}

/// The columns and their names, in which a dot leads to a struct's field.
pub fn of(schema: &SchemaDescriptor) -> (Vec<String>, Vec<Field>) {
    let (mut names, mut fields) = (Vec::new(), Vec::new());
    for (leaf, column) in schema.columns().iter().enumerate() {
        let path = column.path().parts();
        let (depth, meaning) = match container(schema.get_column_root(leaf), path) {
            Some((depth, what)) => (depth, Err(what)),
            None if column.max_rep_level() > 0 => (path.len(), Err("lists")),
            None => (path.len(), Meaning::of(column)),
        };
        let name = path[..depth].join(".");
        if depth == path.len() || names.last() != Some(&name) {
            names.push(name);
            fields.push(Field { leaf, meaning });
        }
    }
    (names, fields)
}

/// The first step of `path` from `node` on that is neither a struct nor a plain column, counted
/// from 1, and what it holds.
fn container(mut node: &Type, path: &[String]) -> Option<(usize, &'static str)> {
    for (depth, next) in path.iter().enumerate().skip(1) {
        let info = node.get_basic_info();
        match (info.logical_type_ref(), info.converted_type()) {
            (_, ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE) => return Some((depth, "maps")),
            (_, ConvertedType::LIST) => return Some((depth, "lists")),
            (Some(LogicalType::Variant(_)), _) => return Some((depth, "variants")),
            _ if info.has_repetition() && info.repetition() == Repetition::REPEATED => {
                return Some((depth, "lists"));
            }
            _ if node.is_primitive() => return None,
            _ => node = node.get_fields().iter().find(|field| field.name() == next)?,
        }
    }
    None
}
