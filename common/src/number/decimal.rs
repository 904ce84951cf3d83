//! Exact decimal arithmetic of any size. Loops over rows use [`Number`] and come here seldom.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::ops::{Add, Mul, Sub};

use dashu_int::ops::{BitTest, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::{Number, POWERS_OF_TEN, QUOTIENT_DIGITS};
use crate::{Emit, Fields, Result};

/// `units` divided by ten to the power of `scale`.
#[derive(Clone, Debug, Default)]
pub struct Decimal {
    units: IBig,
    scale: usize,
}

/// Where an inexact result is rounded. Halves go away from zero.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Precision {
    Digits(usize),
    Decimals(usize),
}

fn power_of_ten(exponent: usize) -> UBig {
    match POWERS_OF_TEN.get(exponent) {
        Some(&power) => UBig::from(power.unsigned_abs()),
        None => UBig::from(10u8).pow(exponent),
    }
}

impl Decimal {
    /// `units` with `scale` of its digits after the point.
    pub fn new(units: impl Into<IBig>, scale: usize) -> Self {
        Self { units: units.into(), scale }
    }

    /// `units` times ten to the power of `exponent`.
    pub fn shifted(units: IBig, exponent: isize) -> Self {
        match usize::try_from(exponent) {
            Ok(zeros) => Self::new(units * power_of_ten(zeros), 0),
            Err(_) => Self::new(units, exponent.unsigned_abs()),
        }
    }

    /// The memory of a number too long to be held inline.
    #[inline]
    pub(crate) fn heap_bytes(&self) -> usize {
        Some(size_of_val(self.units.as_sign_words().1)).filter(|&bytes| bytes > 16).unwrap_or(0)
    }

    /// How many decimals it is kept with.
    pub fn scale(&self) -> usize {
        self.scale
    }

    /// The digits at a scale no smaller than its own.
    pub fn units_at(&self, scale: usize) -> IBig {
        match scale - self.scale {
            0 => self.units.clone(),
            zeros => &self.units * power_of_ten(zeros),
        }
    }

    /// The same number without trailing zeros in its fraction.
    fn trimmed(mut self) -> Self {
        while self.scale > 0 && &self.units % 10 == 0 {
            (self.units, self.scale) = (self.units / 10, self.scale - 1);
        }
        self
    }

    /// The whole part, if it is not negative, and the fraction.
    pub(crate) fn split(&self) -> (u64, Self) {
        let one = IBig::from(power_of_ten(self.scale));
        (u64::try_from(&self.units / &one).unwrap_or(0), Self::new(&self.units % one, self.scale))
    }

    /// This number divided by `divisor`, rounded once.
    pub(crate) fn divide(&self, divisor: u128, precision: Precision) -> Self {
        self.root_of_quotient(1, &Self::new(divisor, 0), precision)
    }

    /// The square root of this number divided by `divisor`, rounded once.
    pub(crate) fn divide_and_root(&self, divisor: u128, precision: Precision) -> Self {
        self.root_of_quotient(2, &Self::new(divisor, 0), precision)
    }

    /// This number divided by another that is not zero, to 15 significant digits.
    pub fn quotient(&self, divisor: &Self) -> Self {
        self.root_of_quotient(1, divisor, Precision::Digits(QUOTIENT_DIGITS))
    }

    /// The square root of the size of that quotient, with its sign, rounded once.
    pub fn root_of(&self, divisor: &Self) -> Self {
        self.root_of_quotient(2, divisor, Precision::Digits(QUOTIENT_DIGITS))
    }

