//! Keys that wait to be looked up together, which is faster than one at a time.

use crate::{Emit, Fields, Result, Texts};

pub(crate) struct KeyQueue {
    keys: Fields,
    spans: Vec<[u32; 2]>,
}

impl Default for KeyQueue {
    fn default() -> Self {
        Self { keys: Fields { in_key: true, ..Fields::default() }, spans: Vec::new() }
    }
}

impl KeyQueue {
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

    /// Holds `count` keys instead. `write` appends each by its position, and one byte after it.
    #[cfg(feature = "rows")]
    #[inline]
    pub fn fill(&mut self, count: usize, mut write: impl FnMut(usize, &mut Vec<u8>)) -> Texts<'_> {
        self.clear();
        // As a local, its length stays in a register.
        let mut bytes = std::mem::take(&mut self.keys.bytes);
        self.spans.extend((0..count).map(|position| {
            let start = bytes.len();
            write(position, &mut bytes);
            [start as u32, bytes.len() as u32 - 1]
        }));
        assert!(u32::try_from(bytes.len()).is_ok(), "the key of one row passes the limit of 4 GiB");
        bytes.extend_from_slice(&[0; 32]);
        self.keys.bytes = bytes;
        self.keys()
    }

    pub fn clear(&mut self) {
        self.keys.bytes.clear();
        self.spans.clear();
    }
}
