//! A header that comes again in mid-file, as in files that `cat` has joined.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::hashing::{FIBONACCI, table_index};
use super::names::folded;
use crate::text::LOW_BYTES;
use crate::{Error, Result, Text};

/// What may stand where one file ends and the next starts.
const FILE_JOINTS: [&[u8]; 3] = [b"\x1a", b"\xef\xbb\xbf", b""];

const SIEVE_BITS: u32 = 15;
const ENDING_BITS: u32 = 12;

/// In each byte, the bit that tells a capital letter from a small one.
const CASE: u64 = u64::from_be_bytes([0x20; 8]);

/// Tells the rows that hold a header's names, whatever their quotes, case and order.
pub(super) struct Repeats {
    /// As they are compared. None if the table has no header that could be told from data.
    names: Vec<Vec<u8>>,
    /// A bit for each name in each spelling, which clears nearly every other field at once.
    sieve: Box<[u64; (1 << SIEVE_BITS) / 64]>,
}

impl Repeats {
    /// `header` has the fields as they are spelt.
    pub fn new(header: &[Vec<u8>]) -> Self {
        let mut sieve = Box::new([0; _]);
        for spelt in header.iter().flat_map(|field| spellings(field)) {
            let slot = slot(&spelt, spelt.len());
            sieve[slot / 64] |= 1 << (slot % 64);
        }
        Self { names: comparable(header), sieve }
    }

    /// Whether the last `length` bytes of `text` may be one of the names. A row is worth a call of
    /// [`is_header`](Self::is_header) only if its first field may.
    #[inline]
    pub fn may_be_name(&self, text: &[u8], length: usize) -> bool {
        let slot = slot(text, length);
        self.sieve[slot / 64] >> (slot % 64) & 1 == 1
    }

    /// Whether each of `fields` may be one of the names.
    pub fn may_be_names<'a>(&self, fields: impl IntoIterator<Item = &'a [u8]>) -> bool {
        fields.into_iter().map(bare).all(|name| self.may_be_name(name, name.len()))
    }

    /// Whether the row with these `fields` is the header again, perhaps with columns added or
    /// dropped at its end. It is an error if they have moved, as a split below could not know.
    #[cold]
    pub fn is_header<'a>(
        &self,
        row: Text<'_>,
        fields: impl Iterator<Item = &'a [u8]>,
    ) -> Result<bool> {
        let fields: Vec<_> = fields.collect();
        let shared = fields.len().min(self.names.len());
        let likely = fields.iter().filter(|field| self.may_be_names([**field])).count();
        if likely < shared || shared < self.names.len().clamp(1, 2) {
            return Ok(false);
        }
        let found = comparable(&fields);
        if found[..shared] == self.names[..shared] {
            return Ok(true);
        }
        let [found, names] = [&found, &self.names].map(HashSet::<_>::from_iter);
        if found.intersection(&names).count() < shared {
            return Ok(false);
        }
        Err(other_columns(row).never_skipped())
    }
}

/// Tells nearly every row from a header by its last few bytes, at next to no cost.
pub(super) struct Endings {
    /// As many bytes as the shortest name and the one before it, without their case.
    mask: u64,
    is_possible: Box<[bool; 1 << ENDING_BITS]>,
}

impl Endings {
    /// `header` has the fields as they are spelt.
    pub fn new(header: &[Vec<u8>], delimiter: u8) -> Self {
        let filled = header.iter().filter(|field| !bare(field).is_empty());
        let shortest = filled.chain(header.last()).map(|field| bare(field).len()).min();
        let bytes = LOW_BYTES[shortest.unwrap_or(0).min(7) + 1] as u64;
        let mut endings = Self { mask: bytes & !CASE, is_possible: Box::new([false; _]) };
        for spelt in header.iter().flat_map(|field| spellings(field)) {
            for before in [delimiter, b' ', b'\n', b'\r'] {
                let last =
                    spelt.iter().fold(u64::from(before), |last, &byte| last << 8 | u64::from(byte));
                endings.is_possible[endings.slot(last)] = true;
            }
        }
        endings
    }

    /// Whether `text` may end with one of the names.
    #[inline]
    pub fn may_end(&self, text: &[u8]) -> bool {
        text.last_chunk().is_none_or(|&last| self.is_possible[self.slot(u64::from_be_bytes(last))])
    }

    #[inline]
    fn slot(&self, last: u64) -> usize {
        table_index(last & self.mask, ENDING_BITS)
    }
}

/// The ways in which a header's `field` may be spelt when it comes again.
fn spellings(field: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let quoted = [(field, ""), (bare(field), ""), (bare(field), "\"")];
    quoted.into_iter().flat_map(|(name, quote)| {
        FILE_JOINTS.map(|joint| [joint, quote.as_bytes(), name, quote.as_bytes()].concat())
    })
}

/// The error for a `row` that starts a second table, whose columns are not those of the first.
pub(super) fn other_columns(row: Text<'_>) -> Error {
    Error::new(format!(
        "the header comes again, but its columns have changed: {row:?}; \
         give joined files one by one, so that each is read by its own header; \
         if this row is data, take any header out and use --columns with --no-header"
    ))
}

/// Two hashes of a row's fields, which their quotes and case do not change.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Likeness {
    in_order: u64,
    in_any_order: u64,
}

impl Likeness {
    pub fn of<'a>(fields: impl Iterator<Item = &'a [u8]>) -> Self {
        let mix = |hash: u64, &byte: &u8| {
            (hash.rotate_left(5) ^ u64::from(byte | CASE as u8)).wrapping_mul(FIBONACCI)
        };
        let hashes = fields.map(|field| bare(field).iter().fold(0, mix));
        hashes.zip(1..).fold(Self::default(), |sums, (hash, place)| Self {
            in_order: sums.in_order.wrapping_add(hash.wrapping_mul(place)),
            in_any_order: sums.in_any_order.wrapping_add(hash),
        })
    }

    pub fn is_shuffle_of(self, other: Self) -> bool {
        self.in_any_order == other.in_any_order && self != other
    }
}

/// The sieve's bit for the field of `length` bytes that ends `text`: a hash of up to eight of
/// them, without their case.
#[inline]
fn slot(text: &[u8], length: usize) -> usize {
    let last = match text.last_chunk() {
        Some(&last) => u64::from_be_bytes(last),
        None => text.iter().fold(0, |last, &byte| last << 8 | u64::from(byte)),
    };
    let ending = last & LOW_BYTES[length.min(8)] as u64 | CASE;
    table_index(ending, SIEVE_BITS)
}

fn bare(field: &[u8]) -> &[u8] {
    let field = FILE_JOINTS.iter().find_map(|joint| field.strip_prefix(*joint)).unwrap_or(field);
    match field.trim_ascii() {
        [b'"', name @ .., b'"'] => name.trim_ascii(),
        name => name,
    }
}

fn comparable(fields: &[impl AsRef<[u8]>]) -> Vec<Vec<u8>> {
    let fold =
        |name: &[u8]| name.to_str().map_or_else(|_| name.to_vec(), |name| folded(name).into());
    fields.iter().map(|field| fold(bare(field.as_ref()))).collect()
}
