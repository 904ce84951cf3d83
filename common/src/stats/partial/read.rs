//! Reads partials, in format versions 1 and 2.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;

use super::{LINK, MARK, SEAL, checksum, hex};
use crate::number::{Decimal, Number};
use crate::stats::bag::NumberBag;
use crate::stats::column::{Among, ColumnSummary};
use crate::stats::list::Needs;
use crate::stats::moments::Running;
use crate::stats::shape::Wanted;
use crate::stats::sketch::{DistinctSketch, QuantileSketch};
use crate::{Error, Key, Result, Text, command};

fn damaged(part: Text<'_>) -> Error {
    Error::new(format!("this partial is damaged at {part:?}; make it again with stats-mapper"))
}

/// What a partial with this header and `width` value columns was made for.
pub(in crate::stats) fn read_header(header: Text<'_>, width: usize) -> Result<Vec<Wanted>> {
    let rest = header.strip_prefix(MARK.as_bytes()).unwrap_or_default();
    let (version, rest) = rest.split_at(rest.iter().take_while(|c| c.is_ascii_digit()).count());
    let list = rest.strip_prefix(b":").and_then(|list| str::from_utf8(list).ok());
    let column = |text: &str| {
        let (name, stats) =
            text.split_once('=').map_or((None, text), |(name, stats)| (Some(name), stats));
        let name = match name {
            Some(name) => Some(String::from_utf8(command::percent_decode(name.as_bytes())?).ok()?),
            None => None,
        };
        Some(Wanted::new(name, stats.parse().ok()?))
    };
    let shape = match version {
        b"1" => list.and_then(|list| Some(vec![Wanted::new(None, list.parse().ok()?); width])),
        b"2" => list.and_then(|list| list.split(';').map(column).collect()),
        _ => {
            return Err(Error::new(format!(
                "this partial has format version {}, and this release reads only versions 1 and 2; use the release that wrote it",
                Text::new(version)
            )));
        }
    };
    shape.filter(|shape| shape.len() == width && width > 0).ok_or_else(|| damaged(header))
}

/// A partial whose checksum is right.
pub(in crate::stats) struct Sealed<'a> {
    /// Its header and its columns.
    pub body: Text<'a>,
    pub link: u32,
    pub is_version_1: bool,
}

impl<'a> Sealed<'a> {
    pub fn open(key: Key<'_>, partial: Text<'a>) -> Result<Self> {
        let is_version_1 = partial.starts_with(b"\\S1:");
        let covered = (!is_version_1).then_some(key);
        let sealed = last_part(partial, SEAL)
            .filter(|(body, digits)| hex(checksum(covered, body)) == *digits);
        let (body, _) = sealed.ok_or_else(|| {
            Error::new(format!(
                "the partial {partial:?} is damaged, cut short or not of the key {:?}, as its checksum is wrong; \
                 make it again with stats-mapper",
                key.text()
            ))
        })?;
        let Some((body, digits)) = last_part(body, LINK).filter(|_| !is_version_1) else {
            return Ok(Self { body, link: 0, is_version_1 });
        };
        let link = str::from_utf8(&digits).ok().and_then(|hex| u32::from_str_radix(hex, 16).ok());
        Ok(Self { body, link: link.ok_or_else(|| damaged(partial))?, is_version_1 })
    }
}

/// What comes before `name`, and the eight digits after it, if those end `text`.
fn last_part<'a>(text: Text<'a>, name: &[u8]) -> Option<(Text<'a>, [u8; 8])> {
    let (rest, &digits) = text.split_last_chunk()?;
    Some((text.slice(0..rest.strip_suffix(name)?.len()), digits))
}

