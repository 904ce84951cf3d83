//! Rows as bytes that sort as the rows do, can be read back, and hold no TAB, CR or LF.
//!
//! Keys, sorted rows, joined rows and the files between steps are all such records, so Hadoop's
//! sort by bytes is the only one that a query needs. Stored partials keep them, and
//! `docs/partials.md` describes them.

use serde::{Deserialize, Serialize};
use tabmill::Text;
use tabmill::engine::{self, LARGEST_SCALE, POWERS_OF_TEN};
use tabmill::rows::{Decimal, Number, Small};

use super::{NULL, Numbers, Strings, StringsBuilder, Type, Vector};

/// A field's first byte. The numbers' tell their sign and size.
const NULL_FIRST: u8 = b'!';
const TEXT: u8 = b'\'';
const ZERO_SIZE: u8 = b'4';
const NULL_LAST: u8 = 0xfe;

/// The most bytes of seven bits in a whole part that fits a word. One size more means digits.
const WORD_SIZE: u8 = 10;

/// Ends a text. It is the lowest byte of any record.
const END: u8 = 0x0e;
/// Comes before a byte of text that is this low or lower.
const ESCAPE: u8 = 0x0f;
/// What is added to that byte, and to a pair of decimals.
const RAISE: u8 = 0x20;

/// How one field sorts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Direction {
    pub descending: bool,
    pub nulls_first: bool,
}

impl Direction {
    pub const DESCENDING: Self = Self { descending: true, nulls_first: false };

    fn null(self) -> u8 {
        if self.nulls_first { NULL_FIRST } else { NULL_LAST }
    }
}

/// Reverses the order of the bytes from [`END`] up.
#[inline]
fn flip(byte: u8) -> u8 {
    (END - 1).wrapping_sub(byte)
}

#[inline]
fn flip_all(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = flip(*byte));
}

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

/// One column of the records that have been read.
pub enum RecordColumn {
    Numbers(Numbers),
    Strings(StringsBuilder),
}

impl RecordColumn {
    pub fn new(ty: Type) -> Self {
        match ty.is_text() {
            true => Self::Strings(StringsBuilder::default()),
            false => Self::Numbers(Numbers::default()),
        }
    }

    pub fn push_null(&mut self) {
        match self {
            Self::Numbers(numbers) => numbers.push(None),
            Self::Strings(strings) => strings.push(engine::text(NULL)),
        }
    }

    /// Reads the field at the start of `record`, and returns what follows. `None` if it is damaged.
    #[inline]
    pub fn read<'r>(&mut self, record: Text<'r>, direction: Direction) -> Option<Text<'r>> {
        let mut bytes = OpenField { record: &record, at: 0, flipped: direction.descending };
        match self {
            _ if *record.first()? == direction.null() => {
                self.push_null();
                bytes.at = 1;
            }
            Self::Numbers(numbers) => numbers.push(Some(bytes.number()?)),
            Self::Strings(strings) => {
                bytes.next().filter(|&first| first == TEXT)?;
                match engine::first_low_byte(record).filter(|&at| record[at] == END) {
                    Some(end) if !bytes.flipped => {
                        strings.push(record.slice(1..end));
                        bytes.at = end + 1;
                    }
                    _ => strings.push_with(|into| bytes.text(into))?,
                }
            }
        }
        Some(record.slice(bytes.at..record.len()))
    }

    /// Its values so far. It is then empty.
    pub fn take<'a>(&mut self) -> Vector<'a> {
        match self {
            Self::Numbers(numbers) => std::mem::take(numbers).into(),
            Self::Strings(strings) => std::mem::take(strings).finish().into(),
        }
    }
}

/// A field that is being read.
struct OpenField<'r> {
    record: &'r [u8],
    at: usize,
    flipped: bool,
}

impl OpenField<'_> {
    #[inline]
    fn next(&mut self) -> Option<u8> {
        let byte = *self.record.get(self.at)?;
        self.at += 1;
        Some(if self.flipped { flip(byte) } else { byte })
    }

    fn text(&mut self, into: &mut Vec<u8>) -> Option<()> {
        loop {
            match self.next()? {
                END => return Some(()),
                ESCAPE => into.push(self.next()?.checked_sub(RAISE)?),
                byte => into.push(byte),
            }
        }
    }

    #[inline]
    fn number(&mut self) -> Option<Number> {
        let first = self.next()?;
        let (is_negative, size) = (first < ZERO_SIZE, first.abs_diff(ZERO_SIZE));
        self.flipped ^= is_negative;
        let (after_first, mut doubled) = (self.at, 0_u64);
        // Nine bytes hold 63 bits.
        if size < WORD_SIZE {
            for _ in 0..size {
                doubled = doubled << 7 | u64::from(self.next()? & 0x7f);
            }
            if let Some(Small { units, scale }) = self.with_decimals(doubled) {
                return Some(Number::Small(Small {
                    units: if is_negative { -units } else { units },
                    scale,
                }));
            }
        }
        self.at = after_first;
        let size = self.any_number(size)?;
        Some(if is_negative { &Decimal::default() - &size } else { size }.into())
    }

    /// `None` if they do not fit.
    #[inline]
    fn with_decimals(&mut self, doubled: u64) -> Option<Small> {
        let (mut number, mut has_more) =
            (Small { units: (doubled >> 1) as i64, scale: 0 }, doubled % 2 == 1);
        while has_more {
            let pair = self
                .next()?
                .checked_sub(RAISE)
                .filter(|_| usize::from(number.scale) < LARGEST_SCALE)?;
            number.units = number.units.checked_mul(100)?.checked_add((pair / 2).into())?;
            (number.scale, has_more) = (number.scale + 2, pair % 2 == 1);
        }
        Some(number.trimmed())
    }

    #[cold]
    fn any_number(&mut self, size: u8) -> Option<Decimal> {
        let mut digits = |count: usize| {
            (0..count).map(|_| self.next().map(char::from)).collect::<Option<String>>()
        };
        let (mut units, mut has_more): (dashu_int::IBig, _) = if size > WORD_SIZE {
            let count = digits(5)?.parse().ok()?;
            (digits(count)?.parse().ok()?, digits(1)? == "1")
        } else {
            let doubled = (0..size)
                .try_fold(0, |high: u128, _| Some(high << 7 | u128::from(self.next()? & 0x7f)))?;
            ((doubled >> 1).into(), doubled % 2 == 1)
        };
        let mut scale = 0;
        while has_more {
            let pair = self.next()?.checked_sub(RAISE)?;
            (units, scale, has_more) = (units * 100 + pair / 2, scale + 2, pair % 2 == 1);
        }
        Some(Decimal::new(units, scale))
    }
}

