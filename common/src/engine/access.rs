//! Ways into [`Text`] and [`Output`] that skip their checks, for the query engine.

use crate::output::Recode;
use crate::text::Texts;
use crate::{Key, Output, Result, Text};

/// Any bytes as text.
#[inline]
pub fn text(bytes: &[u8]) -> Text<'_> {
    Text::new(bytes)
}

/// Text that is emitted as it is. The caller sees to its framing.
#[inline]
pub fn framed(text: Text<'_>) -> Key<'_> {
    Key(text)
}

/// The texts that start and end at `spans` of `buffer`.
#[inline]
pub fn texts<'a>(buffer: &'a [u8], spans: &'a [[u32; 2]]) -> Texts<'a> {
    Texts { buffer, spans }
}

/// What [`texts`] was given.
#[inline]
pub fn buffer_and_spans(texts: Texts<'_>) -> (&[u8], &[[u32; 2]]) {
    (texts.buffer, texts.spans)
}

/// The text at `index`.
#[inline]
pub fn text_at(texts: Texts<'_>, index: usize) -> Text<'_> {
    texts.get(index)
}

/// A text's first 16 bytes as a little-endian number, with zeros past its end.
#[inline]
pub fn head(text: Text<'_>) -> u128 {
    text.head()
}

/// Sets the top bit of the first byte that is below 16, and of none before it.
#[inline]
pub fn low_bytes(bytes: u128) -> u128 {
    const EACH: u128 = u128::MAX / 255;
    bytes.wrapping_sub(16 * EACH) & !bytes & (0x80 * EACH)
}

/// The position of the first byte below 16.
#[inline]
pub fn first_low_byte(text: Text<'_>) -> Option<usize> {
    let mut start = 0;
    while start < text.len() {
        let low = low_bytes(u128::from_le_bytes(text.slice(start..text.len()).peek()));
        if low != 0 {
            return Some(start + low.trailing_zeros() as usize / 8).filter(|&at| at < text.len());
        }
        start += 16;
    }
    None
}

/// Writes whole lines as they are.
pub fn write_lines(lines: &[u8], out: &mut Output<'_>) -> Result<()> {
    out.verbatim(Text::new(lines))
}

/// The error of a task whose output nobody wants any more.
pub fn closed_pipe() -> crate::Error {
    crate::Error::writing(std::io::ErrorKind::BrokenPipe.into())
}

/// Whether the reducer can read packed partials.
pub fn may_pack(out: &Output<'_>) -> bool {
    out.may_pack()
}

/// Has all further lines recoded on their way out.
pub fn recode_lines(recode: Recode, out: &mut Output<'_>) {
    out.sink.recode = Some(recode);
}
