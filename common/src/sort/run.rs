//! A run: records in order, in memory or on disk, with an index to find a key by.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::record::{Record, RecordLayout};

/// The longest key in an index.
const MARK_KEY: usize = 256;

const FEWEST_MARKS: usize = 64;
const MOST_MARKS: usize = 1024;

/// The least distance between marks.
const PAGE: usize = 4096;

const CACHE_LINE: usize = 64;

pub struct Run {
    store: Store,
    /// Where in the store the records are.
    span: Range<u64>,
    pub index: Index,
}

enum Store {
    Memory(Vec<u8>),
    Disk(Arc<File>),
}

impl Run {
    pub fn in_memory(records: Vec<u8>, index: Index) -> Self {
        let span = 0..records.len() as u64;
        let store = Store::Memory(records);
        Self { store, span, index }
    }

    pub fn on_disk(file: Arc<File>, span: Range<u64>, index: Index) -> Self {
        let store = Store::Disk(file);
        Self { store, span, index }
    }

    pub fn size(&self) -> u64 {
        self.span.end - self.span.start
    }

    /// A cursor over the records whose keys are in `keys`. On disk it reads `buffer` bytes at a time.
    pub fn cursor(&self, keys: &Keys, buffer: usize) -> io::Result<Cursor<'_>> {
        let end = match &keys.to {
            Some(key) => self.position(key)?,
            None => self.span.end,
        };
        Cursor::new(&self.store, self.position(&keys.from)?..end, buffer)
    }

    /// Where the first record is whose key is not below `key`.
    fn position(&self, key: &[u8]) -> io::Result<u64> {
        let Some(mark) = self.index.marks_below(key).last() else {
            return Ok(self.span.start);
        };
        let mut position = mark.offset;
        let mut cursor = Cursor::new(&self.store, position..self.span.end, 2 * PAGE)?;
        while let Some(record) = cursor.record().filter(|record| record.key() < key) {
            position += record.layout.size() as u64;
            cursor.step()?;
        }
        Ok(position)
    }
}

/// The keys from `from` up to but without `to`. Both are at most 256 bytes long. The default is all.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    /// The lowest key.
    pub from: Vec<u8>,
    /// The lowest key beyond the range, if it has an end.
    pub to: Option<Vec<u8>>,
}

impl Keys {
    /// How many bytes all these keys start with in common.
    pub(super) fn depth(&self) -> usize {
        let to = self.to.as_deref().unwrap_or_default();
        self.from.iter().zip(to).take_while(|(a, b)| a == b).count()
    }
}

/// The keys of a run's first record and of others at even distances: a thousand at most.
pub struct Index {
    marks: Vec<IndexMark>,
    /// The distance between marks, in bytes.
    pub spacing: u64,
    next: u64,
}

pub struct IndexMark {
    /// Cut short if it is long, so that an index stays small.
    pub key: Box<[u8]>,
    offset: u64,
}

impl Index {
    /// An empty index, of about `memory` bytes at most, for a run of `size` bytes.
    pub fn new(size: u64, memory: usize) -> Self {
        let marks = (memory / MARK_KEY).clamp(FEWEST_MARKS, MOST_MARKS);
        Self { marks: Vec::new(), spacing: (size / marks as u64).max(PAGE as u64), next: 0 }
    }

    /// Takes note of the run's next record, which is stored at `offset`.
    #[inline]
    pub fn note(&mut self, record: Record<'_>, offset: u64) {
        if offset >= self.next {
            self.next = offset + self.spacing;
            let key = record.key()[..record.layout.key.min(MARK_KEY)].into();
            self.marks.push(IndexMark { key, offset });
        }
    }

    pub fn marks_in(&self, keys: &Keys) -> &[IndexMark] {
        let marks = keys.to.as_ref().map_or(&*self.marks, |key| self.marks_below(key));
        &marks[self.marks_below(&keys.from).len()..]
    }

