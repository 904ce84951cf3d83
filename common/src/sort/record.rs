//! How a record is stored while it is sorted, in memory and on disk alike.
//!
//! A record is a header and a body. The body starts with the sort key, and records are in order
//! when their keys are in byte order. The header holds the lengths of the body and of the key:
//! one byte each, or else [`WIDE`] and four bytes each.

use crate::Text;

const WIDE: u8 = u8::MAX;

/// The lengths of a record's parts.
#[derive(Clone, Copy, Debug, Default)]
pub struct RecordLayout {
    pub header: usize,
    pub key: usize,
    pub body: usize,
}

impl RecordLayout {
    /// Reads the header at the start of `data`, if all of it is there.
    #[inline]
    pub fn read(data: &[u8]) -> Option<Self> {
        let (header, body, key) = match *data {
            [WIDE, a, b, c, d, e, f, g, h, ..] => {
                let length = |bytes| u32::from_le_bytes(bytes) as usize;
                (9, length([a, b, c, d]), length([e, f, g, h]))
            }
            [body, key, ..] if body != WIDE => (2, body.into(), key.into()),
            _ => return None,
        };
        Some(Self { header, key, body })
    }

    #[inline]
    pub fn size(self) -> usize {
        self.header + self.body
    }
}

/// Starts a record. The limit on the length of a line keeps both lengths within 32 bits.
#[inline]
pub fn write_header(out: &mut Vec<u8>, key: usize, body: usize) {
    if body < WIDE.into() {
        out.extend_from_slice(&[body as u8, key as u8]);
    } else {
        out.push(WIDE);
        out.extend_from_slice(&(body as u32).to_le_bytes());
        out.extend_from_slice(&(key as u32).to_le_bytes());
    }
}

/// A stored record.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// Starts at the header and runs on past the body, which allows loads of a fixed size.
    pub(super) data: &'a [u8],
    pub(super) layout: RecordLayout,
}

impl<'a> Record<'a> {
    /// The record that starts `data`.
    #[inline]
    pub(super) fn at(data: &'a [u8]) -> Self {
        let layout = RecordLayout::read(data).expect("a record starts with its header");
        Self { data, layout }
    }

    /// The bytes that it is sorted by.
    #[inline]
    pub fn key(self) -> &'a [u8] {
        &self.data[self.layout.header..][..self.layout.key]
    }

    /// The prefix of the key without its first `depth` bytes.
    #[inline]
    pub(super) fn prefix(self, depth: usize) -> Prefix {
        Prefix::new(&self.data[self.layout.header + depth..], self.layout.key - depth)
    }

    /// The bytes that follow the key.
    #[inline]
    pub fn value(self) -> &'a [u8] {
        self.body().slice(self.layout.key..self.layout.body).as_bytes()
    }

    /// The key and the value.
    #[inline]
    pub fn body(self) -> Text<'a> {
        Text::within(self.data, self.layout.header..self.layout.size())
    }

    /// Appends the whole record.
    #[inline]
    pub(super) fn copy_to(self, out: &mut Vec<u8>) {
        Text::within(self.data, 0..self.layout.size()).append_to(out);
    }

    /// Appends the record that is left without the first `tag_len` bytes of the key.
    #[inline]
    pub(crate) fn copy_untagged_to(self, tag_len: usize, out: &mut Vec<u8>) {
        write_header(out, self.layout.key - tag_len, self.layout.body - tag_len);
        self.copy_body_to(tag_len, out);
    }

    /// Appends the body without its first `skip` bytes.
    #[inline]
    pub fn copy_body_to(self, skip: usize, out: &mut Vec<u8>) {
        self.body().slice(skip..self.layout.body).append_to(out);
    }
}

/// The first seven bytes of a key and then its length, as an integer that sorts as the key does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Prefix(pub u64);

impl Prefix {
    /// How many bytes of a key fit.
    pub const BYTES: usize = 7;
    /// Sorts after every key.
    pub const END: Self = Self(u64::MAX);

    /// The prefix of the key `data[..len]`.
    #[inline]
    pub fn new(data: &[u8], len: usize) -> Self {
        let word = data
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|index| data.get(index).copied().unwrap_or(0)));
        let beyond = u64::MAX >> (8 * len.min(Self::BYTES));
        Self(u64::from_be_bytes(word) & !beyond | len.min(Self::BYTES + 1) as u64)
    }

    /// Whether the key goes on, so that an equal prefix may belong to another key.
    #[inline]
    pub fn is_cut(self) -> bool {
        usize::from(self.0 as u8) == Self::BYTES + 1
    }
}
