//! Reading numbers as people write them.

use std::hint::select_unpredictable;

use dashu_int::IBig;

use super::{Decimal, Number, POWERS_OF_TEN, Small};
use crate::{Error, Result, Text};

/// The most digits in a number of the input, counting those that its exponent stands for.
const DIGIT_LIMIT: usize = 1000;

/// What always means that there is no value, in any case.
const MISSING: [&str; 7] = ["", "-", "NA", "N/A", "NaN", "null", "\\N"];

/// How the input spells numbers, and their absence.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "options", derive(clap::Args))]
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

/// Reads `[+-]digits[.digits]` of up to 18 digits, with no branch per digit.
#[inline(always)]
fn plain(text: Text<'_>, point: u8) -> Option<Small> {
    let bytes = u64::from_le_bytes(text.peek());
    let first = bytes as u8;
    let start = usize::from((first == b'-') | (first == b'+'));
    let (units, scale) = match text.len().checked_sub(start)? {
        length @ 1..8 => {
            short((bytes ^ (EACH * 0x30)) >> (8 * start) << (64 - 8 * length), length, point)?
        }
        _ => long(text, start, point)?,
    };
    Some(Small { units: if first == b'-' { -units } else { units }, scale })
}

/// Reads the `length` characters at the top of `values`, where each digit is its value.
#[inline(always)]
fn short(values: u64, length: usize, point: u8) -> Option<(i64, u8)> {
    let marker = non_digits(values) >> 7;
    let before = marker.wrapping_sub(1);
    let rest = values ^ marker.wrapping_mul((point ^ 0x30).into());
    let faults = (marker & before) | (rest & marker.wrapping_mul(0xff));
    // Close the gap that the point leaves.
    let moved = select_unpredictable(marker == 0, 0, rest & before);
    let valid = (faults == 0) & (length > usize::from(marker != 0));
    valid.then(|| (eight_digits(rest ^ moved | moved << 8), (marker.leading_zeros() / 8 % 8) as u8))
}

#[inline(always)]
fn long(text: Text<'_>, start: usize, point: u8) -> Option<(i64, u8)> {
    let (mut units, mut end) = digits(text, start, 0)?;
    let (mut count, mut scale) = (end - start, 0);
    if end != text.len() {
        if text.get(end) != Some(&point) {
            return None;
        }
        let fraction = end + 1;
        (units, end) = digits(text, fraction, units)?;
        scale = end - fraction;
        count += scale;
    }
    (end == text.len() && count > 0 && scale <= 18).then_some((units, scale as u8))
}

/// The top bit of the first byte of `values` that is over 9, and of any later ones that are.
#[inline(always)]
fn non_digits(values: u64) -> u64 {
    (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80)
}

/// Adds up neighbouring digits: pairs, fours, all eight.
#[inline(always)]
fn eight_digits(ones: u64) -> i64 {
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
}

/// Appends the digits from `at` on to `units`, eight at a time. Returns the result and their end.
#[inline(always)]
fn digits(text: Text<'_>, mut at: usize, mut units: i64) -> Option<(i64, usize)> {
    loop {
        let left = text.len().checked_sub(at)?;
        let values = u64::from_le_bytes(text.slice(at..text.len()).peek()) ^ (EACH * 0x30);
        let count = (non_digits(values).trailing_zeros() as usize / 8).min(left);
        let value = eight_digits(values.unbounded_shl(64 - 8 * count as u32));
        units = units.checked_mul(POWERS_OF_TEN[count])?.checked_add(value)?;
        at += count;
        if count < 8 || left == 8 {
            return Some((units, at));
        }
    }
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
