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

    /// Hands `take` all the keys, and forgets them.
    pub fn drain<T>(&mut self, take: impl FnOnce(Texts<'_>) -> T) -> T {
        let result = take(Texts { buffer: &self.keys.bytes, spans: &self.spans });
        self.keys.bytes.clear();
        self.spans.clear();
        result
    }
}
