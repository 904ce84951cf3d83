//! Lines as Hadoop reads them: LF, CRLF and a lone CR each end one.

use std::ops::Range;

use fearless_simd::Simd;

use crate::Text;
use crate::simd::{self, ByteScan, Chunk, Marks, Positions, WINDOW};

/// The lines of `bytes`, without their ends. An unterminated last line counts.
///
/// ```
/// let lines: Vec<_> = tabmill::split::lines(b"a\r\n\nb\rc").collect();
/// assert_eq!(lines, ["a", "", "b", "c"]);
/// ```
pub fn lines(bytes: &[u8]) -> Lines<'_> {
    Lines { bytes, cursor: LineCursor::new() }
}

/// The iterator that [`lines`] returns.
pub struct Lines<'a> {
    bytes: &'a [u8],
    cursor: LineCursor,
}

impl Lines<'_> {
    /// Takes some lines, or at the end none, and returns where they start and end.
    #[inline(never)]
    pub(crate) fn next_spans<'s>(&mut self, spans: &'s mut [[u32; 2]]) -> &'s [[u32; 2]] {
        let mut taken = 0;
        self.cursor.pass_while(self.bytes, |line| {
            let Some(span) = spans.get_mut(taken) else { return false };
            (*span, taken) = ([line.start as u32, line.end as u32], taken + 1);
            true
        });
        if taken == 0
            && let Some(line) = self.next()
        {
            let start = line.offset_in(self.bytes);
            (spans[0], taken) = ([start as u32, (start + line.len()) as u32], 1);
        }
        &spans[..taken]
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Text<'a>;

    #[inline]
    fn next(&mut self) -> Option<Text<'a>> {
        let line = self.cursor.peek(self.bytes)?;
        self.cursor.advance(self.bytes, line.end);
        Some(Text::within(self.bytes, line))
    }
}

/// A position among the lines of a block, which every call is handed again.
pub(crate) struct LineCursor {
    /// The line ends in the current window, counted from `window.start`.
    ends: Box<Positions>,
    /// The indexes in `ends` of the lines yet to come.
    unread: Range<usize>,
    window: Range<usize>,
    /// Where the next line starts.
    start: usize,
}

impl LineCursor {
    pub fn new() -> Self {
        Self { ends: simd::positions(), unread: 0..0, window: 0..0, start: 0 }
    }

    /// Goes to the line at `start` of a new block.
    pub fn seek(&mut self, start: usize) {
        (self.unread, self.window, self.start) = (0..0, start..start, start);
    }

    /// Where the next line starts.
    #[cfg(feature = "rows")]
    pub fn position(&self) -> usize {
        self.start
    }

    #[inline(always)]
    pub fn peek(&mut self, block: &[u8]) -> Option<Range<usize>> {
        if self.unread.is_empty() && !self.scan_on(block) {
            return (self.start < block.len()).then_some(self.start..block.len());
        }
        Some(self.start..self.window.start + self.ends[self.unread.start % WINDOW] as usize)
    }

    /// Passes the line that was peeked at, which ends at `end`.
    #[inline(always)]
    pub fn advance(&mut self, block: &[u8], end: usize) {
        self.unread.start += 1;
        self.start = after_line(block, end);
    }

    /// Passes the window's lines for as long as `accept` returns true. It is `peek` and `advance`
    /// in a loop, but with the position in registers.
    #[inline(always)]
    pub fn pass_while(&mut self, block: &[u8], mut accept: impl FnMut(Range<usize>) -> bool) {
        let (mut start, base) = (self.start, self.window.start);
        let ends = self.ends.get(self.unread.clone()).unwrap_or_default();
        let mut passed = 0;
        while let Some(end) = ends.get(passed).map(|&end| base + end as usize)
            && accept(start..end)
        {
            (start, passed) = (after_line(block, end), passed + 1);
        }
        (self.start, self.unread.start) = (start, self.unread.start + passed);
    }

    /// Scans until a window holds a line end, and says whether one did.
    #[inline(never)]
    fn scan_on(&mut self, block: &[u8]) -> bool {
        struct EndFinder<'a> {
            ends: Marks<'a>,
            after_cr: bool,
        }
        impl ByteScan for EndFinder<'_> {
            #[inline(always)]
            fn chunk<S: Simd>(&mut self, chunk: Chunk<S>) {
                self.ends.push::<8, S>(chunk, chunk.line_ends(&mut self.after_cr));
            }
        }
        while self.unread.is_empty() && self.window.end < block.len() {
            let after_cr = block[..self.window.end].ends_with(b"\r");
            self.window = self.window.end..block.len().min(self.window.end + WINDOW);
            let finder = EndFinder { ends: Marks::new(&mut self.ends[..], 0), after_cr };
            self.unread = 0..simd::scan(&block[self.window.clone()], finder).ends.len;
        }
        !self.unread.is_empty()
    }
}

/// Rewrites a stream so that each line ends with LF, as Hadoop does. No line is held.
#[derive(Default)]
pub struct LineFeeds {
    last: Option<u8>,
    rewritten: Vec<u8>,
}

impl LineFeeds {
    /// Rewrites the next bytes, which may be cut anywhere.
    pub fn rewrite<'a>(&'a mut self, mut bytes: &'a [u8]) -> &'a [u8] {
        let Some(&last) = bytes.last() else { return bytes };
        if self.last.replace(last) == Some(b'\r') {
            bytes = bytes.trim_prefix(b"\n");
        }
        if memchr::memchr(b'\r', bytes).is_none() {
            return bytes;
        }
        self.rewritten.clear();
        for line in lines(bytes) {
            line.append_to(&mut self.rewritten);
            self.rewritten.push(b'\n');
        }
        &self.rewritten[..self.rewritten.len() - self.finish().len()]
    }

    /// The LF that the last line lacks, if it does.
    pub fn finish(&self) -> &'static [u8] {
        if matches!(self.last, None | Some(b'\n' | b'\r')) { b"" } else { b"\n" }
    }
}

/// The number of line ends in `bytes`.
pub fn count_lines(bytes: &[u8]) -> u64 {
    #[derive(Default)]
    struct EndCounter {
        ends: u64,
        after_cr: bool,
    }
    impl ByteScan for EndCounter {
        #[inline(always)]
        fn chunk<S: Simd>(&mut self, chunk: Chunk<S>) {
            self.ends += u64::from(chunk.line_ends(&mut self.after_cr).count_ones());
        }
    }
    simd::count_unless(bytes, b'\n', b'\r')
        .unwrap_or_else(|| simd::scan(bytes, EndCounter::default()).ends)
}

/// The length of the lines that are surely complete: a last CR may yet be followed by LF.
#[inline]
pub fn whole_lines(bytes: &[u8]) -> usize {
    let settled = bytes.trim_suffix(b"\r");
    memchr::memrchr2(b'\n', b'\r', settled).map_or(0, |end| end + 1)
}

/// Where the line after the one that ends at `end` starts.
#[inline(always)]
pub(crate) fn after_line(block: &[u8], end: usize) -> usize {
    end + 1 + usize::from(block.get(end..end + 2) == Some(b"\r\n"))
}
