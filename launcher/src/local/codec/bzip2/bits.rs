//! A file as bits, the highest of each byte first.

use std::io::{self, Read};

use super::damaged;
use super::marks::{self, BLOCK, MARK};

/// How many bytes are read at a time.
const STEP: usize = 64 << 10;
/// More bytes than any block has.
const MOST_HELD: usize = 8 << 20;
/// How many bytes [`Bits::ahead`] shows.
pub const AHEAD: usize = 144;

pub struct Bits<R> {
    /// `None` once it has ended.
    stored: Option<R>,
    /// The bytes from `offset` on. At the file's end, zeros follow the first `filled`.
    held: Vec<u8>,
    filled: usize,
    offset: u64,
    /// The next bit of `held`.
    pub position: usize,
}

impl<R: Read> Bits<R> {
    /// `stored` is a file from its byte `offset` on.
    pub fn new(stored: R, offset: u64) -> Self {
        Self { stored: Some(stored), held: Vec::new(), filled: 0, offset, position: 0 }
    }

    pub fn held(&self) -> &[u8] {
        &self.held
    }

    pub fn byte_in_file(&self) -> u64 {
        self.offset + (self.position / 8) as u64
    }

    /// May drop the bytes that have been read, which changes all positions.
    pub fn forget(&mut self) {
        let read = self.position / 8;
        if read > self.held.len() / 2 {
            self.held.drain(..read);
            self.offset += read as u64;
            (self.filled, self.position) = (self.filled - read, self.position % 8);
        }
    }

    /// The bytes from that of the next bit on, with zeros past the file's end.
    #[inline]
    pub fn ahead(&mut self) -> io::Result<&[u8; AHEAD]> {
        if self.position / 8 + AHEAD > self.held.len() {
            self.hold_more()?;
        }
        Ok(self.held[self.position / 8..].first_chunk().expect("so many are held"))
    }

    #[cold]
    fn hold_more(&mut self) -> io::Result<()> {
        let Some(stored) = &mut self.stored else { return Err(cut_short()) };
        if self.held.len() > MOST_HELD {
            return Err(damaged("a block has no end"));
        }
        let count = stored.take(STEP as u64).read_to_end(&mut self.held)?;
        self.filled += count;
        if count < STEP {
            self.stored = None;
            self.held.resize(self.filled + AHEAD, 0);
        }
        Ok(())
    }

    pub fn is_at_end(&mut self) -> io::Result<bool> {
        self.ahead()?;
        Ok(self.position == 8 * self.filled)
    }

    /// The number in the next `count` bits, of which there are 56 at most.
    #[inline]
    pub fn peek(&mut self, count: usize) -> io::Result<u64> {
        let bit = self.position % 8;
        let number = word_at(self.ahead()?, bit) >> (64 - count);
        if self.position + count <= 8 * self.filled { Ok(number) } else { Err(cut_short()) }
    }

    /// The same, and moves past them.
    #[inline]
    pub fn take(&mut self, count: usize) -> io::Result<u64> {
        self.peek(count).inspect(|_| self.position += count)
    }

    /// Moves to the next mark of a block, and says whether one starts before the file's byte `end`.
    pub fn seek_block(&mut self, end: u64) -> io::Result<bool> {
        while self.byte_in_file() < end {
            self.forget();
            self.ahead()?;
            match marks::find(&self.held[..self.filled], self.position, &[BLOCK]) {
                Some(mark) => {
                    self.position = mark;
                    return Ok(self.byte_in_file() < end);
                }
                None if self.stored.is_none() => break,
                None => self.position = 8 * self.filled - (MARK - 1),
            }
        }
        Ok(false)
    }
}

/// The bits from `bit` on, of which the first 56 are true.
#[inline(always)]
pub fn word_at(bytes: &[u8; AHEAD], bit: usize) -> u64 {
    let word = bytes[bit / 8..].first_chunk().expect("the bit is not among the last");
    u64::from_be_bytes(*word) << (bit % 8)
}

fn cut_short() -> io::Error {
    damaged("it is cut short")
}
