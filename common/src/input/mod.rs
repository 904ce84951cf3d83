//! A task's input, and the loops over it.

mod binary;
mod blocks;
mod buffer;
mod encoding;
mod lines;
mod source;

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;

pub use binary::{Binary, Peeked};
pub(crate) use blocks::Blocks;
pub use buffer::RecordBuffer;
pub use encoding::Encoding;
pub(crate) use lines::LineReader;
#[cfg(feature = "rows")]
pub(crate) use source::BYTE_ORDER_MARK;
pub(crate) use source::Form;
pub use source::Source;

use crate::split::{self, Extent, LineFeeds, Separators, WordCounter, WordSplitter};
use crate::text::Texts;
use crate::{Error, JobContext, Output, Result, Text, simd};

/// What a task reads: stdin, files or splits, one after another. Each method is a loop over all of
/// it, which adds the file and line to any error.
pub struct Input<'a> {
    sources: std::iter::Fuse<Box<dyn Iterator<Item = Result<Source<'a>>> + 'a>>,
    encoding: Option<Encoding>,
    pub(crate) stored_bytes: Rc<Cell<u64>>,
    /// Records that come before the sources. [`groups`](Self::groups) need not make lines of them.
    pub(crate) inbox: Option<Box<crate::exchange::Inbox<'a>>>,
}

impl<'a> Input<'a> {
    /// Reads each of `sources` in turn. No line or word spans two.
    pub fn new(sources: impl Iterator<Item = Result<Source<'a>>> + 'a) -> Self {
        let sources: Box<dyn Iterator<Item = _>> = Box::new(sources);
        Self { sources: sources.fuse(), encoding: None, stored_bytes: Rc::default(), inbox: None }
    }

    /// Has every source decoded from `encoding`, if there is one.
    pub fn encoded(mut self, encoding: Option<Encoding>) -> Self {
        self.encoding = encoding;
        self
    }

    /// The encoding that [`encoded`](Self::encoded) has set.
    pub fn encoding(&self) -> Option<Encoding> {
        self.encoding
    }

    /// Hands `each` every line, without its end.
    #[inline]
    pub fn lines(
        self,
        out: &mut Output<'_>,
        mut each: impl FnMut(Text<'_>, &mut Output<'_>) -> Result<()>,
    ) -> Result<()> {
        lines_of_files(self, out, |line, _, out| each(line, out))
    }

