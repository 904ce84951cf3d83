//! The text form of a summary, which users may store. `docs/partials.md` describes it.
//!
//! `\S1:count,sum`, then a field per value column of space-separated parts such as `n=3 s=6.75`,
//! then a checksum.

use std::iter::Peekable;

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

/// Comes before the checksum that ends every partial.
const SEAL: &[u8] = b" crc=";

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
    let rest = header.strip_prefix(MARK.as_bytes()).unwrap_or_default();
    let (version, rest) = rest.split_at(rest.iter().take_while(|c| c.is_ascii_digit()).count());
    let version = Text::new(version);
    if version != VERSION && !version.is_empty() {
        return Err(Error::new(format!(
            "this partial has format version {version}, and this release reads only version {VERSION}; use the release that wrote it"
        )));
    }
    let list = rest.strip_prefix(b":").filter(|_| version == VERSION);
    list.and_then(|list| Text::new(list).parse().ok()).ok_or_else(|| damaged(header))
}

fn damaged(part: Text<'_>) -> Error {
    Error::new(format!("this partial is damaged at {part:?}; make it again with stats-mapper"))
}

/// The digits of the checksum of `body`, which is all of a partial that comes before [`SEAL`].
fn checksum(body: &[u8]) -> [u8; 8] {
    let crc = crc32fast::hash(body);
    std::array::from_fn(|place| b"0123456789abcdef"[(crc >> (28 - 4 * place)) as usize & 15])
}

/// The partial without its checksum, if that is right.
pub(super) fn unseal(partial: Text<'_>) -> Result<Text<'_>> {
    let body = partial.split_last_chunk().and_then(|(rest, digits)| {
        rest.strip_suffix(SEAL).filter(|body| checksum(body) == *digits)
    });
    body.map(|body| partial.slice(0..body.len())).ok_or_else(|| {
        Error::new(format!(
            "the partial {partial:?} is damaged or cut short, as its checksum is wrong; make it again with stats-mapper"
        ))
    })
}

/// Writes one partial with the totals, and as many more as the tables of values need.
pub(super) fn write(
    header: &str,
    columns: &[Column],
    needs: Needs,
    partials: &mut Partials<'_, '_>,
) -> Result<()> {
    let tables = columns.iter().filter(|_| needs.has(Needs::VALUES)).map(|column| {
        let table = column.parts().map(|more| &more.values).into_iter();
        let numbers = table.clone().flat_map(|table| table.numbers());
        (numbers.peekable(), table.flat_map(|table| table.texts()).peekable())
    });
    let mut tables: Vec<_> = tables.collect();
    let mut line = Fields { bytes: Vec::with_capacity(256), ..Fields::default() };
    let mut is_first = true;
    loop {
        let mut has_more = false;
        line.bytes.extend_from_slice(header.as_bytes());
        for (index, column) in columns.iter().enumerate() {
            line.tab();
            match is_first {
                true => write_totals(column, needs, &mut line)?,
                false => write_part("n", 0, &mut line)?,
            }
            if let Some((numbers, texts)) = tables.get_mut(index) {
                has_more |= write_piece(" v=", numbers, write_counted, &mut line)?;
                has_more |= write_piece(" t=", texts, write_text, &mut line)?;
            }
        }
        let digits = checksum(&line.bytes);
        line.bytes.extend_from_slice(SEAL);
        line.bytes.extend_from_slice(&digits);
        partials.write(Key(Text::new(&line.bytes)))?;
        if !has_more {
            return Ok(());
        }
        line.bytes.clear();
        is_first = false;
    }
}

/// Writes a part with the next of `items`, if there are any. Returns whether more are left.
fn write_piece<I: Iterator>(
    start: &str,
    items: &mut Peekable<I>,
    write: impl Fn(I::Item, &mut Fields) -> Result<()>,
    line: &mut Fields,
) -> Result<bool> {
    let (full, mut before) = (line.bytes.len() + PIECE, start);
    while let Some(item) = items.next_if(|_| line.bytes.len() < full) {
        line.bytes.extend_from_slice(std::mem::replace(&mut before, ",").as_bytes());
        write(item, line)?;
    }
    Ok(items.peek().is_some())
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

fn write_part(name: &str, value: impl Emit, fields: &mut Fields) -> Result<()> {
    fields.bytes.extend_from_slice(name.as_bytes());
    fields.bytes.push(b'=');
    value.emit(fields)
}

/// Writes all of a column but its table of values.
fn write_totals(column: &Column, needs: Needs, line: &mut Fields) -> Result<()> {
    write_part("n", column.count, line)?;
    if column.missing > 0 {
        write_part(" m", column.missing, line)?;
    }
    let moments = column.moments();
    if let Some((min, max)) = moments.extremes.filter(|_| needs.has(Needs::NUMBERS)) {
        write_part(" s", moments.sum, line)?;
        write_part(" lo", min, line)?;
        write_part(" hi", max, line)?;
        if needs.has(Needs::SQUARES) {
            write_part(" q", moments.squares, line)?;
        }
    }
    if let Some(sketch) = column.parts().and_then(|more| more.quantiles.as_ref()) {
        write_part(" dd", BASE64.encode(sketch.to_bytes()?), line)?;
    }
    if let Some(sketch) = column.parts().and_then(|more| more.distinct.as_ref()) {
        write_part(" hll", BASE64.encode(sketch.to_bytes()), line)?;
    }
    Ok(())
}

/// Reads the parts of one column that are in `needs`.
pub(super) fn read_column(field: Text<'_>, needs: Needs) -> Result<Column> {
    let mut column = Column::default();
    let [mut sum, mut min, mut max, mut squares] = [const { None }; 4];
    for part in field.split_at_each(b' ').filter(|part| !part.is_empty()) {
        let mut read = || {
            let equals = part.iter().position(|&byte| byte == b'=')?;
            let value = part.slice(equals + 1..part.len());
            let number = || Number::parse_own(value);
            let bytes = || BASE64.decode(value).ok();
            match &part[..equals] {
                b"n" => column.count = value.parse().ok()?,
                b"m" => column.missing = value.parse().ok()?,
                b"s" => sum = Some(number()?),
                b"lo" => min = Some(number()?),
                b"hi" => max = Some(number()?),
                b"q" => squares = Some(number()?),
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
        let more = column.parts();
        let present = [
            (Needs::NUMBERS, sum.is_some() && min.is_some() && max.is_some()),
            (Needs::SQUARES, squares.is_some()),
            (Needs::QUANTILE_SKETCH, more.is_some_and(|more| more.quantiles.is_some())),
            (Needs::DISTINCT_SKETCH, more.is_some_and(|more| more.distinct.is_some())),
        ];
        if present.iter().any(|&(part, present)| needs.has(part) && !present) {
            return Err(damaged(field));
        }
        if let (Some(sum), Some(min), Some(max)) = (sum, min, max) {
            column.restore([sum, min, max]);
        }
        if let Some(squares) = squares.filter(|_| needs.has(Needs::SQUARES)) {
            column.more().moments.squares = Decimal::from(&squares);
        }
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
                    item.slice(star + 1..item.len()).parse().ok().filter(|&count| count > 0)?,
                );
            }
        }
    }
    Some(())
}
