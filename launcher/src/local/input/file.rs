//! One file or stream of a job's input.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use tabmill::engine::columnar::{Bytes, ColumnFile};
use tabmill::engine::{Binary, Budget, Encoding, Peeked, Schema, Source};
use tabmill::rows::{Columns, RowOptions};
use tabmill::split;

use super::ends::TAIL;
use super::sequence::{self, Header, Records, Unpack, ValueLines};
use super::stream;
use super::volume::{Location, Stored, file_uri};
use crate::error::IoContext;
use crate::local::CHUNK;
use crate::local::codec::{BoxedReader, Codec, Cutter, Marked, Open, Parallel, ReadAhead};
use crate::local::flow::{OrHalt, pump};
use crate::preview::preview;
use crate::{Error, ListedFile, OpenColumns, Result};

/// What decoders may have however little the job has.
const LEAST_MEMORY: usize = 32 << 20;

/// How a job's files are decoded.
#[derive(Clone, Debug)]
pub struct Decoding {
    /// What the files' own size fields may ask for.
    budget: Budget,
    threads: usize,
    open_columns: Option<OpenColumns>,
}

impl Decoding {
    pub fn new(memory: usize, threads: usize, open_columns: Option<OpenColumns>) -> Self {
        Self { budget: Budget::new(memory.max(LEAST_MEMORY)), threads, open_columns }
    }

    /// The most for one piece of one file.
    fn limit(&self) -> usize {
        (self.budget.most_held() / self.threads).max(LEAST_MEMORY / 2)
    }

    /// The text of a file of this kind, by a decoder that runs on the caller's thread.
    fn decoder<'a>(
        &self,
        kind: Option<Binary>,
        stored: BoxedReader<'a>,
    ) -> io::Result<BoxedReader<'a>> {
        self.decoder_within(kind, stored, usize::MAX)
    }

    /// The same, but it fails at a record or a block of a SequenceFile that has more than `most` bytes.
    fn decoder_within<'a>(
        &self,
        kind: Option<Binary>,
        stored: BoxedReader<'a>,
        most: usize,
    ) -> io::Result<BoxedReader<'a>> {
        let buffered = |stored| BufReader::with_capacity(CHUNK, stored);
        if kind == Some(Binary::SequenceFile) {
            let mut stored = buffered(stored);
            let header = Header::read(&mut stored)?;
            let records = self.records(&header, stored, header.length..u64::MAX, most)?;
            return Ok(Box::new(ValueLines::new(&header, records)?));
        }
        match kind.and_then(Codec::of) {
            Some(codec) => codec.decoder(buffered(stored), self.limit()),
            None => Ok(stored),
        }
    }

    fn records<R: BufRead>(
        &self,
        header: &Header,
        stored: R,
        range: Range<u64>,
        most: usize,
    ) -> io::Result<Records<R>> {
        let limit = most.min(self.limit() / sequence::COPIES);
        let unpack = |class: &str| match Codec::from_class(class) {
            Some(codec) => Ok(Box::new(move |packed: &[u8]| codec.unpack(packed, limit)) as Unpack),
            None => Err(io::Error::other(format!(
                "it is a SequenceFile compressed by {class:?}; unpack it with `hadoop fs -text FILE`"
            ))),
        };
        let unpack = header.codec_class.as_deref().map(unpack).transpose()?;
        Ok(Records::new(header, stored, range, unpack, limit))
    }
}

/// A file, or a stream such as stdin.
#[derive(Debug)]
pub struct InputFile {
    /// What messages call it.
    pub name: String,
    /// The codec that its suffix names.
    pub codec: Option<Codec>,
    pub place: Location,
    decoding: Decoding,
    /// Its footer, while splits of its row groups are being read.
    columns: Mutex<Option<Arc<dyn ColumnFile>>>,
}

/// What a mapper in this process is given of a file.
pub enum Content<'a> {
    Text(BoxedReader<'a>),
    /// The row groups that start within these bytes.
    Columns(Arc<dyn ColumnFile>, Range<u64>),
}

impl<'a> Content<'a> {
    pub fn into_source(self, name: &str) -> Source<'a> {
        match self {
            Self::Text(text) => Source::new(name, text),
            Self::Columns(file, range) => Source::of_columns(name, file, range),
        }
    }
}

impl InputFile {
    pub fn new(name: String, place: Location, decoding: &Decoding) -> Result<Self> {
        let (codec, decoding) = (Codec::from_path(Path::new(&name))?, decoding.clone());
        Ok(Self { name, codec, place, decoding, columns: Mutex::default() })
    }

    /// Its full name, as Hadoop spells it.
    pub fn uri(&self) -> String {
        match &self.place {
            Location::Stream(path) => file_uri(path.as_deref().unwrap_or(Path::new("/dev/stdin"))),
            Location::Stored(stored) => stored.uri(),
        }
    }

