//! Keys that wait to be looked up together, which is faster than one at a time.

use crate::text::Texts;
use crate::{Emit, Fields, Result};

/// A queue of this size stays in the first-level cache.
const MOST_KEYS: usize = 512;
const MOST_BYTES: usize = 16 << 10;

/// Most fields are no longer than this.
#[cfg(feature = "rows")]
const SURPLUS: usize = 16;

/// Room for the keys of a batch.
pub struct KeyQueue {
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
    #[inline]
    pub fn push(&mut self, key: impl Emit) -> Result<bool> {
        let start = self.keys.bytes.len();
        key.emit(&mut self.keys)?;
        self.spans.push([start as u32, self.keys.bytes.len() as u32]);
        Ok(self.spans.len() >= MOST_KEYS || self.keys.bytes.len() > MOST_BYTES)
    }

    pub(crate) fn keys(&self) -> Texts<'_> {
        Texts { buffer: &self.keys.bytes, spans: &self.spans }
    }

    /// Holds the rows of `columns` instead, each with tabs between its fields. `field` finds the
    /// text of a column's span.
    #[cfg(feature = "rows")]
    #[inline]
    pub fn join<'t>(
        &mut self,
        columns: &[impl AsRef<[[u32; 2]]>],
        rows: usize,
        field: impl Fn(usize, [u32; 2]) -> crate::Text<'t>,
    ) -> Texts<'_> {
        // A column at a time, so that each loop is short and its fields are alike. Meanwhile each
        // span ends where its next field goes.
        self.spans.clear();
        self.spans.resize(rows, [0; 2]);
        let mut size = 0;
        for column in columns {
            for (key, [start, end]) in self.spans.iter_mut().zip(column.as_ref()) {
                key[1] = key[1].wrapping_add(end - start + 1);
                size += u64::from(end - start + 1);
            }
        }
        assert!(size < 1 << 31, "the key of one row passes the limit of 2 GiB");
        // Each key is followed by room for the surplus of a copy of fixed size.
        let mut next = 0;
        for key in &mut self.spans {
            (*key, next) = ([next, next], next + key[1] + SURPLUS as u32);
        }
        let bytes = &mut self.keys.bytes;
        bytes.resize(bytes.len().max(next as usize + 64), 0);
        for (index, column) in columns.iter().enumerate() {
            for ([_, end], &span) in self.spans.iter_mut().zip(column.as_ref()) {
                let (text, room) = (field(index, span), &mut bytes[*end as usize..]);
                match text.len() {
                    ..=SURPLUS => room[..SURPLUS].copy_from_slice(&text.peek::<SURPLUS>()),
                    len => room[..len].copy_from_slice(&text),
                }
                room[text.len()] = b'\t';
                *end += text.len() as u32 + 1;
            }
        }
        self.spans.iter_mut().for_each(|[_, end]| *end -= 1);
        self.keys()
    }

    /// Lends `count` copies of one span.
    #[cfg(feature = "rows")]
    pub fn repeat(&mut self, span: [u32; 2], count: usize) -> &[[u32; 2]] {
        self.spans.clear();
        self.spans.resize(count, span);
        &self.spans
    }

    pub(crate) fn clear(&mut self) {
        self.keys.bytes.clear();
        self.spans.clear();
    }
}
