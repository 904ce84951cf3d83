//! CSV and TSV, against the `csv` crate.

use bstr::{BString, ByteSlice};

use super::Dice;
use super::harness::{Pipe, Table, cell};
use crate::{Format, RowOptions, on_every_level};

const PIECES: [&str; 14] =
    ["a", "\"", ",", "\n", "\r", "\r\n", "\t", ";", " ", "\\", "\\N", "\"\"", "é", "0123456789"];

/// The same fields of the same rows, and as many bad ones.
pub fn check(dice: &mut Dice<'_>) {
    let format = dice.pick(&[Format::Csv, Format::Csv, Format::Csv, Format::Tsv]);
    let delimiter = dice.pick(b",,,\t\t;\0\\ ");
    let width = 1 + dice.pick(&[1, 0, 2, 3, 4, 20, 70]);
    let text = dice.across_edges(|dice| rows(dice, delimiter, width));
    let pipe = Pipe::new(dice, text);
    let records = records(&pipe.bytes, delimiter, format);
    let first = records.iter().flatten().find(|record| !record.is_blank);
    let width = first.map_or(1, |record| record.fields.len());
    let picks = dice.some(4, |dice| dice.up_to(width - 1));
    let columns: Vec<_> = picks.iter().map(|pick| (pick + 1).to_string()).collect();
    let options = RowOptions { format, delimiter: Some(delimiter), ..RowOptions::default() };

    let mut expected = Table::default();
    for record in records.iter().flatten().filter(|record| !record.is_blank) {
        if record.fields.len() == width {
            expected.rows.push(picks.iter().map(|&pick| record.fields[pick].clone()).collect());
        } else {
            expected.bad += 1;
        }
    }
    on_every_level(|| match pipe.table(&options, &columns) {
        Ok(_) if records.is_none() => panic!("an open quote went unnoticed in {pipe:?}"),
        Ok(table) => assert_eq!(table, expected, "{format:?} {delimiter} {columns:?} {pipe:?}"),
        Err(error) if error.to_string().contains("limit of 100,000 columns") => {
            assert!(pipe.bytes.find_iter(&[delimiter]).count() >= 100_000, "{error} {pipe:?}")
        }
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

struct Record {
    fields: Vec<BString>,
    is_blank: bool,
}

/// `None` if the text ends inside quotes.
fn records(text: &[u8], delimiter: u8, format: Format) -> Option<Vec<Record>> {
    // The first line end hides a byte-order mark. The last record stands alone unless a quote is open.
    let text = [b"\n", text, b"\nend"].concat();
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .quoting(format == Format::Csv)
        .from_reader(&*text);
    let escape = |field: &[u8]| match format {
        Format::Csv => cell(field),
        _ => field.replace("\t", r"\t").into(),
    };
    let (mut records, mut record, mut start) = (Vec::new(), csv::ByteRecord::new(), 0);
    while reader.read_byte_record(&mut record).unwrap() {
        let end = reader.position().byte() as usize;
        let is_padding = |&byte: &u8| format == Format::Csv && byte == delimiter;
        let is_blank =
            text[start..end].iter().all(|byte| byte.is_ascii_whitespace() || is_padding(byte));
        records.push(Record { fields: record.iter().map(escape).collect(), is_blank });
        start = end;
    }
    records.pop().filter(|last| last.fields == ["end"]).map(|_| records)
}

#[test]
fn a_file_of_only_delimiters_has_no_rows() {
    let table = Pipe::whole(",\n,\n").table(&RowOptions::default(), &["1".into()]);
    assert_eq!(table.unwrap(), Table::default());
}

#[test]
fn tables_read_as_in_the_csv_crate() {
    super::dice::seeded(300, check);
}
