//! From the fields of records back to values.

use tabmill::Text;
use tabmill::engine::{self, LARGEST_SCALE};
use tabmill::rows::{Decimal, Number, Small};

use super::{Direction, END, ESCAPE, RAISE, TEXT, WORD_SIZE, ZERO_SIZE, flip};
use crate::value::{NULL, Numbers, Strings, StringsBuilder, Type, Vector};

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

    /// Adds all of `values`, which are of its type.
    pub fn append(&mut self, values: &Vector<'_>) {
        match self {
            Self::Numbers(numbers) => numbers.append(values.numbers()),
            Self::Strings(strings) => {
                values.strings().texts().iter().for_each(|text| strings.push(text));
            }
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

/// `len` copies of the one field of `record`.
pub fn repeated<'a>(record: &[u8], ty: Type, len: usize) -> Vector<'a> {
    let mut column = RecordColumn::new(ty);
    column.read(engine::text(record), Direction::default()).expect("the plan wrote it");
    match column {
        RecordColumn::Numbers(number) => Numbers::repeat(number.get(0), len).into(),
        RecordColumn::Strings(text) => Strings::repeat(&text.bytes, len).into(),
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
