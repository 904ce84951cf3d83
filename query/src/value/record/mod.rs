//! Rows as bytes that sort as the rows do, can be read back, and hold no TAB, CR or LF.
//!
//! Keys, sorted rows, joined rows and the files between steps are all such records, so Hadoop's
//! sort by bytes is the only one that a query needs. Stored partials keep them, and
//! `docs/partials.md` describes them.

mod read;
mod write;

pub use read::{RecordColumn, repeated};
use serde::{Deserialize, Serialize};
use tabmill::Error;
pub use write::{write, write_short, write_text};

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
    /// Whether the highest value comes first.
    pub descending: bool,
    /// Whether NULL comes before all values, or else after them.
    pub nulls_first: bool,
}

impl Direction {
    pub(crate) const DESCENDING: Self = Self { descending: true, nulls_first: false };

    fn null(self) -> u8 {
        if self.nulls_first { NULL_FIRST } else { NULL_LAST }
    }
}

/// Reverses the order of the bytes from [`END`] up.
#[inline]
fn flip(byte: u8) -> u8 {
    (END - 1).wrapping_sub(byte)
}

/// The error for a record that cannot be read.
pub fn damaged() -> Error {
    Error::fatal(
        "a record between two tasks is damaged; a query takes no -D that changes how lines are cut",
    )
}

#[cfg(test)]
mod tests {
    use tabmill::rows::{Number, NumberFormat};
    use tabmill::{Text, engine};

    use super::*;
    use crate::value::{NULL, Numbers, Strings, StringsBuilder, Type, Vector};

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
