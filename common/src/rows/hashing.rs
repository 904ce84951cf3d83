//! Fibonacci hashing, for the small tables that tell most names at a glance.

/// 2^64 over the golden ratio.
pub(super) const FIBONACCI: u64 = 0x9e37_79b9_7f4a_7c15;

/// The index of `word` in a table of `1 << bits` entries.
#[inline]
pub(super) fn table_index(word: u64, bits: u32) -> usize {
    (word.wrapping_mul(FIBONACCI) >> (u64::BITS - bits)) as usize
}