#[cfg(test)]
mod tests {
    use tabmill::rows::NumberFormat;

    use super::*;

    /// Checks that values which ascend give records which do, in every direction, and come back.
    fn check(ty: Type, ascending: &Vector<'_>, len: usize) {
        for descending in [false, true] {
            let direction = Direction { descending, nulls_first: descending };
            let record = |vector, row| {
                let mut bytes = Vec::new();
                write(vector, row, direction, &mut bytes);
                bytes
            };
            let records: Vec<_> = (0..len).map(|row| record(ascending, row)).collect();
            assert!(records.iter().flatten().all(|&byte| byte >= END));
            assert!(
                records.is_sorted_by(|a, b| a != b && (a > b) == descending && !b.starts_with(a))
            );
            let (mut column, all) = (RecordColumn::new(ty), records.concat());
            let rest =
                (0..len).try_fold(engine::text(&all), |rest, _| column.read(rest, direction));
            assert_eq!(rest.map(Text::len), Some(0));
            let read = column.take();
            for row in 0..len {
                match (&read, ascending) {
                    (Vector::Numbers(ours), Vector::Numbers(theirs)) => {
                        assert_eq!(ours.get(row), theirs.get(row))
                    }
                    _ => assert_eq!(read.strings().at(row), ascending.strings().at(row)),
                }
            }
        }
    }

    #[test]
    fn numbers_sort_and_come_back() {
        let sizes = "1e-30 0.000000000000000001 0.01 0.0100000000000000000001 0.1 0.11 1 1.5 63 64 64.01 \
                     922337203685477580.7 4611686018427387904 9223372036854775807 9223372036854775808 \
                     18446744073709551615.5 18446744073709551616 18446744073709551616.5 1e25 1e100";
        let sizes: Vec<_> = sizes.split_whitespace().map(str::to_owned).collect();
        let all = sizes
            .iter()
            .rev()
            .map(|size| format!("-{size}"))
            .chain(["0.00".into()])
            .chain(sizes.clone());
        let mut numbers = Numbers::default();
        all.for_each(|text| {
            numbers.push(NumberFormat::default().try_parse(engine::text(text.as_bytes())))
        });
        numbers.push(None);
        let len = numbers.len();
        check(Type::Number, &numbers.into(), len);
    }

    #[test]
    fn short_records_are_what_they_would_be_one_by_one() {
        let (mut numbers, mut strings) = (Numbers::default(), StringsBuilder::default());
        for bits in 0..55 {
            numbers.push((bits != 9).then(|| Number::from(0x55_aa33_cc0f_f07f_u64 >> bits)));
            strings.push(engine::text(if bits == 20 {
                NULL
            } else {
                &b"\x10abcdef\xffghijkl"[..bits % 15]
            }));
        }
        let vectors = [numbers.into(), strings.finish().into()];
        let fields = [0, 1, 0].map(|index| (&vectors[index], Direction::default()));
        for (row, short) in write_short(&fields, 55).unwrap().texts().iter().enumerate() {
            let mut plain = Vec::new();
            fields
                .iter()
                .for_each(|&(vector, direction)| write(vector, row, direction, &mut plain));
            assert_eq!(short, plain);
        }
        for text in [&b"a\tb"[..], b"a\0", b"fifteen bytes.."] {
            assert!(
                write_short(&[(&Strings::repeat(text, 1).into(), Direction::default())], 1)
                    .is_none()
            );
        }
    }

    #[test]
    fn texts_sort_and_come_back() {
        let long = [b"a".repeat(40), b"\n".to_vec()].concat();
        let texts: [&[u8]; _] = [
            b"", b"\0", b"\t", b"\x0f", b"\x10", b"a", b"a\0", b"a\r", b"a ", &long, b"\xff", NULL,
        ];
        let mut strings = StringsBuilder::default();
        texts.iter().for_each(|text| strings.push(engine::text(text)));
        check(Type::Text, &strings.finish().into(), texts.len());
    }
}
