//! The common and combined access logs of Apache and nginx:
//!
//! ```text
//! IP IDENT USER [10/Oct/2000:13:55:36 -0700] "METHOD URL PROTOCOL" STATUS BYTES "REFERER" "AGENT" …
//! ```

use std::sync::LazyLock;

use super::batch::{CellSpan, RowBatch, span};
use super::clash::Clash;
use super::columns::number;
use super::names::NameIndex;
use crate::{Error, Result, Text};

#[derive(Clone, Copy)]
enum LogColumn {
    Ip,
    User,
    Time,
    Method,
    Url,
    Path,
    Status,
    Bytes,
    Referer,
    Agent,
}

const COLUMNS: [(&str, LogColumn); 10] = [
    ("ip", LogColumn::Ip),
    ("user", LogColumn::User),
    ("time", LogColumn::Time),
    ("method", LogColumn::Method),
    ("url", LogColumn::Url),
    ("path", LogColumn::Path),
    ("status", LogColumn::Status),
    ("bytes", LogColumn::Bytes),
    ("referer", LogColumn::Referer),
    ("agent", LogColumn::Agent),
];

pub(super) static NAMES: LazyLock<[String; 10]> =
    LazyLock::new(|| COLUMNS.map(|(name, _)| name.to_owned()));

/// The shape of a time, with the brackets around it and the quote that opens the request.
const STAMP: &[u8; 31] = b" [10/Oct/2000:13:55:36 -0700] \"";

/// Picks some columns out of each line.
pub(super) struct LogReader {
    picks: Vec<LogColumn>,
    /// The parts of a line that no column is in are not cut.
    cuts_request: bool,
    cuts_headers: bool,
}

impl LogReader {
    pub fn new(columns: &[&str], clashes: &[Clash]) -> Result<Self> {
        let index = NameIndex::new(&*NAMES);
        index.refuse(clashes)?;
        let pick = |&column: &&str| {
            let position = index.position(column)?.or_else(|| number(column)?.checked_sub(1));
            position.and_then(|position| Some(COLUMNS.get(position)?.1)).ok_or_else(|| {
                Error::usage(format!("no column {column:?}; a log has: {}", NAMES.join(", ")))
            })
        };
        let picks: Vec<_> = columns.iter().map(pick).collect::<Result<_>>()?;
        let is_in_request =
            |pick: &LogColumn| matches!(pick, LogColumn::Method | LogColumn::Url | LogColumn::Path);
        Ok(Self {
            cuts_request: picks.iter().any(is_in_request),
            cuts_headers: picks
                .iter()
                .any(|pick| matches!(pick, LogColumn::Referer | LogColumn::Agent)),
            picks,
        })
    }

    /// Adds the cells of `line` to the batch.
    // As a function of its own it has all the registers, and takes a tenth fewer instructions.
    #[inline(never)]
    pub fn read(&self, block: &[u8], line: Text<'_>, batch: &mut RowBatch) -> Result<()> {
        self.read_entry(block, line, batch).ok_or_else(|| {
            Error::new(format!(
                "this line is not in the common or combined log format: {line:?}; \
                 --pattern reads any other"
            ))
        })
    }

    #[inline(always)]
    fn read_entry(&self, block: &[u8], line: Text<'_>, batch: &mut RowBatch) -> Option<()> {
        let entry = CommonFields::cut(line)?;
        let request = if self.cuts_request { method_and_url(entry.request) } else { None };
        let headers = if self.cuts_headers { referer_and_agent(entry.rest)? } else { None };
        for pick in &self.picks {
            let field = match pick {
                LogColumn::Ip => Some(entry.ip),
                LogColumn::User => Some(entry.user),
                LogColumn::Time => {
                    let time = iso_time(entry.stamp)?;
                    let cell =
                        RowBatch::rewrite(&mut batch.rewritten, block, |to| to.extend(&time));
                    batch.row.push(cell);
                    continue;
                }
                LogColumn::Method => request.map(|(method, _)| method),
                LogColumn::Url => request.map(|(_, url)| url),
                LogColumn::Path => request.map(|(_, url)| cut_at(url, b'?').0),
                LogColumn::Status => Some(entry.status),
                LogColumn::Bytes => Some(entry.bytes),
                LogColumn::Referer => headers.map(|(referer, _)| referer),
                LogColumn::Agent => headers.map(|(_, agent)| agent),
            };
            let cell = cell(block, field, batch);
            batch.row.push(cell);
        }
        Some(())
    }
}

pub(super) fn is_entry(line: Text<'_>) -> bool {
    CommonFields::cut(line).is_some()
}

/// The fields of the common format, which every line has.
struct CommonFields<'a> {
    ip: Text<'a>,
    user: Text<'a>,
    stamp: &'a [u8; STAMP.len()],
    request: Text<'a>,
    status: Text<'a>,
    bytes: Text<'a>,
    rest: Text<'a>,
}

