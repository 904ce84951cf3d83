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
        numbers.push(number);
        numbers.plain.units.resize(len, numbers.plain.units[0]);
        numbers.plain.scales.resize(len, numbers.plain.scales[0]);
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
    pub fn divide(&self) -> (Vec<u32>, Vec<u32>) {
        (self.rows_where(|units, _| units != 0), self.rows_where(|units, _| units == 0))
    }

    /// The rows whose units and scale pass `test`.
    #[inline]
    pub fn rows_where(&self, test: impl Fn(i64, u8) -> bool) -> Vec<u32> {
        let (mut rows, mut count) = (vec![0; self.len()], 0);
        for (row, (&units, &scale)) in (0..).zip(self.plain.units.iter().zip(&self.plain.scales)) {
            rows[count] = row;
            count += usize::from(test(units, scale));
        }
        rows.truncate(count);
        rows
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

impl From<NumberColumn> for Numbers {
    fn from(plain: NumberColumn) -> Self {
        Self { plain, big: Vec::new() }
    }
}
