//! `--to`: a result's lines as CSV, JSON lines, or CSV for a spreadsheet.

use std::str::FromStr;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tabmill::rows::NumberFormat;
use tabmill::{Error, Result, engine, split};

use crate::value::NULL;
use crate::{Labels, Type};

/// How a result is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ResultFormat {
    /// Tab-separated, with escapes.
    #[default]
    Tsv,
    /// With a header.
    Csv,
    /// An object on each line.
    Jsonl,
    /// CSV with a byte-order mark, in which no text is a formula.
    Excel,
}

impl ResultFormat {
    /// What each is called.
    pub const NAMES: [&str; 4] = ["tsv", "csv", "jsonl", "excel"];
}

impl FromStr for ResultFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut formats =
            Self::NAMES.into_iter().zip([Self::Tsv, Self::Csv, Self::Jsonl, Self::Excel]);
        formats
            .find_map(|(known, format)| (known == name).then_some(format))
            .ok_or_else(|| format!("no format {name}"))
    }
}

/// Turns lines of escaped, tab-separated fields into another format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recoder {
    format: ResultFormat,
    labels: Labels,
    /// Whether the lines go through Hadoop's framing, which ends a line at a CR.
    is_framed: bool,
}

impl Recoder {
    /// `None` for TSV, which the lines are already. `to_part_files` says where they go.
    pub fn new(format: ResultFormat, labels: &Labels, to_part_files: bool) -> Option<Self> {
        (format != ResultFormat::Tsv).then(|| Self {
            format,
            labels: labels.clone(),
            is_framed: to_part_files,
        })
    }

    /// What comes before the first line.
    pub fn header(&self) -> Vec<u8> {
        let mut header =
            Vec::from(if self.format == ResultFormat::Excel { "\u{feff}" } else { "" });
        if self.format != ResultFormat::Jsonl {
            for name in &self.labels.names {
                self.write_csv(
                    name.replace("\r\n", "\n").replace('\r', "\n").as_bytes(),
                    Type::Text,
                    &mut header,
                );
                header.push(b',');
            }
            header.pop();
            header.push(b'\n');
        }
        header
    }

    /// Appends whole `lines` in the new format.
    pub fn recode(&self, lines: &[u8], into: &mut Vec<u8>) -> Result<()> {
        let Labels { names, types, is_verbatim, .. } = &self.labels;
        let (is_json, mut unescaped) = (self.format == ResultFormat::Jsonl, Vec::new());
        let keys: Vec<_> = names
            .iter()
            .filter(|_| is_json)
            .map(|name| format!("{}:", serde_json::Value::from(&**name)))
            .collect();
        for line in split::lines(lines) {
            let start = into.len();
            into.extend(is_json.then_some(b'{'));
            for (column, field) in line.split_at_each(b'\t').enumerate() {
                let value = match field.contains(&b'\\') && !is_verbatim {
                    true if field == NULL => None,
                    true => Some(unescape(&field, &mut unescaped)),
                    false => Some(field.as_bytes()),
                };
                let ty = types.get(column).copied().unwrap_or(Type::Unknown);
                match (keys.get(column), value) {
                    (Some(key), value) => write_member(key, value, ty, into)?,
                    (None, Some(value)) if self.is_framed && value.contains(&b'\r') => {
                        return Err(holds_cr(value));
                    }
                    (None, Some(value)) => self.write_csv(value, ty, into),
                    (None, None) => {}
                }
                into.push(b',');
            }
            into.pop();
            // Readers pass over an empty line.
            let end = if into.len() == start { "\"\"\n" } else { "\n" };
            into.extend(if is_json { "}\n" } else { end }.bytes());
        }
        Ok(())
    }

    #[inline]
    fn write_csv(&self, value: &[u8], ty: Type, into: &mut Vec<u8>) {
        let is_formula = self.format == ResultFormat::Excel
            && (matches!(value.trim_ascii_start(), [b'=' | b'+' | b'-' | b'@', ..])
                || matches!(value, [b'\t' | b'\r', ..]))
            && (ty == Type::Text
                || NumberFormat::default().try_parse(engine::text(value)).is_none());
        // Where the type is known, quotes tell an empty text from NULL. Some spreadsheets split at `;`.
        let is_special = |byte: &u8| {
            matches!(byte, b',' | b'"' | b'\n' | b'\r')
                || *byte == b';' && self.format == ResultFormat::Excel
        };
        if !(is_formula || value.iter().any(is_special) || value.is_empty() && ty == Type::Text) {
            return into.extend(value);
        }
        into.extend(if is_formula { &b"\"'"[..] } else { b"\"" });
        for piece in value.split_inclusive(|&byte| byte == b'"') {
            into.extend(piece);
            into.extend(piece.last().filter(|&&last| last == b'"'));
        }
        into.push(b'"');
    }
}

/// A value is bare only if its column's type says so and it is valid JSON.
#[inline]
fn write_member(key: &str, value: Option<&[u8]>, ty: Type, into: &mut Vec<u8>) -> Result<()> {
    into.extend(key.bytes());
    let may_be_bare = matches!(ty, Type::Number | Type::Boolean | Type::Json);
    let is_bare = |value: &[u8]| {
        may_be_bare
            && !value.contains(&b'\n')
            && !value.contains(&b'\r')
            && serde_json::from_slice::<IgnoredAny>(value).is_ok()
    };
    match value.filter(|value| !(may_be_bare && value.is_empty())) {
        None => into.extend(b"null"),
        Some(value) => match str::from_utf8(value) {
            Ok(_) if is_bare(value) => into.extend(value),
            Ok(text) => serde_json::to_writer(into, text)?,
            Err(_) => {
                let remedy = "name the input's encoding, as in --encoding windows-1252";
                return Err(Error::fatal(format!(
                    "{:?} is not UTF-8, which JSON must be; {remedy}",
                    engine::text(value)
                )));
            }
        },
    }
    Ok(())
}

fn holds_cr(value: &[u8]) -> Error {
    Error::fatal(format!(
        "{:?} holds a CR, which a part file of CSV cannot; print the result, or use --to jsonl",
        engine::text(value)
    ))
}

fn unescape<'u>(field: &[u8], into: &'u mut Vec<u8>) -> &'u [u8] {
    into.clear();
    let mut bytes = field.iter().copied();
    while let Some(byte) = bytes.next() {
        into.push(match if byte == b'\\' { bytes.next() } else { None } {
            Some(b't') => b'\t',
            Some(b'r') => b'\r',
            Some(b'n') => b'\n',
            _ => byte,
        });
    }
    into
}
