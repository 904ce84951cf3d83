//! How the characters of an input are stored.

use std::fmt;
use std::io::{self, Read};
use std::str::FromStr;

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Binary;

/// A character encoding, parsed from a label such as `windows-1252`, `shift_jis` or `utf-16le`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    /// UTF-8. Stated as an encoding, it has bytes that are not UTF-8 replaced.
    pub const UTF_8: Self = Self(&encoding_rs::UTF_8_INIT);

    /// The encoding from which the file that starts with `head` is decoded: the one that is stated,
    /// or UTF-16 by its byte order mark. With `None`, the bytes pass through.
    ///
    /// A file that is evidently not text in that encoding is an error.
    pub fn of_file(head: &[u8], stated: Option<Self>) -> io::Result<Option<Self>> {
        let refuse = |cause: String| Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        if let Some(binary) = Binary::by_signature(head) {
            return refuse(binary.refusal());
        }
        if let [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] = head {
            return refuse("it is UTF-32; convert it with `iconv -f UTF-32 -t UTF-8`".into());
        }
        let marked = encoding_rs::Encoding::for_bom(head).map(|(marked, _)| Self(marked));
        match (marked, stated) {
            (Some(marked), Some(stated)) if marked.is_utf16() && stated.is_utf16() => {
                Ok(Some(marked))
            }
            // Only a file's first split sees the mark, so it cannot overrule what is stated.
            (Some(marked), Some(stated)) if marked != stated => refuse(format!(
                "its byte order mark says that it is {marked}, not {stated}; leave out --encoding"
            )),
            (None, None) if let Some(likely) = unmarked_utf16(head) => refuse(format!(
                "every other byte is NUL, as in UTF-16; add --encoding {likely}, or else --encoding UTF-8"
            )),
            _ => Ok(stated.or(marked.filter(|marked| marked.is_utf16()))),
        }
    }

    /// Whether the stored bytes can be cut at any LF or CR, as Hadoop does.
    pub fn has_plain_line_ends(self) -> bool {
        self.0.is_ascii_compatible()
    }

    /// `stored` as UTF-8. Bytes that mean nothing in this encoding become U+FFFD.
    pub fn decode<R: Read>(self, stored: R) -> impl Read + use<R> {
        DecodeReaderBytesBuilder::new().encoding(Some(self.0)).build(stored)
    }

    fn is_utf16(self) -> bool {
        [UTF_16LE, UTF_16BE].contains(&self.0)
    }
}

/// UTF-16 that starts with ASCII text, which would otherwise be read with a NUL beside each letter.
fn unmarked_utf16(head: &[u8]) -> Option<Encoding> {
    const FEWEST_UNITS: usize = 3;
    const MOST_UNITS: usize = 12;
    let (units, _) = head.as_chunks();
    let units = units.get(..units.len().clamp(FEWEST_UNITS, MOST_UNITS))?;
    let is_ascii = |unit| matches!(unit, 0x09..0x7f);
    let ways = [(UTF_16LE, u16::from_le_bytes as fn(_) -> _), (UTF_16BE, u16::from_be_bytes)];
    let fitting = ways.into_iter().find(|(_, read)| units.iter().copied().map(read).all(is_ascii));
    fitting.map(|(encoding, _)| Encoding(encoding))
}

impl FromStr for Encoding {
    type Err = &'static str;

    fn from_str(label: &str) -> Result<Self, Self::Err> {
        let known = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        known.map(Self).ok_or("expected a label such as windows-1252, shift_jis, gbk or utf-16le")
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.name())
    }
}
