//! Floats as their shortest decimals, which add up to the same in any order.
//!
//! Most floats were once decimals of a few digits. Such a decimal is found by scaling and rounding,
//! and proved by dividing again: no two decimals that short are the same float.

use std::fmt::Display;

use tabmill::engine::columnar::ColumnValues;

/// Adding this rounds a float below 2^51 to a whole number, which its low bits then hold.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// How many of a batch's values choose its scale.
const SAMPLE: usize = 16;

pub trait Float: zmij::Float + Display + Copy + PartialEq + Into<f64> {
    /// A decimal of so many digits comes back from this type as it went in.
    const DIGITS: u8;

    fn nearest(value: f64) -> Self;
}

impl Float for f32 {
    const DIGITS: u8 = Self::DIGITS as u8;

    fn nearest(value: f64) -> Self {
        value as Self
    }
}

impl Float for f64 {
    const DIGITS: u8 = Self::DIGITS as u8;

    fn nearest(value: f64) -> Self {
        value
    }
}

pub fn append<F: Float>(floats: &[F], values: &mut ColumnValues) {
    let least_scale = |&float: &F| (0..=F::DIGITS).find(|&it| Scale::new::<F>(it).fits(float));
    let decimals = floats.iter().take(SAMPLE).filter_map(least_scale).max().unwrap_or(0);
    let scale = Scale::new::<F>(decimals);
    if floats.iter().fold(true, |all_fit, &float| all_fit & scale.fits(float)) {
        return values.extend_numbers(floats.iter().map(|&float| scale.units(float)), decimals);
    }
    let mut buffer = zmij::Buffer::new();
    for &float in floats {
        if scale.fits(float) {
            values.push_number(scale.units(float), decimals);
            continue;
        }
        match buffer.format(float) {
            plain if !plain.contains('e') => values.push_spelt(plain.as_bytes()),
            _ => values.push_spelt(float.to_string().as_bytes()),
        }
    }
}

#[derive(Clone, Copy)]
struct Scale {
    factor: f64,
    /// Units from here on have too many digits.
    limit: f64,
}

impl Scale {
    fn new<F: Float>(decimals: u8) -> Self {
        let power = |exponent: u8| 10_u64.pow(exponent.into()) as f64;
        Self { factor: power(decimals), limit: power(F::DIGITS) }
    }

    fn fits<F: Float>(self, float: F) -> bool {
        let units = (float.into() * self.factor + ROUNDER) - ROUNDER;
        (units.abs() < self.limit) & (F::nearest(units / self.factor) == float)
    }

    /// The units of a float that fits.
    fn units(self, float: impl Float) -> i64 {
        (float.into() * self.factor + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i64
    }
}

#[cfg(test)]
mod tests {
    use tabmill::engine::columnar::Kind;

    use super::*;

    fn check<F: Float>(floats: &[F]) {
        for batch in floats.chunks(40) {
            let mut values = ColumnValues::new(Kind::Floats);
            append(batch, &mut values);
            for (text, float) in values.texts().iter().zip(batch) {
                assert!(F::nearest(text.parse().unwrap()) == *float, "{text:?} is not {float}");
                assert_eq!(text.len(), float.to_string().len(), "{text:?} is longer than {float}");
            }
        }
    }

    #[test]
    fn a_float_is_its_shortest_decimal() {
        let noise = |index: u64| index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let decimal = |index: u64| {
            let units = noise(index).cast_signed() >> (index / 400 % 50 + 4);
            units as f64 / 10_u64.pow((index / 40 % 10) as u32) as f64
        };
        let any = (1..4000).map(|index| f64::from_bits(noise(index) >> 2));
        let doubles: Vec<_> = (0..20_000).map(decimal).chain([0.1 + 0.2, 1e15, 1e22]).collect();
        check(&doubles.iter().map(|&double| double as f32).collect::<Vec<_>>());
        check(&doubles.into_iter().chain(any).collect::<Vec<_>>());
    }
}
