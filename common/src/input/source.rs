//! One file, split or stream of input.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Result};

/// A named stream of bytes for an [`Input`](crate::Input).
pub struct Source<'a> {
    pub(crate) name: String,
    pub(crate) start: u64,
    pub(crate) form: Form,
    reader: Box<dyn Read + 'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// As stored: the start may hold a byte-order mark.
    Stored,
    /// Lines that Hadoop read from a file, with their ends rewritten.
    HadoopSplit,
    /// What other tasks wrote.
    Shuffled,
}

impl<'a> Source<'a> {
    /// The bytes of `reader`, called `name` in messages. A UTF-8 byte-order mark is dropped, and
    /// UTF-16 that has one is transcoded.
    pub fn new(name: impl Into<String>, reader: impl Read + 'a) -> Self {
        Self { name: name.into(), start: 0, form: Form::Stored, reader: Box::new(reader) }
    }

    /// Opens the file at `path`. One that is named as compressed is refused: it would read as noise.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let suffix = path.as_ref().extension().unwrap_or_default();
        if ["gz", "bz2", "zst", "xz", "zip"]
            .iter()
            .any(|packed| suffix.eq_ignore_ascii_case(packed))
        {
            let cause = "a task cannot open a compressed file; unpack it, or make it a job's input";
            return Err(Error::fatal(cause).at(name));
        }
        match File::open(path) {
            Ok(file) => Ok(Self::new(name, file)),
            Err(cause) => Err(Error::fatal(format!("cannot open: {cause}")).at(name)),
        }
    }

    /// Says that the bytes begin at `offset` in their file, and so hold no header.
    pub fn starting_at(self, offset: u64) -> Self {
        Self { start: offset, ..self }
    }

    /// Says that the bytes come from other tasks, so the first key is never a byte-order mark.
    pub fn shuffled(self) -> Self {
        Self { form: Form::Shuffled, ..self }
    }

    /// Takes the reader, decoded. The bytes that it reads before decoding add to `stored`.
    pub(super) fn take_reader(&mut self, stored: Rc<Cell<u64>>) -> Box<dyn Read + 'a> {
        let reader = Metered(std::mem::replace(&mut self.reader, Box::new(io::empty())), stored);
        if self.form == Form::Stored && self.start == 0 {
            Box::new(
                DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader),
            )
        } else {
            Box::new(reader)
        }
    }
}

/// Counts bytes, and reads again when a signal interrupts.
struct Metered<R>(R, Rc<Cell<u64>>);

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result.inspect(|&count| self.1.update(|sum| sum + count as u64)),
            }
        }
    }
}
