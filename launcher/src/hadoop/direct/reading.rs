//! A mapper reads its share.

use std::cell::Cell;
use std::io::{self, Read};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use tabmill::engine::streaming::property;
use tabmill::engine::{Binary, Encoding, Source};
use tabmill::split;

use crate::error::IoContext;
use crate::local::input::{Content, InputFile, RecordEnds, Split, ValueLines};
use crate::task::RecordKind;
use crate::{Error, Result};

/// An error is given its line's number only if that takes no more reading than this.
const WORTH_COUNTING: u64 = 1 << 30;
/// How far before a cut a quote is sought that may still be open there.
const LOOK_BACK: u64 = 4 << 20;

/// Opens the stretches of one mapper.
pub struct ShareReader {
    pub records: RecordKind,
    pub encoding: Option<Encoding>,
    /// Whether a file is cut even if its first rows hold quoted line ends.
    pub keeps_cuts: bool,
    /// The lines or rows that have been read.
    pub rows: Rc<Cell<u64>>,
    /// The last file that was entered at a line which need not start a record, and where.
    pub doubtful_cut: Cell<Option<(Arc<InputFile>, RecordEnds, u64)>>,
}

impl ShareReader {
    /// `None` if it is for another mapper to read.
    pub fn open<'s>(&self, file: InputFile, range: Range<u64>) -> Result<Option<Source<'s>>> {
        self.doubtful_cut.take();
        if Some(range.end - range.start) == file.size() {
            return self.whole(&file).map(Some);
        }
        match file.signature().cannot("read", &file.name)? {
            Some(Binary::Parquet) => Ok(Some(self.counted(&file, file.row_groups(range)?))),
            Some(Binary::SequenceFile) => self.values(&file, range).map(Some),
            _ => self.lines(Arc::new(file), range),
        }
    }

    fn whole<'s>(&self, file: &InputFile) -> Result<Source<'s>> {
        Ok(self.counted(file, file.content(file.open().cannot("read", &file.name)?)?))
    }

    fn values<'s>(&self, file: &InputFile, range: Range<u64>) -> Result<Source<'s>> {
        if let RecordKind::Rows(rows, wanted) = &self.records {
            let schema = rows.settle(wanted, file.source(self.encoding)?, None)?;
            if (1..=schema.data_offset()).contains(&range.start) {
                return Err(Error::Failed(format!(
                    "{} is cut above its first row; raise -D {}",
                    file.name,
                    property::MIN_SPLIT
                )));
            }
        }
        let values = file.sequence(range.clone(), |stored| stored);
        let lines = values.and_then(|(header, records)| ValueLines::new(&header, records));
        let lines = Content::Text(Box::new(lines.cannot("read", &file.name)?));
        Ok(self.counted(file, lines).in_split_at(range.start))
    }

    /// All mappers of a file see the same start. If that forbids cuts, the first reads it all.
    fn lines<'s>(&self, file: Arc<InputFile>, range: Range<u64>) -> Result<Option<Source<'s>>> {
        let ends = RecordEnds::of_cut_file(&file, &self.records, self.encoding)?;
        let Some(ends) = ends.filter(|ends| self.keeps_cuts || !ends.has_quoted_line_ends()) else {
            return (range.start == 0).then(|| self.whole(&file)).transpose();
        };
        let is_last = Some(range.end) == file.size();
        let (mut lines, offset) =
            Split::of_range(&file, range).unpacked(|stored| stored).cannot("read", &file.name)?;
        if is_last && !file.is_seekable() {
            lines = ends.clone().checking_end(&file.name, lines);
        }
        if offset > 0 && ends.has_quoting() {
            self.doubtful_cut.set(Some((file.clone(), ends, offset)));
        }
        let can_count = file.is_seekable() && offset < WORTH_COUNTING;
        let source = self.counted(&file, Content::Text(lines)).starting_at(offset);
        Ok(Some(source.after_lines(move || can_count.then(|| file.lines_before(offset)).flatten())))
    }

    fn counted<'s>(&self, file: &InputFile, content: Content<'s>) -> Source<'s> {
        match content {
            Content::Text(text) => {
                let text = CountedLines { text, lines: self.rows.clone(), last: b'\n' };
                Source::new(&*file.name, text).encoded(self.encoding)
            }
            Content::Columns(ref columns, ref range) => {
                let groups = columns.groups().iter().filter(|group| range.contains(&group.offset));
                self.rows.update(|rows| rows + groups.map(|group| group.rows).sum::<u64>());
                content.into_source(&file.name)
            }
        }
    }

    /// Whether the stretch at hand may have begun inside a quoted field, which would explain a
    /// bad record.
    pub fn may_have_cut_record(&self) -> bool {
        let Some((file, ends, offset)) = self.doubtful_cut.take() else { return false };
        if !file.is_seekable() {
            return true;
        }
        let before = Split::of_range(&file, offset.saturating_sub(LOOK_BACK)..offset - 1)
            .unpacked(|stored| stored);
        before.is_ok_and(|(mut text, start)| {
            let mut bytes = Vec::new();
            text.read_to_end(&mut bytes).is_ok()
                && ends.whole_records(&bytes, start) < split::whole_lines(&bytes)
        })
    }
}

struct CountedLines<R> {
    text: R,
    lines: Rc<Cell<u64>>,
    last: u8,
}

impl<R: Read> Read for CountedLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        let lines = match &buffer[..count] {
            [] => u64::from(!matches!(self.last, b'\n' | b'\r')),
            bytes @ [first, ..] => {
                split::count_lines(bytes) - u64::from([self.last, *first] == *b"\r\n")
            }
        };
        self.last = buffer[..count].last().copied().unwrap_or(b'\n');
        self.lines.update(|sum| sum + lines);
        Ok(count)
    }
}
