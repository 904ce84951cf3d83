//! Notices keys that differ only in case or outer spaces, which are often meant as one.

use std::collections::HashMap;

use super::harmless;

/// A result is small, and so worth a look, up to these sizes.
const MOST_ROWS: usize = 1000;
const MOST_BYTES: usize = 256 << 10;

/// Watches a printed result.
pub struct AlikeKeys {
    key_fields: usize,
    /// The result so far. `None` if it is not small, or has no keys to compare.
    result: Option<Vec<u8>>,
}

impl AlikeKeys {
    pub fn new(key_fields: usize) -> Self {
        Self { key_fields, result: (key_fields > 0).then(Vec::new) }
    }

    pub fn see(&mut self, bytes: &[u8]) {
        self.result.take_if(|result| result.len() + bytes.len() > MOST_BYTES);
        if let Some(result) = &mut self.result {
            result.extend_from_slice(bytes);
        }
    }

    /// One line about the first two keys that are alike, if any are.
    pub fn note(&self) -> Option<String> {
        let rows: Vec<_> = self.result.as_ref()?.split_inclusive(|&byte| byte == b'\n').collect();
        let mut by_likeness = HashMap::new();
        let (first, second) = rows.iter().filter(|_| rows.len() <= MOST_ROWS).find_map(|row| {
            let fields = row.split(|&byte| byte == b'\t').take(self.key_fields);
            let key: Vec<_> = fields.map(harmless).collect();
            let likeness: Vec<_> = key.iter().map(|field| field.trim().to_lowercase()).collect();
            let key = key.join(", ");
            by_likeness.insert(likeness, key.clone()).map(|earlier| (earlier, key))
        })?;
        Some(format!(
            "some keys differ only in case or outer spaces, and are kept apart: \"{first}\" and \"{second}\""
        ))
    }
}
