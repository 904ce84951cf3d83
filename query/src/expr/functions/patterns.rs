//! Regular expressions, and `LIKE`.

use regex_automata::meta::Regex;
use regex_automata::{Input, util::syntax};
use tabmill::{Error, Result, Text};

use crate::expr::call::{Call, utf8, within_limit};
use crate::expr::graph::{Expr, Graph};
use crate::expr::typing::Typed;
use crate::value::Vector;

/// The call's pattern, under the options at `options`, which may be any of `known`.
fn compile(call: &Call<'_, '_>, options: usize, known: &str) -> Result<Regex> {
    let options = call.constant(options);
    if let Some(unknown) = options.chars().find(|&option| !known.contains(option)) {
        return Err(Error::new(format!("{unknown:?} is not an option here; these are: {known}")));
    }
    let syntax = syntax::Config::new()
        .case_insensitive(options.contains('i'))
        .dot_matches_new_line(options.contains('s'));
    Regex::builder().syntax(syntax).build(&translate(&call.constant(1))?).map_err(|error| {
        let too_large = "it passes the limit of 10 MiB when it is compiled";
        let cause = error.syntax_error().map_or(too_large.into(), ToString::to_string);
        Error::new(format!("bad pattern: {}", cause.rsplit("error: ").next().unwrap_or_default()))
    })
}

const CLASS_NAMES: &str =
    "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";

/// Whether `rest`, which follows a `[` within a class, goes on as in `[:alpha:]`.
fn names_class(rest: &str) -> Result<bool> {
    let Some((name, _)) = rest.strip_prefix(':').and_then(|rest| rest.split_once(":]")) else {
        return Ok(false);
    };
    match CLASS_NAMES.split(' ').any(|known| known == name.trim_prefix('^')) {
        true => Ok(true),
        false => Err(Error::new(format!("there is no class {name:?}; choose from {CLASS_NAMES}"))),
    }
}

/// DuckDB's pattern in the spelling of the `regex` crates. In DuckDB `\d`, `\s`, `\w` and `\b` know
/// only ASCII, `\<` is a plain `<`, and classes neither nest nor have `&&` and `~~`.
fn translate(pattern: &str) -> Result<String> {
    let (mut translated, mut chars) = (String::new(), pattern.chars());
    // Two within `[[:alpha:]]`.
    let mut open_brackets = 0;
    while let Some(c) = chars.next() {
        match (c, open_brackets) {
            ('\\', _) => match chars.next() {
                Some('d') => translated += "[0-9]",
                Some('D') => translated += "[^0-9]",
                Some('s') => translated += r"[\t\n\f\r ]",
                Some('S') => translated += r"[^\t\n\f\r ]",
                Some('w') => translated += "[[:word:]]",
                Some('W') => translated += "[[:^word:]]",
                Some('b') => translated += r"(?-u:\b)",
                Some('B') => translated += r"(?-u:\B)",
                Some(plain @ ('<' | '>')) => translated.push(plain),
                escaped => translated.extend([c].into_iter().chain(escaped)),
            },
            ('[', 0) => {
                open_brackets = 1;
                translated.push(c);
                if chars.as_str().starts_with('^') {
                    translated.extend(chars.next());
                }
                if chars.as_str().starts_with([']', '-']) {
                    translated.extend(['\\'].into_iter().chain(chars.next()));
                }
            }
            ('[', 1) if names_class(chars.as_str())? => {
                open_brackets = 2;
                translated.push(c);
            }
            (']', 1..) => {
                open_brackets -= 1;
                translated.push(c);
            }
            ('[' | '&' | '~', 1) => translated.extend(['\\', c]),
            ('-', 1) if chars.as_str().starts_with('-') => {
                return Err(Error::new(
                    r"`--` in a class can be read two ways; write a plain hyphen as \-",
                ));
            }
            _ => translated.push(c),
        }
    }
    Ok(translated)
}

fn searched(text: Text<'_>) -> Result<Input<'_>> {
    if text.is_ascii() { Ok(Input::new(text.as_bytes())) } else { utf8(text).map(Input::new) }
}

pub fn matches<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let (regex, texts) = (call.prepared(|| compile(call, 2, "is"))?, call.strings(0));
    call.wholes(|row| Ok(regex.is_match(searched(texts.at(row))?)))
}

