//! Codes for keys of small whole numbers and of few texts, which spare each row its record and the
//! look-up of that.

use tabmill::engine::{Codes, KeyTable, NumberColumn};

use crate::expr::Frame;
use crate::step::Slot;
use crate::value::{Numbers, Vector};

/// The most codes, and the bytes of memory that there must be for each.
const MOST_CODES: usize = 1 << 20;
const MEMORY_FOR_A_CODE: usize = 64;
/// The most bytes for the texts of one field. Beyond the cache, the record is as quick to find.
const MOST_TEXT: usize = 256 << 10;

pub struct KeyCoder {
    /// `None` once the keys have proved too many.
    fields: Option<Vec<FieldCoder>>,
    most_codes: usize,
    codes: Vec<u32>,
}

struct FieldCoder {
    key: Slot,
    /// Above every code so far. It is a power of two, so that it seldom changes.
    count: u32,
    texts: KeyTable,
}

impl KeyCoder {
    pub fn new(keys: &[Slot], memory: usize) -> Self {
        let field = |&key| FieldCoder { key, count: 1, texts: KeyTable::new(MOST_TEXT) };
        Self {
            fields: Some(keys.iter().map(field).collect()),
            most_codes: MOST_CODES.min(memory / MEMORY_FOR_A_CODE),
            codes: Vec::new(),
        }
    }

    pub fn codes(&mut self, frame: &Frame<'_, '_>) -> Option<Codes> {
        let start = Codes::new(frame.len(), self.most_codes);
        let all = self.fields.as_mut()?.iter_mut().try_fold(start, |all, field| {
            field.code(frame.value(field.key.value), &mut self.codes)?;
            // A code keeps its meaning as long as no count changes. No file has such a dictionary.
            all.and(!u64::from(field.count), field.count, &self.codes)
        });
        self.fields.take_if(|_| all.is_none());
        all
    }
}

impl FieldCoder {
    fn code(&mut self, values: &Vector<'_>, codes: &mut Vec<u32>) -> Option<()> {
        match values {
            Vector::Numbers(numbers) => code_wholes(numbers, codes)?,
            Vector::Strings(strings) => self.texts.number_all(strings.texts(), codes),
        }
        let bits = codes.iter().fold(0, |bits, code| bits | code);
        self.count = self.count.max((bits + 1).next_power_of_two());
        (self.texts.bytes() <= MOST_TEXT).then_some(())
    }
}

/// NULL has the code 0, and a small whole number has one more than itself.
fn code_wholes(numbers: &Numbers, codes: &mut Vec<u32>) -> Option<()> {
    let NumberColumn { units, scales, .. } = &numbers.plain;
    let bits = units.iter().fold(0, |bits, units| bits | units.cast_unsigned());
    let has_decimals = scales.iter().fold(0, |bits, scale| bits | scale) & !NumberColumn::NONE != 0;
    (bits < MOST_CODES as u64 && !has_decimals).then_some(())?;
    codes.clear();
    codes.extend(units.iter().map(|&units| units as u32 + 1));
    numbers.plain.gaps().try_for_each(|row| numbers.is_null(row).then(|| codes[row] = 0))
}