    /// Like [`lines`](Self::lines), but now and then `each` is also shown the lines that come next.
    #[inline]
    pub(crate) fn lines_with_preview(
        self,
        out: &mut Output<'_>,
        mut each: impl FnMut(Text<'_>, Option<Texts<'_>>, &mut Output<'_>) -> Result<()>,
    ) -> Result<()> {
        // Few, so that what is prefetched for them stays in the first-level cache.
        const PREVIEWED: usize = 32;
        let mut spans = [[0; 2]; PREVIEWED];
        self.each_named_source(out, |blocks, out| {
            while blocks.next_lines()? {
                let buffer = blocks.block();
                let mut lines = split::lines(buffer);
                while let batch @ [_, coming @ ..] = lines.next_spans(&mut spans) {
                    let mut preview = Some(Texts { buffer, spans: coming });
                    for line in (Texts { buffer, spans: batch }).iter() {
                        each(line, preview.take(), out)
                            .map_err(|error| blocks.locate(error, line.offset_in(buffer)))?;
                    }
                }
            }
            Ok(())
        })
    }

    /// Hands `each` every line that holds `needle`. The others cost next to nothing.
    pub fn lines_with(
        self,
        needle: &str,
        out: &mut Output<'_>,
        mut each: impl FnMut(Text<'_>, &mut Output<'_>) -> Result<()>,
    ) -> Result<()> {
        let finder = memchr::memmem::Finder::new(needle);
        self.blocks_to_search(out, |blocks, out| {
            let (block, mut from) = (blocks.block(), 0);
            while let Some(at) =
                finder.find(&block[from..]).map(|found| from + found).filter(|&at| at < block.len())
            {
                let start = memchr::memrchr2(b'\n', b'\r', &block[..at]).map_or(0, |end| end + 1);
                let end =
                    memchr::memchr2(b'\n', b'\r', &block[at..]).map_or(block.len(), |end| at + end);
                each(Text::within(block, start..end), out)
                    .map_err(|error| blocks.locate(error, start))?;
                from = split::after_line(block, end);
            }
            Ok(())
        })
    }

    /// Hands `each` every block of whole lines to search.
    #[inline]
    pub(crate) fn blocks_to_search(
        self,
        out: &mut Output<'_>,
        mut each: impl FnMut(&Blocks<'a>, &mut Output<'_>) -> Result<()>,
    ) -> Result<()> {
        self.each_named_source(out, |blocks, out| {
            blocks.stop_counting_lines();
            while blocks.next_lines()? {
                each(blocks, out)?;
            }
            Ok(())
        })
    }

    /// Hands `each` every word, in batches. A line may be of any length.
    pub fn words(
        self,
        separators: &Separators,
        mut each: impl FnMut(Texts<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut splitter = WordSplitter::new(separators.clone());
        self.each_source(|blocks| {
            while blocks.next_units("word", |bytes| separators.whole_words(bytes))? {
                splitter
                    .split(blocks.block(), &mut each)
                    .map_err(|error| error.at(&blocks.source.name))?;
            }
            Ok(())
        })
    }

    /// Writes every line to `out`, ending each with LF. A line may be of any length.
    pub fn copy_lines(self, out: &mut Output<'_>) -> Result<()> {
        self.each_source(|blocks| {
            let mut line_feeds = LineFeeds::default();
            while blocks.next_units("byte", <[u8]>::len)? {
                out.verbatim(Text::new(line_feeds.rewrite(blocks.block())))?;
            }
            out.verbatim(Text::new(line_feeds.finish()))
        })
    }

    /// Counts lines, words and bytes. A line may be of any length.
    pub fn measure(self) -> Result<Extent> {
        let stored_bytes = self.stored_bytes.clone();
        let mut extent = Extent::default();
        self.each_source(|blocks| {
            let (mut counter, mut line_is_open) = (WordCounter::default(), false);
            while blocks.next_units("byte", <[u8]>::len)? {
                counter = simd::scan(blocks.block(), counter);
                line_is_open = !matches!(blocks.block(), [.., b'\n' | b'\r']);
            }
            extent.lines += counter.line_ends + u64::from(line_is_open);
            extent.words += counter.words;
            Ok(())
        })?;
        Ok(Extent { bytes: stored_bytes.get(), ..extent })
    }

    /// Reads each source with the job's input file set to it. A side file may be read in mid-input.
    #[inline]
    pub(crate) fn each_named_source(
        self,
        out: &mut Output<'_>,
        mut read: impl FnMut(&mut Blocks<'a>, &mut Output<'_>) -> Result<()>,
    ) -> Result<()> {
        self.each_source(|blocks| {
            let outer = out.context.replace_input_file(blocks.source.name.clone());
            let result = read(blocks, out);
            out.context.replace_input_file(outer);
            result
        })
    }

    #[inline]
    pub(crate) fn each_source(
        mut self,
        mut read: impl FnMut(&mut Blocks<'a>) -> Result<()>,
    ) -> Result<()> {
        let mut finished = None;
        while let Some(mut blocks) = self.next_source(finished)? {
            read(&mut blocks)?;
            finished = Some(blocks);
        }
        Ok(())
    }

    /// Opens the next source, with the buffer of a finished one.
    fn next_source(&mut self, finished: Option<Blocks<'a>>) -> Result<Option<Blocks<'a>>> {
        let records = self.inbox.take().map(|inbox| Ok(Source::new("stdin", inbox).shuffled()));
        let Some(mut source) = records.or_else(|| self.sources.next()).transpose()? else {
            return Ok(None);
        };
        source.encoding = self.encoding.or(source.encoding);
        Blocks::new(source, finished, self.stored_bytes.clone()).map(Some)
    }
}

/// Like [`Input::lines`], but `each` is also told whether a line is the first of its file.
#[inline]
pub fn lines_of_files(
    input: Input<'_>,
    out: &mut Output<'_>,
    mut each: impl FnMut(Text<'_>, bool, &mut Output<'_>) -> Result<()>,
) -> Result<()> {
    input.each_named_source(out, |blocks, out| {
        let mut is_first = blocks.source.start == 0;
        while blocks.next_lines()? {
            let block = blocks.block();
            for line in split::lines(block) {
                each(line, std::mem::take(&mut is_first), out)
                    .map_err(|error| blocks.locate(error, line.offset_in(block)))?;
            }
        }
        Ok(())
    })
}

impl<'a> From<Source<'a>> for Input<'a> {
    fn from(source: Source<'a>) -> Self {
        Self::new([Ok(source)].into_iter())
    }
}

impl JobContext {
    /// Opens a file that was shipped with `-files`, or any other, to be read like the task's input.
    pub fn side_file(&self, path: impl AsRef<Path>) -> Result<Input<'static>> {
        Source::open(path).map(Input::from).map_err(|cause| {
            let remedy =
                if self.in_hadoop() { "; ship it with -files, and use its base name" } else { "" };
            Error::fatal(format!("{cause}{remedy}"))
        })
    }
}
