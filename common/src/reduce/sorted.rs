//! A key's values in the order that its reducer declares.
//!
//! The reducer sorts them itself, so the order holds under any engine and any settings.

use super::values::{Position, ValueSource, Values};
use crate::budget::Budget;
use crate::error::ErrorClass;
use crate::sort::{Keys, Sorter};
use crate::streaming::SortBy;
use crate::{Error, Result, Text};

impl Values<'_, '_> {
    /// Hands `each` these values in order. They follow the `key_fields` of their lines.
    pub(crate) fn sorted(
        &mut self,
        order: &SortBy,
        key_fields: usize,
        each: impl FnOnce(&mut Values<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        let (key, memory) = (self.key, self.memory / 2);
        let (mut sorter, mut rank) = (Sorter::new(Budget::new(memory)), Vec::new());
        self.for_each(|value| {
            rank.clear();
            write_rank(value, order, key_fields, &mut rank)?;
            // The value itself settles ties, and its length finds it again.
            value.append_to(&mut rank);
            sorter.push(&rank, &(value.len() as u32).to_le_bytes())
        })?;
        let sorted = sorter.finish();
        let merge_buffers = memory / 4;
        let mut merge = sorted.merge(&Keys::default(), merge_buffers)?;
        let origin = ValueSource::Sorted(&mut merge, Position::AtFirst);
        // The line that was read last is not the one at fault.
        each(&mut Values { origin, key, memory }).map_err(|error| match error.kind() {
            ErrorClass::Record => error.at(format_args!("the key {:?}", key.text())),
            _ => error,
        })
    }
}

fn write_rank(
    value: Text<'_>,
    order: &SortBy,
    key_fields: usize,
    rank: &mut Vec<u8>,
) -> Result<()> {
    for &(number, how) in &order.0 {
        let Some(field) = value.split_at_each(b'\t').nth(number - key_fields - 1) else {
            return Err(Error::new(format!(
                "there is no field {number} to sort by: the key has {key_fields}, and the value is {value:?}"
            )));
        };
        if how.numeric && !is_plain_decimal(&field) {
            return Err(Error::new(format!(
                "cannot sort by field {number} as a number, since it is {field:?}; have the mapper \
                 write a plain decimal such as -12.5, or leave out the n"
            )));
        }
        how.encode(Some(&field), rank);
    }
    Ok(())
}

fn is_plain_decimal(text: &[u8]) -> bool {
    let unsigned = text.trim_prefix(b"-");
    let digits = unsigned.iter().filter(|byte| byte.is_ascii_digit()).count();
    digits > 0 && digits + usize::from(unsigned.contains(&b'.')) == unsigned.len()
}
