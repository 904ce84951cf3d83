//! Cuts files into splits, and reads the lines that belong to each.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use tabmill::Encoding;

use super::file::{Reader, watched};
use super::format::for_each_line;
use super::{Dealer, InputFile, Piece};
use crate::error::Context;
use crate::local::flow::{Flow, pump};
use crate::local::monitor::{Monitor, Rank};
use crate::local::properties::unsupported;

/// A mapper's share of a file.
///
/// As in Hadoop, it has the lines that start after `range.start`, up to and including one that
/// starts at `range.end`. A file's first line belongs to its first split.
#[derive(Clone)]
pub struct Split<'a> {
    pub file: &'a InputFile,
    pub range: Range<u64>,
    pub rank: Rank,
    first: bool,
    /// What hands out the file instead, to as many mappers as ask.
    dealer: Option<Arc<Dealer<'a>>>,
}

/// The order in which Hadoop numbers map tasks.
pub fn largest_first<'a>(splits: &'a [Split<'a>]) -> Vec<&'a Split<'a>> {
    let mut tasks: Vec<_> = splits.iter().collect();
    tasks.sort_by_key(|split| Reverse(split.size()));
    tasks
}

/// In each of these, `position` is that of the file's first split among the job's.
impl<'a> Split<'a> {
    pub fn whole(file: &'a InputFile, position: usize) -> Self {
        let rank = file.size().map_or(Rank::STREAM, |_| Rank::of_split(position));
        Self { file, range: 0..file.size().unwrap_or(0), rank, first: true, dealer: None }
    }

    /// Splits of `step` bytes, with a last one of up to a tenth more.
    pub fn by_size(file: &'a InputFile, step: u64, position: usize) -> Vec<Self> {
        let size = file.size().unwrap_or(0);
        let starts = (0..).map(|number| number * step);
        let ends = starts.take_while(|start| Self::is_cut(size - start, step));
        Self::ending_at(file, ends.map(|start| start + step).chain([size]), position)
    }

    /// Splits of `count` lines. Each ends a byte short of the next one's first line, which keeps
    /// that line out of it.
    pub fn by_lines(file: &'a InputFile, count: usize, position: usize) -> Flow<Vec<Self>> {
        if !file.is_seekable() {
            let refused = format!("NLineInputFormat for {}, which cannot be cut", file.name);
            return Err(unsupported(refused).into());
        }
        let size = file.size().unwrap_or(0);
        let (stored, _) = file.open_at(|_| Ok(0..size)).cannot("read", &file.name)?;
        let (mut ends, mut lines) = (Vec::new(), 0);
        let mut note = |offset: u64, _: tabmill::Text<'_>| {
            if lines > 0 && lines % count == 0 {
                ends.push(offset - 1);
            }
            lines += 1;
            Ok(())
        };
        for_each_line(0, &mut note, |sink| pump(&file.name, stored, sink))?;
        Ok(Self::ending_at(file, ends.into_iter().chain(size.checked_sub(1)), position))
    }

    fn ending_at(
        file: &'a InputFile,
        ends: impl Iterator<Item = u64>,
        position: usize,
    ) -> Vec<Self> {
        let mut start = 0;
        let split = |(number, end)| Self {
            range: std::mem::replace(&mut start, end)..end,
            first: number == 0,
            ..Self::whole(file, position + number)
        };
        ends.enumerate().map(split).collect()
    }
}

impl<'a> Split<'a> {
    /// Whether `size` bytes are too many for one split of `step`, by Hadoop's rule.
    pub fn is_cut(size: u64, step: u64) -> bool {
        size as f64 / step as f64 > 1.1
    }

    pub fn dealt_by(self, dealer: Dealer<'a>) -> Self {
        Self { dealer: Some(Arc::new(dealer)), ..self }
    }

    /// A split of no size, through which one more mapper takes blocks from this one's dealer.
    pub fn helper(&self) -> Self {
        Self { range: 0..0, ..self.clone() }
    }

    pub fn is_dealt(&self) -> bool {
        self.dealer.is_some()
    }

    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn is_whole_file(&self) -> bool {
        self.size() == self.file.size().unwrap_or(0)
    }

    /// Whether more of the file follows.
    pub fn is_cut_off(&self) -> bool {
        !self.is_dealt() && self.range.end < self.file.size().unwrap_or(0)
    }

    /// The stored bytes of the split's lines, and the offset at which they start.
    pub fn open(&self, monitor: &'a Monitor<'_>) -> io::Result<(Reader<'a>, u64)> {
        let (stored, offset) = match self.is_whole_file() {
            true => (self.file.open()?, 0),
            false => self.file.open_at(|file| self.lines_in(file))?,
        };
        let rank = self.rank;
        let watch = move |count| {
            monitor.advance(&monitor.mapped, count);
            monitor.check(rank)
        };
        Ok((watched(stored, watch), offset))
    }

    /// What a mapper in this process reads of the split. A failure has been recorded.
    pub fn pieces(
        &'a self,
        monitor: &'a Monitor<'_>,
        encoding: Option<Encoding>,
    ) -> impl Iterator<Item = Flow<Piece<'a>>> + Send {
        let mut unread = Some(self);
        std::iter::from_fn(move || match &self.dealer {
            Some(dealer) => dealer.deal(monitor).transpose(),
            None => Some(monitor.record(self.rank, unread.take()?.piece(monitor, encoding))),
        })
    }

    fn piece(&self, monitor: &'a Monitor<'_>, encoding: Option<Encoding>) -> Flow<Piece<'a>> {
        let Self { file, rank, .. } = *self;
        monitor.check(rank)?;
        let (mut bytes, offset) = self.open(monitor).cannot("read", &file.name)?;
        if self.is_whole_file() {
            bytes = file.unpack(bytes).cannot("read", &file.name)?;
        }
        Ok(Piece { file, rank, bytes, encoding, offset, lines_before: None })
    }

    fn lines_in(&self, file: &mut File) -> io::Result<Range<u64>> {
        let start = match self.range.start {
            _ if self.first => 0,
            // Looking no further than the split keeps one huge line from being scanned by each.
            start => match next_line(file, start..self.range.end)? {
                Some(start) => start,
                None => return Ok(start..start),
            },
        };
        let size = self.file.size().unwrap_or(0);
        Ok(start..next_line(file, self.range.end..size)?.unwrap_or(size).max(start))
    }
}

/// Where the line starts that follows the first line ending in `range`.
fn next_line(file: &mut File, range: Range<u64>) -> io::Result<Option<u64>> {
    file.seek(SeekFrom::Start(range.start))?;
    let mut reader = BufReader::with_capacity(4096, file);
    let mut position = range.start;
    while position < range.end {
        let bytes = reader.fill_buf()?;
        let count = bytes.len().min(usize::try_from(range.end - position).unwrap_or(usize::MAX));
        if let Some(at) = memchr::memchr2(b'\n', b'\r', &bytes[..count]) {
            let after_cr = bytes[at] == b'\r';
            reader.consume(at + 1);
            let crlf = after_cr && reader.fill_buf()?.starts_with(b"\n");
            return Ok(Some(position + at as u64 + 1 + u64::from(crlf)));
        }
        if count == 0 {
            // The file has shrunk, which reading the split will report.
            break;
        }
        reader.consume(count);
        position += count as u64;
    }
    Ok(None)
}
