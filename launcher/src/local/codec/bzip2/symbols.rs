//! A block's Huffman codes. Each stands for a place in a list of bytes, whose byte then moves to the
//! front, or for a digit in the length of a run of the front byte.

use std::io::{self, Read};

use super::bits::{Bits, word_at};
use super::damaged;

/// The most bytes in a block.
const LONGEST_BLOCK: usize = 900_000;
/// How many symbols in a row have one table.
const GROUP: usize = 50;
/// The most bits in a code, and those in a code that takes one look-up.
const LONGEST_CODE: usize = 20;
const QUICK: usize = 10;
/// How many bytes at the front of the list are kept in one number.
const FRONT: usize = size_of::<u128>();

/// Replaces `sorted` with the bytes of the block whose tables come next.
pub fn read<R: Read>(bits: &mut Bits<R>, sorted: &mut Vec<u8>) -> io::Result<()> {
    let used = used_bytes(bits)?;
    let (end_of_block, table_count) = (used.len() + 1, bits.take(3)? as usize);
    let selectors = selectors(bits, table_count)?;
    let tables = (0..table_count).map(|_| HuffmanTable::read(bits, end_of_block + 1));
    let tables = tables.collect::<io::Result<Vec<_>>>()?;
    let (mut list, mut digit_place) = (MoveToFront::new(&used), 0);
    sorted.clear();
    for table in selectors.into_iter().map(|selector| &tables[usize::from(selector)]) {
        let first_bit = bits.position % 8;
        let (bytes, mut bit) = (bits.ahead()?, first_bit);
        for _ in 0..GROUP {
            let (symbol, length) = table.decode(word_at(bytes, bit))?;
            bit += length;
            if symbol == end_of_block {
                bits.position += bit - first_bit;
                return check_length(sorted.len());
            }
            // Symbols 0 and 1 are the digits 1 and 2, the lowest first. Runs come and go too often
            // for a branch, so a digit is a move of the front byte that is written several times.
            let is_digit = symbol < 2;
            let count = std::hint::select_unpredictable(is_digit, (symbol + 1) << digit_place, 1);
            digit_place = std::hint::select_unpredictable(is_digit, digit_place + 1, 0);
            let (byte, end) = (list.move_to_front(symbol.saturating_sub(1)), sorted.len() + count);
            if count <= FRONT {
                sorted.extend_from_slice(&[byte; FRONT]);
                sorted.truncate(end);
            } else {
                check_length(end)?;
                sorted.resize(end, byte);
            }
        }
        bits.position += bit - first_bit;
        check_length(sorted.len())?;
    }
    Err(damaged("a block has no end"))
}

fn check_length(length: usize) -> io::Result<()> {
    if length <= LONGEST_BLOCK { Ok(()) } else { Err(damaged("a block is too long")) }
}

/// The bytes that the block has: a bit for each sixteen, and then one for each of those.
fn used_bytes<R: Read>(bits: &mut Bits<R>) -> io::Result<Vec<u8>> {
    let set = |flags: u64| (0..16).filter(move |at| flags & (0x8000 >> at) != 0);
    let mut used = Vec::new();
    for high in set(bits.take(16)?) {
        used.extend(set(bits.take(16)?).map(|low: u8| 16 * high + low));
    }
    if used.is_empty() { Err(damaged("a block has no bytes")) } else { Ok(used) }
}

/// The table of each group, which is given by its place in another such list, in unary.
fn selectors<R: Read>(bits: &mut Bits<R>, table_count: usize) -> io::Result<Vec<u8>> {
    let mut list = MoveToFront::new(&[0, 1, 2, 3, 4, 5, 6]);
    let count = bits.take(15)?;
    let selector = |_| {
        let place = (bits.peek(8)? as u8).leading_ones() as usize;
        bits.position += place + 1;
        let is_known = place < table_count;
        is_known.then(|| list.move_to_front(place)).ok_or_else(|| damaged("a table is missing"))
    };
    (0..count).map(selector).collect()
}

