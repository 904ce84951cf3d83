//! Input as people have it: line ends, encodings, escapes and sizes.

use crate::support::Workdir;
use crate::{TASKS, prints, refuses};

const LINES: &str = "using A;\t1\nusing A;\t2\nusing é;\t3\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
}

#[test]
fn line_ends_marks_and_utf16_change_no_answer() {
    let dir = Workdir::new();
    let windows = LINES.replace('\n', "\r\n");
    let forms: [Vec<u8>; 6] = [
        windows.clone().into(),
        LINES.replace('\n', "\r").into(),
        LINES.trim_end().into(),
        format!("\u{feff}{LINES}").into(),
        utf16(&windows, u16::to_le_bytes),
        utf16(LINES, u16::to_be_bytes),
    ];
    for task in TASKS {
        let command = format!("{task} | sort");
        let expected = dir.pipe(&command, LINES).text();
        assert!(!expected.is_empty(), "{task}");
        dir.prints(&forms.each_ref().map(|form| (&*command, form, &expected)));
    }
}

#[test]
fn empty_input_gives_no_groups() {
    for task in TASKS {
        let expected = if task == "wc-reducer" { "0\n" } else { "" };
        prints(&[(task, "", expected), (task, "\u{feff}", expected)]);
    }
    prints(&[("field-mapper --key a", "a,b\n", ""), ("stats-mapper --value a", "\n\n", "")]);
}

#[test]
fn any_byte_passes_through() {
    let cases: [(&str, &[u8], &[u8]); 10] = [
        ("cat-mapper", b"\xef\xbb\xbf\xff\0\r\n\r\r\xc3", b"\xff\0\n\n\n\xc3\n"),
        ("wordcount-mapper | sort", b"a a\0 a\0\0 \xff a\0", b"a\0\0\t1\na\0\t2\na\t1\n\xff\t1\n"),
        ("wordcount-mapper --lowercase", b"A\xe9\xc3\x89", b"a\xe9\xc3\xa9\t1\n"),
        ("regex-mapper '.+'", b"a\0\xff", b"a\0\xff\t1\n"),
        ("regex-mapper '(?-u).+'", b"a\0\xff", b"a\0\xff\t1\n"),
        ("field-mapper --key k", b"\xe9,k\n1,\"\xff\0\"\n", b"\xff\0\t1\n"),
        ("field-mapper --pattern '^(.*) 1' --key 1", b"caf\xe9 1\n", b"caf\xe9\t1\n"),
        ("field-mapper --select 1 --where '1 ~ ^caf.$'", b"caf\xe9\ncaf\n", b"caf\xe9\n"),
        ("count-reducer", b"a\na\0\n\xfe\n\xff\n\xff\n", b"a\t1\na\0\t1\n\xfe\t1\n\xff\t2\n"),
        ("stats-reducer --stats distinct", b"\xff\t\xfe\n\xff\t\xff\n", b"\xff\t2\n"),
    ];
    Workdir::new().prints(&cases);
}

#[test]
fn text_cannot_break_the_framing() {
    prints(&[
        ("field-mapper --select 1,2", "\"a\tb\r\nc\",d\\e\n", "a\\tb\\nc\td\\\\e\n"),
        ("field-mapper --key 1 | count-reducer", "\"a\nb\\\"\n", "a\\nb\\\\\t1\n"),
        ("field-mapper --select 1,2", "\\N,\\Nx\n", "\\N\t\\\\Nx\n"),
        ("field-mapper --format jsonl --select a", r#"{"a":"\t\n\\"}"#, "\\t\\n\\\\\n"),
        ("field-mapper --pattern '(.*)' --select 1", "a\tb\\\n", "a\\tb\\\\\n"),
        ("regex-mapper '.+'", "a\tb\\\n", "a\\tb\\\\\t1\n"),
        ("field-mapper --format tsv --select 2,1", "a\\tb\t\"c\n", "\"c\ta\\tb\n"),
        ("field-mapper --format tsv --delimiter , --select 1", "a\tb,c\n", "a\\tb\n"),
        ("field-mapper --format words --select 1", "a\\b c\n", "a\\b\n"),
        ("wordcount-mapper", "a\\b\n", "a\\b\t1\n"),
    ]);
}

#[test]
fn records_longer_than_a_buffer_stay_whole() {
    let long = "x".repeat(300_000);
    let (quoted, escaped) = ("x\n".repeat(150_000), "x\\n".repeat(150_000));
    prints(&[
        ("wordcount-mapper", &format!("{long} {long}"), &format!("{long}\t2\n")),
        ("regex-mapper 'ax+b'", &format!("\na{long}b"), &format!("a{long}b\t1\n")),
        ("count-reducer", &format!("{long}\n{long}\n"), &format!("{long}\t2\n")),
        ("field-mapper --select 1", &format!("1,\"{quoted}\"\n"), "1\n"),
        ("field-mapper --columns a,b --select a", &format!("1,\"{quoted}\"\n"), "1\n"),
        ("field-mapper --select b", &format!("a,b\n1,\"{quoted}\"\n"), &format!("{escaped}\n")),
    ]);
}

/// One case, as all formats share the reader that holds the limit.
#[test]
fn an_endless_line_is_refused() {
    refuses(1, &[("count-reducer /dev/zero", "", "/dev/zero, line 1…limit of 256 MiB")]);
}
