//! Keeps users' text as text on its way through a shell, Hadoop's splitter and Hadoop's globs.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use crate::{Error, JobInput, Result};

/// Under any other kind of locale Java turns non-ASCII arguments and file names into question marks.
pub const UTF8_LOCALE: &str = "C.UTF-8";

/// Words as one line for a POSIX shell.
pub fn shell_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let words: Vec<_> = words.into_iter().collect();
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.join(words.iter().map(AsRef::as_ref)).expect("only NUL is ever refused")
}

/// A `-mapper` string that gives any program exactly these words.
pub fn task_command(words: &[String]) -> String {
    let spelt: Option<Vec<_>> = words.iter().map(|word| task_word(word)).collect();
    spelt.map_or_else(|| through_shell(words), |words| words.join(" "))
}

/// A word as Hadoop's splitter wants it, unless Hadoop would drop or mangle it.
fn task_word(word: &str) -> Option<String> {
    if word.is_empty() || !is_printable_ascii(word) {
        None
    } else if !word.contains([' ', '\'', '"']) {
        Some(word.to_owned())
    } else {
        let quote = ['\'', '"'].into_iter().find(|&quote| !word.contains(quote))?;
        Some(format!("{quote}{word}{quote}"))
    }
}

pub fn is_printable_ascii(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// A command in plain ASCII that has the node's shell rebuild the words from octal escapes.
fn through_shell(words: &[String]) -> String {
    let mut format = String::new();
    for byte in shell_line(words).bytes() {
        if byte.is_ascii_alphanumeric() || b" -_./=".contains(&byte) {
            format.push(byte.into());
        } else {
            let _ = write!(format, r"\{byte:03o}");
        }
    }
    format!(r#"/bin/sh -c 'eval "$(printf "exec {format}")"'"#)
}

/// A glob that matches just this path. `hadoop fs` takes it also for a path that it is to make.
pub fn literal_name(path: &str) -> String {
    let mut glob = String::new();
    for character in path.chars() {
        if matches!(character, '*' | '?' | '[' | ']' | '{' | '}' | '\\') {
            glob.push('\\');
        }
        glob.push(character);
    }
    no_leading_dash(&glob)
}

/// The same for `-input`, which cuts at every comma outside braces, even after a backslash.
pub fn literal_path(path: &str) -> String {
    literal_name(path).replace(',', r"{\,}")
}

pub fn no_leading_dash(path: &str) -> String {
    let prefix = if path.starts_with('-') { "./" } else { "" };
    format!("{prefix}{path}")
}

/// The globs in the value of an `-input` flag.
pub fn globs(flag: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    flag.split(move |character| {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == ',' && depth == 0
    })
}

/// The value of `-input` for each of the inputs.
pub fn input_flags(inputs: &[JobInput]) -> Result<Vec<String>> {
    let mut flags = Vec::new();
    for input in inputs {
        match input {
            JobInput::Path(path) if path.exists() => flags.push(literal_path(text(path)?)),
            // Only the braces of a glob may hold commas; elsewhere they are part of a name.
            JobInput::Path(glob) => {
                flags.push(no_leading_dash(&globs(text(glob)?).collect::<Vec<_>>().join(r"{\,}")));
            }
            JobInput::Flag(globs) => flags.push(no_leading_dash(globs)),
            JobInput::Listed(listed) => flags.extend(input_flags(&listed.inputs)?),
            JobInput::Stdin => {
                return Err(Error::Usage("Hadoop cannot read stdin here; name the input".into()));
            }
        }
    }
    Ok(flags)
}

/// A path as Hadoop needs it.
pub fn text(path: &Path) -> Result<&str> {
    let refusal =
        || Error::Usage(format!("Hadoop cannot use the name {path:?}, which is not UTF-8"));
    path.to_str().ok_or_else(refusal)
}

/// The options that Hadoop wants first, and that `hadoop fs` takes too.
pub fn generic_arguments(given: &[String], settings: &BTreeMap<String, String>) -> Vec<String> {
    let define = |(name, value)| ["-D".to_owned(), format!("{name}={value}")];
    given.iter().cloned().chain(settings.iter().flat_map(define)).collect()
}
