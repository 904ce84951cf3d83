//! Cuts files into splits, and reads the lines that belong to each.

use std::cmp::Reverse;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use tabmill::engine::Encoding;

use super::file::{Content, watched};
use super::format::for_each_line;
use super::{Dealer, InputFile, Piece};
use crate::error::IoContext;
use crate::local::codec::{BoxedReader, bzip2};
use crate::local::flow::{OrHalt, pump};
use crate::local::monitor::{Monitor, Precedence};
use crate::local::properties::unsupported;

/// The size of a block of a local file, to Hadoop.
pub const LOCAL_BLOCK: u64 = 32 << 20;

/// A mapper's share of a file.
///
/// As in Hadoop, it has the lines that start after `range.start`, up to and including one that
/// starts at `range.end`. A file's first line belongs to its first split.
#[derive(Clone)]
pub struct Split<'a> {
    pub file: &'a InputFile,
    pub range: Range<u64>,
    pub rank: Precedence,
    first: bool,
    /// Whether it has instead the row groups that start in its range.
    has_row_groups: bool,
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
        let rank = file.size().map_or(Precedence::STREAM, |_| Precedence::of_split(position));
        let range = 0..file.size().unwrap_or(0);
        Self { file, range, rank, first: true, has_row_groups: false, dealer: None }
    }

    /// A split that was cut elsewhere.
    pub fn of_range(file: &'a InputFile, range: Range<u64>) -> Self {
        Self { first: range.start == 0, range, ..Self::whole(file, 0) }
    }

    /// Splits of `step` bytes, with a last one of up to a tenth more.
    pub fn by_size(file: &'a InputFile, step: u64, position: usize) -> Vec<Self> {
        let size = file.size().unwrap_or(0);
        let starts = (0..).map(|number| number * step);
        let ends = starts.take_while(|start| Self::is_cut(size - start, step));
        Self::ending_at(file, ends.map(|start| start + step).chain([size]), position)
    }

    /// The same, each of the row groups that start in it.
    pub fn by_row_groups(file: &'a InputFile, step: u64, position: usize) -> Vec<Self> {
        let splits = Self::by_size(file, step, position).into_iter();
        splits.map(|split| Self { has_row_groups: true, ..split }).collect()
    }

    /// Splits of `count` lines. Each ends a byte short of the next one's first line, which keeps
    /// that line out of it.
    pub fn by_lines(file: &'a InputFile, count: usize, position: usize) -> OrHalt<Vec<Self>> {
        if !file.is_seekable() {
            let refused = format!("NLineInputFormat for {}, which cannot be cut", file.name);
            return Err(unsupported(refused).into());
        }
        let size = file.size().unwrap_or(0);
        let stored = file.open_at(0..size).cannot("read", &file.name)?;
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
        !self.is_dealt() && !self.has_row_groups && self.range.end < self.file.size().unwrap_or(0)
    }

    /// The stored bytes of the split's lines, and the offset at which they start.
    fn open(&self) -> io::Result<(BoxedReader<'static>, u64)> {
        if self.is_whole_file() {
            return Ok((self.file.open()?, 0));
        }
        let lines = self.lines()?;
        Ok((self.file.open_at(lines.clone())?, lines.start))
    }

    /// The split's lines as Hadoop would decompress them, and the offset that it gives the first.
    /// `watch` may wrap the stored bytes.
    pub fn unpacked<'r>(
        &self,
        watch: impl FnOnce(BoxedReader<'static>) -> BoxedReader<'r>,
    ) -> io::Result<(BoxedReader<'r>, u64)> {
        if !self.file.is_bzip2() || self.is_whole_file() {
            let (stored, offset) = self.open()?;
            return Ok((self.file.unpack_by_suffix(watch(stored))?, offset));
        }
        let own = watch(self.file.open_at(self.range.clone())?);
        let stored = own.chain(self.file.open_at(self.range.end..u64::MAX)?);
        let (lines, skipped) = bzip2::lines_of_split(stored, self.range.clone())?;
        Ok((lines, self.range.start + skipped))
    }

    /// Has `stored` count as progress, and end when the job does.
    pub fn watched(&self, stored: BoxedReader<'a>, monitor: &'a Monitor<'_>) -> BoxedReader<'a> {
        let rank = self.rank;
        watched(stored, move |count| {
            monitor.advance(&monitor.mapped, count);
            monitor.check(rank)
        })
    }

    /// What a mapper in this process reads of the split. A failure has been recorded.
    pub fn pieces(
        &'a self,
        monitor: &'a Monitor<'_>,
        encoding: Option<Encoding>,
    ) -> impl Iterator<Item = OrHalt<Piece<'a>>> + Send {
        let mut unread = Some(self);
        std::iter::from_fn(move || match &self.dealer {
            Some(dealer) => dealer.deal(monitor).transpose(),
            None => Some(monitor.record(self.rank, unread.take()?.piece(monitor, encoding))),
        })
    }

    fn piece(&self, monitor: &'a Monitor<'_>, encoding: Option<Encoding>) -> OrHalt<Piece<'a>> {
        let Self { file, rank, .. } = *self;
        monitor.check(rank)?;
        let (content, offset) = match self.has_row_groups {
            true => (file.row_groups(self.range.clone())?, 0),
            false => {
                let (stored, offset) = self.open().cannot("read", &file.name)?;
                let stored = self.watched(stored, monitor);
                match self.is_whole_file() {
                    true => (file.content(stored)?, 0),
                    false => (Content::Text(stored), offset),
                }
            }
        };
        if matches!(content, Content::Columns(..)) {
            monitor.advance(&monitor.mapped, self.size() as usize);
        }
        Ok(Piece { file, rank, content, encoding, offset, lines_before: None })
    }

    fn lines(&self) -> io::Result<Range<u64>> {
        let start = match self.range.start {
            _ if self.first => 0,
            // Looking no further than the split keeps one huge line from being scanned by each.
            start => match next_line(self.file, start..self.range.end)? {
                Some(start) => start,
                None => return Ok(start..start),
            },
        };
        let size = self.file.size().unwrap_or(0);
        Ok(start..next_line(self.file, self.range.end..size)?.unwrap_or(size).max(start))
    }
}

/// Where the line starts that follows the first line ending in `range`.
fn next_line(file: &InputFile, Range { mut start, end }: Range<u64>) -> io::Result<Option<u64>> {
    let mut step = 4 << 10;
    while start < end {
        let length = step.min(end - start);
        // One byte more tells a CR from a CRLF.
        let bytes = file.read_range(start..start + length + 1)?;
        let found = memchr::memchr2(b'\n', b'\r', &bytes).filter(|&at| (at as u64) < length);
        if let Some(at) = found {
            return Ok(Some(start + at as u64 + 1 + u64::from(bytes[at..].starts_with(b"\r\n"))));
        }
        (start, step) = (start + length, (2 * step).min(1 << 20));
    }
    Ok(None)
}
