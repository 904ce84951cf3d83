//! Exact sums and extremes: in machine words while they fit, and in decimals beyond.

use dashu_int::UBig;

use crate::number::{Decimal, NumberColumn, POWERS_OF_TEN, Small};

/// The sum, sum of squares, minimum and maximum of some numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Moments {
    pub sum: Decimal,
    pub squares: Decimal,
    /// The minimum and maximum.
    pub extremes: Option<(Decimal, Decimal)>,
}

impl Moments {
    pub fn of(number: Decimal) -> Self {
        Self {
            squares: &number * &number,
            extremes: Some((number.clone(), number.clone())),
            sum: number,
        }
    }

    /// An estimate: the squares are twice as long as the other three.
    #[inline]
    pub fn heap_bytes(&self) -> usize {
        5 * self.sum.heap_bytes()
    }

    pub fn merge(&mut self, other: Self) {
        self.sum = &self.sum + &other.sum;
        self.squares = &self.squares + &other.squares;
        self.extremes = match (self.extremes.take(), other.extremes) {
            (Some(ours), Some(theirs)) => Some((ours.0.min(theirs.0), ours.1.max(theirs.1))),
            (ours, theirs) => ours.or(theirs),
        };
    }
}

/// The sum and extremes of small numbers, all in units of one scale.
#[derive(Clone, Copy)]
pub(super) struct Running {
    pub sum: i128,
    pub min: i128,
    pub max: i128,
    pub scale: u8,
}

impl Default for Running {
    fn default() -> Self {
        Self { sum: 0, min: i128::MAX, max: i128::MIN, scale: 0 }
    }
}

impl Running {
    /// Adds `number`, unless the sum would not fit.
    #[inline]
    pub fn try_add(&mut self, number: Small) -> bool {
        if number.scale > self.scale && !self.try_rescale(number.scale) {
            return false;
        }
        let units = number.units_at(self.scale);
        let Some(sum) = self.sum.checked_add(units) else { return false };
        self.sum = sum;
        if units < self.min || units > self.max {
            (self.min, self.max) = (self.min.min(units), self.max.max(units));
        }
        true
    }

    /// The state of a batch's plain numbers, if it has any and each fits a word at the largest scale.
    pub fn of_column(numbers: &NumberColumn) -> Option<Self> {
        let scale = numbers.scales.iter().map(|scale| scale & !NumberColumn::NONE).max()?;
        let (mut sum, mut min, mut max) = (0, i64::MAX, i64::MIN);
        for (&units, &own) in numbers.units.iter().zip(&numbers.scales) {
            // Only a row with no number has no factor.
            let Some(&factor) = POWERS_OF_TEN.get(usize::from(scale.wrapping_sub(own))) else {
                continue;
            };
            let units = units.checked_mul(factor)?;
            (sum, min, max) = (sum + i128::from(units), min.min(units), max.max(units));
        }
        (min <= max).then_some(Self { sum, min: min.into(), max: max.into(), scale })
    }

    /// The state of numbers with this sum, minimum and maximum.
    pub fn of(figures: [Small; 3]) -> Self {
        let scale = figures.iter().fold(0, |scale, figure| scale.max(figure.scale));
        let [sum, min, max] = figures.map(|figure| figure.units_at(scale));
        Self { sum, min, max, scale }
    }

    /// Adds all of `other`, unless the sum would not fit.
    #[inline]
    pub fn try_merge(&mut self, mut other: Self) -> bool {
        if self.min > self.max && self.sum == 0 {
            *self = other;
            return true;
        }
        let scale = self.scale.max(other.scale);
        let rescaled =
            self.scale == other.scale || self.try_rescale(scale) && other.try_rescale(scale);
        let Some(sum) = self.sum.checked_add(other.sum).filter(|_| rescaled) else { return false };
        (self.sum, self.min, self.max) = (sum, self.min.min(other.min), self.max.max(other.max));
        true
    }

    #[inline(never)]
    fn try_rescale(&mut self, scale: u8) -> bool {
        let factor = i128::from(POWERS_OF_TEN[usize::from(scale - self.scale)]);
        let Some(sum) = self.sum.checked_mul(factor) else { return false };
        if self.min <= self.max {
            // Each is a small number, which fits at any scale.
            (self.min, self.max) = (self.min * factor, self.max * factor);
        }
        (self.sum, self.scale) = (sum, scale);
        true
    }

    pub fn moments(self) -> Moments {
        let decimal = |units| Decimal::new(units, self.scale.into());
        let extremes = (self.min <= self.max).then(|| (decimal(self.min), decimal(self.max)));
        Moments { sum: decimal(self.sum), squares: Decimal::default(), extremes }
    }
}

/// The sum of the squares of small numbers. There is one sum per scale, so none is ever rescaled.
#[derive(Clone, Default)]
pub(super) struct Squares {
    /// The low 128 bits of each sum, and the carries out of them.
    by_scale: Vec<(u128, u64)>,
}

impl Squares {
    #[inline]
    pub fn add(&mut self, number: Small) {
        self.add_sum(number.scale, u128::from(number.units.unsigned_abs()).pow(2), 0);
    }

    /// Adds a sum of the squares of units of `scale`.
    #[inline]
    pub fn add_sum(&mut self, scale: u8, their_low: u128, their_carries: u64) {
        let scale = usize::from(scale);
        if scale >= self.by_scale.len() {
            self.by_scale.resize(scale + 1, (0, 0));
        }
        let (low, carries) = &mut self.by_scale[scale];
        let (sum, carry) = low.overflowing_add(their_low);
        (*low, *carries) = (sum, *carries + their_carries + u64::from(carry));
    }

    /// Each sum that is not zero: its scale, its low bits and its carries.
    pub fn sums(&self) -> impl Iterator<Item = (u8, u128, u64)> {
        let sums = (0..).zip(&self.by_scale).filter(|&(_, &sum)| sum != (0, 0));
        sums.map(|(scale, &(low, carries))| (scale, low, carries))
    }

    pub fn total(&self) -> Decimal {
        self.sums().fold(Decimal::default(), |total, (scale, low, carries)| {
            &total + &Decimal::new((UBig::from(carries) << 128) + low, 2 * usize::from(scale))
        })
    }

    pub fn heap_bytes(&self) -> usize {
        self.by_scale.capacity() * size_of::<(u128, u64)>()
    }
}
