//! `LIMIT` and `OFFSET` for rows in the input's order.

use std::io::{self, Write};
use std::ops::Range;

/// Passes on only the lines at some places, if it is given any.
pub struct LineWindow<W> {
    out: W,
    /// Counted from the line at hand.
    places: Option<Range<u64>>,
    /// Whether it then acts as a closed pipe, to end the job, or drops the rest.
    closes: bool,
}

impl<W> LineWindow<W> {
    pub fn new(out: W, places: Option<Range<u64>>, closes: bool) -> Self {
        Self { out, places, closes }
    }

    pub fn is_full(&self) -> bool {
        self.places.as_ref().is_some_and(|places| places.end == 0)
    }

    pub fn into_inner(self) -> W {
        self.out
    }
}

impl<W: Write> Write for LineWindow<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(places) = &mut self.places else { return self.out.write(bytes) };
        let (mut start, mut end) = (0, 0);
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            start += if places.start > 0 { line.len() } else { 0 };
            end += if places.end > 0 { line.len() } else { 0 };
            if line.ends_with(b"\n") {
                *places = places.start.saturating_sub(1)..places.end.saturating_sub(1);
            }
        }
        self.out.write_all(&bytes[start..end])?;
        if self.is_full() && self.closes {
            Err(io::ErrorKind::BrokenPipe.into())
        } else {
            Ok(bytes.len())
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
