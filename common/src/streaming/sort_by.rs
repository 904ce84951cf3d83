//! Secondary sort: the order of the lines within a group.

use std::fmt::{self, Display};
use std::num::NonZeroUsize;
use std::str::FromStr;

use crate::{Error, Result};

/// The fields that order a group, written as `2n,3r`.
///
/// They count from the line's first. `n` compares one as a number, and `r` reverses its order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SortBy(pub(crate) Vec<(usize, Collation)>);

impl SortBy {
    /// Fails if a field is among the first `group_by`, which are alike throughout a group.
    pub fn require_after(&self, group_by: usize) -> Result<()> {
        match self.0.iter().find(|(field, _)| *field <= group_by) {
            Some((field, _)) => Err(Error::usage(format!(
                "field {field} chooses the group, so it cannot order it; fields count from the start \
                 of the line, and the first to sort by is {}",
                group_by + 1
            ))),
            None => Ok(()),
        }
    }

    /// KeyFieldBasedComparator's options for whole lines. The last of them settles all ties.
    pub fn comparator_options(&self, group_by: usize) -> String {
        let fields = self.0.iter().map(|(field, how)| format!("-k{field},{field}{how} "));
        format!("-k1,{group_by} {}-k1", fields.collect::<String>())
    }
}

impl FromStr for SortBy {
    type Err = &'static str;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        let parse = |item: &str| {
            let number = item.trim().trim_end_matches(['n', 'r']);
            let how = Collation { numeric: item.contains('n'), reverse: item.contains('r') };
            Some((NonZeroUsize::get(number.parse().ok()?), how))
        };
        list.split(',').map(parse).collect::<Option<_>>().map(Self).ok_or(
            "expected field numbers from 1 up, each perhaps with n for a number and r for reverse, as in 2n,3r",
        )
    }
}

/// How KeyFieldBasedComparator compares one stretch of a key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Collation {
    /// As a decimal number rather than by bytes.
    pub numeric: bool,
    /// From high to low.
    pub reverse: bool,
}

impl Collation {
    /// Appends bytes that sort as `text` should, whatever follows them. A missing one is lowest.
    #[inline]
    pub fn encode(self, text: Option<&[u8]>, out: &mut Vec<u8>) {
        let start = out.len();
        match text {
            None => out.push(0),
            Some(text) if self.numeric => encode_number(text, out),
            Some(text) => encode_text(text, out),
        }
        if self.reverse {
            invert(&mut out[start..]);
        }
    }
}

/// As the letters of a `-k` option.
impl Display for Collation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.numeric { "n" } else { "" })?;
        f.write_str(if self.reverse { "r" } else { "" })
    }
}

/// Ends the text with a 0, having moved its own 0 and 1 out of the way.
fn encode_text(text: &[u8], out: &mut Vec<u8>) {
    out.push(1);
    for &byte in text {
        match byte {
            0 | 1 => out.extend([1, byte + 1]),
            _ => out.push(byte),
        }
    }
    out.push(0);
}

/// Encodes the decimal number that `text` starts with; if there is none, zero.
fn encode_number(text: &[u8], out: &mut Vec<u8>) {
    fn digits(text: &[u8]) -> (&[u8], &[u8]) {
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
    }
    const NEGATIVE: u8 = 1;
    const ZERO: u8 = 2;
    const POSITIVE: u8 = 3;
    let negative = text.starts_with(b"-");
    let (mut whole, rest) = digits(&text[negative.into()..]);
    let (mut fraction, _) = digits(rest.strip_prefix(b".").unwrap_or_default());
    while let [b'0', rest @ ..] = whole {
        whole = rest;
    }
    while let [rest @ .., b'0'] = fraction {
        fraction = rest;
    }
    if whole.is_empty() && fraction.is_empty() {
        return out.push(ZERO);
    }
    out.push(if negative { NEGATIVE } else { POSITIVE });
    let start = out.len();
    // More digits before the point make a larger number.
    out.extend(std::iter::repeat_n(u8::MAX, whole.len() / 255));
    out.push((whole.len() % 255) as u8);
    out.extend(whole.iter().chain(fraction).chain(&[0]));
    if negative {
        invert(&mut out[start..]);
    }
}

fn invert(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = !*byte);
}
