//! Exact decimal numbers: 0.1 + 0.2 is 0.3, in any order, and nothing wraps.

// Rows only compare numbers; the arithmetic is for statistics.
#![cfg_attr(not(feature = "stats"), allow(dead_code, unused_imports))]

mod column;
mod decimal;
mod parse;

use std::cmp::Ordering;

pub use column::NumberColumn;
pub use decimal::Decimal;
pub(crate) use decimal::Precision;
pub(crate) use decimal::write_scaled;
pub use parse::NumberFormat;

use crate::{Emit, Fields, Result, Score};

/// The most decimals of a [`Small`].
pub const LARGEST_SCALE: usize = 18;

/// A quotient or a root keeps as many digits as a float holds for certain.
pub const QUOTIENT_DIGITS: usize = 15;

/// Ten to the power of each scale.
pub static POWERS_OF_TEN: [i64; LARGEST_SCALE + 1] = {
    let mut powers = [1; _];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// A number of the input, exactly. Numbers compare by value.
#[derive(Clone, Debug)]
pub enum Number {
    /// One that machine words can add.
    Small(Small),
    /// Any other.
    Big(Box<Decimal>),
}

/// A number whose digits fit in a machine word, with up to 18 decimals.
#[derive(Clone, Copy, Debug)]
pub struct Small {
    /// The digits, without the point.
    pub units: i64,
    /// How many of them are decimals: at most 18.
    pub scale: u8,
}

impl Small {
    /// The units at a scale no smaller than its own. They always fit.
    #[inline]
    pub fn units_at(self, scale: u8) -> i128 {
        i128::from(self.units) * i128::from(POWERS_OF_TEN[usize::from(scale - self.scale)])
    }

    /// The one spelling that all equal numbers share.
    #[inline]
    pub fn trimmed(mut self) -> Self {
        while self.scale > 0 && self.units % 10 == 0 {
            (self.units, self.scale) = (self.units / 10, self.scale - 1);
        }
        self
    }

    /// This number divided by `divisor` and rounded once, half away from zero, to `digits`
    /// significant digits, if that is a small number and has no zeros before its point to make up.
    #[inline]
    pub fn divide(self, divisor: u64, digits: usize) -> Option<Self> {
        let above = self.units.unsigned_abs();
        let Some(magnitude) = above.checked_ilog10() else { return Some(self) };
        let limit = POWERS_OF_TEN[digits].unsigned_abs();
        // Shifted so, the quotient has `digits` digits or one more.
        let mut shift = (digits as u32 + divisor.ilog10()).checked_sub(magnitude)?;
        let factor = POWERS_OF_TEN.get(shift as usize)?.unsigned_abs();
        // Twice the quotient, rounded down: the last bit says where to round.
        let mut halves = (u128::from(above) * u128::from(2 * factor) / u128::from(divisor)) as u64;
        if halves >= 2 * limit {
            (halves, shift) = (halves / 10, shift.checked_sub(1)?);
        }
        let (mut units, mut scale) = (halves.div_ceil(2).cast_signed(), self.scale + shift as u8);
        while usize::from(scale) > LARGEST_SCALE {
            (units, scale) = ((units % 10 == 0).then_some(units / 10)?, scale - 1);
        }
        Some(Self { units: units * self.units.signum(), scale })
    }

    /// Writes the number as a plain decimal without trailing zeros.
    #[inline]
    pub fn write(self, into: &mut Vec<u8>) {
        const ZEROS: u128 = u128::from_le_bytes([b'0'; 16]);
        let (size, scale) = (self.units.unsigned_abs(), usize::from(self.scale));
        if scale == 0 && (0..100_000_000).contains(&self.units) {
            let digits = eight_digits(size as u32);
            let zeros = (digits.trailing_zeros() as usize / 8).min(7);
            into.extend_from_slice(&((digits | ZEROS as u64) >> (8 * zeros)).to_le_bytes());
            return into.truncate(into.len() - zeros);
        }
        if size >= POWERS_OF_TEN[16].unsigned_abs() || scale >= 16 {
            return decimal::write_scaled(
                itoa::Buffer::new().format(self.units),
                scale,
                true,
                into,
            );
        }
        // Sixteen digits, the first in the lowest byte. They stay in registers until they are written.
        let [first, last] =
            [size / 100_000_000, size % 100_000_000].map(|eight| eight_digits(eight as u32));
        let digits = u128::from(first) | u128::from(last) << 64;
        let point = 16 - scale;
        let start = (digits.trailing_zeros() as usize / 8).min(point - 1);
        let end = 16 - digits.leading_zeros() as usize / 8;
        let append = |range: std::ops::Range<usize>, into: &mut Vec<u8>| {
            let end = into.len() + range.len();
            into.extend_from_slice(&((digits | ZEROS) >> (8 * range.start)).to_le_bytes());
            into.truncate(end);
        };
        if self.units < 0 {
            into.push(b'-');
        }
        append(start..point, into);
        if end > point {
            into.push(b'.');
            append(point..end, into);
        }
    }
}

/// The digits of a number below 10^8, one in each byte: halved into fours, pairs and ones.
#[inline]
fn eight_digits(number: u32) -> u64 {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    // Each multiplication and shift divides every lane, by 100 and then by 10.
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let pairs = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (pairs - 10 * tens) << 8
}

impl From<u64> for Number {
    #[inline]
    fn from(count: u64) -> Self {
        match i64::try_from(count) {
            Ok(units) => Self::Small(Small { units, scale: 0 }),
            Err(_) => Self::Big(Decimal::new(count, 0).into()),
        }
    }
}

/// A plain decimal without trailing zeros.
impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Decimal::from(self).fmt(f)
    }
}

/// The sign, the number of digits before the point, and the digits. Below zero all is inverted.
impl Score for Number {
    fn write_rank(&self, bytes: &mut Vec<u8>) {
        let mut fields = Fields { bytes: std::mem::take(bytes), in_key: false };
        let start = fields.bytes.len();
        fields.bytes.extend([0; 2]);
        self.emit(&mut fields).expect("numbers are always written");
        *bytes = fields.bytes;
        let is_negative = bytes[start + 2] == b'-';
        let whole_digits = bytes[start + 2..].iter().take_while(|&&byte| byte != b'.').count();
        // The digit limit leaves the top bit free, to set what is not negative above what is.
        bytes[start..start + 2].copy_from_slice(&(whole_digits as u16 | 1 << 15).to_be_bytes());
        bytes.push(0);
        if is_negative {
            bytes[start..].iter_mut().for_each(|byte| *byte = !*byte);
        }
    }
}

impl Number {
    /// A float within a few units in the last place of the number.
    #[inline]
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Small(small) => {
                small.units as f64 / POWERS_OF_TEN[usize::from(small.scale)] as f64
            }
            Self::Big(big) => big.to_f64(),
        }
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Small(ours), Self::Small(theirs)) => {
                let scale = ours.scale.max(theirs.scale);
                ours.units_at(scale).cmp(&theirs.units_at(scale))
            }
            _ => Decimal::from(self).cmp(&Decimal::from(other)),
        }
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Emit for Number {
    #[inline]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        match self {
            Self::Small(Small { units, scale: 0 }) => units.emit(fields),
            Self::Small(small) => {
                small.write(&mut fields.bytes);
                Ok(())
            }
            Self::Big(big) => big.emit(fields),
        }
    }
}
