//! Borrowed bytes of input.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::str::FromStr;

use bstr::{BStr, ByteSlice};

use crate::{Error, Result, simd};

/// The bytes of a text that fit in its [`head`](Text::head).
pub(crate) const HEAD: usize = size_of::<u128>();

/// The room after a text with which every read and copy of a fixed size takes its fast path.
pub(crate) const PADDING: usize = 32;

/// A line, word, field or value, borrowed from the input. It need not be UTF-8.
///
/// It dereferences to `[u8]`. Input is already in streaming's form, so emitting a `Text` does not
/// escape it again; only a TAB in a key becomes `\t`.
#[derive(Clone, Copy, Default)]
pub struct Text<'a> {
    /// The text and whatever follows it in its buffer. Reading a fixed number of bytes and masking
    /// the surplus is much faster than reading exactly `len`.
    room: &'a [u8],
    len: usize,
}

impl<'a> Text<'a> {
    /// Wraps bytes that hold no line end.
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { room: bytes, len: bytes.len() }
    }

    #[inline]
    pub(crate) fn within(buffer: &'a [u8], range: Range<usize>) -> Self {
        debug_assert!(range.start <= range.end && range.end <= buffer.len());
        Self { room: &buffer[range.start..], len: range.end - range.start }
    }

    /// The bytes, for as long as the input holds them.
    #[inline]
    pub fn as_bytes(self) -> &'a [u8] {
        &self.room[..self.len]
    }

    /// The number of bytes.
    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are no bytes.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The text as a string, or an error if it is not UTF-8.
    #[inline(always)]
    #[expect(unsafe_code, reason = "the library's check costs more than parsing a short number")]
    pub fn to_str(self) -> Result<&'a str> {
        if self.len <= HEAD && self.head() & u128::from_le_bytes([0x80; HEAD]) == 0 {
            // SAFETY: the head holds all the bytes, and they are ASCII.
            return Ok(unsafe { str::from_utf8_unchecked(self.as_bytes()) });
        }
        str::from_utf8(self.as_bytes())
            .map_err(|_| Error::new(format!("{self:?} is not UTF-8; convert the input with iconv")))
    }

    /// Parses the text, less the spaces around it. An error shows the text.
    #[inline]
    pub fn parse<T: FromStr<Err: Display>>(self) -> Result<T> {
        self.to_str()?.trim_ascii().parse().map_err(|cause| {
            let wanted = std::any::type_name::<T>();
            Error::new(format!("cannot read {self:?} as {wanted}: {cause}"))
        })
    }

    /// The pieces between each `separator`, empty ones too.
    #[inline]
    pub fn split_at_each(self, separator: u8) -> impl Iterator<Item = Text<'a>> {
        // The ends not yet used, of the 32 bytes before `scanned`. The text's own end is one.
        let (mut ends, mut scanned, mut start) = (0u64, 0, 0);
        std::iter::from_fn(move || {
            while ends == 0 {
                let left = self.len.checked_sub(scanned)?;
                ends = simd::any_of(
                    Self::within(self.room, scanned..self.len).peek::<32>(),
                    [separator],
                );
                if left < 32 {
                    ends = ends & ((1 << left) - 1) | 1 << left;
                }
                scanned += 32;
            }
            let end = scanned - 32 + ends.trailing_zeros() as usize;
            ends &= ends - 1;
            Some(Self::within(self.room, std::mem::replace(&mut start, end + 1)..end))
        })
    }

    /// Exactly `N` tab-separated fields, or an error.
    #[inline(always)]
    pub fn fields<const N: usize>(self) -> Result<[Text<'a>; N]> {
        let (mut fields, mut pieces) = ([Text::default(); N], self.split_at_each(b'\t'));
        for field in &mut fields {
            *field = pieces.next().ok_or_else(|| self.wrong_width(N))?;
        }
        if pieces.next().is_none() { Ok(fields) } else { Err(self.wrong_width(N)) }
    }

    #[cold]
    fn wrong_width(self, wanted: usize) -> Error {
        let found = self.split_at_each(b'\t').count();
        Error::new(format!("expected {wanted} tab-separated fields, found {found} in {self:?}"))
    }

    /// A part of the text. Panics if `range` lies outside it.
    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len, "range outside the text");
        Self::within(self.room, range)
    }

    /// Where the text starts in `buffer`, from which it was cut.
    #[inline]
    pub(crate) fn offset_in(self, buffer: &[u8]) -> usize {
        buffer.len() - self.room.len()
    }

    /// `N` bytes that begin with the text's first; those past its end are arbitrary.
    #[inline]
    pub(crate) fn peek<const N: usize>(self) -> [u8; N] {
        #[cold]
        fn padded<const N: usize>(room: &[u8]) -> [u8; N] {
            let mut bytes = [0; N];
            bytes[..room.len()].copy_from_slice(room);
            bytes
        }
        match self.room.first_chunk() {
            Some(bytes) => *bytes,
            None => padded(self.room),
        }
    }

    /// The first 16 bytes as a little-endian number, with zeros past the text's end.
    #[inline]
    pub(crate) fn head(self) -> u128 {
        u128::from_le_bytes(self.peek()) & LOW_BYTES[self.len.min(HEAD)]
    }

    /// The number of bytes with which both texts start.
    #[inline]
    pub(crate) fn shared_with(self, other: Self) -> usize {
        let most = self.len.min(other.len);
        match u128::from_le_bytes(self.peek()) ^ u128::from_le_bytes(other.peek()) {
            0 => self.iter().zip(&*other).take_while(|(ours, theirs)| ours == theirs).count(),
            different => most.min(different.trailing_zeros() as usize / 8),
        }
    }

    /// Whether the text holds any of `bytes`.
    #[inline]
    pub(crate) fn holds_any<const N: usize>(self, bytes: [u8; N]) -> bool {
        if self.len <= 16 {
            return simd::any_of(self.peek::<16>(), bytes) & ((1 << self.len) - 1) != 0;
        }
        let (whole, _) = self.as_chunks::<16>();
        whole.iter().chain(self.last_chunk()).any(|&part| simd::any_of(part, bytes) != 0)
    }

    /// The position of the first of any of `bytes`, without the set-up cost of a full search.
    #[inline]
    pub(crate) fn find_any<const N: usize>(self, bytes: [u8; N]) -> Option<usize> {
        let mut start = 0;
        while start < self.len {
            let found = simd::any_of(self.slice(start..self.len).peek::<32>(), bytes);
            if found != 0 {
                return Some(start + found.trailing_zeros() as usize).filter(|&at| at < self.len);
            }
            start += 32;
        }
        None
    }

    /// Appends the bytes to `buffer`. Short text takes no call to copy.
    #[inline]
    pub fn append_to(self, buffer: &mut Vec<u8>) {
        match self.room.first_chunk::<PADDING>() {
            Some(bytes) if self.len <= bytes.len() => {
                let end = buffer.len() + self.len;
                buffer.extend_from_slice(bytes);
                buffer.truncate(end);
            }
            _ => buffer.extend_from_slice(self.as_bytes()),
        }
    }
}

