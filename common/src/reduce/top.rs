//! The keys with the highest scores.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::{Emit, Key, KeyBuf, Output, Result};

/// Keeps the `n` keys with the highest scores, each with its value. Ties go to the lower key.
pub struct Top<S, V> {
    n: usize,
    /// Best first.
    ranked: BTreeMap<(Reverse<S>, KeyBuf), V>,
}

impl<S: Ord, V: Emit> Top<S, V> {
    /// Starts with no keys.
    pub fn new(n: usize) -> Self {
        Self { n, ranked: BTreeMap::new() }
    }

    /// Considers one more key.
    #[inline]
    pub fn offer(&mut self, key: Key<'_>, score: S, value: V) {
        let score = Reverse(score);
        if self.ranked.len() == self.n {
            let Some(last) = self.ranked.last_entry() else { return };
            if (&score, key.as_bytes()) >= (&last.key().0, last.key().1.as_key().as_bytes()) {
                return;
            }
            last.remove();
        }
        self.ranked.insert((score, key.to_buf()), value);
    }

    /// Writes the keys and their values, highest score first.
    pub fn write(self, out: &mut Output<'_>) -> Result<()> {
        self.ranked.into_iter().try_for_each(|((_, key), value)| out.pair(key, value))
    }
}
