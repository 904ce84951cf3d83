//! A block: many records of one partition, in order, which Hadoop takes for a single one.
//!
//! ```text
//! length  first key   length  MARK  number of records  records, as the sort stores them
//! '--- its key ---'   '------------------------ its value ---------------------------'
//! ```
//!
//! That is Hadoop's `rawbytes` framing, with numbers of four bytes, big-endian. Under its first key
//! a block goes to the reducer of all its keys, and arrives no later than any of them is due.

use std::hint::black_box;
use std::io::{self, BufRead, Read, Write};

use crate::sort::Record;
use crate::{Error, Result};

/// Names the format. An executable that holds these bytes has tasks that know it.
pub static MARK: [u8; 16] = *b"tabmill blocks 1";

/// The size beyond which a larger block saves Hadoop nothing.
pub(super) const LARGEST: usize = 256 << 10;

#[derive(Default)]
pub(super) struct PackedBlock {
    pub first_key: Vec<u8>,
    pub count: u32,
    pub records: Vec<u8>,
}

impl PackedBlock {
    /// Adds a record, less the `tag_len` bytes that it starts with.
    #[inline]
    pub fn push(&mut self, record: Record<'_>, tag_len: usize) {
        if self.count == 0 {
            record.key()[tag_len..].clone_into(&mut self.first_key);
        }
        self.count += 1;
        record.copy_untagged_to(tag_len, &mut self.records);
    }

    /// Writes the block, and empties it.
    pub fn send(&mut self, out: &mut impl Write) -> io::Result<()> {
        // Hidden from the compiler, which could otherwise scatter it among instructions.
        let mark = black_box(&MARK);
        let value = [mark.as_slice(), &self.count.to_be_bytes(), &self.records];
        for parts in [&[&self.first_key[..]][..], &value] {
            let length: usize = parts.iter().map(|part| part.len()).sum();
            out.write_all(&(length as u32).to_be_bytes())?;
            parts.iter().try_for_each(|part| out.write_all(part))?;
        }
        self.count = 0;
        self.records.clear();
        Ok(())
    }

    /// The next block, unless the input has ended.
    pub fn receive(input: &mut dyn BufRead) -> Result<Option<Self>> {
        if input.fill_buf()?.is_empty() {
            return Ok(None);
        }
        Self::read(input).map(Some).map_err(|cause| match cause.kind() {
            io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => Error::fatal(
                "the input is not in packed blocks; give --packed to both the mapper and the \
                 reducer, of one release of tabmill, or to neither",
            ),
            _ => cause.into(),
        })
    }

    fn read(input: &mut dyn BufRead) -> io::Result<Self> {
        let key_len = read_number(input)?;
        let first_key = read_bytes(input, key_len as usize)?;
        let value_len = read_number(input)? as usize;
        let records_len = value_len.checked_sub(MARK.len() + size_of::<u32>());
        let is_marked = read_bytes(input, MARK.len())? == MARK;
        let records_len = records_len.filter(|_| is_marked).ok_or(io::ErrorKind::InvalidData)?;
        Ok(Self { first_key, count: read_number(input)?, records: read_bytes(input, records_len)? })
    }
}

fn read_number(input: &mut dyn BufRead) -> io::Result<u32> {
    let mut bytes = [0; 4];
    input.read_exact(&mut bytes).map(|()| u32::from_be_bytes(bytes))
}

/// A wrong `length` takes no more memory than the input has bytes.
fn read_bytes(input: &mut dyn BufRead, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(LARGEST));
    input.take(length as u64).read_to_end(&mut bytes)?;
    if bytes.len() == length { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
