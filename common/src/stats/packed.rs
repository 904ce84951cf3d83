//! Partials as machine words, between the tasks of one ready-made job. They are never stored.
//!
//! A packed partial is [`MARK`], the number of value columns, and then items. An item is one byte
//! for its [`Item`] kind and a scale, and then its words. A word is its length and its low bytes.

use super::column::ColumnSummary;
use super::moments::Running;
use crate::number::{Number, Small};
use crate::text::padded;
use crate::{Key, Partials, Result, Text};

/// No text starts so.
const MARK: u8 = b'\n';

/// A long list goes in several partials, each with this many numbers.
const PIECE: usize = 1024;

/// The bits of an item's first byte that hold its scale.
const SCALE_BITS: u32 = 5;

#[derive(Clone, Copy)]
enum Item {
    /// The column that the next items are of, if it is not the first.
    Column,
    /// One number, which is its own sum, minimum and maximum.
    One,
    /// A count, sum, minimum and maximum.
    Totals,
    Missing,
    /// A sum of squares, and the carries out of it.
    Squares,
    /// How many numbers follow, in eight bytes each.
    Singles,
    /// How many numbers follow, each with its count.
    Counted,
}

const ITEMS: [Item; 7] = [
    Item::Column,
    Item::One,
    Item::Totals,
    Item::Missing,
    Item::Squares,
    Item::Singles,
    Item::Counted,
];

/// Whether the column has only what fits in words: no big number, text or sketch.
#[inline]
pub(super) fn can_hold(column: &ColumnSummary) -> bool {
    column.more.as_ref().is_none_or(|more| {
        let has_words = more.has_text || more.missing_or_text > 0 || !more.values.texts.is_empty();
        !has_words && more.moments.extremes.is_none() && !more.has_sketch()
    })
}

/// Packs the columns of one key.
pub(super) struct Packer<'a> {
    bytes: &'a mut Vec<u8>,
    width: usize,
    /// The column of the last item.
    column: usize,
}

impl<'a> Packer<'a> {
    pub fn new(bytes: &'a mut Vec<u8>, width: usize) -> Self {
        bytes.clear();
        Self { bytes, width, column: 0 }
    }

    #[inline]
    pub fn write(
        &mut self,
        index: usize,
        column: &mut ColumnSummary,
        partials: &mut Partials<'_, '_>,
    ) -> Result<()> {
        let Running { sum, min, max, scale } = column.running;
        match column.count {
            0 => {}
            1 if min <= max => self.item(index, Item::One, scale, [sum]),
            count => self.item(index, Item::Totals, scale, [count.into(), sum, min, max]),
        }
        if column.missing > 0 {
            self.item(index, Item::Missing, 0, [column.missing.into()]);
        }
        let Some(more) = &mut column.more else { return Ok(()) };
        for (scale, low, carries) in more.squares.sums() {
            self.item(index, Item::Squares, scale, [low.cast_signed(), carries.into()]);
        }
        for (scale, list) in more.values.numbers.lists() {
            list.compact_if_repetitive();
            for piece in list.singles.chunks(PIECE) {
                self.item(index, Item::Singles, scale, [piece.len() as i128]);
                self.bytes.extend(piece.iter().flat_map(|units| units.to_le_bytes()));
                self.send_if(piece.len() == PIECE, partials)?;
            }
            for piece in list.counted.chunks(PIECE) {
                self.item(index, Item::Counted, scale, [piece.len() as i128]);
                piece.iter().for_each(|&(units, count)| self.words([units.into(), count.into()]));
                self.send_if(piece.len() == PIECE, partials)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn finish(mut self, partials: &mut Partials<'_, '_>) -> Result<()> {
        self.send_if(!self.bytes.is_empty(), partials)
    }

    #[inline]
    fn send_if(&mut self, wanted: bool, partials: &mut Partials<'_, '_>) -> Result<()> {
        if wanted {
            partials.write(Key(padded(self.bytes)))?;
            self.bytes.clear();
            self.column = 0;
        }
        Ok(())
    }

    #[inline(always)]
    fn item<const N: usize>(&mut self, column: usize, item: Item, scale: u8, words: [i128; N]) {
        if self.bytes.is_empty() {
            self.bytes.push(MARK);
            self.words([self.width as i128]);
        }
        if std::mem::replace(&mut self.column, column) != column {
            self.bytes.push((Item::Column as u8) << SCALE_BITS);
            self.words([column as i128]);
        }
        self.bytes.push((item as u8) << SCALE_BITS | scale);
        self.words(words);
    }

    #[inline(always)]
    fn words<const N: usize>(&mut self, words: [i128; N]) {
        for word in words {
            // The sign goes to the lowest bit, so that small negative numbers are short too.
            let zigzag = (word << 1 ^ word >> 127).cast_unsigned();
            let (len, start) = (16 - zigzag.leading_zeros() as usize / 8, self.bytes.len() + 1);
            self.bytes.push(len as u8);
            self.bytes.extend_from_slice(&zigzag.to_le_bytes());
            self.bytes.truncate(start + len);
        }
    }
}

/// What is left of a packed partial.
pub(super) struct Unpacker<'a>(Text<'a>);

impl<'a> Unpacker<'a> {
    /// The partial and its number of columns, if `value` is a packed one.
    #[inline]
    pub fn open(value: Text<'a>) -> Option<(Self, usize)> {
        let mut reader =
            (value.first() == Some(&MARK)).then(|| Self(value.slice(1..value.len())))?;
        let width = reader.word() as usize;
        Some((reader, width))
    }

    #[inline]
    pub fn merge_into(mut self, columns: &mut [ColumnSummary]) {
        let mut index = 0;
        while !self.0.is_empty() {
            let first = self.take(1)[0];
            let (scale, column) = (first & ((1 << SCALE_BITS) - 1), &mut columns[index]);
            match ITEMS[usize::from(first >> SCALE_BITS)] {
                Item::Column => index = self.word() as usize,
                Item::One => {
                    let units = self.word();
                    column.count += 1;
                    column.merge_running(Running { sum: units, min: units, max: units, scale });
                }
                Item::Totals => {
                    column.count += self.word() as u64;
                    let (sum, min, max) = (self.word(), self.word(), self.word());
                    column.merge_running(Running { sum, min, max, scale });
                }
                Item::Missing => column.missing += self.word() as u64,
                Item::Squares => {
                    column.more().squares.add_sum(
                        scale,
                        self.word().cast_unsigned(),
                        self.word() as u64,
                    );
                }
                Item::Singles => {
                    let count = self.word() as usize;
                    let singles = self.take(8 * count).as_bytes().as_chunks().0.iter();
                    column
                        .more()
                        .values
                        .numbers
                        .add_singles(scale, singles.map(|&bytes| i64::from_le_bytes(bytes)));
                }
                Item::Counted => {
                    for _ in 0..self.word() {
                        let number = Number::Small(Small { units: self.word() as i64, scale });
                        column.more().values.numbers.add(&number, self.word() as u64);
                    }
                }
            }
        }
    }

    #[inline]
    fn take(&mut self, len: usize) -> Text<'a> {
        let taken = self.0.slice(0..len);
        self.0 = self.0.slice(len..self.0.len());
        taken
    }

    #[inline(always)]
    fn word(&mut self) -> i128 {
        let len = self.take(1)[0];
        let zigzag = self.take(len.into()).head();
        (zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed()
    }
}
