//! The marks of blocks and of streams, which start at any bit.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

/// The 48 bits that start a block, and those that end a stream. A checksum follows each.
pub const BLOCK: u64 = 0x3141_5926_5359;
pub const END: u64 = 0x1772_4538_5090;
pub const MARK: usize = 48;
pub const CHECKSUM: usize = 32;

/// That of a stream whose blocks may have any size.
pub const HEADER: [u8; 4] = *b"BZh9";

/// For each mark and each bit that it may start at, the five bytes that it then fills.
static FINDERS: LazyLock<Vec<(u64, usize, Finder<'static>)>> = LazyLock::new(|| {
    let finder =
        |mark: u64, bit: usize| Finder::new(&(mark << (16 - bit)).to_be_bytes()[1..6]).into_owned();
    let all = |mark| (0..8).map(move |bit| (mark, bit, finder(mark, bit)));
    [BLOCK, END].into_iter().flat_map(all).collect()
});

pub fn is_header(bytes: [u8; 4]) -> bool {
    matches!(bytes, [b'B', b'Z', b'h', b'1'..=b'9'])
}

/// A stream's checksum after one more block.
pub fn combined(stream: u32, block: u32) -> u32 {
    stream.rotate_left(1) ^ block
}

/// The number in the `count` bits from `start` on.
pub fn number_at(bytes: &[u8], start: usize, count: usize) -> Option<u64> {
    let end = start + count;
    let bytes = bytes.get(start / 8..end.div_ceil(8))?;
    let word = bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    Some((word >> (end.next_multiple_of(8) - end)) & !(!0 << count))
}

/// The first bit from `from` on at which one of `marks` starts.
pub fn find(bytes: &[u8], from: usize, marks: &[u64]) -> Option<usize> {
    let finders = FINDERS.iter().filter(|(mark, ..)| marks.contains(mark));
    finders.fold(None, |first, (mark, bit, finder)| {
        let end = first.map_or(bytes.len(), |first: usize| first / 8 + 6);
        let searched = bytes.get(from / 8 + 1..end).unwrap_or_default();
        let mut starts = finder.find_iter(searched).map(|byte| 8 * (from / 8 + byte) + bit);
        let is_mark = |start| number_at(bytes, start, MARK) == Some(*mark);
        starts.find(|&start| start >= from && is_mark(start)).into_iter().chain(first).min()
    })
}

/// A stream of the one block that takes the `bits` of `bytes`, and that a mark follows.
pub fn stream_of(bytes: &[u8], bits: Range<usize>, checksum: u32) -> Vec<u8> {
    let (skipped, whole, odd) = (bits.start % 8, bits.len() / 8, bits.len() % 8);
    let shifted = |pair: &[u8]| (u16::from_be_bytes([pair[0], pair[1]]) >> (8 - skipped)) as u8;
    let mut stream = HEADER.to_vec();
    stream.extend(bytes[bits.start / 8..][..whole + 2].windows(2).map(shifted));
    let last = stream.pop().map_or(0, |last| u128::from(last) >> (8 - odd));
    let tail = (last << MARK | u128::from(END)) << CHECKSUM | u128::from(checksum);
    let tail_length = odd + MARK + CHECKSUM;
    stream.extend(&(tail << (128 - tail_length)).to_be_bytes()[..tail_length.div_ceil(8)]);
    stream
}
