//! Cuts bzip2 into its blocks, which start at any bit, and makes a stream of each.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::parallel::{Cutter, Unit};

/// The 48 bits that start a block, and those that end a stream. A checksum follows each.
const BLOCK: u64 = 0x3141_5926_5359;
const END: u64 = 0x1772_4538_5090;
const MARK: usize = 48;
const CHECKSUM: usize = 32;

/// For each mark and each bit that it may start at, the five bytes that it then fills.
static FINDERS: LazyLock<Vec<(u64, usize, Finder<'static>)>> = LazyLock::new(|| {
    let finder =
        |mark: u64, bit: usize| Finder::new(&(mark << (16 - bit)).to_be_bytes()[1..6]).into_owned();
    let all = |mark| (0..8).map(move |bit| (mark, bit, finder(mark, bit)));
    [BLOCK, END].into_iter().flat_map(all).collect()
});

#[derive(Default)]
pub struct Bzip2Blocks {
    /// `None` between two streams.
    stream: Option<Stream>,
}

#[derive(Clone, Copy)]
struct Stream {
    header: [u8; 4],
    /// The bit at which the next mark starts.
    next: usize,
    /// Of all blocks so far.
    checksum: u32,
}

impl Cutter for Bzip2Blocks {
    fn cut(&mut self, held: &[u8], _: bool) -> Option<Unit> {
        let Stream { header, next: start, checksum } = match (self.stream, held.first_chunk()) {
            (Some(stream), _) => stream,
            (None, Some(&header @ [b'B', b'Z', b'h', b'1'..=b'9'])) => {
                Stream { header, next: 8 * header.len(), checksum: 0 }
            }
            (None, _) => return None,
        };
        let stated = bits(held, start + MARK, CHECKSUM)?;
        match bits(held, start, MARK)? {
            BLOCK => {
                let end = next_mark(held, start + MARK)?;
                let checksum = checksum.rotate_left(1) ^ stated as u32;
                self.stream = Some(Stream { header, next: end % 8, checksum });
                let file = stream_of(header, &held[start / 8..], start % 8, end - start, stated);
                Some(Unit { file, length: end / 8 })
            }
            END if stated == u64::from(checksum) => {
                self.stream = None;
                Some(Unit { file: Vec::new(), length: (start + MARK + CHECKSUM).div_ceil(8) })
            }
            _ => None,
        }
    }
}

/// The number in the `count` bits from `start` on.
fn bits(bytes: &[u8], start: usize, count: usize) -> Option<u64> {
    let end = start + count;
    let bytes = bytes.get(start / 8..end.div_ceil(8))?;
    let word = bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    Some((word >> (end.next_multiple_of(8) - end)) & !(!0 << count))
}

/// The first bit from `from` on at which a mark starts. One that is there by chance makes two
/// blocks that fail their checksums.
fn next_mark(bytes: &[u8], from: usize) -> Option<usize> {
    FINDERS.iter().fold(None, |first, (mark, bit, finder)| {
        let before = &bytes[1..first.map_or(bytes.len(), |first: usize| first / 8 + 6)];
        let mut starts = finder.find_iter(before).map(|byte| 8 * byte + bit);
        let found = starts.find(|&start| start >= from && bits(bytes, start, MARK) == Some(*mark));
        found.into_iter().chain(first).min()
    })
}

/// A stream of the one block that takes `length` bits of `bytes`, after the first `skipped`.
fn stream_of(header: [u8; 4], bytes: &[u8], skipped: usize, length: usize, sum: u64) -> Vec<u8> {
    let (whole, odd) = (length / 8, length % 8);
    let shifted = |pair: &[u8]| (u16::from_be_bytes([pair[0], pair[1]]) >> (8 - skipped)) as u8;
    let mut stream = header.to_vec();
    stream.extend(bytes[..whole + 2].windows(2).map(shifted));
    let last = stream.pop().map_or(0, |last| u128::from(last) >> (8 - odd));
    let tail = (last << MARK | u128::from(END)) << CHECKSUM | u128::from(sum);
    let tail_length = odd + MARK + CHECKSUM;
    stream.extend(&(tail << (128 - tail_length)).to_be_bytes()[..tail_length.div_ceil(8)]);
    stream
}
