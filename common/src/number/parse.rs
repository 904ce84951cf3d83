//! Reading numbers as people write them.

use std::hint::select_unpredictable;

use dashu_int::IBig;

use super::{Decimal, LARGEST_SCALE, Number, Small};
use crate::{Error, Result, Text};

/// The most digits in a number of the input, counting those that its exponent stands for.
const DIGIT_LIMIT: usize = 1000;

/// What means that there is no value where a number is needed, in any case. Elsewhere it is text.
const NO_NUMBER: [&str; 6] = ["-", "NA", "N/A", "NaN", "null", "\\N"];

/// The marks that people put between thousands.
const THOUSANDS_MARKS: [char; 6] = [',', '.', ' ', '\'', '’', '_'];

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

    /// Numbers have this mark between thousands, as in 1,200
    #[cfg_attr(feature = "options", arg(long, value_name = "CHAR"))]
    pub thousands: Option<char>,
}

impl NumberFormat {
    /// Whether `text` says that there is no value, in a column of any kind: it is empty, `\N`, or
    /// one of [`null`](Self::null).
    #[inline]
    pub fn is_absent(&self, text: Text<'_>) -> bool {
        let text = text.trim_ascii();
        matches!(text, b"" | crate::text::ABSENT)
            || self.null.iter().any(|null| text == null.as_bytes().trim_ascii())
    }

    /// Whether `text` says that there is no number: it is [absent](Self::is_absent), or a word such
    /// as `NA`, which among texts may be a value.
    pub fn is_missing(&self, text: Text<'_>) -> bool {
        let word = text.trim_ascii();
        word.len() <= 4 && NO_NUMBER.iter().any(|none| word.eq_ignore_ascii_case(none.as_bytes()))
            || self.is_absent(text)
    }

    /// Fails if the mark between thousands could be part of a number.
    pub(crate) fn check(&self) -> Result<()> {
        match self.thousands {
            Some(',') if self.decimal_comma => Err(Error::usage(
                "a comma cannot be both --thousands and the mark of --decimal-comma",
            )),
            Some(mark) if mark.is_alphanumeric() || matches!(mark, '+' | '-') => Err(Error::usage(
                "--thousands takes a mark such as a comma, a point, a space or an apostrophe",
            )),
            _ => Ok(()),
        }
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
        if !self.null.is_empty() && self.is_absent(text) { None } else { plain(text, self.point()) }
    }

    #[inline(never)]
    fn parse_unusual(&self, text: Text<'_>) -> Result<Option<Number>> {
        if self.is_missing(text) {
            return Ok(None);
        }
        self.parse_present(text).map(Some).map_err(|fault| self.explain(fault, text))
    }

    /// The number that `text` holds, if it holds one. No time goes into saying why not.
    pub fn try_parse(&self, text: Text<'_>) -> Option<Number> {
        self.parse_present(text).ok().filter(|_| !self.is_absent(text))
    }

    pub(crate) fn parse_present(&self, text: Text<'_>) -> Result<Number, NumberFault> {
        let joined = self.thousands.and_then(|mark| without_thousands(text.trim_ascii(), mark));
        let text = joined.as_deref().unwrap_or(text.trim_ascii());
        match plain(Text::new(text), self.point()) {
            Some(small) => Ok(Number::Small(small)),
            None => general(text, self.point(), DIGIT_LIMIT).map(Number::from),
        }
    }

    /// The decimal mark. Whoever puts points between thousands has a decimal comma.
    #[inline]
    pub(crate) fn point(&self) -> u8 {
        if self.decimal_comma || self.thousands == Some('.') { b',' } else { b'.' }
    }

    fn explain(&self, fault: NumberFault, text: Text<'_>) -> Error {
        if let NumberFault::TooLong = fault {
            return Error::new(format!("the number {text:?} passes the limit of 1,000 digits"));
        }
        let refusal = |remedy: &str| Error::new(format!("{text:?} is not a number; {remedy}"));
        let readings = self.other_readings(text);
        if !readings.is_empty() {
            refusal(&readings.join("; "))
        } else if self.point() == b',' && Self::default().parse_present(text).is_ok() {
            refusal("with a decimal comma a number holds no point")
        } else {
            refusal("write it in plain digits; if it means missing add --null")
                .advise("if it is a column's name add --header")
        }
    }

