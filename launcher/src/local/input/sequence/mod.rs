//! Hadoop's SequenceFile: a header, and then keys and values with a sync mark now and then.
//!
//! ```text
//! record   LENGTH KEY-LENGTH KEY VALUE                    the value may be compressed
//! block    MARK COUNT KEY-LENGTHS KEYS VALUE-LENGTHS VALUES   each of the four is compressed
//! ```

mod writable;

use std::io::{self, BufRead, Cursor, Read};
use std::ops::Range;

pub use self::writable::Writable;
use self::writable::read_vlong;
use crate::local::codec::blocks::block_too_large;

/// What stands in place of a record's length before a sync mark.
const ESCAPE: [u8; 4] = [0xff; 4];
/// The escape, and the file's own 16 bytes.
pub type Mark = [u8; 20];

/// The longest text in a header.
const LONGEST_NAME: usize = 1 << 20;
/// A record or a block is held as it is stored, as it is unpacked, and as lines.
pub const COPIES: usize = 3;
/// How many bytes of lines are made at a time.
const LINES: usize = 64 << 10;

pub struct Header {
    pub key_class: String,
    pub value_class: String,
    pub codec_class: Option<String>,
    has_blocks: bool,
    pub mark: Mark,
    /// Its own length in the file.
    pub length: u64,
}

impl Header {
    pub fn read(stored: &mut impl BufRead) -> io::Result<Self> {
        let mut stored = FieldReader { stored, position: 0, limit: LONGEST_NAME };
        let version = match stored.array() {
            Ok([b'S', b'E', b'Q', version @ 4..=6]) => version,
            Err(error) if error.kind() != io::ErrorKind::InvalidData => return Err(error),
            _ => return Err(invalid("it is not a SequenceFile".into())),
        };
        let (key_class, value_class) = (stored.name()?, stored.name()?);
        let [is_compressed, has_blocks] = stored.array()?.map(|flag| flag != 0);
        let codec_class = match (is_compressed, version) {
            (false, _) => None,
            (true, 4) => Some("org.apache.hadoop.io.compress.DefaultCodec".into()),
            (true, _) => Some(stored.name()?),
        };
        let properties = if version == 6 { u32::from_be_bytes(stored.array()?) } else { 0 };
        for _ in 0..2 * u64::from(properties) {
            stored.name()?;
        }
        let mut mark = [ESCAPE[0]; _];
        mark[ESCAPE.len()..].copy_from_slice(&stored.array::<16>()?);
        Ok(Self { key_class, value_class, codec_class, has_blocks, mark, length: stored.position })
    }
}

/// Undoes the file's compression.
pub type Unpack = Box<dyn Fn(&[u8]) -> io::Result<Vec<u8>> + Send>;

/// Reads the records of one split.
pub struct Records<R> {
    stored: FieldReader<R>,
    mark: Mark,
    has_blocks: bool,
    unpack: Option<Unpack>,
    /// A mark from here on starts the next split.
    end: u64,
    /// The record at hand, and its value if that was compressed.
    record: [Vec<u8>; 2],
    /// The four parts of the block at hand, and how many of its records are unread.
    block: [Cursor<Vec<u8>>; 4],
    left: u64,
}

impl<R: BufRead> Records<R> {
    /// `stored` begins at `range.start`, which is the header's end or a mark. The records go on to
    /// the first mark from `range.end` on. None may be larger than `limit`.
    pub fn new(
        header: &Header,
        stored: R,
        range: Range<u64>,
        unpack: Option<Unpack>,
        limit: usize,
    ) -> Self {
        Self {
            stored: FieldReader { stored, position: range.start, limit },
            mark: header.mark,
            has_blocks: header.has_blocks,
            unpack,
            end: range.end,
            record: Default::default(),
            block: Default::default(),
            left: 0,
        }
    }

    /// The next key and value, as they are serialised. Not to be called again after `None`.
    pub fn next_pair(&mut self) -> io::Result<Option<[&[u8]; 2]>> {
        while self.left == 0 {
            if self.stored.stored.fill_buf()?.is_empty() {
                return Ok(None);
            }
            let (position, start) = (self.stored.position, self.stored.array()?);
            if start != ESCAPE && !self.has_blocks {
                return self.read_record(u32::from_be_bytes(start)).map(Some);
            }
            if start != ESCAPE || self.stored.array::<16>()? != self.mark[ESCAPE.len()..] {
                return Err(damaged(format_args!("there is no sync mark at byte {position}")));
            }
            if position >= self.end {
                return Ok(None);
            }
            if self.has_blocks {
                self.read_block()?;
            }
        }
        self.left -= 1;
        let [key_lengths, keys, value_lengths, values] = &mut self.block;
        let (key, value) = (take_field(key_lengths, keys)?, take_field(value_lengths, values)?);
        let has_surplus = |part: &Cursor<Vec<u8>>| part.position() < part.get_ref().len() as u64;
        if self.left == 0 && self.block.iter().any(has_surplus) {
            return Err(damaged("a block holds more than it says"));
        }
        Ok(Some([&self.block[1].get_ref()[key], &self.block[3].get_ref()[value]]))
    }

    fn read_record(&mut self, length: u32) -> io::Result<[&[u8]; 2]> {
        let key_length = u32::from_be_bytes(self.stored.array()?);
        let [record, unpacked] = &mut self.record;
        self.stored.bytes(length.into(), record)?;
        let parts = record.split_at_checked(key_length as usize);
        let (key, value) = parts.ok_or_else(|| damaged("a key is longer than its record"))?;
        let Some(unpack) = &self.unpack else { return Ok([key, value]) };
        *unpacked = unpack(value)?;
        Ok([key, unpacked])
    }

