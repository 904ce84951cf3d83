//! Hadoop's globs: `*`, `?`, `[a-c]`, `[^a]`, `[!a]`, `{a,b}` and backslash escapes.

use std::path::is_separator;
use std::str::Chars;

use regex_automata::meta::Regex;

/// Cuts a list at the commas that are outside braces.
pub fn split_list(list: &str) -> Vec<&str> {
    let mut start = 0;
    let commas = punctuation(list).filter(|&(_, mark, depth)| mark == b',' && depth == 0);
    let ends = commas.map(|(at, ..)| at).chain([list.len()]);
    ends.map(|end| &list[std::mem::replace(&mut start, end + 1)..end]).collect()
}

/// One pattern for each choice among alternatives that hold a slash. As in Hadoop, a file is read
/// once for each of these that it matches, but only once for alternatives within a name.
pub fn expand_paths(pattern: &str) -> Vec<String> {
    let mut open = None;
    for (at, mark, _) in punctuation(pattern).filter(|&(.., depth)| depth == 0) {
        if mark == b'{' {
            open = Some(at);
        } else if let Some(open) = open.take_if(|_| mark == b'}')
            && pattern[open..at].contains(is_separator)
        {
            let (before, after) = (&pattern[..open], &pattern[at + 1..]);
            let choices = split_list(&pattern[open + 1..at]).into_iter();
            return choices
                .flat_map(|choice| expand_paths(&[before, choice, after].concat()))
                .collect();
        }
    }
    vec![pattern.to_owned()]
}

/// Matches the file names that `glob` stands for, character by character.
pub fn name_matcher(glob: &str) -> Result<Regex, &'static str> {
    let (mut regex, mut rest, mut depth) = (String::new(), glob.chars(), 0_usize);
    while let Some(mark) = rest.next() {
        match mark {
            '*' => regex += ".*",
            '?' => regex += ".",
            '[' => regex += &class(&mut rest)?,
            '{' => (regex, depth) = (regex + "(?:", depth + 1),
            '}' if depth > 0 => (regex, depth) = (regex + ")", depth - 1),
            ',' if depth > 0 => regex += "|",
            _ => regex.extend(literal(mark, &mut rest)?.escape_unicode()),
        }
    }
    if depth > 0 {
        return Err("a { is never closed");
    }
    Regex::new(&format!("(?s)^{regex}$")).map_err(|_| "it is too large")
}

/// The regular expression for a class, which is read from just after its `[`.
fn class(rest: &mut Chars<'_>) -> Result<String, &'static str> {
    const OPEN: &str = "a [ is never closed";
    let negation =
        if rest.as_str().starts_with(['^', '!']) { rest.next().map(|_| "^") } else { None };
    let mut ranges = String::new();
    loop {
        let first = match rest.next().ok_or(OPEN)? {
            ']' if ranges.is_empty() => return Err("a class is empty"),
            ']' => return Ok(format!("[{}{ranges}]", negation.unwrap_or_default())),
            mark => literal(mark, rest)?,
        };
        let last = match rest.as_str().as_bytes() {
            [b'-', next, ..] if *next != b']' => literal(rest.nth(1).ok_or(OPEN)?, rest)?,
            _ => first,
        };
        if last < first {
            return Err("a range runs backwards");
        }
        ranges += &format!("{}-{}", first.escape_unicode(), last.escape_unicode());
    }
}

/// The character that `mark` stands for: the next one, if it is a backslash.
fn literal(mark: char, rest: &mut Chars<'_>) -> Result<char, &'static str> {
    if mark == '\\' { rest.next().ok_or("it ends with a backslash") } else { Ok(mark) }
}

/// Each byte that is not escaped, with its position and the number of braces around it.
fn punctuation(text: &str) -> impl Iterator<Item = (usize, u8, usize)> {
    let (mut depth, mut escaped) = (0_usize, false);
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        if std::mem::take(&mut escaped) {
            return None;
        }
        let outside = depth;
        match byte {
            b'\\' => escaped = cfg!(unix),
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        Some((at, byte, depth.min(outside)))
    })
}
