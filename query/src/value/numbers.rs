//! The numbers of a batch: in machine words, but for the rare one that does not fit.

use tabmill::engine::{NumberColumn, POWERS_OF_TEN};
use tabmill::rows::{Decimal, Number, Small};

const NONE: u8 = NumberColumn::NONE;

/// A row with no plain number is NULL if its units are 0. Otherwise they count into `big`.
#[derive(Clone, Default)]
pub struct Numbers {
    pub plain: NumberColumn,
    big: Vec<Number>,
}

impl Numbers {
    pub fn repeat(number: Option<Number>, len: usize) -> Self {
        let mut numbers = Self::default();
        let (units, scale) = numbers.slot(number);
        (numbers.plain.units, numbers.plain.scales) = (vec![units; len], vec![scale; len]);
        numbers
    }

    /// The plain number that `each` gives for every row, or NULL.
    #[inline]
    pub fn from_fn(len: usize, mut each: impl FnMut(usize) -> Option<Small>) -> Self {
        let mut plain =
            NumberColumn { units: vec![0; len], scales: vec![0; len], may_have_codes: false };
        for (row, slot) in plain.units.iter_mut().zip(&mut plain.scales).enumerate() {
            (*slot.0, *slot.1) = each(row).map_or((0, NONE), |small| (small.units, small.scale));
        }
        plain.into()
    }

    /// The same for whole numbers, such as times and truths.
    #[inline]
    pub fn of_wholes(len: usize, mut each: impl FnMut(usize) -> Option<i64>) -> Self {
        Self::from_fn(len, |row| each(row).map(|units| Small { units, scale: 0 }))
    }

    /// What `each` makes of the rows where both have a plain number. All others are NULL.
    #[inline]
    pub fn zip(&self, other: &Self, each: impl Fn(Small, Small) -> Option<Small>) -> Self {
        let len = self.len();
        let [a, b] = [self, other].map(|it| (&it.plain.units[..len], &it.plain.scales[..len]));
        Self::from_fn(len, |row| {
            let a = Small { units: a.0[row], scale: a.1[row] };
            let b = Small { units: b.0[row], scale: b.1[row] };
            if (a.scale | b.scale) & NONE == 0 { each(a, b) } else { None }
        })
    }

    /// What `each` makes of every row's units, if both have one scale and no result can overflow.
    /// Unless it `multiplies` them, it gets both at the larger scale.
    #[inline]
    pub fn zip_units(
        &self,
        other: &Self,
        multiplies: bool,
        each: impl Fn(i64, i64) -> i64,
    ) -> Option<Self> {
        let scales = [self.plain.one_scale()?, other.plain.one_scale()?];
        let scale = if multiplies { scales[0] + scales[1] } else { scales[0].max(scales[1]) };
        POWERS_OF_TEN.get(usize::from(scale))?;
        let factors =
            scales.map(|it| if multiplies { 1 } else { POWERS_OF_TEN[usize::from(scale - it)] });
        let bounds =
            [self.bound()?.checked_mul(factors[0])?, other.bound()?.checked_mul(factors[1])?];
        if multiplies {
            bounds[0].checked_mul(bounds[1])
        } else {
            bounds[0].checked_add(bounds[1])
        }?;
        let pairs = self.plain.units.iter().zip(&other.plain.units);
        let units = match factors {
            [1, 1] => pairs.map(|(&a, &b)| each(a, b)).collect(),
            _ => pairs.map(|(a, b)| each(a * factors[0], b * factors[1])).collect(),
        };
        Some(NumberColumn { units, scales: vec![scale; self.len()], may_have_codes: false }.into())
    }

    /// No row's units are further from zero than this.
    #[inline]
    fn bound(&self) -> Option<i64> {
        self.plain
            .units
            .iter()
            .fold(0_i64, |bits, units| bits | (units ^ (units >> 63)))
            .checked_add(1)
    }

    pub fn append(&mut self, more: &Self) {
        if more.big.is_empty() {
            self.plain.units.extend(&more.plain.units);
            self.plain.scales.extend(&more.plain.scales);
        } else {
            (0..more.len()).for_each(|row| self.push(more.get(row)));
        }
    }

    pub fn len(&self) -> usize {
        self.plain.units.len()
    }

    #[inline]
    pub fn small(&self, row: usize) -> Option<Small> {
        self.plain.get(row)
    }

