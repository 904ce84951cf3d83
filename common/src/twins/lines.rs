//! Lines, however they are read.

use bstr::{BString, ByteSlice};

use super::Dice;
use super::harness::Pipe;
use crate::engine::on_every_level;
use crate::split::Extent;
use crate::{Error, Input, split};

const PIECES: [&str; 9] = ["a", "\n", "\r", "\r\n", "ab", " ", "\0", "é", "0123456789"];

pub(super) fn plain_lines(bytes: &[u8]) -> Vec<BString> {
    let unified = bytes.replace("\r\n", "\n").replace("\r", "\n");
    let lines = unified.split_inclusive(|&byte| byte == b'\n');
    lines.map(|line| line.trim_suffix(b"\n").into()).collect()
}

pub(super) fn ended<'a>(lines: impl IntoIterator<Item = &'a BString>) -> BString {
    bstr::concat(lines.into_iter().flat_map(|line| [line.as_bytes(), b"\n"])).into()
}

/// Splitting, searching, copying and counting lines, and naming the one at fault.
pub fn check(dice: &mut Dice<'_>) {
    let text = dice.across_edges(|dice| dice.text(&PIECES, 12));
    let pipe = Pipe::new(dice, text);
    let lines = plain_lines(&pipe.bytes);
    let all = ended(&lines);
    let needle = dice.pick(&["a", "ab", "é", "a "]);
    let with_needle = ended(lines.iter().filter(|line| line.contains_str(needle)));
    let extent = Extent {
        lines: lines.len() as u64,
        words: super::words::plain_words(&pipe.bytes, &[]).len() as u64,
        bytes: pipe.bytes.len() as u64,
    };
    let faulty = 1 + dice.up_to(lines.len());

    on_every_level(|| {
        assert_eq!(split::lines(&pipe.bytes).collect::<Vec<_>>(), lines, "{pipe:?}");
        assert_eq!(pipe.input().measure().unwrap(), extent, "{pipe:?}");
        let (mut seen, mut read) = (0, Vec::new());
        let outcome = pipe.through(|input, out| {
            input.lines(out, |line, _| {
                read.push(BString::from(line.as_bytes()));
                seen += 1;
                if seen == faulty { Err(Error::new("stop")) } else { Ok(()) }
            })
        });
        assert_eq!(read, lines[..faulty.min(lines.len())], "{pipe:?}");
        let place = (faulty <= lines.len()).then(|| format!("pipe, line {faulty}: stop"));
        assert_eq!(outcome.err().map(|error| error.to_string()), place, "{pipe:?}");
    });
    assert_eq!(pipe.through(|input, out| input.copy_lines(out)).unwrap(), all, "{pipe:?}");
    let found =
        pipe.through(|input, out| input.lines_with(needle, out, |line, out| out.line(line)));
    assert_eq!(found.unwrap(), with_needle, "{needle:?} in {pipe:?}");
}

/// A byte-order mark and UTF-16 change nothing, and no line spans two files.
pub fn check_files(dice: &mut Dice<'_>) {
    let mut lines = Vec::new();
    let files = dice.several(3, |dice| {
        let text = dice.text(&["a", "\n", "\r", "é", "😀"], 12);
        // In UTF-16, a mark and a NUL spell the mark of UTF-32.
        let text = text.to_str_lossy().trim_start_matches('\0').to_owned();
        lines.extend(plain_lines(text.as_bytes()));
        let marked = format!("\u{feff}{text}");
        let stored = match dice.up_to(3) {
            0 => text.into_bytes(),
            1 => marked.into_bytes(),
            2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        Pipe::new(dice, stored)
    });
    let input = || Input::new(files.iter().map(|pipe| Ok(pipe.file())));
    let read = Pipe::whole("").through(|_, out| input().lines(out, |line, out| out.line(line)));
    let copied = Pipe::whole("").through(|_, out| input().copy_lines(out));
    assert_eq!(read.unwrap(), ended(&lines), "{files:?}");
    assert_eq!(copied.unwrap(), ended(&lines), "{files:?}");
}

#[test]
fn lines_match_their_twin() {
    super::dice::seeded(150, check);
}

#[test]
fn encodings_and_file_ends_change_no_line() {
    super::dice::seeded(100, check_files);
}
