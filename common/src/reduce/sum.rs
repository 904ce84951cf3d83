//! The commonest reduction.

use crate::{Count, Result, Values};

impl Values<'_, '_> {
    /// The total of the values left, which are whole numbers. It never wraps. As for
    /// `count-reducer`, a key with no value counts as 1.
    #[inline]
    pub fn sum(&mut self) -> Result<i128> {
        Ok(self.merge_into(Count(0))?.0)
    }
}
