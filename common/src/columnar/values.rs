//! The values of a batch or of a dictionary.

use std::cell::OnceCell;

use super::Kind;
use crate::Text;
use crate::number::{LARGEST_SCALE, NumberColumn, NumberFormat, Small, write_scaled};
use crate::output::ESCAPED;
use crate::text::{ABSENT, Texts};

/// Values of one [`Kind`], of which the last may be a null.
#[derive(Default)]
pub struct ColumnValues {
    pub(super) kind: Kind,
    /// Empty unless the kind is numeric.
    pub(super) numbers: NumberColumn,
    /// The values that are not among those.
    listed: TextList,
    has_null: bool,
    /// All values of a numeric kind, once their text is asked for.
    spelt: OnceCell<TextList>,
    needs_escapes: OnceCell<bool>,
    one_scale: OnceCell<Option<u8>>,
}

#[derive(Default)]
struct TextList {
    bytes: Vec<u8>,
    spans: Vec<[u32; 2]>,
}

impl TextList {
    #[inline]
    fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len() as u32;
        write(&mut self.bytes);
        let end = self.bytes.len().try_into().expect("a batch has less than 4 GiB of text");
        self.spans.push([start, end]);
    }

    fn texts(&self) -> Texts<'_> {
        Texts { buffer: &self.bytes, spans: &self.spans }
    }
}

impl ColumnValues {
    /// No values yet.
    pub fn new(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub(super) fn clear(&mut self, kind: Kind) {
        self.numbers.units.clear();
        self.numbers.scales.clear();
        self.listed.bytes.clear();
        self.listed.spans.clear();
        (self.kind, self.has_null) = (kind, false);
        (self.spelt, self.needs_escapes, self.one_scale) = Default::default();
    }

    /// Appends the number `units` over ten to the power of `scale`.
    #[inline]
    pub fn push_number(&mut self, units: i64, scale: u8) {
        if units == i64::MIN || usize::from(scale) > LARGEST_SCALE {
            return self.push_digits(itoa::Buffer::new().format(units), scale);
        }
        self.numbers.units.push(units);
        self.numbers.scales.push(scale);
    }

    /// The same for many numbers of one scale.
    #[inline]
    pub fn extend_numbers(&mut self, units: impl Iterator<Item = i64> + Clone, scale: u8) {
        let has_least = units.clone().fold(false, |found, units| found | (units == i64::MIN));
        if has_least || usize::from(scale) > LARGEST_SCALE {
            return units.for_each(|units| self.push_number(units, scale));
        }
        self.numbers.units.extend(units);
        self.numbers.scales.resize(self.numbers.units.len(), scale);
    }

    /// The same for a whole number of any size, given by its sign and digits.
    pub fn push_digits(&mut self, units: &str, scale: u8) {
        self.push_text(|text| write_scaled(units, scale.into(), false, text));
    }

    /// Appends a number by its spelling, or a word that stands in for one.
    #[inline]
    pub fn push_spelt(&mut self, spelling: &[u8]) {
        match NumberFormat::default().parse_plain(Text::new(spelling)) {
            Some(Small { units, scale }) => self.push_number(units, scale),
            None => self.push_text(|text| text.extend_from_slice(spelling)),
        }
    }

    /// Appends the text that `write` does.
    #[inline]
    pub fn push_text(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        self.listed.push(write);
        if self.kind.is_numeric() {
            self.numbers.units.push(0);
            self.numbers.scales.push(NumberColumn::NONE);
        }
    }

    /// Fills an empty list with the first `count` texts in `bytes`, each of which follows its
    /// length in four bytes, the lowest first. Returns the bytes that they take, if they are there.
    pub fn extend_prefixed(&mut self, bytes: &[u8], count: usize) -> Option<usize> {
        let TextList { bytes: copy, spans } = &mut self.listed;
        let mut end = 0;
        spans.resize(count, [0; 2]);
        for span in spans.iter_mut() {
            let length = u32::from_le_bytes(*bytes.get(end..)?.first_chunk()?);
            let start = end + size_of::<u32>();
            end = start.checked_add(length as usize)?;
            *span = [start as u32, end as u32];
        }
        copy.extend_from_slice(bytes.get(..end)?);
        Some(end)
    }

    /// Ends the list with a null, and returns its code.
    pub fn push_null(&mut self) -> u32 {
        self.push_text(|text| text.extend_from_slice(ABSENT));
        self.has_null = true;
        self.len() as u32 - 1
    }

    /// The code of the null, if there is one.
    pub fn null(&self) -> Option<u32> {
        self.has_null.then(|| self.len() as u32 - 1)
    }

    fn len(&self) -> usize {
        self.numbers.units.len().max(self.listed.spans.len())
    }

    /// The length of the longest value that is not a number of a few digits.
    pub fn longest_text(&self) -> usize {
        self.listed.texts().iter().map(Text::len).max().unwrap_or(0)
    }

    /// All values as text.
    pub fn texts(&self) -> Texts<'_> {
        match self.kind.is_numeric() {
            true => self.spelt.get_or_init(|| self.spell()).texts(),
            false => self.listed.texts(),
        }
    }

    fn spell(&self) -> TextList {
        let (count, mut listed) = (self.len(), self.listed.texts().iter());
        let mut all =
            TextList { bytes: Vec::with_capacity(16 * count), spans: Vec::with_capacity(count) };
        for index in 0..count {
            all.push(|text| match self.numbers.get(index) {
                Some(Small { units, scale: scale @ 1.. }) if self.kind == Kind::Decimals => {
                    write_scaled(itoa::Buffer::new().format(units), scale.into(), false, text);
                }
                Some(small) => small.write(text),
                None => listed.next().unwrap_or_default().append_to(text),
            });
        }
        all
    }

    /// The scale of all values but the null, if they have one.
    pub(super) fn one_scale(&self) -> Option<u8> {
        *self.one_scale.get_or_init(|| {
            let (first, rest) =
                self.numbers.scales[..self.len() - usize::from(self.has_null)].split_first()?;
            rest.iter().all(|scale| scale == first).then_some(*first)
        })
    }

    pub(super) fn needs_escapes(&self) -> bool {
        *self.needs_escapes.get_or_init(|| {
            let ([a, b, c, d], bytes) = (ESCAPED, &self.listed.bytes);
            let found = memchr::memchr3(a, b, c, bytes).or_else(|| memchr::memchr(d, bytes));
            // What was found may be in the null, or in a length between two texts.
            let count = self.listed.spans.len() - usize::from(self.has_null);
            found.is_some()
                && self.listed.texts().iter().take(count).any(|it| it.holds_any(ESCAPED))
        })
    }
}
