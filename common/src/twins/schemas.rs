//! Tables in each way that files spell them, against the cells that they were written from: read
//! whole, and cut at every byte.

use bstr::{BString, ByteSlice};

use super::Dice;
use super::harness::{Pipe, Table, cell, table_of};
use crate::engine::{Schemas, Source};
use crate::rows::{Columns, Format, RowOptions};
use crate::{Input, split};

const NAMES: [&str; 3] = ["town", "n", "note"];

/// A table as a file, the options that read it, and its rows.
struct Case {
    text: Vec<u8>,
    options: RowOptions,
    rows: Vec<[&'static str; 3]>,
}

/// The same rows from the whole file, and from any two parts of it.
pub fn check(dice: &mut Dice<'_>) {
    let Case { text, options, rows } = if dice.one_in(5) { log(dice) } else { table(dice) };
    let columns = Columns(dice.pick(&[NAMES, ["1", "2", "3"]]).map(str::to_owned).into());
    let rows = rows.iter().map(|row| row.iter().map(|text| cell(text.as_bytes())).collect());
    let expected = Table { rows: rows.collect(), bad: 0 };
    let options = RowOptions { schemas: Some(Schemas::default()), ..options };
    let about = format!("{:?} {columns} {options:?}", text.as_bstr());

    let pipe = Pipe::new(dice, text.clone());
    let whole = table_of(pipe.file().into(), &options, &columns);
    assert_eq!(whole.map_err(|error| error.to_string()).as_ref(), Ok(&expected), "{about}");
    if options.needs_whole_files() {
        return;
    }
    let schema = options.settle(&columns, pipe.file(), Some(&text)).unwrap();
    let read_in_two = |cut: usize| {
        let part = |range: std::ops::Range<usize>| {
            Ok(Source::new("pipe", &text[range.clone()]).starting_at(range.start as u64))
        };
        let parts = [part(0..cut), part(cut..text.len())];
        table_of(Input::new(parts.into_iter().skip(usize::from(cut == 0))), &options, &columns)
    };
    let data = schema.data_offset() as usize;
    let mut cuts = None;
    for byte in 0..text.len() {
        let after_line = split::whole_lines(&text[..byte]);
        let after_record =
            text.get(data..byte).map_or(after_line, |rows| data + schema.whole_records(rows));
        if cuts.replace((after_line, after_record)) == Some((after_line, after_record)) {
            continue;
        }
        assert_eq!(read_in_two(after_record).unwrap(), expected, "cut at {byte}: {about}");
        if after_line > after_record {
            let error = read_in_two(after_line).expect_err(&about);
            assert!(error.ends_inside_record(), "cut at {byte}: {error} {about}");
        }
    }
}

fn table(dice: &mut Dice<'_>) -> Case {
    let delimiter = dice.pick(b",,;\t|");
    let mut options = RowOptions {
        escape: dice.one_in(5).then_some(b'\\'),
        comment: dice.one_in(5).then_some(b'%'),
        ragged: dice.one_in(5),
        footer: dice.one_in(8).then_some(2),
        ..RowOptions::default()
    };
    let between = [delimiter, b' '];
    let between = &between[..1 + usize::from(delimiter != b'\t' && dice.one_in(5))];
    let (quotes_all, trails) = (dice.one_in(4), dice.one_in(5));
    let spell = |row: &[&str]| -> BString {
        let field = |text: &&str| match options.escape {
            _ if !quotes_all && !text.contains([',', ';', '"', '\n']) => text.to_string(),
            Some(_) => format!("\"{}\"", text.replace('"', "\\\"")),
            None => format!("\"{}\"", text.replace('"', "\"\"")),
        };
        bstr::join(between, row.iter().map(field)).into()
    };

    let mut lines: Vec<BString> = match dice.up_to(5) {
        0 => vec![format!("sep={}", char::from(delimiter)).into()],
        1 => vec!["# A \"remark, with town".into(); 3],
        2 => vec![spell(&["Town", "", ""]), "".into(), spell(&["Year", "2020", ""])],
        3 => vec!["Towns by size".into()],
        _ => Vec::new(),
    };
    let has_preamble = !lines.is_empty();
    lines.push(spell(&NAMES));
    let mut rows = vec![["Oslo", "1", "x"], ["Bern", "2", "y"]];
    let notes = ["a,b", "two\nlines", "z,9,z\nw,8,w\n", "5\" nail", "#1", "town", "é;"];
    rows.extend(
        dice.several(4, |dice| [dice.pick(&["Rome", "#2", "town"]), "3.5", dice.pick(&notes)]),
    );
    // A job asks about a header that may be data: one among ragged rows, or whose cell comes again.
    options.header = options.ragged && has_preamble || rows.iter().any(|row| row[0] == NAMES[0]);
    for (index, row) in rows.iter_mut().enumerate() {
        let is_short = options.ragged && index > 1 && dice.one_in(2);
        if is_short {
            row[2] = "";
        }
        let mut line = spell(&row[..3 - usize::from(is_short)]);
        line.extend(trails.then_some(delimiter));
        lines.push(line);
        match dice.up_to(7) {
            0 => lines.push(spell(&NAMES)),
            3 => lines.push(bstr::join(between, ["\"Town\"", "N", "\"note\""]).into()),
            1 => lines.push(dice.pick(&[&[][..], &[delimiter; 2]]).into()),
            2 if options.comment.is_some() => lines.push("% a,\"comment".into()),
            _ => {}
        }
    }
    if options.footer.is_some() {
        lines.extend([spell(&["Total", "3", ""]), "".into(), "Source: a survey".into()]);
    } else if dice.one_in(8) {
        options.footer = Some(0);
        rows.push(["Total", "3", "x"]);
        lines.push(spell(&["Total", "3", "x"]));
    }
    Case { text: saved(dice, &lines), options, rows }
}

fn log(dice: &mut Dice<'_>) -> Case {
    let (fields, between, format) = dice.pick(&[
        ("#Fields: town n note", " ", Format::Auto),
        ("#Fields: town n note", " ", Format::Words),
        ("#Fields: town n note", "\t", Format::Auto),
        ("#fields\ttown\tn\tnote", "\t", Format::Tsv),
    ]);
    let rows = dice.some(4, |dice| [dice.pick(&["Oslo", "a,b"]), "200", dice.pick(&["-", "x;y"])]);
    let mut lines: Vec<BString> = Vec::new();
    for row in &rows {
        if lines.is_empty() || dice.one_in(2) {
            lines.extend(["#Version: 1.0", fields, "#types a b"].map(BString::from));
        }
        lines.push(row.join(between).into());
    }
    lines.push("#close".into());
    Case { text: saved(dice, &lines), options: RowOptions { format, ..Default::default() }, rows }
}

/// `lines` with the marks and line ends of some system.
fn saved(dice: &mut Dice<'_>, lines: &[BString]) -> Vec<u8> {
    let (start, end) = (dice.pick(&["", "\u{feff}"]), dice.pick(&["\n", "", "\n\x1a", "\x1a"]));
    let text = [start.as_bytes(), &bstr::join("\n", lines), end.as_bytes()].concat();
    text.replace("\n", dice.pick(&["\n", "\r\n", "\r"]))
}

#[test]
fn every_kind_of_file_has_one_answer_wherever_it_is_cut() {
    super::dice::seeded(150, check);
}
