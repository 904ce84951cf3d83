//! Exact arithmetic. Each operation has a quick form for numbers that fit in words, which gives up
//! where the result does not, and a form for any numbers, which returns `None` for NULL.

use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivRemEuclid};
use tabmill::engine::{LARGEST_SCALE, POWERS_OF_TEN, QUOTIENT_DIGITS};
use tabmill::rows::{Decimal, Number, NumberFormat, Small};
use tabmill::{Error, Result, engine};

/// The most digits of a result, as of a number in the input.
const MOST_DIGITS: usize = 1000;

pub type Computed = Result<Option<Number>>;

/// Both numbers' units at the larger scale, and that scale.
#[inline]
pub fn aligned(a: Small, b: Small) -> Option<(i64, i64, u8)> {
    if a.scale == b.scale {
        return Some((a.units, b.units, a.scale));
    }
    let scale = a.scale.max(b.scale);
    let units = |it: Small| it.units.checked_mul(POWERS_OF_TEN[usize::from(scale - it.scale)]);
    Some((units(a)?, units(b)?, scale))
}

#[inline]
pub fn add_small(a: Small, b: Small) -> Option<Small> {
    aligned(a, b).and_then(|(a, b, scale)| Some(Small { units: a.checked_add(b)?, scale }))
}

#[inline]
pub fn subtract_small(a: Small, b: Small) -> Option<Small> {
    aligned(a, b).and_then(|(a, b, scale)| Some(Small { units: a.checked_sub(b)?, scale }))
}

#[inline]
pub fn multiply_small(a: Small, b: Small) -> Option<Small> {
    let product = Small { units: a.units.checked_mul(b.units)?, scale: a.scale + b.scale };
    (usize::from(product.scale) <= LARGEST_SCALE).then_some(product)
}

#[inline]
pub fn divide_small(a: Small, b: Small) -> Option<Small> {
    let (a, b, _) = aligned(a, b).filter(|&(_, b, _)| b != 0)?;
    let quotient = Small { units: a, scale: 0 }.divide(b.unsigned_abs(), QUOTIENT_DIGITS)?;
    Some(Small { units: quotient.units * b.signum(), ..quotient }.trimmed())
}

#[inline]
pub fn remainder_small(a: Small, b: Small) -> Option<Small> {
    aligned(a, b).and_then(|(a, b, scale)| Some(Small { units: a.checked_rem(b)?, scale }))
}

pub fn add(a: &Decimal, b: &Decimal) -> Computed {
    within_limit(a + b)
}

pub fn subtract(a: &Decimal, b: &Decimal) -> Computed {
    within_limit(a - b)
}

pub fn multiply(a: &Decimal, b: &Decimal) -> Computed {
    within_limit(a * b)
}

pub fn divide(a: &Decimal, b: &Decimal) -> Computed {
    if *b == Decimal::default() { Ok(None) } else { within_limit(a.quotient(b)) }
}

/// It has the sign of `a`.
pub fn remainder(a: &Decimal, b: &Decimal) -> Computed {
    let scale = a.scale().max(b.scale());
    let remainder = || Decimal::new(a.units_at(scale) % b.units_at(scale), scale).into();
    Ok((*b != Decimal::default()).then(remainder))
}

/// Which way a number goes that lies between two others.
#[derive(Clone, Copy)]
pub enum Rounding {
    Down,
    Up,
    /// Halves go away from zero.
    Nearest,
}

impl Rounding {
    /// Whether to add one to a floor that left `rest` of `step`.
    fn goes_up<T: Ord + Default>(self, twice_rest: T, step: T, is_negative: bool) -> bool {
        match self {
            Self::Down => false,
            Self::Up => twice_rest > T::default(),
            Self::Nearest => twice_rest > step || twice_rest == step && !is_negative,
        }
    }

