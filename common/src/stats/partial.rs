//! The text form of a summary, which users may store. `docs/partials.md` describes it.
//!
//! `\S1:count,sum`, then a field per value column of space-separated parts such as `n=3 s=6.75`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;

use super::StatList;
use super::column::Column;
use super::list::Needs;
use super::sketch::{DistinctSketch, QuantileSketch};
use crate::{Decimal, Emit, Error, Fields, Key, Number, Partials, Result, Text, command};

/// Starts every partial. Escaped text never starts so.
const MARK: &str = "\\S";
const VERSION: &str = "1";

/// A table of values is cut into partials of about this size, so that no line grows with the data.
const PIECE: usize = 16 << 10;

pub(super) fn header(stats: &StatList) -> String {
    format!("{MARK}{VERSION}:{stats}")
}

/// Whether `value` is a partial of any version.
#[inline(always)]
pub(super) fn is_partial(value: &[u8]) -> bool {
    value
        .strip_prefix(MARK.as_bytes())
        .is_some_and(|rest| rest.first().is_some_and(u8::is_ascii_digit))
}

/// The statistics that a partial was made for.
pub(super) fn read_header(header: Text<'_>) -> Result<StatList> {
    let (version, list) = header
        .to_str()?
        .strip_prefix(MARK)
        .and_then(|rest| rest.split_once(':'))
        .ok_or_else(|| damaged(header))?;
    if version != VERSION {
        return Err(Error::new(format!(
            "this partial has format version {version}, and this release reads only version {VERSION}; use the release that wrote it"
        )));
    }
    list.parse().map_err(|_| damaged(header))
}

fn damaged(part: Text<'_>) -> Error {
    Error::new(format!("this partial is damaged at {part:?}; make it again with stats-mapper"))
}

pub(super) fn write(
    header: &str,
    columns: &[Column],
    needs: Needs,
    partials: &mut Partials<'_, '_>,
) -> Result<()> {
    let header = Key(Text::new(header.as_bytes()));
    partials.write((header, crate::Joined(columns.iter().map(|column| Totals(column, needs)))))?;
    for (index, column) in columns.iter().enumerate() {
        let Some(values) = column.parts().map(|more| &more.values) else { continue };
        let mut write_piece = |name, items: &[u8]| {
            let field =
                |other| Part(name, Key(Text::new(if other == index { items } else { b"" })));
            partials.write((header, crate::Joined((0..columns.len()).map(field))))
        };
        in_pieces(values.runs().flatten(), write_counted, |items| write_piece("v", items))?;
        in_pieces(values.texts(), write_text, |items| write_piece("t", items))?;
    }
    Ok(())
}

fn in_pieces<T>(
    items: impl Iterator<Item = T>,
    write: impl Fn(T, &mut Fields) -> Result<()>,
    mut piece: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let (mut items, mut fields) = (items.peekable(), Fields::default());
    while let Some(item) = items.next() {
        write(item, &mut fields)?;
        if fields.bytes.len() < PIECE && items.peek().is_some() {
            fields.bytes.push(b',');
        } else {
            piece(&fields.bytes)?;
            fields.bytes.clear();
        }
    }
    Ok(())
}

fn write_counted((number, count): (Number, u64), fields: &mut Fields) -> Result<()> {
    number.emit(fields)?;
    if count == 1 {
        return Ok(());
    }
    fields.bytes.push(b'*');
    count.emit(fields)
}

fn write_text(text: &[u8], fields: &mut Fields) -> Result<()> {
    command::percent_encode(text, |byte| byte > b' ' && byte != b',', &mut fields.bytes);
    Ok(())
}

/// A column that holds only `name=items`, or nothing if there are no items.
struct Part<'a>(&'static str, Key<'a>);

impl Emit for Part<'_> {
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        if self.1.is_empty() { Ok(()) } else { write_part(self.0, self.1, fields) }
    }
}

fn write_part(name: &str, value: impl Emit, fields: &mut Fields) -> Result<()> {
    fields.bytes.extend_from_slice(name.as_bytes());
    fields.bytes.push(b'=');
    value.emit(fields)
}