/// A list whose last used byte comes first.
struct MoveToFront {
    /// The first bytes, from the lowest up. Their places in `bytes` are out of date.
    front: u128,
    bytes: [u8; 256],
}

impl MoveToFront {
    fn new(first: &[u8]) -> Self {
        let mut bytes = [0; 256];
        bytes[..first.len()].copy_from_slice(first);
        Self { front: Self::front_of(&bytes), bytes }
    }

    #[inline(always)]
    fn front_of(bytes: &[u8; 256]) -> u128 {
        u128::from_le_bytes(*bytes.first_chunk().expect("the list is longer"))
    }

    #[inline(always)]
    fn move_to_front(&mut self, place: usize) -> u8 {
        if place >= FRONT {
            let byte = self.bytes[place];
            self.bytes[FRONT - 1] = (self.front >> (8 * (FRONT - 1))) as u8;
            self.bytes.copy_within(FRONT - 1..place, FRONT);
            self.front = self.front << 8 | u128::from(byte);
            return byte;
        }
        const MOVED: [u128; FRONT] = {
            let (mut masks, mut place) = ([0; FRONT], 0);
            while place < FRONT {
                masks[place] = u128::MAX >> (8 * (FRONT - 1 - place));
                place += 1;
            }
            masks
        };
        let (byte, moved) = ((self.front >> (8 * place)) as u8, MOVED[place]);
        self.front = self.front & !moved | (self.front << 8) & moved | u128::from(byte);
        byte
    }
}

/// A canonical Huffman code.
struct HuffmanTable {
    /// The length and the symbol of each short code, by the bits that start with it. Else zeros.
    quick: [[u16; 2]; 1 << QUICK],
    /// The same for each long code, after that code filled up with zeros. They ascend.
    long: Vec<(usize, [u16; 2])>,
    /// Where the codes end, filled up likewise.
    end: usize,
}

impl HuffmanTable {
    /// Reads the lengths of the codes, each as steps up or down from the last.
    fn read<R: Read>(bits: &mut Bits<R>, symbols: usize) -> io::Result<Self> {
        let (mut codes, mut length) = (Vec::with_capacity(symbols), bits.take(5)? as u16);
        while codes.len() < symbols {
            if !(1..=LONGEST_CODE).contains(&length.into()) {
                return Err(damaged("a code has an impossible length"));
            }
            match bits.take(1)? {
                0 => codes.push([length, codes.len() as u16]),
                _ => length = length + 1 - 2 * bits.take(1)? as u16,
            }
        }
        codes.sort_unstable();
        let mut table = Self { quick: [[0; 2]; _], long: Vec::new(), end: 0 };
        // A table that no group uses may have more codes than there is room for.
        for code @ [length, _] in codes {
            let start = table.end;
            table.end =
                (start + (1 << (LONGEST_CODE - usize::from(length)))).min(1 << LONGEST_CODE);
            let [first, last] = [start, table.end].map(|code| code >> (LONGEST_CODE - QUICK));
            match usize::from(length) {
                ..=QUICK => table.quick[first..last].fill(code),
                _ => table.long.push((start, code)),
            }
        }
        Ok(table)
    }

    /// The symbol whose code `word` starts with, and that code's length.
    #[inline(always)]
    fn decode(&self, word: u64) -> io::Result<(usize, usize)> {
        let [length, symbol] = match self.quick[(word >> (64 - QUICK)) as usize] {
            [0, _] => self.decode_long((word >> (64 - LONGEST_CODE)) as usize)?,
            short => short,
        };
        Ok((symbol.into(), length.into()))
    }

    #[cold]
    fn decode_long(&self, code: usize) -> io::Result<[u16; 2]> {
        let earlier = &self.long[..self.long.partition_point(|&(start, _)| start <= code)];
        let found = earlier.last().filter(|_| code < self.end);
        found.map(|&(_, code)| code).ok_or_else(|| damaged("a code stands for nothing"))
    }
}