    fn read_block(&mut self) -> io::Result<()> {
        self.left = self.stored.size()?;
        let unpack = self.unpack.as_ref().filter(|_| self.left > 0);
        let unpack = unpack.ok_or_else(|| damaged("a block has no records or no codec"))?;
        self.block = Default::default();
        let mut room = self.stored.limit;
        for part in &mut self.block {
            let length = self.stored.size()?;
            self.stored.bytes(length, &mut self.record[0])?;
            *part = Cursor::new(unpack(&self.record[0])?);
            room = room.checked_sub(part.get_ref().len()).ok_or_else(block_too_large)?;
        }
        Ok(())
    }
}

/// Where the next key or value of a block lies.
fn take_field(
    lengths: &mut Cursor<Vec<u8>>,
    fields: &mut Cursor<Vec<u8>>,
) -> io::Result<Range<usize>> {
    let length = read_vlong(lengths).ok().and_then(|length| usize::try_from(length).ok());
    let start = fields.position() as usize;
    let length = length.filter(|&length| length <= fields.get_ref().len() - start);
    let length = length.ok_or_else(|| damaged("a block holds less than it says"))?;
    fields.consume(length);
    Ok(start..start + length)
}

/// The values of some records, each as a line. As in Hive, the keys are left out.
pub struct ValueLines<R> {
    /// `None` after the last.
    records: Option<Records<R>>,
    value: Writable,
    lines: Cursor<Vec<u8>>,
}

impl<R> ValueLines<R> {
    pub fn new(header: &Header, records: Records<R>) -> io::Result<Self> {
        let value = match Writable::of(&header.value_class)? {
            Writable::Null => {
                return Err(invalid(
                    "it is a SequenceFile with keys but no values; \
                     print its keys with `hadoop fs -text FILE`"
                        .into(),
                ));
            }
            Writable::Bytes => Writable::RawBytes,
            value => value,
        };
        Ok(Self { records: Some(records), value, lines: Cursor::default() })
    }
}

impl<R: BufRead> Read for ValueLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.lines.fill_buf()?.is_empty() {
            self.lines.set_position(0);
            let lines = self.lines.get_mut();
            lines.clear();
            while let Some(records) = self.records.as_mut().filter(|_| lines.len() < LINES) {
                match records.next_pair()? {
                    Some([_, value]) => {
                        self.value.print(value, lines)?;
                        lines.push(b'\n');
                    }
                    None => self.records = None,
                }
            }
        }
        self.lines.read(buffer)
    }
}

/// Where the records of the split of `range` start, if it has any: after the header, or at its
/// first mark. `open` gives a part of the file.
pub fn first_record<R: Read>(
    header: &Header,
    range: Range<u64>,
    open: impl FnOnce(Range<u64>) -> io::Result<R>,
) -> io::Result<Option<u64>> {
    if range.start == 0 {
        return Ok(Some(header.length));
    }
    let from = range.start.max(header.length);
    let to = range.end.saturating_add(header.mark.len() as u64 - 1).max(from);
    Ok(find_mark(open(from..to)?, &header.mark)?.map(|at| from + at))
}

fn find_mark(mut stored: impl Read, mark: &Mark) -> io::Result<Option<u64>> {
    let (mut held, mut passed) = (Vec::new(), 0);
    while (&mut stored).take(64 << 10).read_to_end(&mut held)? > 0 {
        if let Some(start) = memchr::memmem::find(&held, mark) {
            return Ok(Some(passed + start as u64));
        }
        passed += held.drain(..held.len().saturating_sub(mark.len())).len() as u64;
    }
    Ok(None)
}

/// Reads a file's fields, and counts their bytes.
struct FieldReader<R> {
    stored: R,
    position: u64,
    limit: usize,
}

impl<R: BufRead> FieldReader<R> {
    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.stored.read_exact(&mut bytes).map_err(cut_short)?;
        self.position += N as u64;
        Ok(bytes)
    }

    fn size(&mut self) -> io::Result<u64> {
        let mut counted = (&mut self.stored).take(u64::MAX);
        let size = read_vlong(&mut counted).map_err(cut_short)?;
        self.position += u64::MAX - counted.limit();
        size.try_into().map_err(|_| damaged("a size is negative"))
    }

    /// Replaces `bytes` with the next `length`. Memory is taken only as they come.
    fn bytes(&mut self, length: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        if length > self.limit as u64 {
            return Err(invalid(format!(
                "the SequenceFile has {length} bytes in one piece at byte {}; \
                 unless it is damaged, raise --memory",
                self.position
            )));
        }
        bytes.clear();
        while let missing @ 1.. = length as usize - bytes.len() {
            let ready = self.stored.fill_buf()?;
            let count = ready.len().min(missing);
            if count == 0 {
                return Err(cut_short(io::ErrorKind::UnexpectedEof.into()));
            }
            bytes.extend_from_slice(&ready[..count]);
            self.stored.consume(count);
        }
        self.position += length;
        Ok(())
    }

    fn name(&mut self) -> io::Result<String> {
        let (length, mut name) = (self.size()?, Vec::new());
        self.bytes(length, &mut name).map(|()| String::from_utf8_lossy_owned(name))
    }
}

fn cut_short(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => damaged("it is cut short"),
        _ => error,
    }
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    invalid(format!("the SequenceFile is damaged: {cause}; write or copy it again"))
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}
