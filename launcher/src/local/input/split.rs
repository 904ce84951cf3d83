//! Cuts files into splits, and reads the lines that belong to each.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::ops::Range;

use tabmill::{Encoding, Source};

use super::InputFile;
use super::file::{Reader, watched};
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
    /// The same, except for files that are not text with plain line ends.
    Text(u64, Option<Encoding>),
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
                let rank = file.size().map_or(Rank::STREAM, |_| Rank::of_split(splits.len()));
                splits.push(Split { file, range, rank, first: number == 0 });
            }
        }
        Ok(splits)
    }

    fn ends(self, file: &InputFile) -> Flow<Vec<u64>> {
        let size = file.size().unwrap_or(0);
        let seekable = file.size().is_some() && file.codec.is_none();
        let mut ends = Vec::new();
        match self {
            Self::Bytes(step) | Self::Text(step, _) if seekable => {
                let mut start = 0;
                while (size - start) as f64 / step as f64 > 1.1 {
                    start += step;
                    ends.push(start);
                }
                if let Self::Text(_, stated) = self
                    && !ends.is_empty()
                    && !is_plain_text(file, stated).cannot("read", &file.name)?
                {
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

fn is_plain_text(file: &InputFile, stated: Option<Encoding>) -> io::Result<bool> {
    let encoding = Encoding::of_file(tabmill::Peeked::new(file.open()?)?.head(), stated);
    Ok(encoding.is_ok_and(|encoding| encoding.is_none_or(Encoding::has_plain_line_ends)))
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
    ends.extend(file.size().filter(|_| lines > 0).map(|size| size - 1));
    Ok(ends)
}

impl<'a> Split<'a> {
    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn is_whole_file(&self) -> bool {
        self.size() == self.file.size().unwrap_or(0)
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

    /// The split as the input of a task in this process.
    pub fn source(&self, monitor: &'a Monitor<'_>) -> Flow<Source<'a>> {
        let file = self.file;
        monitor.check(self.rank)?;
        let (mut bytes, offset) = self.open(monitor).cannot("read", &file.name)?;
        if self.is_whole_file() {
            bytes = file.unpack(bytes).cannot("read", &file.name)?;
        }
        let source = Source::new(&*file.name, bytes).starting_at(offset);
        Ok(source.after_lines(move || file.lines_before(offset)))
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
