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
            let is_long = |&[start, end]: &[u32; 2]| end - start > quads::LONGEST;
            return match texts.spans.iter().fold(false, |found, span| found | is_long(span)) {
                true => lanes::read(avx2, self, texts, format),
                false => quads::read(avx2, self, texts, format),
            };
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

    /// The scale of all rows, if they have plain numbers of one.
    #[inline]
    pub fn one_scale(&self) -> Option<u8> {
        let first = *self.scales.first().filter(|&&scale| scale != Self::NONE)?;
        (self.scales.iter().fold(0, |odd, scale| odd | (scale ^ first)) == 0).then_some(first)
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

#[cfg(target_arch = "x86_64")]
#[cold]
fn plainly(text: crate::Text<'_>, format: &NumberFormat) -> (i64, u8) {
    slot(format.parse_plain(text))
}

/// Numbers of up to 16 characters, each in one vector and with no branch on its length.
#[cfg(target_arch = "x86_64")]
mod lanes {
    use std::arch::x86_64::*;

    use fearless_simd::{prelude::*, u8x16};

    use super::{NumberColumn, NumberFormat, plainly};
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
}

/// Numbers of up to 8 characters, four in one vector. Each has a word, its first character lowest.
#[cfg(target_arch = "x86_64")]
mod quads {
    use std::arch::x86_64::*;

    use fearless_simd::{i64x4, prelude::*, u32x8};

    use super::{NumberColumn, NumberFormat, plainly};
    use crate::text::Texts;

    pub const LONGEST: u32 = 8;

    fearless_simd::kernel!(
        pub fn read(
            avx2: Avx2,
            column: &mut NumberColumn,
            texts: Texts<'_>,
            format: &NumberFormat,
        ) {
            let (bytes, words) = (|byte: u8| _mm256_set1_epi8(byte as i8), _mm256_set1_epi64x);
            let (zeros, point) = (_mm256_setzero_si256(), format.point());
            let starts_with = |text, byte: u8| {
                _mm256_cmpeq_epi64(_mm256_and_si256(text, words(0xff)), words(byte.into()))
            };
            let mut codes = zeros;
            // The units, the scales, and a bit for each text that is no such number.
            let mut quick = |spans: &[[u32; 2]; 4]| {
                let word = |lane: usize| {
                    let word = texts.buffer.get(spans[lane][0] as usize..)?.first_chunk()?;
                    Some(i64::from_le_bytes(*word))
                };
                let text = _mm256_set_epi64x(word(3)?, word(2)?, word(1)?, word(0)?);
                let spans = __m256i::from(u32x8::from_slice(avx2, spans.as_flattened()));
                let len = _mm256_srli_epi64::<32>(_mm256_sub_epi32(
                    spans,
                    _mm256_slli_epi64::<32>(spans),
                ));
                let is_fraction = starts_with(_mm256_srli_epi64::<8>(text), point);
                let may_be_code =
                    _mm256_andnot_si256(is_fraction, _mm256_cmpgt_epi64(len, words(1)));
                codes =
                    _mm256_or_si256(codes, _mm256_and_si256(may_be_code, starts_with(text, b'0')));

                // A sign becomes a zero, and the digits move to the word's top with zeros below.
                let is_negative = starts_with(text, b'-');
                let sign = _mm256_and_si256(is_negative, words((b'-' ^ b'0').into()));
                let digits = _mm256_xor_si256(_mm256_xor_si256(text, sign), bytes(b'0'));
                let room = _mm256_sub_epi64(words(64), _mm256_slli_epi64::<3>(len));
                let digits = _mm256_sllv_epi64(digits, room);

                // The digits before the first point move up into its place.
                let points = _mm256_cmpeq_epi8(digits, bytes(point ^ b'0'));
                let is_whole = _mm256_cmpeq_epi64(points, zeros);
                let through_point = _mm256_xor_si256(points, _mm256_sub_epi64(points, words(1)));
                let decimals = _mm256_cmpeq_epi8(through_point, zeros);
                let staying = _mm256_or_si256(decimals, is_whole);
                let digits = _mm256_blendv_epi8(_mm256_slli_epi64::<8>(digits), digits, staying);
                let scales = _mm256_sad_epu8(_mm256_and_si256(decimals, bytes(1)), zeros);

                // One more than the number of digits, as a truth is -1.
                let count = _mm256_sub_epi64(_mm256_add_epi64(len, is_negative), is_whole);
                let are_digits = _mm256_cmpeq_epi64(_mm256_subs_epu8(digits, bytes(9)), zeros);
                let is_number = _mm256_and_si256(are_digits, _mm256_cmpgt_epi64(count, words(1)));

                let pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
                let fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
                let high = _mm256_mul_epu32(fours, words(10_000));
                let size = _mm256_add_epi64(high, _mm256_srli_epi64::<32>(fours));
                let units = _mm256_sub_epi64(_mm256_xor_si256(size, is_negative), is_negative);
                let [units, scales] = [units, scales].map(|it| *i64x4::simd_from(avx2, it));
                Some((units, scales, 0b1111 ^ _mm256_movemask_pd(_mm256_castsi256_pd(is_number))))
            };
            let mut has_others = false;
            let mut other = |row: usize| {
                has_others |= matches!(*texts.get(row), [b'0', b'0'..=b'9', ..]);
                plainly(texts.get(row), format)
            };
            let (quads, _) = texts.spans.as_chunks();
            let slots =
                column.units.as_chunks_mut().0.iter_mut().zip(column.scales.as_chunks_mut().0);
            for (number, (spans, (units, scales))) in quads.iter().zip(slots).enumerate() {
                let found = quick(spans).unwrap_or(([0; 4], [0; 4], 0b1111));
                (*units, *scales) = (found.0, found.1.map(|scale| scale as u8));
                let mut others = found.2;
                while others != 0 {
                    let lane = others.trailing_zeros() as usize;
                    (units[lane], scales[lane]) = other(4 * number + lane);
                    others &= others - 1;
                }
            }
            for row in 4 * quads.len()..texts.spans.len() {
                (column.units[row], column.scales[row]) = other(row);
            }
            column.may_have_codes = has_others || _mm256_testz_si256(codes, codes) == 0;
        }
    );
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
            longest in prop::sample::select(&[3, 8, 20]),
        ) {
            let (mut buffer, mut spans) = (Vec::new(), Vec::new());
            for field in picks {
                let start = buffer.len() as u32;
                buffer.extend(field.iter().take(longest).enumerate().map(|(at, &pick)| match pick {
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
