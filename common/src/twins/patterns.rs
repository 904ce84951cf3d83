//! Patterns over whole blocks, with their shortcut, against the `regex` crate line by line.

use bstr::BString;
use regex::bytes::{Regex, RegexBuilder};

use super::Dice;
use super::harness::{Pipe, Table, cell};
use super::lines::plain_lines;
use crate::pattern::Pattern;
use crate::rows::RowOptions;

const ATOMS: [&str; 22] = [
    "a",
    "b",
    " ",
    "ab",
    "é",
    "[ab]",
    "[^a]",
    "[^ ]",
    ".",
    "[a-z]",
    "[0-9]",
    r"\s",
    r"\S",
    "[а-я]",
    "[éя€😀]",
    "[à-ÿ€]",
    "(?s:.)",
    r"(?-u:\w)",
    r"(?-u:[^a])",
    r"(?-u:\xA9)",
    "(?i:k)",
    "\"",
];
/// These take far longer to compile.
const LARGE_CLASSES: [&str; 4] = [r"\w", r"\d", r"\W", r"\p{Lu}"];
const LOOKS: [&str; 8] = ["^", "$", r"\b", r"(?-u:\b)", r"(?-u:\B)", r"\<", r"\>", "(?m:$)"];
const REPEATS: [&str; 12] =
    ["+", "*", "?", "+", "*?", "+?", "??", "{2}", "{1,3}", "{2,}", "{0,2}?", "{0}"];
const PIECES: [&[u8]; 20] = [
    b"a",
    b"b",
    b" ",
    b"ab",
    b"a",
    b"\n",
    b"\r\n",
    b"\r",
    b"1",
    b"\"",
    b"A",
    b"\t",
    b"\xc3",
    b"\xa9",
    "é".as_bytes(),
    "я".as_bytes(),
    "Я".as_bytes(),
    "€".as_bytes(),
    "😀".as_bytes(),
    "\u{212a}".as_bytes(),
];

fn expression(dice: &mut Dice<'_>, depth: usize) -> String {
    let term = |dice: &mut Dice<'_>| {
        let atom = match dice.up_to(63) {
            0..40 => dice.pick(&ATOMS).to_owned(),
            40 => dice.pick(&LARGE_CLASSES).to_owned(),
            41..47 => return dice.pick(&LOOKS).to_owned(),
            _ if depth == 2 => return String::new(),
            _ => {
                let choices = dice.pick(&[1, 1, 2, 3]);
                let choices: Vec<_> = (0..choices).map(|_| expression(dice, depth + 1)).collect();
                let group = format!("{}{})", dice.pick(&["(", "(", "(?:"]), choices.join("|"));
                return group + dice.pick(&["", "", "", "", "", "?", "?", "+"]);
            }
        };
        if dice.one_in(2) { atom + dice.pick(&REPEATS) } else { atom }
    };
    dice.some(4 - depth, term).concat()
}

/// The same groups of the same matches.
pub fn check(dice: &mut Dice<'_>) {
    let (source, ignore_case) = (expression(dice, 0), dice.one_in(8));
    let Ok(reference) = RegexBuilder::new(&source).case_insensitive(ignore_case).build() else {
        return;
    };
    let mut pattern = Pattern::new(&source, ignore_case).unwrap();
    // Compiling costs more than matching, so each pattern gets a few texts.
    let pipes = dice.some(4, pipe);
    for pipe in &pipes {
        check_matches(&mut pattern, &reference, dice.up_to(reference.captures_len() - 1), pipe);
    }
    if !ignore_case && dice.one_in(2) {
        let text = String::from_utf8_lossy(&pipes[0].bytes);
        check_rows(&reference, &Pipe::new(dice, text.as_bytes()));
    }
}

fn pipe(dice: &mut Dice<'_>) -> Pipe {
    let mut text = dice.text(&PIECES, 100);
    if dice.one_in(8) {
        // Far enough for the shortcut to give way to the engine, and to take over again.
        let (gap, length) = (dice.pick(&["-", "a", "é", "-\n"]), dice.pick(&[512, 512, 512, 4096]));
        text.extend(gap.repeat((length + 8 - dice.up_to(30)) / gap.len()).bytes());
        text.extend(dice.text(&PIECES, 40));
    }
    Pipe::new(dice, text)
}

fn check_matches(pattern: &mut Pattern, reference: &Regex, group: usize, pipe: &Pipe) {
    // Unless a pattern asks for bytes, a stray byte is some character.
    let hir = regex_syntax::ParserBuilder::new().utf8(false).build().parse(reference.as_str());
    let is_for_text = hir.unwrap().properties().is_utf8();
    let read =
        |bytes: &[u8]| if is_for_text { with_letters_for_strays(bytes) } else { bytes.into() };
    let text = read(&pipe.bytes);
    let lines = plain_lines(&text);
    let matches = lines.iter().flat_map(|line| reference.captures_iter(line));
    let expected: Vec<BString> = matches
        .filter(|groups| !groups[0].is_empty())
        .filter_map(|groups| Some(groups.get(group)?.as_bytes().into()))
        .collect();
    let mut found = Vec::new();
    let outcome = pipe.through(|input, out| {
        input.matches(pattern, group, out, |text, _| {
            found.push(read(&text.text()));
            Ok(())
        })
    });
    if outcome.as_ref().is_err_and(|error| error.to_string().contains("--encoding")) {
        return assert_ne!(text, pipe.bytes);
    }
    assert_eq!(
        outcome.map(|_| found).unwrap(),
        expected,
        "group {group} of {reference:?} in {pipe:?}"
    );
}

fn with_letters_for_strays(bytes: &[u8]) -> BString {
    let chunks = bytes.utf8_chunks();
    chunks
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|_| 'é')))
        .collect()
}

/// Under `--pattern`, the groups of each line's first match are its columns.
fn check_rows(reference: &Regex, pipe: &Pipe) {
    let mut expected = Table::default();
    for line in plain_lines(&pipe.bytes).iter().filter(|line| !line.trim_ascii().is_empty()) {
        match reference.captures(line) {
            Some(groups) => expected.rows.push(
                groups.iter().map(|group| cell(group.map_or(br"\N", |g| g.as_bytes()))).collect(),
            ),
            None => expected.bad += 1,
        }
    }
    let columns: Vec<_> = (0..reference.captures_len()).map(|group| group.to_string()).collect();
    let options = RowOptions { pattern: Some(reference.to_string()), ..RowOptions::default() };
    assert_eq!(pipe.table(&options, &columns).unwrap(), expected, "{reference:?} in {pipe:?}");
}

#[test]
fn patterns_match_as_in_the_regex_crate() {
    super::dice::seeded(300, check);
}