    /// The stored size, unless it is a stream.
    pub fn size(&self) -> Option<u64> {
        self.stored().ok().map(|stored| stored.size())
    }

    /// Whether, by its name and kind, it can be read from any byte on.
    pub fn is_seekable(&self) -> bool {
        self.size().is_some() && self.codec.is_none()
    }

    /// Whether, though it is compressed, it can be cut at its blocks.
    pub fn is_bzip2(&self) -> bool {
        self.codec == Some(Codec::Bzip2)
    }

    /// The size of its blocks, if its file system has any.
    pub fn block_size(&self) -> Option<u64> {
        self.stored().ok()?.block_size()
    }

    fn stored(&self) -> io::Result<&Arc<dyn Stored>> {
        match &self.place {
            Location::Stream(_) => Err(io::ErrorKind::NotSeekable.into()),
            Location::Stored(stored) => Ok(stored),
        }
    }

    /// The stored bytes.
    pub fn open(&self) -> io::Result<BoxedReader<'static>> {
        match &self.place {
            Location::Stream(path) => stream::open(path.as_deref()),
            Location::Stored(stored) => stored.read(0..u64::MAX),
        }
    }

    /// The stored bytes in `range`.
    pub fn open_at(&self, range: Range<u64>) -> io::Result<BoxedReader<'static>> {
        self.stored()?.read(range)
    }

    /// The same, in memory.
    pub fn read_range(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        read_range(&**self.stored()?, range)
    }

    /// The last stored bytes, which may show a row of totals.
    pub fn tail(&self) -> io::Result<Vec<u8>> {
        self.read_range(self.size().unwrap_or(0).saturating_sub(TAIL as u64)..u64::MAX)
    }

    /// The kind that its first bytes show. A stream's cannot be looked at.
    pub fn signature(&self) -> io::Result<Option<Binary>> {
        let Some(size) = self.size() else { return Ok(None) };
        Ok(self.signature_in(Peeked::new(self.open_at(0..size.min(4096))?)?.head()))
    }

    /// Parquet that has lost its start must not pass for text.
    fn signature_in(&self, head: &[u8]) -> Option<Binary> {
        Binary::by_signature(head).or(self.is_named_parquet().then_some(Binary::Parquet))
    }

    pub fn is_named_parquet(&self) -> bool {
        self.name.ends_with(".parquet")
    }

    /// Decompresses the stored bytes as Hadoop would, by the file's suffix alone.
    pub fn unpack_by_suffix<'a>(&self, stored: BoxedReader<'a>) -> io::Result<BoxedReader<'a>> {
        self.decoding.decoder(self.codec.map(Codec::binary), stored)
    }

    /// The text in the stored bytes, whatever the file is called.
    pub fn unpack<'a>(&self, stored: BoxedReader<'a>) -> io::Result<BoxedReader<'a>> {
        let stored = Peeked::new(stored)?;
        self.decoding.decoder(self.kind(Binary::by_signature(stored.head())), Box::new(stored))
    }

    /// The file's text, decoded on all of the job's threads if it has parts that stand alone.
    /// `watch` may wrap the stored bytes, which start at the offset that it is given.
    pub fn unpack_in_parallel(
        &self,
        watch: impl Fn(BoxedReader<'static>, u64) -> BoxedReader<'static> + Send + 'static,
    ) -> io::Result<BoxedReader<'static>> {
        let kind = self.signature()?;
        let cutter: Option<Box<dyn Cutter>> = match kind {
            Some(Binary::SequenceFile) => {
                let Header { mark, length, .. } = self.sequence_header()?;
                let header = self.read_range(0..length)?;
                Some(Box::new(Marked { mark: mark.into(), header, has_begun: false }))
            }
            _ => kind.and_then(Codec::of).and_then(Codec::cutter),
        };
        let Some(cutter) = cutter else { return self.unpack(watch(self.open()?, 0)) };
        let stored = self.stored()?.clone();
        let open: Open = Box::new(move |start| Ok(watch(stored.read(start..u64::MAX)?, start)));
        let decoding = self.decoding.clone();
        let (threads, memory) = (decoding.threads, decoding.budget.divide(4).share());
        let decode = Arc::new(move |stored, most| decoding.decoder_within(kind, stored, most));
        let text = Box::new(Parallel::new(open, decode, cutter, threads, memory)?);
        match kind == Some(Binary::Zstd) && threads > 1 {
            true => Ok(Box::new(ReadAhead::new(text)?)),
            false => Ok(text),
        }
    }

    fn kind(&self, signature: Option<Binary>) -> Option<Binary> {
        signature.filter(|&kind| kind != Binary::HadoopBlocks).or(self.codec.map(Codec::binary))
    }

    /// All that is in the stored bytes.
    pub fn content<'a>(&self, stored: BoxedReader<'a>) -> Result<Content<'a>> {
        let stored = Peeked::new(stored).cannot("read", &self.name)?;
        let signature = self.signature_in(stored.head());
        if signature == Some(Binary::Parquet) && self.can_read_columns() {
            return self.row_groups(0..u64::MAX);
        }
        let text = self.decoding.decoder(self.kind(signature), Box::new(stored));
        text.map(Content::Text).cannot("read", &self.name)
    }

    /// All of the file, for a task.
    pub fn source(&self, encoding: Option<Encoding>) -> Result<Source<'static>> {
        let content = self.content(self.open().cannot("read", &self.name)?)?;
        Ok(content.into_source(&self.name).encoded(encoding))
    }

    pub fn listed(self, encoding: Option<Encoding>) -> ListedFile {
        ListedFile::new(self.name.clone(), self.size(), move || self.source(encoding))
    }

    /// Its schema, unless it is blank or can be read only once.
    pub fn preview(
        &self,
        rows: &RowOptions,
        wanted: &Columns,
        encoding: Option<Encoding>,
    ) -> Result<Option<Arc<Schema>>> {
        if self.size().is_none() {
            return Ok(None);
        }
        match self.content(self.open().cannot("read", &self.name)?)? {
            Content::Text(text) => preview(rows, wanted, &self.name, text, encoding),
            columns => Ok(Some(rows.settle(wanted, columns.into_source(&self.name), None)?)),
        }
    }

    pub fn can_read_columns(&self) -> bool {
        self.decoding.open_columns.is_some() && self.size().is_some()
    }

    /// The row groups of a Parquet file that start in `range`.
    pub fn row_groups(&self, range: Range<u64>) -> Result<Content<'static>> {
        let stored = self.stored().cannot("read", &self.name)?;
        let mut kept = self.columns.lock().unwrap_or_else(PoisonError::into_inner);
        let open = || {
            let open = self.decoding.open_columns.expect("only such a job reads row groups");
            open(Arc::new(Ranges(stored.clone())), &self.decoding.budget)
                .map_err(|error| Error::Failed(format!("{}: {error}", self.name)))
        };
        let file = kept.take().map_or_else(open, Ok)?;
        *kept = (range.end < stored.size()).then(|| file.clone());
        Ok(Content::Columns(file, range))
    }

    fn sequence_header(&self) -> io::Result<Header> {
        Header::read(&mut BufReader::new(self.open()?))
    }

    /// The records of a SequenceFile that belong to the split of `range`: those from its first sync
    /// mark to the first of the next. `watch` may wrap the bytes that are read.
    pub fn sequence<'a>(
        &self,
        range: Range<u64>,
        watch: impl FnOnce(BoxedReader<'static>) -> BoxedReader<'a>,
    ) -> io::Result<(Header, Records<BufReader<BoxedReader<'a>>>)> {
        let header = self.sequence_header()?;
        let start = sequence::first_record(&header, range.clone(), |part| self.open_at(part))?;
        let stored = match start {
            Some(start) => self.open_at(start..u64::MAX)?,
            None => Box::new(io::empty()),
        };
        let stored = BufReader::with_capacity(CHUNK, watch(stored));
        let range = start.unwrap_or(range.end)..range.end;
        let records = self.decoding.records(&header, stored, range, usize::MAX)?;
        Ok((header, records))
    }

    /// How many lines end before a stored byte, unless the file can no longer be read.
    pub fn lines_before(&self, offset: u64) -> Option<u64> {
        let stored = self.open_at(0..offset).ok()?;
        let (mut line_feeds, mut lines) = (split::LineFeeds::default(), 0);
        let mut count = |bytes: &[u8]| {
            lines += split::count_lines(line_feeds.rewrite(bytes));
            Ok(())
        };
        pump(&self.name, stored, &mut count).ok()?;
        Some(lines)
    }
}

#[derive(Debug)]
struct Ranges(Arc<dyn Stored>);

impl Bytes for Ranges {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_range(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        read_range(&*self.0, range)
    }
}

fn read_range(stored: &dyn Stored, range: Range<u64>) -> io::Result<Vec<u8>> {
    let length = range.end.min(stored.size()).saturating_sub(range.start);
    let mut bytes = Vec::with_capacity(length as usize);
    stored.read(range.start..range.start + length)?.read_to_end(&mut bytes).map(|_| bytes)
}

/// Shows `watch` how many bytes each read gave, which is 0 while a pipe is idle. An error from it
/// ends the reading.
pub fn watched<'a>(
    stored: BoxedReader<'a>,
    watch: impl FnMut(usize) -> OrHalt + Send + 'a,
) -> BoxedReader<'a> {
    struct Watched<'a, W>(BoxedReader<'a>, W);

    impl<W: FnMut(usize) -> OrHalt> Read for Watched<'_, W> {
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
