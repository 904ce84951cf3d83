//! Exact decimal numbers: 0.1 + 0.2 is 0.3, in any order, and nothing wraps.

// Rows only compare numbers; the arithmetic is for statistics.
#![cfg_attr(not(feature = "stats"), allow(dead_code, unused_imports))]

mod decimal;
mod parse;

use std::cmp::Ordering;

pub use decimal::Decimal;

pub(crate) use decimal::Precision;
pub use parse::NumberFormat;

use crate::{Emit, Fields, Result};

/// The most decimals of a [`Small`].
pub(crate) const LARGEST_SCALE: usize = 18;

pub(crate) static POWERS_OF_TEN: [i64; LARGEST_SCALE + 1] = {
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

/// A number of up to 18 digits and 18 decimals.
#[derive(Clone, Copy, Debug)]
pub struct Small {
    pub(crate) units: i64,
    pub(crate) scale: u8,
}

impl Small {
    /// The units at a scale no smaller than its own. They always fit.
    #[inline(always)]
    pub(crate) fn units_at(self, scale: u8) -> i128 {
        i128::from(self.units) * i128::from(POWERS_OF_TEN[usize::from(scale - self.scale)])
    }

    /// The one spelling that all equal numbers share.
    #[inline(always)]
    pub(crate) fn trimmed(mut self) -> Self {
        while self.scale > 0 && self.units % 10 == 0 {
            (self.units, self.scale) = (self.units / 10, self.scale - 1);
        }
        self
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
            Self::Small(small) => {
                decimal::write_scaled(
                    itoa::Buffer::new().format(small.units),
                    small.scale.into(),
                    true,
                    &mut fields.bytes,
                );
                Ok(())
            }
            Self::Big(big) => big.emit(fields),
        }
    }
}
