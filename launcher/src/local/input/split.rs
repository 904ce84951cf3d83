//! Cuts files into splits, and reads the lines that belong to each.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use super::InputFile;
use super::format::for_each_line;
use crate::error::Context;
use crate::local::flow::{Flow, pump};
use crate::local::monitor::{Monitor, Rank};
use crate::local::properties::unsupported;

/// How files are cut. Compressed files and streams never are.
#[derive(Clone, Copy, Debug)]
pub enum Cutting {
    Never,
    /// Into splits of this size, with a last one of up to a tenth more.
    Bytes(u64),
    /// The same, except for UTF-16 files: a reader that decodes them has to see their start.
    Text(u64),
    /// Into splits of this many lines.
    Lines(usize),
}

/// A mapper's share of a file.
///
/// As in Hadoop, it has the lines that start after `range.start`, up to and including one that
/// starts at `range.end`. A file's first line belongs to its first split.
#[derive(Clone, Debug)]
pub struct Split<'a> {
    pub file: &'a InputFile,
    pub range: Range<u64>,
    pub rank: Rank,
    first: bool,
}

impl Cutting {
    /// The splits of `files`, in order.
    pub fn apply(self, files: &[InputFile]) -> Flow<Vec<Split<'_>>> {
        let mut splits = Vec::new();
        for file in files {
            let mut start = 0;
            for (number, end) in self.ends(file)?.into_iter().enumerate() {
                let range = std::mem::replace(&mut start, end)..end;
                let rank = file.size.map_or(Rank::STREAM, |_| Rank::of_split(splits.len()));
                splits.push(Split { file, range, rank, first: number == 0 });
            }
        }
        Ok(splits)
    }

    fn ends(self, file: &InputFile) -> Flow<Vec<u64>> {
        let size = file.size.unwrap_or(0);
        let seekable = file.size.is_some() && file.codec.is_none();
        let mut ends = Vec::new();
        match self {
            Self::Bytes(step) | Self::Text(step) if seekable => {
                let mut start = 0;
                while (size - start) as f64 / step as f64 > 1.1 {
                    start += step;
                    ends.push(start);
                }
                let utf16 = || file.head(2).map(|bom| matches!(*bom, [0xFF, 0xFE] | [0xFE, 0xFF]));
                if matches!(self, Self::Text(_)) && !ends.is_empty() && utf16()? {
                    ends.clear();
                }
            }
            Self::Lines(_) if !seekable => {
                return Err(unsupported(format!(
                    "NLineInputFormat for {}, which cannot be cut",
                    file.name
                ))
                .into());
            }
            Self::Lines(count) => return ends_by_lines(file, count),
            _ => {}
        }
        ends.push(size);
        Ok(ends)
    }
}

/// The order in which Hadoop numbers map tasks.
pub fn largest_first<'a>(splits: &'a [Split<'a>]) -> Vec<&'a Split<'a>> {
    let mut tasks: Vec<_> = splits.iter().collect();
    tasks.sort_by_key(|split| Reverse(split.size()));
    tasks
}

/// Each split ends a byte short of the next one's first line, which keeps that line out of it.
fn ends_by_lines(file: &InputFile, count: usize) -> Flow<Vec<u64>> {
    let stored = file.open().cannot("read", &file.name)?;
    let (mut ends, mut lines) = (Vec::new(), 0);
    let mut note = |offset: u64, _: tabmill::Text<'_>| {
        if lines > 0 && lines % count == 0 {
            ends.push(offset - 1);
        }
        lines += 1;
        Ok(())
    };
    for_each_line(0, &mut note, |sink| pump(&file.name, stored, sink))?;
    ends.extend(file.size.filter(|_| lines > 0).map(|size| size - 1));
    Ok(ends)
}

impl<'a> Split<'a> {
    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn is_whole_file(&self) -> bool {
        self.size() == self.file.size.unwrap_or(0)
    }

    /// The split's lines, decompressed, and the offset at which they start.
    pub fn open(&self, monitor: &'a Monitor<'_>) -> io::Result<(Box<dyn Read + Send + 'a>, u64)> {
        let (stored, offset) = match &self.file.path {
            Some(path) if !self.is_whole_file() => {
                let mut file = File::open(path)?;
                let lines = self.lines_in(&mut file)?;
                file.seek(SeekFrom::Start(lines.start))?;
                (Box::new(file.take(lines.end - lines.start)) as _, lines.start)
            }
            _ => (self.file.open()?, 0),
        };
        let rank = self.rank;
        Ok((self.file.decode(Watched { stored, monitor, rank })?, offset))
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
        let size = self.file.size.unwrap_or(0);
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
            return Err(io::Error::other("it has shrunk since the job began"));
        }
        reader.consume(count);
        position += count as u64;
    }
    Ok(None)
}

/// Counts what is read, and gives up when the job has failed.
struct Watched<'a, 'm> {
    stored: Box<dyn Read + Send>,
    monitor: &'a Monitor<'m>,
    rank: Rank,
}

impl Read for Watched<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            self.monitor.check(self.rank).map_err(|_| io::Error::other("the job has stopped"))?;
            match self.stored.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => {
                    return read
                        .inspect(|&count| self.monitor.advance(&self.monitor.mapped, count));
                }
            }
        }
    }
}