fn group(regex: &Regex, number: &str) -> Result<usize> {
    let group = number.parse().ok().filter(|&group| group < regex.captures_len());
    group.ok_or_else(|| Error::new(format!("the pattern has no group {number}")))
}

/// With no match the result is empty.
pub fn extract<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let (regex, group) = call.prepared(|| {
        let regex = compile(call, 3, "is")?;
        let group = if call.has(2) { group(&regex, &call.constant(2))? } else { 0 };
        Ok((regex, group))
    })?;
    let (texts, mut slots) = (call.strings(0), vec![None; 2 * group + 2]);
    call.texts(|row, into| {
        let text = texts.at(row);
        if regex.search_slots(&searched(text)?, &mut slots).is_some()
            && let [.., Some(start), Some(end)] = slots[..]
        {
            text.slice(start.get()..end.get()).append_to(into);
        }
        Ok(())
    })
}

/// A part of what replaces a match.
enum ReplacementPart {
    Text(char),
    Group(usize),
}

/// Replaces the first match, or with the option `g` all. In the new text, `\1` is a group.
pub fn replace<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let (regex, pieces, most) = call.prepared(|| {
        let (regex, new) = (compile(call, 3, "gis")?, call.constant(2));
        let (mut pieces, mut chars) = (Vec::new(), new.chars());
        while let Some(c) = chars.next() {
            pieces.push(match if c == '\\' { chars.next() } else { None } {
                None | Some('\\') => ReplacementPart::Text(c),
                Some(digit) => ReplacementPart::Group(group(&regex, &digit.to_string())?),
            });
        }
        Ok((regex, pieces, if call.constant(3).contains('g') { usize::MAX } else { 1 }))
    })?;
    let texts = call.strings(0);
    call.texts(|row, into| {
        let (text, mut done) = (texts.at(row), 0);
        for groups in regex.captures_iter(searched(text)?).take(*most) {
            let Some(found) = groups.get_match() else { break };
            into.extend(&text[done..found.start()]);
            for piece in pieces {
                match *piece {
                    ReplacementPart::Text(c) => into.extend(c.encode_utf8(&mut [0; 4]).bytes()),
                    ReplacementPart::Group(group) => {
                        into.extend(&text[groups.get_group(group).map_or(0..0, |it| it.range())])
                    }
                }
            }
            within_limit(into)?;
            done = found.end();
        }
        into.extend(&text[done..]);
        Ok(())
    })
}

/// `LIKE` as the plainest test that means the same. A third argument is the escape character.
pub fn like(graph: &mut Graph, args: &[Expr], ignores_case: bool) -> Typed {
    let [pattern, escape] =
        [1, 2].map(|at| args.get(at).and_then(|&arg| graph.as_text(arg)).unwrap_or_default());
    if escape.chars().count() > 1 {
        return Err("ESCAPE takes one character".into());
    }
    let (mut literals, mut regex, mut has_single) = (vec![String::new()], String::new(), false);
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        let literal = match c {
            _ if escape.starts_with(c) => {
                chars.next().ok_or("the pattern ends with its escape character")?
            }
            '%' | '_' => {
                regex += if c == '%' { ".*" } else { "." };
                has_single |= c == '_';
                literals.push(String::new());
                continue;
            }
            _ => c,
        };
        regex += &format!(r"\x{{{:x}}}", u32::from(literal));
        literals.last_mut().into_iter().for_each(|last| last.push(literal));
    }
    let (function, part) = match literals.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        _ if ignores_case || has_single => ("regexp_matches", ""),
        [whole] => ("=", whole),
        [prefix, ""] => ("starts_with", prefix),
        ["", suffix] => ("ends with", suffix),
        ["", part, ""] => ("contains", part),
        _ => ("regexp_matches", ""),
    };
    let regex = format!("(?s{})^{regex}$", if ignores_case { "i" } else { "" });
    let second = graph.text(if function == "regexp_matches" { &regex } else { part });
    graph.call(function, &[args[0], second])
}