    fn marks_below(&self, key: &[u8]) -> &[IndexMark] {
        &self.marks[..self.marks.partition_point(|mark| *mark.key < *key)]
    }
}

/// Walks through part of a run.
pub struct Cursor<'a> {
    /// Holds all of the current record, which is at `at`, unless no record is left.
    window: Cow<'a, [u8]>,
    at: usize,
    layout: Option<RecordLayout>,
    /// How far the window is in the cache.
    warm: usize,
    /// What has yet to be read into the window.
    unread: Option<(&'a File, Range<u64>)>,
    buffer: usize,
}

impl<'a> Cursor<'a> {
    fn new(store: &'a Store, span: Range<u64>, buffer: usize) -> io::Result<Self> {
        let (window, unread) = match store {
            Store::Memory(records) => {
                (Cow::Borrowed(&records[span.start as usize..span.end as usize]), None)
            }
            Store::Disk(file) => {
                let capacity = (buffer as u64).min(span.end - span.start) as usize;
                (Cow::Owned(Vec::with_capacity(capacity)), Some((&**file, span)))
            }
        };
        let mut cursor = Self { window, at: 0, layout: None, warm: 0, unread, buffer };
        cursor.refill()?;
        Ok(cursor)
    }

    /// A cursor that owns its records.
    pub fn of_records(records: Vec<u8>) -> Self {
        let window = Cow::Owned(records);
        let mut cursor = Self { window, at: 0, layout: None, warm: 0, unread: None, buffer: 0 };
        cursor.layout = cursor.whole_record();
        cursor
    }

    pub fn bytes_held(&self) -> usize {
        self.window.len()
    }

    #[inline]
    pub fn record(&self) -> Option<Record<'_>> {
        let data = &self.window[self.at..];
        self.layout.map(|layout| Record { data, layout })
    }

    /// Moves on. Returns the record just left and the next one, if the window holds both.
    #[inline]
    pub fn step(&mut self) -> io::Result<Option<(Record<'_>, Record<'_>)>> {
        let (start, layout) = (self.at, self.layout.unwrap_or_default());
        self.at += layout.size();
        if self.at >= self.warm {
            self.warm_up();
        }
        self.layout = self.whole_record();
        if self.layout.is_none() {
            return self.refill().map(|()| None);
        }
        let data = &self.window[start..];
        Ok(self.record().map(|next| (Record { data, layout }, next)))
    }

    /// Loads the next records into the cache, all at once. A merge follows more runs than the CPU's
    /// prefetcher can, and would otherwise wait for each cache line in turn.
    #[inline(never)]
    fn warm_up(&mut self) {
        const STRETCH: usize = 2048;
        self.warm = self.at + STRETCH - 2 * CACHE_LINE;
        let lines = self.window[self.at..].iter().step_by(CACHE_LINE).take(STRETCH / CACHE_LINE);
        std::hint::black_box(lines.fold(0, |all, byte| all | byte));
    }

    #[inline]
    fn whole_record(&self) -> Option<RecordLayout> {
        let rest = &self.window[self.at..];
        RecordLayout::read(rest).filter(|layout| layout.size() <= rest.len())
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        loop {
            self.layout = self.whole_record();
            let (file, unread) = match &mut self.unread {
                Some((file, unread)) if self.layout.is_none() && !unread.is_empty() => {
                    (file, unread)
                }
                _ => return Ok(()),
            };
            let window = self.window.to_mut();
            window.drain(..std::mem::take(&mut self.at));
            let kept = window.len();
            let size = RecordLayout::read(window).map_or(0, RecordLayout::size).max(self.buffer);
            let wanted = ((size - kept) as u64).min(unread.end - unread.start);
            window.resize(kept + wanted as usize, 0);
            let count = read_at(file, &mut window[kept..], unread.start)?;
            if count == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            window.truncate(kept + count);
            unread.start += count as u64;
        }
    }
}

fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
}
