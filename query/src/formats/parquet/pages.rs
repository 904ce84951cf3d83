//! The pages of one column in one row group, fetched and unpacked one at a time.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use parquet::basic::CompressionCodec;
use parquet::column::page::{Page, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length, SerializedPageReader};
use tabmill::engine::{Hold, columnar};
use tabmill::{Error, Result};

use super::runs::varint;
use super::{cannot_read, damaged, guarded, reserve};

/// What is fetched at least, and what is fetched past a page for the header of the next.
const LEAST_FETCH: u64 = 256 << 10;
const HEADER: u64 = 4 << 10;

/// Where a chunk lies in its file.
pub fn range(chunk: &ColumnChunkMetaData) -> Option<Range<u64>> {
    let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
    let (start, size) = (u64::try_from(start).ok()?, u64::try_from(chunk.compressed_size()).ok()?);
    Some(start..start + size)
}

pub struct Pages {
    reader: SerializedPageReader<FetchedBytes>,
    window: Arc<FetchedBytes>,
}

impl Pages {
    /// `hold` grows to what the pages need.
    pub fn new(
        file: Arc<dyn columnar::Bytes>,
        chunk: &ColumnChunkMetaData,
        hold: Hold,
    ) -> Result<Self> {
        if let codec @ (CompressionCodec::BROTLI | CompressionCodec::LZO) =
            chunk.compression_codec()
        {
            return Err(Error::fatal(format!(
                "its pages are compressed with {codec:?}; write it with snappy, zstd, gzip or lz4"
            )));
        }
        if let Some(other) = chunk.file_path() {
            return Err(Error::fatal(format!("its rows are kept in {other}; read that instead")));
        }
        let range = range(chunk).ok_or_else(|| damaged("a column has no place"))?;
        let state =
            PageState { start: range.start, bytes: Bytes::new(), hold, kept: 0, failure: None };
        let window = Arc::new(FetchedBytes { file, end: range.end, state: Mutex::new(state) });
        let reader = guarded(|| SerializedPageReader::new(window.clone(), chunk, 0, None))?;
        Ok(Self { reader, window })
    }

    pub fn next(&mut self) -> Result<Option<Page>> {
        let page = guarded(|| self.reader.get_next_page());
        self.window.state().failure.take().map_or(page, Err)
    }

    /// Makes room for `bytes` that stay while further pages are read.
    pub fn keep(&mut self, bytes: usize) -> Result<()> {
        let PageState { hold, kept, .. } = &mut *self.window.state();
        *kept = kept.saturating_add(bytes);
        reserve(hold, *kept, "a dictionary")
    }
}

/// The stored bytes that were last fetched.
struct FetchedBytes {
    file: Arc<dyn columnar::Bytes>,
    /// Where the chunk ends.
    end: u64,
    state: Mutex<PageState>,
}

struct PageState {
    start: u64,
    bytes: Bytes,
    hold: Hold,
    /// What the column keeps besides the page at hand.
    kept: usize,
    /// An error of ours, which the crate would pass on as one of its own.
    failure: Option<Error>,
}

impl FetchedBytes {
    fn state(&self) -> MutexGuard<'_, PageState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The bytes from `start` on: `length` or more, unless the chunk ends first.
    fn fetch(&self, start: u64, length: u64) -> Result<Bytes> {
        let mut state = self.state();
        let (start, end) = (start.min(self.end), (start + length).min(self.end));
        if start < state.start || end > state.start + state.bytes.len() as u64 {
            let end = (end + HEADER).max(start + LEAST_FETCH).min(self.end);
            state.bytes = self.file.read_range(start..end).map_err(cannot_read)?.into();
            state.start = start;
        }
        Ok(state.bytes.slice((start - state.start) as usize..))
    }

    /// The header at `start` and what follows, if there is room for its page. The crate allocates
    /// whatever a header asks for.
    fn admit_page(&self, start: u64) -> Result<Bytes> {
        let header = self.fetch(start, 64)?;
        let size = page_size(&header).ok_or_else(|| damaged("a page has no header"))?;
        let mut state = self.state();
        let needed = size.saturating_add(state.kept);
        reserve(&mut state.hold, needed, "a page").map(|()| header)
    }

    fn keep_failure(&self, failure: Error) -> ParquetError {
        self.state().failure.get_or_insert(failure);
        ParquetError::General(String::new())
    }
}

/// What a page takes, packed and unpacked together. A header starts with three numbers in Thrift's
/// compact form: the page's type and those two sizes.
fn page_size(mut header: &[u8]) -> Option<usize> {
    const NEXT_FIELD_IS_I32: u8 = 0x15;
    let mut field = || {
        header = header.strip_prefix(&[NEXT_FIELD_IS_I32])?;
        varint(&mut header).map(|zigzag| zigzag as usize / 2)
    };
    let (_type, unpacked, packed) = (field()?, field()?, field()?);
    Some(unpacked + packed)
}

impl Length for FetchedBytes {
    fn len(&self) -> u64 {
        self.end
    }
}

impl ChunkReader for FetchedBytes {
    type T = HeaderReader;

    fn get_read(&self, start: u64) -> Result<HeaderReader, ParquetError> {
        let fetched = self.admit_page(start).map_err(|failure| self.keep_failure(failure))?;
        let rest = start + fetched.len() as u64..self.end;
        Ok(HeaderReader { fetched, rest, file: self.file.clone() })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let bytes = self.fetch(start, length as u64).map_err(|it| self.keep_failure(it))?;
        Ok(bytes.slice(..length))
    }
}

/// Reads a page's header, whose length is not known.
struct HeaderReader {
    fetched: Bytes,
    rest: Range<u64>,
    file: Arc<dyn columnar::Bytes>,
}

impl Read for HeaderReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.fetched.is_empty() {
            let end = self.rest.end.min(self.rest.start + HEADER);
            self.fetched = self.file.read_range(self.rest.start..end)?.into();
            self.rest.start = end;
        }
        let count = (&self.fetched[..]).read(buffer)?;
        bytes::Buf::advance(&mut self.fetched, count);
        Ok(count)
    }
}
