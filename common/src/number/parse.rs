//! Reading numbers as people write them.

use std::hint::select_unpredictable;

use dashu_int::IBig;

use super::{Decimal, LARGEST_SCALE, Number, Small};
use crate::{Error, Result, Text};

/// The most digits in a number of the input, counting those that its exponent stands for.
const DIGIT_LIMIT: usize = 1000;

/// What always means that there is no value, in any case.
const MISSING: [&str; 7] = ["", "-", "NA", "N/A", "NaN", "null", "\\N"];

/// How the input spells numbers, and their absence.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "options", derive(clap::Args))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NumberFormat {
    /// One more spelling of a missing value
    #[cfg_attr(feature = "options", arg(long, value_name = "TEXT", allow_hyphen_values = true))]
    pub null: Vec<String>,

    /// Numbers have a decimal comma, as in 1,5
    #[cfg_attr(feature = "options", arg(long))]
    pub decimal_comma: bool,
}

impl NumberFormat {
    /// Whether `text` says that there is no value.
    pub fn is_missing(&self, text: Text<'_>) -> bool {
        let text = text.trim_ascii();
        text.len() <= 4
            && MISSING.iter().any(|missing| text.eq_ignore_ascii_case(missing.as_bytes()))
            || self.null.iter().any(|null| text == null.as_bytes().trim_ascii())
    }

    /// The number that `text` holds, or `None` if it is missing.
    #[inline(always)]
    pub fn parse(&self, text: Text<'_>) -> Result<Option<Number>> {
        match self.parse_plain(text) {
            Some(small) => Ok(Some(Number::Small(small))),
            None => self.parse_unusual(text),
        }
    }

    /// The number that `text` holds, if it is one of the short and simple kind that nearly all are.
    #[inline(always)]
    pub(crate) fn parse_plain(&self, text: Text<'_>) -> Option<Small> {
        if !self.null.is_empty() && self.is_missing(text) {
            None
        } else {
            plain(text, self.point())
        }
    }

    #[inline(never)]
    fn parse_unusual(&self, text: Text<'_>) -> Result<Option<Number>> {
        if self.is_missing(text) {
            return Ok(None);
        }
        self.parse_present(text).map(Some).map_err(|fault| self.explain(fault, text))
    }

    pub(crate) fn parse_present(&self, text: Text<'_>) -> Result<Number, Fault> {
        match plain(Text::new(text.trim_ascii()), self.point()) {
            Some(small) => Ok(Number::Small(small)),
            None => general(text.trim_ascii(), self.point(), DIGIT_LIMIT).map(Number::from),
        }
    }

    #[inline(always)]
    fn point(&self) -> u8 {
        if self.decimal_comma { b',' } else { b'.' }
    }

    fn explain(&self, fault: Fault, text: Text<'_>) -> Error {
        let reads_with = |point| general(text.trim_ascii(), point, DIGIT_LIMIT).is_ok();
        let remedy = match fault {
            Fault::TooLong => {
                return Error::new(format!("the number {text:?} passes the limit of 1,000 digits"));
            }
            _ if reads_with(b',') => {
                "if its comma is a decimal mark add --decimal-comma; take thousands separators out"
            }
            _ if reads_with(b'.') => "under --decimal-comma a number holds no point",
            _ => {
                "write it in plain digits; if it means missing add --null, if it is a column's name --header"
            }
        };
        Error::new(format!("{text:?} is not a number; {remedy}"))
    }
}

impl Number {
    /// Reads a number that this crate wrote. A sum of squares is longer than any input.
    pub(crate) fn parse_own(text: Text<'_>) -> Option<Self> {
        plain(text, b'.')
            .map(Self::Small)
            .or_else(|| general(&text, b'.', 5 * DIGIT_LIMIT).ok().map(Self::from))
    }
}

pub(crate) enum Fault {
    Malformed,
    TooLong,
}

/// A one in each byte of a word.
const EACH: u64 = u64::MAX / 255;

