//! Keys that wait to be looked up together, which is faster than one at a time.

use crate::{Emit, Fields, Result, Texts};

pub(crate) struct KeyQueue {
    keys: Fields,
    spans: Vec<[u32; 2]>,
}

impl KeyQueue {
    pub fn new() -> Self {
        Self { keys: Fields { in_key: true, ..Fields::default() }, spans: Vec::new() }
    }

    /// Appends `key`, and says whether it is time to empty the queue.
    #[inline(always)]
    pub fn push(&mut self, key: impl Emit) -> Result<bool> {
        let start = self.keys.bytes.len();
        key.emit(&mut self.keys)?;
        self.spans.push([start as u32, self.keys.bytes.len() as u32]);
        Ok(self.spans.len() >= 512 || self.keys.bytes.len() > 16 << 10)
    }

    pub fn keys(&self) -> Texts<'_> {
        Texts { buffer: &self.keys.bytes, spans: &self.spans }
    }

    /// Keys that need no copy, as they stand in `buffer` already. The queue must be empty.
    #[cfg(feature = "stats")]
    pub fn refer_to<'a>(
        &'a mut self,
        buffer: &'a [u8],
        spans: impl Iterator<Item = (usize, usize)>,
    ) -> Texts<'a> {
        self.spans.extend(spans.map(|(start, end)| [start as u32, end as u32]));
        Texts { buffer, spans: &self.spans }
    }

    pub fn clear(&mut self) {
        self.keys.bytes.clear();
        self.spans.clear();
    }
}