    /// What `text` would mean under each set of options that reads it as a number.
    fn other_readings(&self, text: Text<'_>) -> Vec<String> {
        let mut readings: Vec<(Number, String)> = Vec::new();
        let marks = [None].into_iter().chain(THOUSANDS_MARKS.map(Some));
        for (thousands, decimal_comma) in marks.flat_map(|mark| [(mark, false), (mark, true)]) {
            let other = Self { null: Vec::new(), decimal_comma, thousands };
            let keeps_given = decimal_comma >= self.decimal_comma
                && self.thousands.is_none_or(|given| thousands == Some(given));
            if let (true, Ok(()), Ok(number)) =
                (keeps_given, other.check(), other.parse_present(text))
                && readings.iter().all(|(known, _)| known.cmp(&number).is_ne())
            {
                let comma =
                    (decimal_comma && !self.decimal_comma).then(|| " --decimal-comma".into());
                let mark = thousands.filter(|_| self.thousands.is_none());
                let mark = mark.map(|mark| format!(" --thousands \"{mark}\""));
                readings.push((number, comma.into_iter().chain(mark).collect()));
            }
        }
        let remedy =
            |(number, options)| format!("if it is {} add{options}", Decimal::from(&number));
        readings.into_iter().map(remedy).collect()
    }
}

/// `text` less the marks between its thousands, if it has some and all are in their places. Groups
/// before the last may also have two digits, as in India.
fn without_thousands(text: &[u8], mark: char) -> Option<Vec<u8>> {
    // Spreadsheets write spaces that do not break.
    let is_mark = |c| c == mark || mark == ' ' && matches!(c, '\u{a0}' | '\u{202f}');
    let digits = |group: &str| group.bytes().take_while(u8::is_ascii_digit).count();
    let (first, rest) = str::from_utf8(text).ok()?.split_once(is_mark)?;
    let leading = first.trim_prefix(['+', '-']);
    let mut groups = rest.rsplit(is_mark);
    let is_grouped = digits(groups.next()?) == 3
        && groups.all(|group| matches!(group.len(), 2 | 3) && digits(group) == group.len())
        && matches!(leading.len(), 1..=3)
        && digits(leading) == leading.len()
        && !leading.starts_with('0');
    is_grouped
        .then(|| [first].into_iter().chain(rest.split(is_mark)).collect::<String>().into_bytes())
}

impl Number {
    /// Reads a number that this crate wrote. A sum of squares is longer than any input.
    pub(crate) fn parse_own(text: Text<'_>) -> Option<Self> {
        plain(text, b'.')
            .map(Self::Small)
            .or_else(|| general(&text, b'.', 5 * DIGIT_LIMIT).ok().map(Self::from))
    }
}

pub(crate) enum NumberFault {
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
    // The first step takes the odd characters, so that all others are full.
    let mut end = text.len().wrapping_sub(1) % 8 + 1;
    let (mut units, mut decimals, mut has_point) =
        up_to_eight(bytes >> (8 * start), end - start, point)?;
    if text.len() <= start + usize::from(has_point) {
        return None;
    }
    while end < text.len() {
        let (value, its_decimals, its_point) =
            up_to_eight(u64::from_le_bytes(*text[end..].first_chunk()?), 8, point)?;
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
#[inline]
fn up_to_eight(bytes: u64, length: usize, point: u8) -> Option<(i64, u8, bool)> {
    // Each digit becomes its value, and the last one the top byte.
    let values = (bytes ^ (EACH * b'0' as u64)).unbounded_shl(64 - 8 * length as u32);
    // A one in each byte that is over 9, and so reaches its top bit by this addition.
    let non_digits = ((values.wrapping_add(EACH * (0x7f - 9)) | values) >> 7) & EACH;
    let before = non_digits.wrapping_sub(1);
    let digits = values ^ non_digits.wrapping_mul((point ^ b'0').into());
    // There is a second one, or the only one is not the point.
    let faults = (non_digits & before) | (digits & non_digits.wrapping_mul(0xff));
    // Close the gap that the point leaves.
    let moved = select_unpredictable(non_digits == 0, 0, digits & before);
    // The point's bit shifts this table so that the top byte is the number of digits after it.
    let decimals = (non_digits.wrapping_mul(0x0706_0504_0302_0100) >> 56) as u8;
    (faults == 0)
        .then(|| (value_of_digits((digits ^ moved) | (moved << 8)), decimals, non_digits != 0))
}

/// Adds up neighbouring digits: pairs, fours, all eight.
#[inline]
fn value_of_digits(ones: u64) -> i64 {
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
}

/// Reads any decimal number, with an optional exponent.
fn general(text: &[u8], point: u8, limit: usize) -> Result<Decimal, NumberFault> {
    let (mantissa, exponent) = cut(text, |byte| byte.eq_ignore_ascii_case(&b'e'));
    let (whole, fraction) = cut(unsigned(mantissa), |&byte| byte == point);
    let (fraction, exponent) = (fraction.unwrap_or_default(), exponent.unwrap_or(b"0"));
    let only_digits = [whole, fraction, unsigned(exponent)]
        .iter()
        .all(|part| part.iter().all(u8::is_ascii_digit));
    if !only_digits || whole.len() + fraction.len() == 0 || unsigned(exponent).is_empty() {
        return Err(NumberFault::Malformed);
    }
    let exponent: i32 = Text::new(exponent).parse().map_err(|_| NumberFault::TooLong)?;
    if whole.len() + fraction.len() + exponent.unsigned_abs() as usize > limit {
        return Err(NumberFault::TooLong);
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