/// Reads `[+-]digits[.digits]` of up to 18 digits, eight characters at a time.
#[inline(always)]
fn plain(text: Text<'_>, point: u8) -> Option<Small> {
    let bytes = u64::from_le_bytes(text.peek());
    let negative = bytes as u8 == b'-';
    let start = usize::from(negative | (bytes as u8 == b'+'));
    // The first piece takes the odd characters, so that all others are full.
    let mut end = text.len().wrapping_sub(1) % 8 + 1;
    let (mut units, mut decimals, mut has_point) = piece(bytes >> (8 * start), end - start, point)?;
    if text.len() <= start + usize::from(has_point) {
        return None;
    }
    while end < text.len() {
        let (value, its_decimals, its_point) =
            piece(u64::from_le_bytes(*text[end..].first_chunk()?), 8, point)?;
        decimals = if has_point { decimals + 8 } else { its_decimals };
        if has_point & its_point || decimals > LARGEST_SCALE as u8 {
            return None;
        }
        units = units
            .checked_mul(if its_point { 10_000_000 } else { 100_000_000 })?
            .checked_add(value)?;
        (has_point, end) = (has_point | its_point, end + 8);
    }
    Some(Small { units: if negative { -units } else { units }, scale: decimals })
}

/// Reads up to eight characters, digits and perhaps a point, with no branch. Returns the digits as
/// a number, how many follow the point, and whether there is one.
#[inline(always)]
fn piece(bytes: u64, length: usize, point: u8) -> Option<(i64, u8, bool)> {
    // Each digit becomes its value, and the last one the top byte.
    let values = (bytes ^ (EACH * 0x30)).unbounded_shl(64 - 8 * length as u32);
    // A one in each byte that is over 9.
    let marker = ((values.wrapping_add(EACH * 0x76) | values) >> 7) & EACH;
    let before = marker.wrapping_sub(1);
    let digits = values ^ marker.wrapping_mul((point ^ 0x30).into());
    let faults = (marker & before) | (digits & marker.wrapping_mul(0xff));
    // Close the gap that the point leaves.
    let moved = select_unpredictable(marker == 0, 0, digits & before);
    let decimals = (marker.wrapping_mul(0x0706_0504_0302_0100) >> 56) as u8;
    (faults == 0).then(|| (eight_digits((digits ^ moved) | (moved << 8)), decimals, marker != 0))
}

/// Adds up neighbouring digits: pairs, fours, all eight.
#[inline(always)]
fn eight_digits(ones: u64) -> i64 {
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
}

/// Reads any decimal number, with an optional exponent.
fn general(text: &[u8], point: u8, limit: usize) -> Result<Decimal, Fault> {
    let (mantissa, exponent) = cut(text, |byte| byte.eq_ignore_ascii_case(&b'e'));
    let (whole, fraction) = cut(unsigned(mantissa), |&byte| byte == point);
    let (fraction, exponent) = (fraction.unwrap_or_default(), exponent.unwrap_or(b"0"));
    let only_digits = [whole, fraction, unsigned(exponent)]
        .iter()
        .all(|part| part.iter().all(u8::is_ascii_digit));
    if !only_digits || whole.len() + fraction.len() == 0 || unsigned(exponent).is_empty() {
        return Err(Fault::Malformed);
    }
    let exponent: i32 = Text::new(exponent).parse().map_err(|_| Fault::TooLong)?;
    if whole.len() + fraction.len() + exponent.unsigned_abs() as usize > limit {
        return Err(Fault::TooLong);
    }
    let units =
        whole.iter().chain(fraction).fold(IBig::ZERO, |units, digit| units * 10u8 + (digit - b'0'));
    let units = if mantissa.starts_with(b"-") { -units } else { units };
    Ok(Decimal::shifted(units, exponent as isize - fraction.len() as isize))
}

fn unsigned(text: &[u8]) -> &[u8] {
    match text {
        [b'+' | b'-', rest @ ..] => rest,
        _ => text,
    }
}

fn cut(text: &[u8], is_mark: impl Fn(&u8) -> bool) -> (&[u8], Option<&[u8]>) {
    let mut parts = text.splitn(2, is_mark);
    (parts.next().unwrap_or_default(), parts.next())
}