    fn root_of_quotient(&self, degree: usize, divisor: &Self, precision: Precision) -> Self {
        let above = (&self.units).unsigned_abs() * power_of_ten(divisor.scale);
        let below = (&divisor.units).unsigned_abs() * power_of_ten(self.scale);
        // Twice the result in units of the last decimal, rounded down: the last bit says where to round.
        let halves = |decimals: isize| {
            let shift = power_of_ten(decimals.unsigned_abs() * degree);
            let doubled = &above << degree;
            let quotient =
                if decimals >= 0 { doubled * shift / &below } else { doubled / (shift * &below) };
            if degree == 2 { quotient.sqrt() } else { quotient }
        };
        let (halves, decimals) = match precision {
            Precision::Decimals(decimals) => (halves(decimals as isize), decimals as isize),
            Precision::Digits(digits) => {
                // Start with a digit or two too many; dropping digits of a floor is still the floor.
                let bits = above.bit_len() as f64 - below.bit_len() as f64 - 1.0;
                let mut decimals = digits as isize
                    - (bits / degree as f64 * std::f64::consts::LOG10_2).floor() as isize;
                let (mut halves, limit) = (halves(decimals), power_of_ten(digits) << 1);
                while halves >= limit {
                    (halves, decimals) = (halves / 10u8, decimals - 1);
                }
                (halves, decimals)
            }
        };
        let sign = self.units.sign() * divisor.units.sign();
        Self::shifted(IBig::from_parts(sign, (halves + 1u8) >> 1), -decimals)
    }

    /// The number rounded to exactly `decimals` places, for printing.
    pub(crate) fn fixed(&self, decimals: usize) -> impl Emit + use<> {
        struct Fixed(Decimal);
        impl Emit for Fixed {
            fn emit(&self, fields: &mut Fields) -> Result<()> {
                self.0.write(false, &mut fields.bytes);
                Ok(())
            }
        }
        Fixed(self.divide(1, Precision::Decimals(decimals)))
    }

    fn write(&self, trim: bool, into: &mut Vec<u8>) {
        match i64::try_from(&self.units) {
            Ok(units) if trim && self.scale <= super::LARGEST_SCALE => {
                super::Small { units, scale: self.scale as u8 }.write(into);
            }
            _ => write_scaled(&self.units.to_string(), self.scale, trim, into),
        }
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        format!("{}e-{}", self.units, self.scale).parse().unwrap_or(f64::NAN)
    }
}

/// Writes a whole number with a decimal point `scale` digits from its end.
pub(crate) fn write_scaled(number: &str, scale: usize, trim: bool, into: &mut Vec<u8>) {
    let digits = number.len() - usize::from(number.starts_with('-'));
    let (whole, mut fraction) = number.as_bytes().split_at(number.len() - scale.min(digits));
    into.extend_from_slice(whole);
    if digits <= scale {
        into.push(b'0');
    }
    while let (true, [kept @ .., b'0']) = (trim, fraction) {
        fraction = kept;
    }
    if !fraction.is_empty() {
        into.push(b'.');
        (digits..scale).for_each(|_| into.push(b'0'));
        into.extend_from_slice(fraction);
    }
}

impl From<&Number> for Decimal {
    fn from(number: &Number) -> Self {
        match number {
            &Number::Small(small) => Self::new(small.units, small.scale.into()),
            Number::Big(big) => (**big).clone(),
        }
    }
}

impl From<Decimal> for Number {
    fn from(decimal: Decimal) -> Self {
        let decimal = decimal.trimmed();
        match i64::try_from(&decimal.units) {
            Ok(units) if decimal.scale <= super::LARGEST_SCALE => {
                Self::Small(super::Small { units, scale: decimal.scale as u8 })
            }
            _ => Self::Big(Box::new(decimal)),
        }
    }
}

impl Add for &Decimal {
    type Output = Decimal;

    fn add(self, other: Self) -> Decimal {
        let scale = self.scale.max(other.scale);
        Decimal::new(self.units_at(scale) + other.units_at(scale), scale)
    }
}

impl Sub for &Decimal {
    type Output = Decimal;

    fn sub(self, other: Self) -> Decimal {
        self + &Decimal::new(-&other.units, other.scale)
    }
}

impl Mul for &Decimal {
    type Output = Decimal;

    fn mul(self, other: Self) -> Decimal {
        Decimal::new(&self.units * &other.units, self.scale + other.scale)
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let scale = self.scale.max(other.scale);
        self.units_at(scale).cmp(&other.units_at(scale))
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}

impl Emit for Decimal {
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        self.write(true, &mut fields.bytes);
        Ok(())
    }
}

/// A plain decimal without trailing zeros.
impl Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = Vec::new();
        self.write(true, &mut bytes);
        bstr::BStr::new(&bytes).fmt(f)
    }
}