impl<'a> CommonFields<'a> {
    #[inline(always)]
    fn cut(line: Text<'a>) -> Option<Self> {
        let (start, rest) = cut_at_quote(line, |before, _| before.ends_with(b"] "))?;
        let (client, stamp) = line.as_bytes()[..=start.len()].split_last_chunk()?;
        let (ip, names) = cut_at(line.slice(0..client.len()), b' ');
        let (ident, user) = cut_at(names, b' ');
        // A user's name may hold spaces, but so would one more field before it, such as a host.
        let is_shifted = if ident == "-" { user.starts_with(b"- ") } else { user.contains(&b' ') };
        if !stamp.starts_with(b" [") || user.is_empty() || is_shifted {
            return None;
        }
        let (request, rest) = cut_at_quote(rest, |_, after| {
            matches!(
                after,
                [b' ', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b' ', ..] | [b' ', b'-', b' ', ..]
            )
        })?;
        let (status, rest) = cut_at(rest.slice(1..rest.len()), b' ');
        let (bytes, rest) = cut_at(rest, b' ');
        let user = if user == r#""""# { user.slice(0..0) } else { user };
        matches!(*bytes, [b'-'] | [b'0'..=b'9', ..]).then_some(Self {
            ip,
            user,
            stamp,
            request,
            status,
            bytes,
            rest,
        })
    }
}

/// `None` for what is no HTTP request, such as the start of a TLS handshake.
#[inline]
fn method_and_url(request: Text<'_>) -> Option<(Text<'_>, Text<'_>)> {
    let (method, rest) = cut_at(request, b' ');
    let url = match rest.iter().rposition(|&byte| byte == b' ') {
        Some(space) if rest[space..].starts_with(b" HTTP/") => rest.slice(0..space),
        // HTTP/0.9 names no protocol.
        None if rest.starts_with(b"/") => rest,
        _ => return None,
    };
    let is_word = method.first()?.is_ascii_alphabetic() && !method.holds_any(*b"\\");
    is_word.then_some((method, url))
}

/// The two fields that the combined format adds, if `rest` starts with them. `None` if it is cut short.
#[inline]
fn referer_and_agent(rest: Text<'_>) -> Option<Option<(Text<'_>, Text<'_>)>> {
    let ends_field = |_: &[u8], after: &[u8]| after.first().is_none_or(u8::is_ascii_whitespace);
    if !rest.starts_with(b"\"") {
        return Some(None);
    }
    let (referer, rest) = cut_at_quote(rest.slice(1..rest.len()), ends_field)?;
    if !rest.starts_with(b" \"") {
        return Some(None);
    }
    let (agent, _) = cut_at_quote(rest.slice(2..rest.len()), ends_field)?;
    Some(Some((referer, agent)))
}

/// What stands before the first `byte`, and after it.
#[inline(always)]
fn cut_at(text: Text<'_>, byte: u8) -> (Text<'_>, Text<'_>) {
    let at = text.find_any([byte]).unwrap_or(text.len());
    (text.slice(0..at), text.slice(text.len().min(at + 1)..text.len()))
}

/// What stands before and after the first quote that is not escaped and that `fits` between them.
/// Old servers escape none.
#[inline(always)]
fn cut_at_quote(
    text: Text<'_>,
    fits: impl Fn(&[u8], &[u8]) -> bool,
) -> Option<(Text<'_>, Text<'_>)> {
    let mut after = text;
    loop {
        after = after.slice(after.find_any(*b"\"")? + 1..after.len());
        let before = text.slice(0..text.len() - after.len() - 1);
        let backslashes = before.iter().rev().take_while(|&&byte| byte == b'\\').count();
        if backslashes % 2 == 0 && fits(&before, &after) {
            return Some((before, after));
        }
    }
}

/// The time in a [`STAMP`], as in `2000-10-10 13:55:36-07:00`.
#[inline]
fn iso_time(stamp: &[u8; STAMP.len()]) -> Option<[u8; 25]> {
    let (months, _) = b"JanFebMarAprMayJunJulAugSepOctNovDec".as_chunks::<3>();
    let (day, month, year) = (&stamp[2..4], &stamp[5..8], &stamp[9..13]);
    let (clock, zone) = (&stamp[14..22], &stamp[23..28]);
    let month = months.iter().position(|name| name == month)? as u8 + 1;
    let mut iso = *b"2000-10-10 13:55:36-07:00";
    iso[..4].copy_from_slice(year);
    iso[5..7].copy_from_slice(&[b'0' + month / 10, b'0' + month % 10]);
    iso[8..10].copy_from_slice(day);
    iso[11..19].copy_from_slice(clock);
    iso[19..22].copy_from_slice(&zone[..3]);
    iso[23..].copy_from_slice(&zone[3..]);
    matches!(zone[0], b'+' | b'-').then_some(iso)
}

#[inline]
fn cell(block: &[u8], field: Option<Text<'_>>, batch: &mut RowBatch) -> CellSpan {
    match field.filter(|field| field != "-") {
        None => batch.absent(block),
        Some(field) if field.holds_any(*b"\t\\") => {
            batch.may_need_escapes = true;
            RowBatch::rewrite(&mut batch.rewritten, block, |to| unescape(&field, to))
        }
        Some(field) => span(field.offset_in(block)..field.offset_in(block) + field.len()),
    }
}

/// Undoes the escapes of a quote and a backslash, which the two servers spell differently. The
/// others stand for bytes that are better not printed.
#[cold]
fn unescape(mut field: &[u8], into: &mut Vec<u8>) {
    loop {
        let (byte, rest) = match field {
            [b'\\', b'"', rest @ ..] | [b'\\', b'x', b'2', b'2', rest @ ..] => (b'"', rest),
            [b'\\', b'\\', rest @ ..] | [b'\\', b'x', b'5', b'C', rest @ ..] => (b'\\', rest),
            [byte, rest @ ..] => (*byte, rest),
            [] => return,
        };
        into.push(byte);
        field = rest;
    }
}
