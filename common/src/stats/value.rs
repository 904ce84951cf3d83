//! What one field of a value column is.

use super::list::Needs;
use super::sketch::QuantileSketch;
use crate::number::{Number, NumberFormat, Small};
use crate::{Result, Text};

/// One field, read.
///
/// Where no statistic does arithmetic, a column may hold text, and that changes what some fields
/// mean. Those are kept both ways until all of the key's values have been seen.
pub(super) enum FieldValue<'a> {
    Missing,
    Number(Number),
    Text(Text<'a>),
    /// Such as `NA`: missing among numbers, and Namibia among texts.
    MissingOrText(Text<'a>),
    /// Such as `007.10`: 7.1 among numbers, and a code of its own among texts.
    NumberOrText(Number, Text<'a>),
}

impl<'a> FieldValue<'a> {
    /// `among_texts` says that the column is known to hold text.
    pub fn read(
        text: Text<'a>,
        format: &NumberFormat,
        needs: Needs,
        among_texts: bool,
    ) -> Result<Self> {
        if text.is_empty() {
            return Ok(Self::Missing);
        }
        if needs.has(Needs::NUMBERS) {
            let Some(number) = format.parse(text)? else { return Ok(Self::Missing) };
            if needs.has(Needs::QUANTILE_SKETCH) {
                QuantileSketch::admit(&number)?;
            }
            return Ok(Self::Number(number));
        }
        if format.is_absent(text) {
            return Ok(Self::Missing);
        }
        if let Some(small) = format.parse_plain(text).filter(|&small| is_shortest(small, text)) {
            return Ok(Self::Number(Number::Small(small)));
        }
        Ok(match format.parse_present(text) {
            Ok(number @ Number::Big(_)) if text == number.to_string() => Self::Number(number),
            _ if among_texts => Self::Text(text),
            Ok(number) => Self::NumberOrText(number, text),
            Err(_) if format.is_missing(text) => Self::MissingOrText(text),
            Err(_) => Self::Text(text),
        })
    }
}

/// Whether `text`, which holds `number` in digits and perhaps a sign and a point, is the spelling
/// that we would print.
#[inline]
pub(super) fn is_shortest(number: Small, text: Text<'_>) -> bool {
    let digits = number.units.unsigned_abs().checked_ilog10().map_or(1, |log| log as usize + 1);
    let (scale, signs) = (usize::from(number.scale), usize::from(number.units < 0));
    text.len() == signs + digits.max(scale + 1) + usize::from(scale > 0)
        && text[0] != b'+'
        && (scale == 0 || text[text.len() - 1] != b'0')
}
