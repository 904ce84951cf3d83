//! From values to the fields of a record.

use tabmill::Text;
use tabmill::engine::{self, LARGEST_SCALE, POWERS_OF_TEN};
use tabmill::rows::Small;

use super::{Direction, END, ESCAPE, RAISE, TEXT, WORD_SIZE, ZERO_SIZE, flip};
use crate::value::{NULL, Strings, Vector};

/// A field of up to 16 bytes, the first in the lowest, and its length. Those past it are arbitrary.
type Short = (u128, u32);

/// The field of a short and plain text.
#[inline(always)]
fn short_text(text: Text<'_>) -> Option<Short> {
    let (bytes, len) = (engine::head(text), text.len() as u32);
    let is_plain = text.len() <= 14 && engine::low_bytes(bytes).trailing_zeros() / 8 == len;
    (is_plain && text != NULL)
        .then(|| ((bytes | u128::from(END) << (8 * len)) << 8 | u128::from(TEXT), len + 2))
}

/// The field of a whole number that is not negative, and has eight groups of seven bits at most.
#[inline(always)]
fn short_number(units: i64, scale: u8) -> Option<Short> {
    let doubled = Some(units.cast_unsigned()).filter(|units| units >> 55 == 0 && scale == 0)? << 1;
    let size = (64 - (doubled | 1).leading_zeros()).div_ceil(7);
    // The bits move apart in halves, quarters and eighths, until each group has a byte.
    let halves = doubled & 0x0fff_ffff | (doubled >> 28) << 32;
    let quarters = halves & 0x0000_3fff_0000_3fff | (halves & 0x0fff_c000_0fff_c000) << 2;
    let groups = quarters & 0x007f_007f_007f_007f | (quarters & 0x3f80_3f80_3f80_3f80) << 1;
    let bytes = (groups | 0x8080_8080_8080_8080).swap_bytes() >> (64 - 8 * size);
    Some((u128::from(bytes) << 8 | u128::from(ZERO_SIZE + size as u8), size + 1))
}

/// The records of `len` rows, if all their fields are short. This goes a column at a time.
pub fn write_short<'r>(fields: &[(&Vector<'_>, Direction)], len: usize) -> Option<Strings<'r>> {
    const ROOM: usize = size_of::<u128>();
    let stride = u32::try_from(ROOM * fields.len() * len).ok()?.checked_div(len as u32)?;
    let mut bytes = vec![0; stride as usize * len + 2 * ROOM];
    let mut spans: Vec<_> = (0..len as u32).map(|row| [row * stride; 2]).collect();
    for &(vector, direction) in fields {
        let null = (direction.null().into(), 1);
        let mut put = |[_, end]: &mut [u32; 2], (field, len): Short| {
            bytes[*end as usize..][..ROOM].copy_from_slice(&field.to_le_bytes());
            *end += len;
        };
        match vector {
            _ if direction.descending => return None,
            Vector::Strings(strings) => {
                for (span, text) in spans.iter_mut().zip(strings.texts().iter()) {
                    put(span, short_text(text).or_else(|| (text == NULL).then_some(null))?);
                }
            }
            Vector::Numbers(numbers) => {
                let (units, scales) = (&numbers.plain.units, &numbers.plain.scales);
                for (row, (span, (&units, &scale))) in
                    spans.iter_mut().zip(units.iter().zip(scales)).enumerate()
                {
                    put(
                        span,
                        short_number(units, scale)
                            .or_else(|| numbers.is_null(row).then_some(null))?,
                    );
                }
            }
        }
    }
    Some(Strings::new(bytes, spans))
}

/// Appends the field of one row.
#[inline]
pub fn write(vector: &Vector<'_>, row: usize, direction: Direction, into: &mut Vec<u8>) {
    let start = into.len();
    match vector {
        Vector::Strings(strings) => return write_text(strings.at(row), direction, into),
        Vector::Numbers(numbers) => match numbers.small(row) {
            Some(small) => write_small(small, into),
            None => match numbers.get(row) {
                Some(big) => write_big(&big.to_string(), into),
                None => return into.push(direction.null()),
            },
        },
    }
    if direction.descending {
        flip_all(&mut into[start..]);
    }
}

#[inline]
pub fn write_text(mut text: Text<'_>, direction: Direction, into: &mut Vec<u8>) {
    if text == NULL {
        return into.push(direction.null());
    }
    let start = into.len();
    into.push(TEXT);
    while let Some(at) = engine::first_low_byte(text) {
        into.extend(text[..at].iter().chain(&[ESCAPE, RAISE + text[at]]));
        text = text.slice(at + 1..text.len());
    }
    text.append_to(into);
    into.push(END);
    if direction.descending {
        flip_all(&mut into[start..]);
    }
}

#[inline]
fn write_small(number: Small, into: &mut Vec<u8>) {
    let (size, start) = (number.units.unsigned_abs(), into.len());
    if number.scale == 0 {
        write_whole(size, false, into);
    } else {
        let one = POWERS_OF_TEN[usize::from(number.scale)].unsigned_abs();
        write_whole(size / one, size % one > 0, into);
        // With all 18 decimals, the first pair is always in the same place.
        let mut rest = size % one * (POWERS_OF_TEN[LARGEST_SCALE].unsigned_abs() / one);
        while rest > 0 {
            let pair = rest / 10_u64.pow(16);
            rest = rest % 10_u64.pow(16) * 100;
            into.push(RAISE + 2 * pair as u8 + u8::from(rest > 0));
        }
    }
    if number.units < 0 {
        negate(&mut into[start..]);
    }
}

/// The whole part, doubled to say in its last bit whether decimals follow.
#[inline]
fn write_whole(whole: u64, has_decimals: bool, into: &mut Vec<u8>) {
    let doubled = u128::from(whole) << 1 | u128::from(has_decimals);
    let size = (128 - (doubled | 1).leading_zeros()).div_ceil(7);
    into.push(ZERO_SIZE + size as u8);
    (0..size).rev().for_each(|place| into.push((doubled >> (7 * place)) as u8 | 0x80));
}

#[cold]
fn write_big(spelt: &str, into: &mut Vec<u8>) {
    let (size, start) = (spelt.trim_start_matches('-'), into.len());
    let (whole, decimals) = size.split_once('.').unwrap_or((size, ""));
    match whole.parse() {
        Ok(whole) => write_whole(whole, !decimals.is_empty(), into),
        Err(_) => {
            into.push(ZERO_SIZE + WORD_SIZE + 1);
            into.extend(
                format!("{:05}{whole}{}", whole.len(), u8::from(!decimals.is_empty())).bytes(),
            );
        }
    }
    let mut pairs = decimals.as_bytes().chunks(2).peekable();
    while let Some(pair) = pairs.next() {
        let value = 10 * (pair[0] - b'0') + pair.get(1).map_or(0, |digit| digit - b'0');
        into.push(RAISE + 2 * value + u8::from(pairs.peek().is_some()));
    }
    if spelt.starts_with('-') {
        negate(&mut into[start..]);
    }
}

#[inline]
fn negate(number: &mut [u8]) {
    number[0] = 2 * ZERO_SIZE - number[0];
    flip_all(&mut number[1..]);
}

#[inline]
fn flip_all(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = flip(*byte));
}
