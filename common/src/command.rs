//! Hadoop's rules for cutting a task's command into arguments, and a way round their gaps.

use std::ffi::OsString;

use bstr::ByteVec;

use crate::{Error, Result};

/// As a task's first argument, says that all the others are percent-encoded.
const ENCODED: &str = "--percent-encoded";

/// Stands for an empty argument, which Hadoop would drop.
const EMPTY: &str = "%";

/// Cuts a `-mapper`, `-combiner` or `-reducer` string as Hadoop does.
///
/// Only spaces separate, and quotes protect them; but every quote also ends an argument.
///
/// ```
/// assert_eq!(tabmill::engine::command::split("cut --sep='a b' ''"), ["cut", "--sep=", "a b"]);
/// ```
pub fn split(command: &str) -> Vec<String> {
    let mut open_quote = None;
    let ends_argument = |c| match open_quote {
        Some(quote) => open_quote.take_if(|_| c == quote).is_some(),
        None if c == '\'' || c == '"' => open_quote.replace(c).is_none(),
        None => c == ' ',
    };
    command.split(ends_argument).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Spells the arguments of a task built on this crate so that, joined by spaces, they pass through
/// Hadoop whole under any locale. Arguments that need no help are left as they are.
pub fn encode(arguments: &[OsString]) -> Vec<String> {
    let is_safe = |byte: &u8| byte.is_ascii_graphic() && !b"'\"$".contains(byte);
    let needs_help = |argument: &OsString| {
        argument.is_empty()
            || argument == ENCODED
            || !argument.as_encoded_bytes().iter().all(is_safe)
    };
    if !arguments.iter().any(needs_help) {
        return arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
    }
    let encoded = arguments.iter().map(|argument| {
        let mut text = Vec::new();
        percent_encode(argument.as_encoded_bytes(), |byte| is_safe(&byte), &mut text);
        text.into_string_lossy()
    });
    [ENCODED.to_owned()].into_iter().chain(encoded).collect()
}

/// Undoes [`encode`].
pub fn decode(arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    match arguments.split_first() {
        Some((first, rest)) if first == ENCODED => rest
            .iter()
            .map(|argument| {
                percent_decode(argument.as_encoded_bytes())
                    .and_then(|bytes| bytes.into_os_string().ok())
                    .ok_or_else(|| Error::usage(format!("{argument:?} is not percent-encoded")))
            })
            .collect(),
        _ => Ok(arguments),
    }
}

pub(crate) fn percent_encode(text: &[u8], is_safe: impl Fn(u8) -> bool, into: &mut Vec<u8>) {
    if text.is_empty() {
        into.push_str(EMPTY);
    }
    for &byte in text {
        if is_safe(byte) && byte != b'%' {
            into.push(byte);
        } else {
            into.push_str(percent_encoding::percent_encode_byte(byte));
        }
    }
}

pub(crate) fn percent_decode(text: &[u8]) -> Option<Vec<u8>> {
    if text == EMPTY.as_bytes() {
        return Some(Vec::new());
    }
    let bytes: Vec<u8> = percent_encoding::percent_decode(text).collect();
    // A sign that starts no escape is passed on, and then too few bytes have gone.
    (text.len() - bytes.len() == 2 * memchr::memchr_iter(b'%', text).count()).then_some(bytes)
}