/// All of a column but its table of values.
struct Totals<'a>(&'a Column, Needs);

impl Emit for Totals<'_> {
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        let &Self(column, needs) = self;
        write_part("n", column.count, fields)?;
        if column.missing > 0 {
            write_part(" m", column.missing, fields)?;
        }
        let moments = column.moments();
        if let Some((min, max)) = moments.extremes.filter(|_| needs.has(Needs::NUMBERS)) {
            write_part(" s", moments.sum, fields)?;
            write_part(" lo", min, fields)?;
            write_part(" hi", max, fields)?;
            if needs.has(Needs::SQUARES) {
                write_part(" q", moments.squares, fields)?;
            }
        }
        if let Some(sketch) = column.parts().and_then(|more| more.quantiles.as_ref()) {
            write_part(" dd", BASE64.encode(sketch.to_bytes()?), fields)?;
        }
        if let Some(sketch) = column.parts().and_then(|more| more.distinct.as_ref()) {
            write_part(" hll", BASE64.encode(sketch.to_bytes()), fields)?;
        }
        Ok(())
    }
}

/// Reads the parts of one column that are in `needs`.
pub(super) fn read_column(field: Text<'_>, needs: Needs) -> Result<Column> {
    let mut column = Column::default();
    let [mut sum, mut min, mut max, mut squares] = [const { None }; 4];
    for part in field.split_at_each(b' ').filter(|part| !part.is_empty()) {
        let mut read = || {
            let equals = part.iter().position(|&byte| byte == b'=')?;
            let value = part.slice(equals + 1..part.len());
            let decimal = || Number::parse_own(value).as_ref().map(Decimal::from);
            let bytes = || BASE64.decode(value).ok();
            match &part[..equals] {
                b"n" => column.count = value.parse().ok()?,
                b"m" => column.missing = value.parse().ok()?,
                b"s" => sum = Some(decimal()?),
                b"lo" => min = Some(decimal()?),
                b"hi" => max = Some(decimal()?),
                b"q" => squares = Some(decimal()?),
                b"v" if needs.has(Needs::VALUES) => read_counted(value, &mut column)?,
                b"t" if needs.has(Needs::VALUES) => {
                    for text in value.split_at_each(b',') {
                        column.more().values.add_text(&command::percent_decode(&text)?);
                    }
                }
                b"dd" if needs.has(Needs::QUANTILE_SKETCH) => {
                    column.more().quantiles = Some(QuantileSketch::from_bytes(&bytes()?)?.into())
                }
                b"hll" if needs.has(Needs::DISTINCT_SKETCH) => {
                    column.more().distinct = Some(DistinctSketch::from_bytes(&bytes()?)?.into())
                }
                b"v" | b"t" | b"dd" | b"hll" => {}
                _ => return None,
            }
            Some(())
        };
        read().ok_or_else(|| damaged(part))?;
    }
    if column.count > 0 {
        let more = column.more();
        let present = [
            (Needs::NUMBERS, sum.is_some() && min.is_some() && max.is_some()),
            (Needs::SQUARES, squares.is_some()),
            (Needs::QUANTILE_SKETCH, more.quantiles.is_some()),
            (Needs::DISTINCT_SKETCH, more.distinct.is_some()),
        ];
        if present.iter().any(|&(part, present)| needs.has(part) && !present) {
            return Err(damaged(field));
        }
        more.moments = super::moments::Moments {
            sum: sum.unwrap_or_default(),
            squares: squares.unwrap_or_default(),
            extremes: min.zip(max),
        };
    }
    Ok(column)
}

fn read_counted(items: Text<'_>, column: &mut Column) -> Option<()> {
    let values = &mut column.more().values;
    for item in items.split_at_each(b',') {
        match Number::parse_own(item) {
            Some(number) => values.add(&number, 1),
            None => {
                let star = item.iter().position(|&byte| byte == b'*')?;
                values.add(
                    &Number::parse_own(item.slice(0..star))?,
                    item.slice(star + 1..item.len()).parse().ok()?,
                );
            }
        }
    }
    Some(())
}
