//! The text form of a summary, which users may store. `docs/partials.md` describes it.
//!
//! A header such as `\S2:distance=count,sum`, then a field per value column of space-separated
//! parts such as `n=3 s=6.75`, then a link if the summary has several lines, and a checksum.

mod read;
mod write;

pub(super) use read::{Sealed, read_column, read_header};
pub(super) use write::{header, write};

use crate::{Key, Text};

/// Starts every partial. Escaped text never starts so.
const MARK: &str = "\\S";

/// Each comes before eight hex digits at a partial's end.
const LINK: &[u8] = b" link=";
const SEAL: &[u8] = b" crc=";

/// The header of `value`, if it is a partial of any version.
#[inline]
pub(super) fn header_of(value: Text<'_>) -> Option<Text<'_>> {
    let version = value.strip_prefix(MARK.as_bytes())?.first();
    value.split_at_each(b'\t').next().filter(|_| version.is_some_and(u8::is_ascii_digit))
}

/// The checksum of all that comes before [`SEAL`]. Version 1 left the key out.
fn checksum(key: Option<Key<'_>>, body: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    if let Some(key) = key {
        hasher.update(&key);
        hasher.update(b"\t");
    }
    hasher.update(body);
    hasher.finalize()
}

fn hex(number: u32) -> [u8; 8] {
    std::array::from_fn(|place| b"0123456789abcdef"[(number >> (28 - 4 * place)) as usize & 15])
}