/// Reads the parts of one column that are in `needs`.
pub(in crate::stats) fn read_column(
    field: Text<'_>,
    needs: Needs,
    is_version_1: bool,
) -> Result<ColumnSummary> {
    let mut column = ColumnSummary::default();
    let [mut sum, mut min, mut max, mut squares] = [const { None }; 4];
    let keeps_values = needs.has(Needs::VALUES);
    for part in field.split_at_each(b' ').filter(|part| !part.is_empty()) {
        let mut read = || {
            let equals = part.iter().position(|&byte| byte == b'=')?;
            let value = part.slice(equals + 1..part.len());
            let number = || Number::parse_own(value);
            let bytes = || BASE64.decode(value).ok();
            let read_sketch = |column: &mut ColumnSummary, among: Among| {
                if needs.has(Needs::DISTINCT_SKETCH) {
                    column.more().distinct[among as usize] =
                        Some(DistinctSketch::from_bytes(&bytes()?)?.into());
                }
                Some(())
            };
            match &part[..equals] {
                b"n" => column.count = value.parse().ok()?,
                b"m" => column.missing = value.parse().ok()?,
                b"w" => column.more().missing_or_text = value.parse().ok()?,
                b"x" => column.more().has_text = true,
                b"s" => sum = Some(number()?),
                b"lo" => min = Some(number()?),
                b"hi" => max = Some(number()?),
                b"q" => squares = Some(number()?),
                b"v" if keeps_values => read_counted(value, &mut column.more().values.numbers)?,
                b"r" if keeps_values => read_counted(value, &mut column.more().values.respelt)?,
                b"t" => {
                    column.more().has_text |= is_version_1;
                    for text in value.split_at_each(b',').filter(|_| keeps_values) {
                        column.more().values.add_text(&command::percent_decode(&text)?);
                    }
                }
                b"dd" if needs.has(Needs::QUANTILE_SKETCH) => {
                    column.more().quantiles = Some(QuantileSketch::from_bytes(&bytes()?)?.into())
                }
                b"hll" => read_sketch(&mut column, Among::Any)?,
                b"hllr" => read_sketch(&mut column, Among::Numbers)?,
                b"hllt" => read_sketch(&mut column, Among::Texts)?,
                b"v" | b"r" | b"dd" => {}
                _ => return None,
            }
            Some(())
        };
        read().ok_or_else(|| damaged(part))?;
    }
    if column.count == 0 {
        return Ok(column);
    }
    let more = column.more.as_deref();
    let present = [
        (Needs::NUMBERS, sum.is_some() && min.is_some() && max.is_some()),
        (Needs::SQUARES, squares.is_some()),
        (Needs::QUANTILE_SKETCH, more.is_some_and(|more| more.quantiles.is_some())),
        (
            Needs::DISTINCT_SKETCH,
            more.is_some_and(|more| more.distinct.iter().any(Option::is_some)),
        ),
    ];
    if present.iter().any(|&(part, present)| needs.has(part) && !present) {
        return Err(damaged(field));
    }
    match [sum, min, max] {
        [Some(Number::Small(sum)), Some(Number::Small(min)), Some(Number::Small(max))] => {
            column.running = Running::of([sum, min, max]);
        }
        [Some(sum), Some(min), Some(max)] => {
            let moments = &mut column.more().moments;
            (moments.sum, moments.extremes) = ((&sum).into(), Some(((&min).into(), (&max).into())));
        }
        _ => {}
    }
    if let Some(squares) = squares.filter(|_| needs.has(Needs::SQUARES)) {
        column.more().moments.squares = Decimal::from(&squares);
    }
    Ok(column)
}

fn read_counted(items: Text<'_>, numbers: &mut NumberBag) -> Option<()> {
    for item in items.split_at_each(b',') {
        let Some(star) = item.find_any(*b"*") else {
            numbers.add(&Number::parse_own(item)?, 1);
            continue;
        };
        let count = item.slice(star + 1..item.len()).parse().ok().filter(|&count| count > 0)?;
        numbers.add(&Number::parse_own(item.slice(0..star))?, count);
    }
    Some(())
}
