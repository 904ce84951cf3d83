//! The lines of one split of a bzip2 file.
//!
//! As in Hadoop, a split has the blocks whose marks start in it. Of their text it has the lines as
//! if that were a split of plain text: all but the first, and one that starts right at its end.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use super::Bzip2Reader;
use super::marks::HEADER;

const BUFFER: usize = 64 << 10;

/// The lines of the split of `range`, and how many bytes of text in its first block come before
/// them. `stored` is the file from `range.start` to its very end.
pub fn lines_of_split<'a>(
    mut stored: impl Read + Send + 'a,
    range: Range<u64>,
) -> io::Result<(Box<dyn Read + Send + 'a>, u64)> {
    // A file's first block belongs to its first split, however short that is.
    let [start, end] = [range.start, range.end].map(|byte| byte.max(HEADER.len() as u64 + 1));
    let share = |reader| {
        let text = BufReader::with_capacity(BUFFER, reader);
        SplitText { text, end, last_line: Line::Open }
    };
    if range.start == 0 {
        return Ok((Box::new(share(Bzip2Reader::new(stored))), 0));
    }
    io::copy(&mut (&mut stored).take(start - range.start), &mut io::sink())?;
    let Some(reader) = Bzip2Reader::from_within(stored, start, end)? else {
        return Ok((Box::new(io::empty()), 0));
    };
    let (mut lines, mut first_line, mut skipped) = (BufReader::new(share(reader)), Line::Open, 0);
    while let length @ 1.. = first_line.measure(lines.fill_buf()?) {
        lines.consume(length);
        skipped += length as u64;
    }
    Ok((Box::new(lines), skipped))
}

/// The text of the blocks that start before the byte `end`, and on through the next line end.
struct SplitText<R> {
    text: BufReader<Bzip2Reader<R>>,
    end: u64,
    last_line: Line,
}

impl<R: Read> Read for SplitText<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut count = self.text.fill_buf()?.len().min(buffer.len());
        if self.text.get_ref().block_start >= self.end && count > 0 {
            count = self.last_line.measure(&self.text.buffer()[..count]);
        }
        self.text.read_exact(&mut buffer[..count]).map(|()| count)
    }
}

/// How much of one line has been seen.
enum Line {
    Open,
    AfterReturn,
    Ended,
}

impl Line {
    /// How many of the next `bytes` belong to it.
    fn measure(&mut self, bytes: &[u8]) -> usize {
        let length;
        (length, *self) = match (&*self, memchr::memchr2(b'\n', b'\r', bytes)) {
            (Self::Open, None) => (bytes.len(), Self::Open),
            (Self::Open, Some(at)) if bytes[at] == b'\r' => (at + 1, Self::AfterReturn),
            (Self::Open, Some(at)) => (at + 1, Self::Ended),
            (Self::AfterReturn, _) => (usize::from(bytes.starts_with(b"\n")), Self::Ended),
            (Self::Ended, _) => (0, Self::Ended),
        };
        length
    }
}
