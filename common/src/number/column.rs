//! Reading the plain numbers of a whole column.

use super::{NumberFormat, Small};
use crate::text::Texts;

/// The plain numbers of a batch's column. A row that has none has the scale [`Self::NONE`].
#[derive(Clone, Default)]
pub struct NumberColumn {
    /// Each row's [`Small::units`], or 0.
    pub units: Vec<i64>,
    /// Each row's [`Small::scale`].
    pub scales: Vec<u8>,
    /// False if no number was written with a leading zero, as codes are.
    pub may_have_codes: bool,
}

impl NumberColumn {
    /// The scale of a row that has no plain number.
    pub const NONE: u8 = 0x80;

    /// Holds each of `texts` that is a number of the short and simple kind.
    pub fn read(&mut self, texts: Texts<'_>, format: &NumberFormat) {
        self.units.resize(texts.spans.len(), 0);
        self.scales.resize(texts.spans.len(), 0);
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = crate::simd::level().as_avx2().filter(|_| format.null.is_empty()) {
            return lanes::read(avx2, self, texts, format);
        }
        self.may_have_codes = true;
        let slots = self.units.iter_mut().zip(&mut self.scales);
        for (text, (units, scale)) in texts.iter().zip(slots) {
            (*units, *scale) = slot(format.parse_plain(text));
        }
    }

    /// The number of one row.
    #[inline]
    pub fn get(&self, row: usize) -> Option<Small> {
        Some(Small { units: self.units[row], scale: self.scales[row] })
            .filter(|small| small.scale != Self::NONE)
    }

    /// The rows that have no plain number.
    pub fn gaps(&self) -> impl Iterator<Item = usize> {
        memchr::memchr_iter(Self::NONE, &self.scales)
    }
}

#[inline]
fn slot(number: Option<Small>) -> (i64, u8) {
    number.map_or((0, NumberColumn::NONE), |small| (small.units, small.scale))
}

/// Numbers of up to 16 characters, each in one vector and with no branch on its length.
#[cfg(target_arch = "x86_64")]
mod lanes {
    use std::arch::x86_64::*;

    use fearless_simd::{prelude::*, u8x16};

    use super::{NumberColumn, NumberFormat, slot};
    use crate::Text;
    use crate::text::Texts;

    /// By a number's length and the position of its point, or its length again if it has none: the
    /// shuffle that moves its digits to the vector's end, with zeros before them.
    static ALIGN: [[[u8; 16]; 17]; 17] = {
        const ZERO: u8 = 0x80;
        let mut shuffles = [[[ZERO; 16]; 17]; 17];
        let mut index = 0;
        while index < 17 * 17 {
            let (len, point) = (index / 17, index % 17);
            let (mut from, mut to) = (len, 16);
            while from > 0 {
                from -= 1;
                if from != point {
                    to -= 1;
                    shuffles[len][point][to] = from as u8;
                }
            }
            index += 1;
        }
        shuffles
    };

    fearless_simd::kernel!(
        pub fn read(
            avx2: Avx2,
            column: &mut NumberColumn,
            texts: Texts<'_>,
            format: &NumberFormat,
        ) {
            let vector = |bytes: &[u8; 16]| __m128i::from(u8x16::from_slice(avx2, bytes));
            let (zero, nine) = (_mm_set1_epi8(b'0'.cast_signed()), _mm_set1_epi8(9));
            let mark = _mm_set1_epi8(format.point().cast_signed());
            let mut may_have_codes = false;
            let mut quick = |[start, end]: [u32; 2]| {
                let room: &[u8; 17] = texts.buffer.get(start as usize..)?.first_chunk()?;
                let sign = usize::from(room[0] == b'-');
                let len = ((end - start) as usize).wrapping_sub(sign);
                let (shuffles, bytes) = (ALIGN.get(len)?, vector(room[sign..].first_chunk()?));
                let marks = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, mark)) | 1 << len;
                let point = marks.trailing_zeros() as usize;
                let digits =
                    _mm_shuffle_epi8(_mm_sub_epi8(bytes, zero), vector(shuffles.get(point)?));
                let above_nine = _mm_subs_epu8(digits, nine);
                if _mm_testz_si128(above_nine, above_nine) == 0 || len <= usize::from(point < len) {
                    return None;
                }
                may_have_codes |= (room[0] == b'0') & (point > 1);
                let pairs = _mm_maddubs_epi16(digits, _mm_set1_epi16(1 << 8 | 10));
                let fours = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
                let eights = _mm_madd_epi16(
                    _mm_packus_epi32(fours, fours),
                    _mm_set1_epi32(1 << 16 | 10_000),
                );
                let halves = _mm_cvtsi128_si64(eights);
                let size = (halves & 0xffff_ffff) * 100_000_000 + (halves >> 32);
                let units = std::hint::select_unpredictable(sign == 1, -size, size);
                Some((units, len.saturating_sub(point + 1) as u8))
            };
            let mut has_others = false;
            let slots = column.units.iter_mut().zip(&mut column.scales);
            for (&span, (units, scale)) in texts.spans.iter().zip(slots) {
                (*units, *scale) = match quick(span) {
                    Some(found) => found,
                    None => {
                        let text = Text::within(texts.buffer, span[0] as usize..span[1] as usize);
                        has_others |= text.first() == Some(&b'0');
                        plainly(text, format)
                    }
                };
            }
            column.may_have_codes = may_have_codes || has_others;
        }
    );

    #[cold]
    fn plainly(text: Text<'_>, format: &NumberFormat) -> (i64, u8) {
        slot(format.parse_plain(text))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_column_reads_as_its_fields_do_one_by_one(
            picks in prop::collection::vec(prop::collection::vec(0..60usize, 0..20), 0..40),
            decimal_comma: bool,
        ) {
            let (mut buffer, mut spans) = (Vec::new(), Vec::new());
            for field in picks {
                let start = buffer.len() as u32;
                buffer.extend(field.iter().enumerate().map(|(at, &pick)| match pick {
                    ..10 if at == 0 => b'-',
                    ..50 => b'0' + pick as u8 % 10,
                    _ => b"...,,-+/:\xb0"[pick - 50],
                }));
                spans.push([start, buffer.len() as u32]);
            }
            let texts = Texts { buffer: &buffer, spans: &spans };
            let format = NumberFormat { decimal_comma, ..NumberFormat::default() };
            let expected: Vec<_> = texts.iter().map(|text| slot(format.parse_plain(text))).collect();
            crate::simd::testing::on_every_level(|| {
                let mut column = NumberColumn::default();
                column.read(texts, &format);
                let is_code = |text: crate::Text<'_>| matches!(*text, [b'0', b'0'..=b'9', ..]);
                assert!(column.may_have_codes || !texts.iter().any(is_code));
                assert_eq!(column.units.into_iter().zip(column.scales).collect::<Vec<_>>(), expected);
            });
        }
    }
}
