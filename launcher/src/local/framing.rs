//! Hadoop's text framing: where a line's key ends, and how a key and a value become a line again.

use tabmill::Text;
use tabmill::engine::RecordBuffer;
use tabmill::split::{self, LineFeeds};

use super::flow::{ByteSink, OrHalt};
use crate::Error;

/// How one stage's lines are cut, and put together for the next stage.
#[derive(Clone, Debug)]
pub struct StageFraming {
    pub separator: Vec<u8>,
    /// `None` makes the whole line the key, as `keyonlytext` does.
    pub key_fields: Option<usize>,
    /// What goes between key and value. `None` passes on the key alone.
    pub joiner: Option<Vec<u8>>,
}

impl StageFraming {
    pub fn new(separator: &str, key_fields: Option<usize>, joiner: Option<&str>) -> Self {
        Self { separator: separator.into(), key_fields, joiner: joiner.map(Vec::from) }
    }

    /// A line's key and value.
    #[inline(always)]
    pub fn cut<'a>(&self, line: Text<'a>) -> (&'a [u8], &'a [u8]) {
        match self.key_fields {
            Some(fields) => split::key_value(line, &self.separator, fields),
            None => (line.as_bytes(), &[]),
        }
    }

    /// Appends a key and a value as a line.
    #[inline]
    pub fn join(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) {
        out.extend_from_slice(key);
        if let Some(joiner) = &self.joiner {
            out.extend_from_slice(joiner);
            out.extend_from_slice(value);
        }
        out.push(b'\n');
    }

    /// How many bytes [`join`](Self::join) appends.
    #[inline]
    pub fn joined_len(&self, key: &[u8], value: &[u8]) -> usize {
        let rest = self.joiner.as_ref().map_or(0, |joiner| joiner.len() + value.len());
        key.len() + rest + 1
    }

    /// Whether a line that has a value comes through unchanged.
    pub fn keeps_separator(&self) -> bool {
        self.joiner.as_ref() == Some(&self.separator)
    }

    /// Passes on what `produce` writes, with each line cut and joined.
    pub fn apply(
        &self,
        sink: ByteSink<'_>,
        produce: impl FnOnce(ByteSink<'_>) -> OrHalt,
    ) -> OrHalt {
        if self.key_fields.is_none() && self.joiner.is_none() {
            return with_line_feeds(sink, produce);
        }
        let mut out = Vec::new();
        let mut reframe = |block: &[u8]| {
            out.clear();
            for line in split::lines(block) {
                let (key, value) = self.cut(line);
                self.join(key, value, &mut out);
            }
            sink(&out)
        };
        in_whole_lines(&mut reframe, produce)
    }
}

/// Passes on what `produce` writes, with an LF at the end of each line. No line is held.
pub fn with_line_feeds(sink: ByteSink<'_>, produce: impl FnOnce(ByteSink<'_>) -> OrHalt) -> OrHalt {
    let mut line_feeds = LineFeeds::default();
    produce(&mut |bytes| sink(line_feeds.rewrite(bytes)))?;
    sink(line_feeds.finish())
}

/// Passes on what `produce` writes, in blocks that end where lines do.
pub fn in_whole_lines(sink: ByteSink<'_>, produce: impl FnOnce(ByteSink<'_>) -> OrHalt) -> OrHalt {
    let mut buffer = RecordBuffer::for_lines();
    produce(&mut |mut bytes| {
        while !bytes.is_empty() {
            sink(buffer.next_lines(&mut bytes).map_err(Error::from)?)?;
        }
        Ok(())
    })?;
    sink(buffer.last_line())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_wherever_the_writes_are_cut() {
        let text = b"a,1\r\n\rb\n\n\r\nc,2,3\rlast";
        let cases = [
            (StageFraming::new(",", None, None), "a,1\n\nb\n\n\nc,2,3\nlast\n"),
            (StageFraming::new(",", Some(1), Some("=")), "a=1\n=\nb=\n=\n=\nc=2,3\nlast=\n"),
        ];
        for (framing, expected) in cases {
            for size in 1..=text.len() {
                let mut out = Vec::new();
                let mut collect = |bytes: &[u8]| {
                    out.extend_from_slice(bytes);
                    Ok(())
                };
                framing.apply(&mut collect, |sink| text.chunks(size).try_for_each(sink)).unwrap();
                assert_eq!(String::from_utf8_lossy(&out), expected, "writes of {size}");
            }
        }
    }
}