/// The bytes as text, with room after them for fixed-size reads.
#[inline]
pub fn padded(bytes: &mut Vec<u8>) -> Text<'_> {
    let len = bytes.len();
    bytes.extend_from_slice(&[0; PADDING]);
    Text::within(bytes, 0..len)
}

/// Whether two texts are equal. Short ones take no call.
#[inline]
pub fn are_equal(a: Text<'_>, b: Text<'_>) -> bool {
    (a.len() == b.len()) & (a.head() == b.head()) && (a.len() <= HEAD || a == b)
}

/// Reads an option's value in which `\t`, `\x01` and `\\` stand for one character each.
#[cfg(feature = "options")]
pub fn parse_escapes(text: &str) -> Result<String, std::string::FromUtf8Error> {
    String::from_utf8(<Vec<u8> as bstr::ByteVec>::unescape_bytes(text))
}

/// How a value that is absent is written, as Hive writes NULL.
pub const ABSENT: &[u8] = b"\\N";

/// At index `n`, a mask of the low `n` bytes.
pub(crate) static LOW_BYTES: [u128; 17] = {
    let mut masks = [0; 17];
    let mut n = 1;
    while n <= 16 {
        masks[n] = u128::MAX >> (128 - 8 * n);
        n += 1;
    }
    masks
};

