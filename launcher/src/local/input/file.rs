//! One file or stream of a job's input.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use tabmill::{Binary, Peeked, split};

use super::stream;
use super::version::Version;
use crate::local::codec::Codec;
use crate::local::flow::{Flow, pump};

pub type Reader<'a> = Box<dyn Read + Send + 'a>;

/// A file, or a stream such as stdin.
#[derive(Debug)]
pub struct InputFile {
    /// `None` is stdin.
    pub path: Option<PathBuf>,
    /// What messages call it.
    pub name: String,
    /// The codec that its suffix names.
    pub codec: Option<Codec>,
    /// `None` is a stream, which can be read only once.
    pub(super) version: Option<Arc<Version>>,
}

impl InputFile {
    /// The stored size, unless it is a stream.
    pub fn size(&self) -> Option<u64> {
        self.version.as_deref().map(Version::size)
    }

    /// Whether, by its name and kind, it can be read from any byte on.
    pub fn is_seekable(&self) -> bool {
        self.version.is_some() && self.codec.is_none()
    }

    /// The stored bytes.
    pub fn open(&self) -> io::Result<Reader<'static>> {
        match self.version {
            Some(_) => Ok(self.open_at(|_| Ok(0..u64::MAX))?.0),
            None => stream::open(self.path.as_deref()),
        }
    }

    /// The stored bytes in the range that `choose` finds, and where they start.
    pub fn open_at(
        &self,
        choose: impl FnOnce(&mut File) -> io::Result<Range<u64>>,
    ) -> io::Result<(Reader<'static>, u64)> {
        let (Some(path), Some(version)) = (&self.path, &self.version) else {
            return Err(io::ErrorKind::NotSeekable.into());
        };
        let mut file = version.open(path)?;
        let range = choose(&mut file)?;
        Ok((Box::new(version.read(file, range.clone())?), range.start))
    }

    /// Decompresses the stored bytes as Hadoop would, by the file's suffix alone.
    pub fn unpack_by_suffix<'a>(&self, stored: Reader<'a>) -> io::Result<Reader<'a>> {
        match self.codec {
            Some(codec) => codec.decoder(stored),
            None => Ok(stored),
        }
    }

    /// Decompresses the stored bytes, whatever the file is called.
    pub fn unpack<'a>(&self, stored: Reader<'a>) -> io::Result<Reader<'a>> {
        let stored = Peeked::new(stored)?;
        match Binary::by_signature(stored.head()).map_or(self.codec, Codec::of) {
            Some(codec) => codec.decoder(stored),
            None => Ok(Box::new(stored)),
        }
    }

    /// How many lines end before a stored byte, unless the file can no longer be read.
    pub fn lines_before(&self, offset: u64) -> Option<u64> {
        let (stored, _) = self.open_at(|_| Ok(0..offset)).ok()?;
        let (mut line_feeds, mut lines) = (split::LineFeeds::default(), 0);
        let mut count = |bytes: &[u8]| {
            lines += split::count_lines(line_feeds.rewrite(bytes));
            Ok(())
        };
        pump(&self.name, stored, &mut count).ok()?;
        Some(lines)
    }
}

/// Shows `watch` how many bytes each read gave, which is 0 while a pipe is idle. An error from it
/// ends the reading.
pub fn watched<'a>(stored: Reader<'a>, watch: impl Fn(usize) -> Flow + Send + 'a) -> Reader<'a> {
    struct Watched<'a, W>(Reader<'a>, W);

    impl<W: Fn(usize) -> Flow> Read for Watched<'_, W> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            loop {
                let read = self.0.read(buffer);
                (self.1)(*read.as_ref().unwrap_or(&0))
                    .map_err(|_| io::Error::other("the job has stopped"))?;
                if !read.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {
                    return read;
                }
            }
        }
    }

    Box::new(Watched(stored, watch))
}
