//! Hadoop's own framing of snappy and lz4. A block has its unpacked size, and then chunks that
//! each have their packed size. There is no signature, no checksum and no mark at the end.

use std::io::{self, BufRead, Cursor, Read};

/// What a chunk is packed with.
#[derive(Clone, Copy, Debug)]
pub enum Packing {
    Snappy,
    Lz4,
}

/// No chunk of either kind grows more than this many times.
const MOST_GROWTH: usize = 255;

pub struct BlockReader<R> {
    stored: R,
    packing: Packing,
    /// The most bytes that a chunk may have, packed or not.
    limit: usize,
    /// How many unpacked bytes of the block are yet to come.
    left: usize,
    packed: Vec<u8>,
    unpacked: Cursor<Vec<u8>>,
}

impl<R: BufRead> BlockReader<R> {
    pub fn new(stored: R, packing: Packing, limit: usize) -> Self {
        Self { stored, packing, limit, left: 0, packed: Vec::new(), unpacked: Cursor::default() }
    }

    fn read_size(&mut self) -> io::Result<usize> {
        let mut size = [0; 4];
        self.stored.read_exact(&mut size).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => self.fault("it ends inside a block"),
            _ => error,
        })?;
        Ok(u32::from_be_bytes(size) as usize)
    }

    /// Unpacks the next chunk, and says whether there was one.
    fn read_chunk(&mut self) -> io::Result<bool> {
        while self.left == 0 {
            if self.stored.fill_buf()?.is_empty() {
                return Ok(false);
            }
            self.left = self.read_size()?;
        }
        let size = self.read_size()?;
        if size > self.limit {
            return Err(self.fault("a chunk is larger than --memory allows"));
        }
        self.packed.clear();
        if (&mut self.stored).take(size as u64).read_to_end(&mut self.packed)? < size {
            return Err(self.fault("it ends inside a block"));
        }
        let unpacked = self.unpacked.get_mut();
        unpacked.resize(self.left.min(self.limit).min(size.saturating_mul(MOST_GROWTH)), 0);
        let length = match self.packing {
            Packing::Snappy => snap::raw::Decoder::new().decompress(&self.packed, unpacked).ok(),
            Packing::Lz4 => lz4_flex::block::decompress_into(&self.packed, unpacked).ok(),
        };
        unpacked.truncate(length.unwrap_or(0));
        self.unpacked.set_position(0);
        self.left -= length.ok_or_else(|| self.fault("a chunk cannot be unpacked"))?;
        Ok(true)
    }

    fn fault(&self, cause: &str) -> io::Error {
        let name = match self.packing {
            Packing::Snappy => "snappy",
            Packing::Lz4 => "lz4",
        };
        let message = format!("{cause}, so it is damaged or is not Hadoop's framing of {name}");
        io::Error::new(io::ErrorKind::InvalidData, message)
    }
}

impl<R: BufRead> Read for BlockReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unpacked.fill_buf()?.is_empty() && self.read_chunk()? {}
        self.unpacked.read(buffer)
    }
}
