//! Framings of snappy and lz4 that have no checksum and no mark at their end.
//!
//! In Hadoop's, a block has its unpacked size, and then chunks that each have their packed size.
//! In that of `lz4 -l`, such chunks follow a signature.

use std::io::{self, BufRead, Read};
use std::ops::Range;

pub fn block_too_large() -> io::Error {
    io::Error::other("it has a block that needs more --memory")
}

/// What a chunk is packed with, and whose framing it is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Packing {
    Snappy,
    Lz4,
    LegacyLz4,
}

/// What `lz4 -l` starts a file with.
pub const LEGACY_SIGNATURE: [u8; 4] = *b"\x02!L\x18";
/// The most unpacked bytes in one of its chunks.
const LEGACY_CHUNK: usize = 8 << 20;

/// No chunk of either kind grows more than this many times.
const MOST_GROWTH: usize = 255;

pub struct BlockReader<R> {
    stored: R,
    packing: Packing,
    /// The most bytes that a chunk may have, packed or not.
    limit: usize,
    /// How many unpacked bytes of Hadoop's block are yet to come.
    left: usize,
    /// Both only grow, so that they need not be cleared for each chunk.
    packed: Vec<u8>,
    unpacked: Vec<u8>,
    unread: Range<usize>,
}

impl<R: BufRead> BlockReader<R> {
    pub fn new(stored: R, packing: Packing, limit: usize) -> Self {
        let (packed, unpacked) = Default::default();
        Self { stored, packing, limit, left: 0, packed, unpacked, unread: 0..0 }
    }

    fn read_word(&mut self) -> io::Result<[u8; 4]> {
        let mut word = [0; 4];
        self.stored.read_exact(&mut word).map_err(|error| self.packing.cut_short(error))?;
        Ok(word)
    }

    /// The next chunk's packed size, and the most that it may unpack to.
    fn next_sizes(&mut self) -> io::Result<Option<[usize; 2]>> {
        while self.left == 0 {
            if self.stored.fill_buf()?.is_empty() {
                return Ok(None);
            }
            match (self.read_word()?, self.packing) {
                (LEGACY_SIGNATURE, Packing::LegacyLz4) => {}
                (size, Packing::LegacyLz4) => {
                    return Ok(Some([u32::from_le_bytes(size) as usize, LEGACY_CHUNK]));
                }
                (size, _) => self.left = u32::from_be_bytes(size) as usize,
            }
        }
        Ok(Some([u32::from_be_bytes(self.read_word()?) as usize, self.left]))
    }
}

impl<R: BufRead> Read for BlockReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() && !buffer.is_empty() {
            let Some([size, most]) = self.next_sizes()? else { break };
            if size > self.limit {
                return Err(self.packing.fault("a chunk is larger than --memory allows"));
            }
            let packed = room(&mut self.packed, size);
            self.stored.read_exact(packed).map_err(|error| self.packing.cut_short(error))?;
            let most = most.min(self.limit).min(size.saturating_mul(MOST_GROWTH));
            // A caller with room enough is spared a copy.
            let is_direct = most <= buffer.len();
            let into = if is_direct { &mut buffer[..most] } else { room(&mut self.unpacked, most) };
            let length = self.packing.unpack(packed, into)?;
            self.left = self.left.saturating_sub(length);
            match is_direct {
                true if length > 0 => return Ok(length),
                _ => self.unread = 0..length,
            }
        }
        let count = (&self.unpacked[self.unread.clone()]).read(buffer)?;
        self.unread.start += count;
        Ok(count)
    }
}

fn room(bytes: &mut Vec<u8>, length: usize) -> &mut [u8] {
    bytes.resize(bytes.len().max(length), 0);
    &mut bytes[..length]
}

impl Packing {
    fn unpack(self, packed: &[u8], into: &mut [u8]) -> io::Result<usize> {
        let length = match self {
            Self::Snappy => snap::raw::Decoder::new().decompress(packed, into).ok(),
            Self::Lz4 | Self::LegacyLz4 => lz4_flex::block::decompress_into(packed, into).ok(),
        };
        length.ok_or_else(|| self.fault("a chunk cannot be unpacked"))
    }

    fn cut_short(self, error: io::Error) -> io::Error {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => self.fault("it ends inside a block"),
            _ => error,
        }
    }

    fn fault(self, cause: &str) -> io::Error {
        let framing = match self {
            Self::Snappy => "Hadoop's framing of snappy",
            Self::Lz4 => "Hadoop's framing of lz4",
            Self::LegacyLz4 => "the framing of `lz4 -l`",
        };
        let message = format!("{cause}, so it is damaged or is not {framing}");
        io::Error::new(io::ErrorKind::InvalidData, message)
    }
}