impl Deref for Text<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl AsRef<[u8]> for Text<'_> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl<T: AsRef<[u8]> + ?Sized> PartialEq<T> for Text<'_> {
    #[inline]
    fn eq(&self, other: &T) -> bool {
        self.as_bytes() == other.as_ref()
    }
}

impl Eq for Text<'_> {}

impl Ord for Text<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_bytes().cmp(other.as_bytes())
    }
}

impl PartialOrd for Text<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Text<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_bytes().hash(state);
    }
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self.as_bstr(), f)
    }
}

/// Quoted, escaped and cut short, for messages.
impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 80;
        let shown = BStr::new(&self[..self.len.min(SHOWN)]);
        write!(f, "{shown:?}{}", if self.len > SHOWN { "…" } else { "" })
    }
}

/// A whole key, such as a group's. Its TABs separate its fields, so it is emitted as it is.
#[derive(Clone, Copy, Debug)]
pub struct Key<'a>(pub(crate) Text<'a>);

impl<'a> Key<'a> {
    /// The key's text.
    pub fn text(self) -> Text<'a> {
        self.0
    }
}

impl<'a> Deref for Key<'a> {
    type Target = Text<'a>;

    #[inline]
    fn deref(&self) -> &Text<'a> {
        &self.0
    }
}

impl<T: AsRef<[u8]> + ?Sized> PartialEq<T> for Key<'_> {
    fn eq(&self, other: &T) -> bool {
        self.0 == *other
    }
}

impl AsRef<[u8]> for Key<'_> {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.0, f)
    }
}

/// A batch of texts from one buffer, such as the words of a few lines.
#[derive(Clone, Copy)]
pub struct Texts<'a> {
    pub(crate) buffer: &'a [u8],
    /// The start and end of each text.
    pub(crate) spans: &'a [[u32; 2]],
}

impl<'a> Texts<'a> {
    #[inline]
    pub(crate) fn get(self, index: usize) -> Text<'a> {
        let [start, end] = self.spans[index];
        Text::within(self.buffer, start as usize..end as usize)
    }

    /// Each text in turn.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Text<'a>> {
        (0..self.spans.len()).map(move |index| self.get(index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each start of a buffer that has `odd` bytes at two places, so that some lie past the end.
    fn for_each_text(odd: u8, check: impl Fn(Text<'_>)) {
        for (first, second) in (0..70).flat_map(|first| [1, 16, 32].map(|gap| (first, first + gap)))
        {
            let mut buffer = [b'a'; 104];
            (buffer[first], buffer[second]) = (odd, odd);
            (0..=buffer.len()).for_each(|len| check(Text::within(&buffer, 0..len)));
        }
    }

    #[test]
    fn pieces_are_those_of_a_plain_split() {
        for_each_text(b'\t', |text| {
            let expected: Vec<_> = text.split(|&byte| byte == b'\t').collect();
            assert_eq!(text.split_at_each(b'\t').collect::<Vec<_>>(), expected);
            match text.fields::<2>() {
                Ok(fields) => assert_eq!(fields[..], expected),
                Err(error) => assert!(
                    error.to_string().contains(&format!("found {}", expected.len()))
                        && expected.len() != 2
                ),
            }
        });
    }

    #[test]
    fn only_utf8_becomes_a_string() {
        for_each_text(0x80, |text| assert_eq!(text.to_str().ok(), str::from_utf8(&text).ok()));
    }

    #[test]
    fn a_shared_start_ends_at_the_first_difference() {
        let other = Text::within(&[b'a'; 104], 0..40);
        for_each_text(b'b', |text| {
            let expected = text.iter().take(40).take_while(|&&byte| byte == b'a').count();
            assert_eq!([text.shared_with(other), other.shared_with(text)], [expected; 2]);
        });
    }
}
