//! Reads bzip2, a block at a time and from any block on.
//!
//! The `bzip2` crate cannot say where a block starts, which Hadoop's splits go by, and it waits for
//! memory at every byte. A block is undone in three stages:
//!
//! | File | From | To |
//! |---|---|---|
//! | `symbols` | Huffman codes of places in a move-to-front list | The last bytes of the sorted rotations |
//! | `unsort` | Those | The text, with its runs counted |
//! | `runs` | That | The text, and its checksum |

mod bits;
pub mod marks;
mod runs;
mod share;
mod symbols;
mod unsort;

use std::io::{self, Cursor, Read};

use ::bzip2::bufread::BzDecoder;

use self::bits::Bits;
use self::marks::{BLOCK, CHECKSUM, END, MARK};
use self::runs::RunExpander;
pub use self::share::lines_of_split;
use self::unsort::Unsorter;

/// Reads one stream after another. No read has bytes of two blocks.
pub struct Bzip2Reader<R> {
    bits: Bits<R>,
    state: StreamState,
    /// The byte of the file in which the block at hand starts.
    block_start: u64,
    /// What is unread of that block: in `runs`, unless it is randomised.
    runs: RunExpander,
    randomised: Option<BzDecoder<Cursor<Vec<u8>>>>,
    /// Room to work in.
    sorted: Vec<u8>,
    unsorter: Unsorter,
}

enum StreamState {
    Start,
    /// With the checksum of the stream's blocks so far, if all have been read.
    InStream(Option<u32>),
    BetweenStreams,
}

impl<R: Read> Bzip2Reader<R> {
    pub fn new(stored: R) -> Self {
        Self::at(Bits::new(stored, 0), StreamState::Start)
    }

    fn at(bits: Bits<R>, state: StreamState) -> Self {
        let (runs, sorted, unsorter) = Default::default();
        Self { bits, state, block_start: 0, runs, randomised: None, sorted, unsorter }
    }

    /// Reads from the first block that starts before the byte `end`, if there is one. `stored` is a
    /// file from its byte `start` on.
    ///
    /// A mark may be there by chance, so one that starts no block is passed over. If that is damage,
    /// the reader of the block before it will tell.
    fn from_within(stored: R, start: u64, end: u64) -> io::Result<Option<Self>> {
        let mut reader = Self::at(Bits::new(stored, start), StreamState::InStream(None));
        while reader.bits.seek_block(end)? {
            let after_mark = reader.bits.position + MARK;
            match reader.read_block() {
                Ok(()) => return Ok(Some(reader)),
                Err(error) if error.kind() != io::ErrorKind::InvalidData => return Err(error),
                Err(_) => reader.bits.position = after_mark,
            }
        }
        Ok(None)
    }

    /// Moves on to the next block, and says whether there was one.
    fn next_block(&mut self) -> io::Result<bool> {
        loop {
            self.bits.forget();
            match self.state {
                StreamState::BetweenStreams if self.bits.is_at_end()? => return Ok(false),
                StreamState::Start | StreamState::BetweenStreams => {
                    if !marks::is_header((self.bits.take(32)? as u32).to_be_bytes()) {
                        return Err(damaged("a stream has no header"));
                    }
                    self.state = StreamState::InStream(Some(0));
                }
                StreamState::InStream(checksum) if self.bits.peek(MARK)? == END => {
                    self.bits.position += MARK;
                    let stated = self.bits.take(CHECKSUM)? as u32;
                    if checksum.is_some_and(|checksum| checksum != stated) {
                        return Err(damaged("a stream's checksum does not fit"));
                    }
                    self.bits.position = self.bits.position.next_multiple_of(8);
                    self.state = StreamState::BetweenStreams;
                }
                StreamState::InStream(_) => return self.read_block().map(|()| true),
            }
        }
    }

    fn read_block(&mut self) -> io::Result<()> {
        let (start, bits) = (self.bits.position, &mut self.bits);
        self.block_start = bits.byte_in_file();
        if bits.take(MARK)? != BLOCK {
            return Err(damaged("a block has no mark"));
        }
        let (checksum, is_randomised) = (bits.take(CHECKSUM)? as u32, bits.take(1)? == 1);
        let origin = bits.take(24)? as usize;
        symbols::read(bits, &mut self.sorted)?;
        if origin >= self.sorted.len() || !matches!(bits.peek(MARK)?, BLOCK | END) {
            return Err(damaged("a block does not end where it should"));
        }
        if let StreamState::InStream(Some(all)) = &mut self.state {
            *all = marks::combined(*all, checksum);
        }
        // Of today's writers only Hadoop's still randomises, and only very repetitive text.
        self.randomised = is_randomised.then(|| {
            BzDecoder::new(Cursor::new(marks::stream_of(
                bits.held(),
                start..bits.position,
                checksum,
            )))
        });
        if !is_randomised {
            self.unsorter.unsort(&self.sorted, origin, self.runs.restart(checksum));
        }
        Ok(())
    }
}

impl<R: Read> Read for Bzip2Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = match &mut self.randomised {
                Some(decoder) => decoder.read(buffer)?,
                None => self.runs.read(buffer)?,
            };
            if count > 0 || buffer.is_empty() || !self.next_block()? {
                return Ok(count);
            }
        }
    }
}

fn damaged(cause: &str) -> io::Error {
    let message = format!("it is damaged or is not bzip2: {cause}; write or copy it again");
    io::Error::new(io::ErrorKind::InvalidData, message)
}
