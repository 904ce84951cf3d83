//! One file, split or stream of input.

use std::cell::{Cell, LazyCell};
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

use super::{Binary, Encoding, Peeked};
#[cfg(feature = "rows")]
use crate::columnar::{ColumnFile, RowGroups, RowsAsLines};
use crate::{Error, Result};

pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A named stream of bytes for an [`Input`](crate::Input).
pub struct Source<'a> {
    pub(crate) name: String,
    pub(crate) start: u64,
    pub(crate) form: Form,
    pub(crate) encoding: Option<Encoding>,
    /// What stands in for the reader.
    #[cfg(feature = "rows")]
    pub(crate) columns: Option<RowGroups>,
    lines_before: Option<LazyCell<Option<u64>, CountLines<'a>>>,
    reader: Box<dyn Read + 'a>,
}

type CountLines<'a> = Box<dyn FnOnce() -> Option<u64> + 'a>;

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
    /// UTF-16 that has one is transcoded. What is [not text](Binary) is refused.
    pub fn new(name: impl Into<String>, reader: impl Read + 'a) -> Self {
        Self {
            name: name.into(),
            start: 0,
            form: Form::Stored,
            encoding: None,
            #[cfg(feature = "rows")]
            columns: None,
            lines_before: None,
            reader: Box::new(reader),
        }
    }

    /// The groups of rows that start within these `bytes` of a file of typed columns.
    #[cfg(feature = "rows")]
    pub fn of_columns(
        name: impl Into<String>,
        file: std::sync::Arc<dyn ColumnFile>,
        bytes: std::ops::Range<u64>,
    ) -> Self {
        Self { columns: Some(RowGroups::new(file, bytes)), ..Self::new(name, io::empty()) }
    }

    /// Opens the file at `path`. One that is named as compressed is refused: it would read as noise.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        if let Some(binary) = Binary::by_suffix(&path) {
            return Err(Error::fatal(format!("cannot read: {}", binary.refusal())).at(name));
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

    /// Says that the bytes are lines which were made of a file's split, from `offset` on.
    pub fn in_split_at(self, offset: u64) -> Self {
        Self { start: offset, form: Form::HadoopSplit, ..self }
    }

    /// Lets errors name a line although the bytes [start](Self::starting_at) in mid-file. `count`
    /// gives the number of lines before them, and is called only if that is needed.
    pub fn after_lines(self, count: impl FnOnce() -> Option<u64> + 'a) -> Self {
        Self { lines_before: Some(LazyCell::new(Box::new(count))), ..self }
    }

    /// Has the bytes decoded from `encoding`, if there is one. A task sees only UTF-8 then.
    pub fn encoded(self, encoding: Option<Encoding>) -> Self {
        Self { encoding, ..self }
    }

    /// Says that the bytes come from other tasks, so the first key is never a byte-order mark.
    pub fn shuffled(self) -> Self {
        Self { form: Form::Shuffled, ..self }
    }

    /// Has the bytes that are read kept in `copy`, as they are stored.
    #[cfg(feature = "rows")]
    pub(crate) fn recorded<'r>(self, copy: &'r std::cell::RefCell<Vec<u8>>) -> Source<'r>
    where
        'a: 'r,
    {
        struct Recorded<'r, R>(R, &'r std::cell::RefCell<Vec<u8>>);
        impl<R: Read> Read for Recorded<'_, R> {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                self.0.read(buffer).inspect(|&count| self.1.borrow_mut().extend(&buffer[..count]))
            }
        }
        let source = Source::new(self.name, Recorded(self.reader, copy)).encoded(self.encoding);
        Source { columns: self.columns, ..source }
    }

    pub(super) fn lines_before(&self) -> Option<u64> {
        #[cfg(feature = "rows")]
        if let Some(RowGroups { file, groups }) = &self.columns {
            return file.groups().get(groups.start).map(|group| group.first_row);
        }
        if self.start == 0 { Some(0) } else { **self.lines_before.as_ref()? }
    }

    pub(super) fn cannot_read(&self, cause: io::Error) -> Error {
        match cause.downcast() {
            Ok(Carried(error)) => error,
            Err(cause) => Error::fatal(format!("cannot read: {cause}")).at(&self.name),
        }
    }

    /// Takes the reader, decoded. The bytes that it reads before decoding add to `stored`.
    pub(super) fn take_reader(&mut self, stored: Rc<Cell<u64>>) -> io::Result<Box<dyn Read + 'a>> {
        #[cfg(feature = "rows")]
        if let Some(groups) = &self.columns {
            return Ok(Box::new(RowsAsLines::new(self.name.clone(), groups.clone())));
        }
        let reader = Metered(std::mem::replace(&mut self.reader, Box::new(io::empty())), stored);
        if self.form == Form::Shuffled || self.start > 0 {
            return self.decode(reader, self.encoding);
        }
        let mut reader = Peeked::new(reader)?;
        let encoding = Encoding::of_file(reader.head(), self.encoding)?;
        if self.form == Form::Stored && reader.head().starts_with(BYTE_ORDER_MARK) {
            reader.read_exact(&mut [0; BYTE_ORDER_MARK.len()])?;
        }
        self.decode(reader, encoding)
    }

    fn decode(
        &self,
        reader: impl Read + 'a,
        encoding: Option<Encoding>,
    ) -> io::Result<Box<dyn Read + 'a>> {
        match encoding {
            None => Ok(Box::new(reader)),
            Some(encoding) if self.form == Form::Stored || encoding.has_plain_line_ends() => {
                Ok(Box::new(encoding.decode(reader)))
            }
            Some(encoding) => Err(io::Error::other(format!(
                "it is {encoding}, which Hadoop cuts in the middle of characters; \
                 convert it first: iconv -f {encoding} -t UTF-8"
            ))),
        }
    }
}

/// Lets a [`Source`]'s reader fail with an error that the task then reports as it is.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(Carried(error))
    }
}

#[derive(Debug)]
struct Carried(Error);

impl fmt::Display for Carried {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for Carried {}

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