    /// A time or a truth.
    #[inline]
    pub fn whole(&self, row: usize) -> Option<i64> {
        self.small(row).map(|small| small.units)
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<Number> {
        let big = || Some(self.big[(self.plain.units[row] as usize).checked_sub(1)?].clone());
        self.small(row).map(Number::Small).or_else(big)
    }

    /// Equal numbers give equal floats, and a larger one never a smaller.
    #[inline]
    pub fn nearest_float(&self, row: usize) -> Option<f64> {
        match self.small(row) {
            // Both are exact as floats, so their quotient is rounded once.
            Some(Small { units, scale }) if units.unsigned_abs() < 1 << 53 || scale == 0 => {
                Some(units as f64 / POWERS_OF_TEN[usize::from(scale)] as f64)
            }
            _ => self.get(row).map(|number| Decimal::from(&number).to_f64()),
        }
    }

    /// The same for all rows at once, unless one is NULL or has too many digits for that.
    #[inline]
    pub fn plain_floats(&self) -> Option<impl Iterator<Item = f64>> {
        let NumberColumn { units, scales, .. } = &self.plain;
        let powers = POWERS_OF_TEN.map(|power| power as f64);
        let float = move |(&units, &scale): (&i64, &u8)| units as f64 / powers[usize::from(scale)];
        (self.bound()? < 1 << 53 && self.plain.gaps().next().is_none())
            .then(|| units.iter().zip(scales).map(float))
    }

    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        (self.plain.scales[row] == NONE) & (self.plain.units[row] == 0)
    }

    #[inline]
    pub fn push(&mut self, number: Option<Number>) {
        let (units, scale) = self.slot(number);
        self.plain.units.push(units);
        self.plain.scales.push(scale);
    }

    #[inline]
    pub fn set(&mut self, row: usize, number: Option<Number>) {
        (self.plain.units[row], self.plain.scales[row]) = self.slot(number);
    }

    #[inline]
    fn slot(&mut self, number: Option<Number>) -> (i64, u8) {
        match number {
            Some(Number::Small(small)) => (small.units, small.scale),
            Some(Number::Big(big)) => self.big_slot((*big).into()),
            None => (0, NONE),
        }
    }

    /// Each number has one form, so that equal ones make equal keys.
    #[cold]
    fn big_slot(&mut self, shortest: Number) -> (i64, u8) {
        if let Number::Small(small) = shortest {
            return (small.units, small.scale);
        }
        self.big.push(shortest);
        (self.big.len() as i64, NONE)
    }

    /// Gives `mend` the rows that have no plain number, and keeps what it returns.
    #[inline]
    pub fn mend_gaps(&mut self, mut mend: impl FnMut(usize) -> Option<Number>) {
        for row in self.plain.gaps().collect::<Vec<_>>() {
            self.set(row, mend(row));
        }
    }

    /// The rows whose truth is true, and then the others.
    pub fn partition(&self) -> (Vec<u32>, Vec<u32>) {
        (self.rows_where(|units, _| units != 0), self.rows_where(|units, _| units == 0))
    }

    /// The rows whose units and scale pass `test`.
    #[inline]
    pub fn rows_where(&self, test: impl Fn(i64, u8) -> bool) -> Vec<u32> {
        let (units, scales) = (&self.plain.units[..], &self.plain.scales[..self.len()]);
        rows_where(units.len(), |row| test(units[row], scales[row]))
    }

    pub fn gather(&self, rows: &[u32]) -> Self {
        let plain = NumberColumn {
            units: rows.iter().map(|&row| self.plain.units[row as usize]).collect(),
            scales: rows.iter().map(|&row| self.plain.scales[row as usize]).collect(),
            may_have_codes: false,
        };
        Self { plain, big: self.big.clone() }
    }
}

/// Those of `len` rows that pass `test`, found without a branch on it.
#[inline(always)]
pub fn rows_where(len: usize, test: impl Fn(usize) -> bool) -> Vec<u32> {
    let (mut rows, mut count) = (vec![0; len], 0);
    for row in 0..len {
        rows[count] = row as u32;
        count += usize::from(test(row));
    }
    rows.truncate(count);
    rows
}

impl From<NumberColumn> for Numbers {
    fn from(plain: NumberColumn) -> Self {
        Self { plain, big: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::super::arithmetic::{multiply_small, subtract_small};
    use super::*;

    #[test]
    fn a_batch_is_computed_at_once_only_if_each_row_fits() {
        let sizes = [0, 1, 7, 1 << 31, 3_037_000_499, 3_037_000_500, 1 << 62, i64::MAX];
        let units = sizes.into_iter().flat_map(|size| [size, -size]);
        let all = units.flat_map(|units| [0, 2, 17].map(|scale| Small { units, scale }));
        let mut at_once = 0;
        for (a, b) in all.clone().flat_map(|a| all.clone().map(move |b| (a, b))) {
            let [ours, theirs] = [a, b].map(|it| Numbers::from_fn(2, |_| Some(it)));
            for (batch, row) in [
                (ours.zip_units(&theirs, true, |a, b| a * b), multiply_small(a, b)),
                (ours.zip_units(&theirs, false, |a, b| a - b), subtract_small(a, b)),
            ] {
                let Some(batch) = batch else { continue };
                let parts = |small: Small| (small.units, small.scale);
                assert_eq!(batch.small(1).map(parts), row.map(parts));
                at_once += 1;
            }
        }
        assert!(at_once > 1000);
    }
}
