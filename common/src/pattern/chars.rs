//! A character class, as tables to test UTF-8 against.

use std::cmp::Reverse;

use regex_syntax::hir::Class;

use crate::simd::ByteRanges;

pub(super) type ByteSet = [bool; 256];

#[derive(Clone)]
pub(super) struct Chars {
    /// Members of one byte.
    pub single: ByteSet,
    /// Most of those, to be passed many at a time. A narrow class has short runs, and goes without.
    widest: Option<ByteRanges>,
    /// The first bytes of longer members.
    pub leads: ByteSet,
    /// A bit for each member below U+10000.
    basic_plane: [u64; 1024],
    ranges: Vec<(char, char)>,
}

impl Chars {
    pub fn new(class: &Class) -> Self {
        let mut chars = Self {
            single: [false; _],
            widest: None,
            leads: [false; _],
            basic_plane: [0; _],
            ranges: Vec::new(),
        };
        match class {
            Class::Bytes(class) => {
                for range in class.iter() {
                    chars.single[range.start().into()..=range.end().into()].fill(true);
                }
            }
            Class::Unicode(class) => {
                class.iter().for_each(|range| chars.add(range.start(), range.end()))
            }
        }
        chars.find_widest();
        chars
    }

    /// Drops the members that start with one of `bytes`.
    pub fn exclude(&mut self, bytes: &ByteSet) {
        for byte in (0..256).filter(|&byte| bytes[byte]) {
            (self.single[byte], self.leads[byte]) = (false, false);
        }
        self.find_widest();
    }

    fn find_widest(&mut self) {
        let ranges = ascii_ranges(&self.single);
        self.widest = (ranges[0][1] >= 16).then(|| ByteRanges::new([ranges[0], ranges[1]]));
    }

    fn add(&mut self, first: char, last: char) {
        let lead = |c: char| usize::from(c.encode_utf8(&mut [0; 4]).as_bytes()[0]);
        if first.is_ascii() {
            self.single[first as usize..=(last as usize).min(0x7f)].fill(true);
        }
        if !last.is_ascii() {
            self.leads[lead(first.max('\u{80}'))..=lead(last)].fill(true);
        }
        let (low, high) = (first as usize, last as usize);
        for (word, start) in
            self.basic_plane.iter_mut().zip((0..).step_by(64)).take(high / 64 + 1).skip(low / 64)
        {
            *word |= u64::MAX << low.saturating_sub(start)
                & u64::MAX >> (start + 63).saturating_sub(high);
        }
        self.ranges.push((first, last));
    }

    /// Whether the code point below U+10000 is a member.
    #[inline]
    pub fn has(&self, code: usize) -> bool {
        self.basic_plane[code / 64 % 1024] >> (code % 64) & 1 == 1
    }

    /// The length of the member at `at`, or 0.
    #[inline]
    fn width_at(&self, text: &[u8], at: usize) -> usize {
        let code = |high: usize, byte: u8| high << 6 | usize::from(byte & 0x3f);
        match text[at..] {
            [byte, ..] if self.single[usize::from(byte)] => 1,
            [byte, ..] if !self.leads[usize::from(byte)] => 0,
            [a @ 0xc2..=0xdf, b @ 0x80..=0xbf, ..] => {
                2 * usize::from(self.has(code((a & 0x1f).into(), b)))
            }
            // E0 and ED also start overlong forms and surrogates, which the decoder tells apart.
            [a @ (0xe1..=0xec | 0xee | 0xef), b @ 0x80..=0xbf, c @ 0x80..=0xbf, ..] => {
                3 * usize::from(self.has(code(code((a & 0x0f).into(), b), c)))
            }
            ref rest => self.width_by_decoding(rest),
        }
    }

    fn width_by_decoding(&self, text: &[u8]) -> usize {
        let (Some(c), width) = bstr::decode_utf8(text) else { return 0 };
        let is_member = if c <= '\u{ffff}' {
            self.has(c as usize)
        } else {
            self.ranges
                .get(self.ranges.partition_point(|&(_, last)| last < c))
                .is_some_and(|&(first, _)| first <= c)
        };
        if is_member { width } else { 0 }
    }

    /// The number of members of one byte that `text` starts with, up to `max`.
    #[inline]
    fn singles(&self, text: &[u8], max: usize) -> usize {
        let mut count = 0;
        while let Some(widest) = &self.widest
            && let Some(part) = text[count..].first_chunk()
        {
            let leading = widest.leading(part);
            count = max.min(count + leading);
            if leading < part.len() || count == max {
                break;
            }
        }
        let others = text[count..].iter().take(max - count);
        count + others.take_while(|&&byte| self.single[usize::from(byte)]).count()
    }

    /// The end of the longest run of `min` to `max` members at `at`; or how far a shorter one got.
    #[inline(always)]
    pub fn run(&self, text: &[u8], mut at: usize, min: usize, max: usize) -> Result<usize, usize> {
        let mut count = match text[at..] {
            ref rest @ [first, ..] if self.single[usize::from(first)] => self.singles(rest, max),
            _ => 0,
        };
        at += count;
        while count < max {
            match self.width_at(text, at) {
                0 => break,
                width => (at, count) = (at + width, count + 1),
            }
        }
        if count >= min { Ok(at) } else { Err(at) }
    }
}

/// The ASCII members of `set` as ranges, each a first byte and a length, the widest first. There are
/// at least two, which may be empty.
fn ascii_ranges(set: &ByteSet) -> Vec<[u8; 2]> {
    let (mut ranges, mut first) = (vec![[0; 2]; 2], 0);
    for members in set[..0x80].split(|is_member| !is_member) {
        ranges.push([first, members.len() as u8]);
        first += members.len() as u8 + 1;
    }
    ranges.sort_by_key(|&[_, len]| Reverse(len));
    ranges
}

/// All of `set`, if it is ASCII and two ranges hold it. One with small letters is met too soon in
/// most text to pay for a search.
pub(super) fn as_ranges(set: &ByteSet) -> Option<ByteRanges> {
    let ranges = ascii_ranges(set);
    let members = set.iter().filter(|&&is_member| is_member).count();
    (members == usize::from(ranges[0][1] + ranges[1][1]) && !set[usize::from(b'e')])
        .then(|| ByteRanges::new([ranges[0], ranges[1]]))
}
