//! CSV and TSV, against a reader that takes a byte at a time, which the `csv` crate checks in turn.

use bstr::{BString, ByteSlice};

use super::Dice;
use super::harness::{Pipe, Table, cell};
use crate::engine::on_every_level;
use crate::rows::{Format, RowOptions};

const PIECES: [&str; 14] =
    ["a", "\"", ",", "\n", "\r", "\r\n", "\t", ";", " ", "\\", "\\N", "\"\"", "é", "0123456789"];

/// The same fields of the same rows, and as many bad ones.
pub fn check(dice: &mut Dice<'_>) {
    let format = dice.pick(&[Format::Csv, Format::Csv, Format::Csv, Format::Tsv]);
    let delimiter = dice.pick(b",,,\t\t;\0\\ ");
    let width = dice.pick(&[2, 3, 4, 5, 21, 71]);
    let text = dice.across_edges(|dice| rows(dice, delimiter, width));
    let picks = dice.some(4, |dice| dice.up_to(width - 1));
    let columns: Vec<_> = picks.iter().map(|pick| (pick + 1).to_string()).collect();
    // These rows settle the width, and rule out spaced and trailing delimiters.
    let mut first = vec!["1"; width];
    first[width - 1] = "";
    let first = [&bstr::join([delimiter], first)[..], b"\n"].concat().repeat(60);
    let pipe = Pipe::new(dice, [first, text].concat());
    let (ragged, footer) = (dice.one_in(4), Some(0));
    let options =
        RowOptions { format, delimiter: Some(delimiter), ragged, footer, ..Default::default() };

    let records = records(&pipe.bytes, delimiter, format == Format::Csv);
    let mut expected = Table::default();
    for fields in records.iter().flatten() {
        let escaped = |pick: &usize| match fields.as_ref()?.get(*pick) {
            Some(field) if format == Format::Csv => Some(cell(field)),
            field => Some(field.cloned().unwrap_or_default().replace("\t", r"\t").into()),
        };
        let fits = fields.as_ref().is_some_and(|fields| ragged || fields.len() == width);
        match picks.iter().map(escaped).collect::<Option<_>>().filter(|_| fits) {
            Some(row) => expected.rows.push(row),
            None => expected.bad += 1,
        }
    }
    on_every_level(|| match pipe.table(&options, &columns) {
        Ok(_) if records.is_none() => panic!("an open quote went unnoticed in {pipe:?}"),
        Ok(table) => assert_eq!(table, expected, "{format:?} {delimiter} {columns:?} {pipe:?}"),
        Err(error) => assert!(records.is_none() && error.ends_inside_record(), "{error} {pipe:?}"),
    });
}

/// Rows that are mostly well formed.
fn rows(dice: &mut Dice<'_>, delimiter: u8, width: usize) -> Vec<u8> {
    let mut text = Vec::new();
    for _ in 0..=dice.up_to(3) {
        let fields: Vec<_> = (0..width).map(|_| field(dice)).collect();
        text.extend(fields.join(&delimiter));
        text.extend(dice.pick(&["\n", "\r\n", "\n", "\r", "\n\n"]).bytes());
    }
    if dice.one_in(3) {
        dice.damage(&mut text, &PIECES);
    }
    text
}

fn field(dice: &mut Dice<'_>) -> Vec<u8> {
    match dice.up_to(7) {
        0..4 => dice.pick(&["a", "", "12.5", "seventeen-letters"]).into(),
        4 => dice.pick(&["5\"", "a\"\"b", "\"a\"b", "\"a\" \"b\"", "a\\b", "a\tb", "\\N"]).into(),
        _ => [b"\"", &*dice.text(&PIECES, 6).replace("\"", "\"\""), b"\""].concat(),
    }
}

/// The fields of each row that is not blank, or `None` for a line whose quotes go wrong. `None` in
/// all if the text ends inside quotes.
fn records(text: &[u8], delimiter: u8, quoted: bool) -> Option<Vec<Option<Vec<BString>>>> {
    let text = [&text.replace("\r\n", "\n").replace("\r", "\n")[..], b"\n"].concat();
    let (mut records, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let (fields, length) = record(&text[start..], delimiter, quoted)?;
        let line = &text[start..start + length];
        if !line.iter().all(|&byte| byte.is_ascii_whitespace() || quoted && byte == delimiter) {
            if let Some(fields) = fields
                .as_ref()
                .filter(|_| line.contains(&b'"') && !line.contains_str("\" ") && records.len() < 70)
            {
                let mut builder = csv::ReaderBuilder::new();
                builder.has_headers(false).delimiter(delimiter).quoting(quoted);
                let theirs = builder.from_reader(line).into_byte_records().next().unwrap().unwrap();
                assert_eq!(theirs, *fields);
            }
            records.push(fields);
        }
        start += length;
    }
    Some(records)
}

/// The first record of `text`, and its length.
fn record(text: &[u8], delimiter: u8, quoted: bool) -> Option<(Option<Vec<BString>>, usize)> {
    #[derive(Clone, Copy, PartialEq)]
    enum At {
        Start,
        Bare,
        Quoted,
        Quote,
        Closed,
    }
    let (mut fields, mut at) = (vec![BString::default()], At::Start);
    for (index, &byte) in text.iter().enumerate() {
        let field = fields.last_mut()?;
        at = match (at, byte) {
            (At::Quoted, b'"') => At::Quote,
            (At::Quoted, _) | (At::Quote, b'"') => {
                field.push(byte);
                At::Quoted
            }
            (_, b'\n') => return Some((Some(fields), index + 1)),
            _ if byte == delimiter => {
                fields.push(BString::default());
                At::Start
            }
            (At::Start, b'"') if quoted => At::Quoted,
            (At::Quote | At::Closed, b' ') => At::Closed,
            (At::Quote | At::Closed, _) => return Some((None, text.find_byte(b'\n')? + 1)),
            (At::Start | At::Bare, _) => {
                field.push(byte);
                At::Bare
            }
        };
    }
    None
}

#[test]
fn a_file_of_only_delimiters_has_no_rows() {
    let table = Pipe::whole(",\n,\n").table(&RowOptions::default(), &["1".into()]);
    assert_eq!(table.unwrap(), Table::default());
}

#[test]
fn tables_read_as_they_do_a_byte_at_a_time() {
    super::dice::seeded(300, check);
}
