//! JSON paths, against `serde_json`.

use std::collections::BTreeMap;

use bstr::BString;
use serde_json::value::RawValue;

use super::Dice;
use super::harness::{Pipe, Table, cell};
use super::lines::plain_lines;
use crate::engine::on_every_level;
use crate::rows::{Format, RowOptions};

const NAMES: [&str; 10] = [
    "a",
    "b",
    "0",
    "é",
    r"\u0061",
    "",
    "a long name of 33 bytes, or there",
    "ab",
    "a.b",
    "a long name of 33 bytes, or here!",
];
const PATHS: [&str; 10] = ["a", "b", "a.b", "a.0", "0", "1.a", "a.a.a", "é", "b.1.0", NAMES[6]];
const SCALARS: [&str; 9] =
    ["1", "null", "true", "false", "-0", "12.50", "1e999", "-3E-2", "12345678901234567890123"];
const IN_STRINGS: [&str; 14] = [
    "a",
    "é",
    r"\n",
    r"\t",
    r"\\",
    r#"\""#,
    r"\/",
    r"\b\f\r",
    r"\u00E9",
    r"\ud83d\ude00",
    r"\\N",
    r"\u0000",
    "{[,:]}",
    "twenty-nine bytes of the text",
];
const DAMAGE: [&str; 18] = [
    "\"", "\\", ",", ":", "{", "}", "[", "]", " ", "\t", "\n", "0", "-", ".", "e", r"\u",
    r"\ud800", r"\udc00",
];

/// The same values at the same paths, and as many bad lines.
pub fn check(dice: &mut Dice<'_>) {
    let paths = dice.some(4, |dice| dice.pick(&PATHS).to_owned());
    let mut text = Vec::new();
    for _ in 0..=dice.up_to(4) {
        let mut line = container(dice, 0).into_bytes();
        if dice.one_in(3) {
            dice.damage(&mut line, &DAMAGE);
        }
        line.extend(dice.pick(&["\n", "\r\n", " \n", "\r", "\n\n"]).bytes());
        text.extend(line);
    }
    if dice.one_in(8) {
        // A string that ends near the edge of a window.
        let start = format!("{{\"b\":\"{}", dice.pick(&["x", r"\n"]).repeat(4096 - dice.up_to(60)));
        text.splice(..0, format!("{start}\",\"a\":{}}}\n", container(dice, 1)).bytes());
    }
    let copies = if dice.one_in(32) { dice.pick(&[5000, 20_000, 140_000]) / text.len() } else { 0 };
    let mut text = text.repeat(1 + copies);
    text.truncate(text.len() - dice.up_to(1));
    let pipe = Pipe::new(dice, text);

    let mut expected = Table::default();
    for line in plain_lines(&pipe.bytes).iter().filter(|line| !line.trim_ascii().is_empty()) {
        match row(&as_string(line), &paths) {
            Ok(Some(row)) => expected.rows.push(row),
            Ok(None) => expected.bad += 1,
            Err(Undecided) => return,
        }
    }
    let options = RowOptions { format: Format::Jsonl, ..RowOptions::default() };
    on_every_level(|| {
        assert_eq!(pipe.table(&options, &paths).unwrap(), expected, "{paths:?} in {pipe:?}");
    });
}

fn container(dice: &mut Dice<'_>, depth: usize) -> String {
    let is_array = dice.one_in(4);
    let items = dice.several(4 - depth, |dice| {
        let blank = dice.pick(&["", "", "", " ", "\t "]);
        let value = match dice.up_to(2) {
            0 => dice.pick(&SCALARS).to_owned(),
            1 => format!("\"{}\"", dice.several(4, |dice| dice.pick(&IN_STRINGS)).concat()),
            _ => container(dice, depth + 1),
        };
        match is_array {
            true => format!("{blank}{value}{blank}"),
            false => format!("{blank}\"{}\"{blank}:{blank}{value}{blank}", dice.pick(&NAMES)),
        }
    });
    if is_array { format!("[{}]", items.join(",")) } else { format!("{{{}}}", items.join(",")) }
}

/// The reference cannot say: a member's name is half a surrogate pair, a name that is there twice
/// competes with a dotted one, or the line may be refused as an array of records.
struct Undecided;

/// `None` for a bad record.
fn row(line: &str, paths: &[String]) -> Result<Option<Vec<BString>>, Undecided> {
    let items = line.trim_ascii_start().strip_prefix('[').map(str::trim_ascii_start);
    let repeats = line.matches(r#""a""#).chain(line.matches(NAMES[4])).count() > 1;
    if items.is_some_and(|items| items.is_empty() || items.starts_with('{'))
        || repeats && line.contains("a.b")
    {
        return Err(Undecided);
    }
    let Ok(root) = serde_json::from_str::<&RawValue>(line) else { return Ok(None) };
    let value_at = |path: &String| {
        let text = match follow(root, path)?.map(RawValue::get) {
            None | Some("null") => Some(r"\N".to_owned()),
            Some(string) if string.starts_with('"') => serde_json::from_str(string).ok(),
            Some(other) => Some(other.to_owned()),
        };
        Ok(text.map(|text| cell(&as_bytes(&text))))
    };
    paths.iter().map(value_at).collect()
}

/// The last value that `path` leads to, wherever it is cut into names.
fn follow<'a>(value: &'a RawValue, path: &str) -> Result<Option<&'a RawValue>, Undecided> {
    let mut found = vec![child(value, path)?];
    for (dot, _) in path.match_indices('.') {
        if let Some(inner) = child(value, &path[..dot])? {
            found.push(follow(inner, &path[dot + 1..])?);
        }
    }
    Ok(found.into_iter().flatten().max_by_key(|value| value.get().as_ptr()))
}

fn child<'a>(value: &'a RawValue, step: &str) -> Result<Option<&'a RawValue>, Undecided> {
    let text = value.get();
    if text.starts_with('{') {
        let members = serde_json::from_str::<BTreeMap<String, _>>(text).map_err(|_| Undecided)?;
        return Ok(members.get(step).copied());
    }
    let items: Vec<_> = serde_json::from_str(text).unwrap_or_default();
    Ok(step.parse().ok().and_then(|index: usize| items.get(index).copied()))
}

/// Bytes that are not UTF-8 pass through, so for the reference they become characters from here on.
const PRIVATE: u32 = 0x10_ff00;

fn as_string(bytes: &[u8]) -> String {
    let private = |&byte: &u8| char::from_u32(PRIVATE + u32::from(byte));
    let chunks = bytes.utf8_chunks();
    chunks
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(private)))
        .collect()
}

fn as_bytes(text: &str) -> Vec<u8> {
    bstr::concat(text.chars().map(|c| match u32::from(c).checked_sub(PRIVATE) {
        Some(byte) => vec![byte as u8],
        None => c.to_string().into_bytes(),
    }))
}

#[test]
fn paths_lead_where_they_do_in_serde_json() {
    super::dice::seeded(300, check);
}
