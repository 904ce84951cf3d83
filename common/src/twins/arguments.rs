//! Cutting a command into arguments as Hadoop does, and getting any arguments through that whole.

use std::ffi::OsString;

use bstr::{ByteSlice, ByteVec};

use super::Dice;
use crate::engine::command;

const PIECES: [&str; 14] = [
    "a",
    " ",
    "'",
    "\"",
    "%",
    "%41",
    "%4",
    "%+1",
    "\\",
    "\t",
    "\0",
    "é",
    "${x}",
    "--percent-encoded",
];

/// Commands are cut as a state machine cuts them.
pub fn check_split(dice: &mut Dice<'_>) {
    let line = dice.text(&PIECES, 24).into_string_lossy();
    let (mut words, mut quote) = (vec![String::new()], None);
    for c in line.chars() {
        match (quote, c) {
            (None, ' ') => {}
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {
                words.last_mut().unwrap().push(c);
                continue;
            }
        }
        words.push(String::new());
    }
    words.retain(|word| !word.is_empty());
    assert_eq!(command::split(&line), words, "{line:?}");
}

/// Encoded arguments are plain ASCII and come back the same. Others decode or are refused.
pub fn check_encoding(dice: &mut Dice<'_>) {
    let arguments = dice.several(5, |dice| {
        let bytes = dice.text(&PIECES, 5);
        bytes.clone().into_os_string().unwrap_or_else(|_| bytes.into_string_lossy().into())
    });
    let line = command::encode(&arguments).join(" ");
    assert!(line.chars().all(|c| matches!(c, ' '..='~') && !"'\"$".contains(c)), "{line:?}");
    let received = command::split(&line).into_iter().map(OsString::from).collect();
    assert_eq!(command::decode(received).unwrap(), arguments, "{line:?}");

    let is_encoded = |argument: &OsString| {
        let mut escapes = argument.as_encoded_bytes().split_str("%").skip(1);
        argument == "%"
            || escapes.all(|rest| rest.iter().take_while(|c| c.is_ascii_hexdigit()).count() >= 2)
    };
    match command::decode([&["--percent-encoded".into()], &*arguments].concat()) {
        Ok(_) => assert!(arguments.iter().all(is_encoded), "{arguments:?}"),
        // Elsewhere an argument must also decode to Unicode.
        Err(_) => assert!(!arguments.iter().all(is_encoded) || !cfg!(unix), "{arguments:?}"),
    }
}

#[test]
fn commands_are_cut_as_by_their_twin() {
    super::dice::seeded(500, check_split);
}

#[test]
fn any_arguments_survive_hadoop() {
    super::dice::seeded(500, check_encoding);
}
