//! `LIMIT` for rows in the input's order.

use std::io::{self, Write};

/// Passes on only the first lines, if it has a limit.
pub struct Head<W> {
    out: W,
    lines_left: Option<u64>,
    /// Whether it then acts as a closed pipe, to end the job, or drops the rest.
    closes: bool,
}

impl<W> Head<W> {
    pub fn new(out: W, lines: Option<u64>, closes: bool) -> Self {
        Self { out, lines_left: lines, closes }
    }

    pub fn is_full(&self) -> bool {
        self.lines_left == Some(0)
    }

    pub fn into_inner(self) -> W {
        self.out
    }
}

impl<W: Write> Write for Head<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(left) = &mut self.lines_left else { return self.out.write(bytes) };
        let mut end = 0;
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            if *left > 0 {
                (end, *left) = (end + line.len(), *left - u64::from(line.ends_with(b"\n")));
            }
        }
        self.out.write_all(&bytes[..end])?;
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