    #[inline]
    pub fn small(self, number: Small, decimals: Small) -> Option<Small> {
        let scale = u8::try_from(decimals.units).ok().filter(|_| decimals.scale == 0)?;
        let Some(dropped) = number.scale.checked_sub(scale) else { return Some(number) };
        let step = POWERS_OF_TEN[usize::from(dropped)];
        let goes_up = self.goes_up(2 * number.units.rem_euclid(step), step, number.units < 0);
        Some(Small { units: number.units.div_euclid(step) + i64::from(goes_up), scale })
    }

    pub fn any(self, number: &Decimal, decimals: &Decimal) -> Computed {
        let limit = 2 * MOST_DIGITS as i64;
        let decimals = whole(&decimals.clone().into())?.clamp(-limit, limit) as isize;
        let Ok(dropped) = usize::try_from(number.scale() as isize - decimals) else {
            return Ok(Some(number.clone().into()));
        };
        let (units, step) = (number.units_at(number.scale()), IBig::from(10).pow(dropped));
        let (floor, rest) = (&units).div_rem_euclid(&step);
        let goes_up = self.goes_up(IBig::from(rest * 2u8), step, units < IBig::ZERO);
        within_limit(Decimal::shifted(floor + u8::from(goes_up), -decimals))
    }
}

pub fn square_root(number: &Decimal) -> Computed {
    if *number < Decimal::default() {
        return Err(Error::new(format!("{number} has no square root; guard it with CASE")));
    }
    within_limit(number.root_of(&Decimal::new(1, 0)))
}

pub fn logarithm(number: &Decimal) -> Computed {
    if *number <= Decimal::default() {
        return Err(Error::new(format!("{number} has no logarithm; guard it with CASE")));
    }
    // A float would lose the digits that set a number apart from 1.
    let beyond_one = (number - &Decimal::new(1, 0)).to_f64();
    of_float(match beyond_one.abs() < 0.5 {
        true => libm::log1p(beyond_one),
        false => libm::log(number.to_f64()),
    })
}

/// Exact for whole numbers, and otherwise rounded as a quotient is.
pub fn power(base: &Decimal, exponent: &Decimal) -> Computed {
    let units = base.units_at(base.scale());
    // About the bits that each factor adds, at four to a digit. The result may have twice the limit.
    let size = units.bit_len().max(4 * base.scale()) as u64;
    let exponent_if_small = whole(&exponent.clone().into())
        .ok()
        .filter(|it| it.unsigned_abs().saturating_mul(size.max(1)) <= 8 * MOST_DIGITS as u64);
    let Some(exponent) = exponent_if_small else {
        return of_float(libm::pow(base.to_f64(), exponent.to_f64()));
    };
    let (times, one) = (exponent.unsigned_abs() as usize, Decimal::new(1, 0));
    let power = Decimal::new(units.pow(times), base.scale() * times);
    match exponent {
        ..0 => divide(&one, &power),
        _ if *base == Decimal::new(&units / IBig::from(10).pow(base.scale()), 0) => {
            within_limit(power)
        }
        _ => divide(&power, &one),
    }
}

/// A count or a position.
#[inline]
pub fn whole(number: &Number) -> Result<i64> {
    match number {
        Number::Small(small) if small.trimmed().scale == 0 => Ok(small.trimmed().units),
        _ => Err(Error::new(format!("{number} is not a whole number of 18 digits or fewer"))),
    }
}

fn of_float(float: f64) -> Computed {
    let digits = format!("{float:.*e}", QUOTIENT_DIGITS - 1);
    let number = NumberFormat::default().try_parse(engine::text(digits.as_bytes()));
    number.map(Some).ok_or_else(|| Error::new("the result is not a finite number"))
}

fn within_limit(result: Decimal) -> Computed {
    let result = Number::from(result);
    match &result {
        // Ten bits hold three digits.
        Number::Big(big)
            if big.scale().max(big.units_at(big.scale()).bit_len() * 3 / 10) > MOST_DIGITS =>
        {
            Err(Error::new("a result passes the limit of 1,000 digits"))
        }
        _ => Ok(Some(result)),
    }
}
