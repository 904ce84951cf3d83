//! Globs, against following every way to match at once.

use std::collections::BTreeSet;

use crate::local::input::glob_syntax::{expand_paths, name_matcher, split_list};

/// The same globs are accepted, and they match the same `names`. Cutting a glob up loses nothing.
pub fn check(glob: &str, names: &[String]) {
    assert_eq!(split_list(glob).join(","), glob);
    if !glob.contains(std::path::is_separator) {
        assert_eq!(expand_paths(glob), [glob]);
    }
    let (matcher, marks) = (name_matcher(glob), glob.chars().collect::<Vec<_>>());
    for name in names {
        let chars: Vec<_> = name.chars().collect();
        let ends = follow(&mut &*marks, &chars, BTreeSet::from([0]), false);
        assert_eq!(
            matcher.as_ref().ok().map(|matcher| matcher.is_match(name)),
            ends.map(|ends| ends.contains(&chars.len())),
            "{glob:?} on {name:?}"
        );
    }
}

/// Where in `name` the glob, or its next alternative, can end if it starts at any of `places`.
/// `None` if it is faulty.
fn follow(
    glob: &mut &[char],
    name: &[char],
    mut places: BTreeSet<usize>,
    in_braces: bool,
) -> Option<BTreeSet<usize>> {
    while glob.first().is_some_and(|mark| !in_braces || !matches!(mark, ',' | '}')) {
        let step = |fits: &dyn Fn(char) -> bool| {
            let fitting = places.iter().filter(|&&at| name.get(at).is_some_and(|&c| fits(c)));
            fitting.map(|at| at + 1).collect()
        };
        places = match *glob.split_off_first()? {
            '*' => places.iter().flat_map(|&at| at..=name.len()).collect(),
            '?' => step(&|_| true),
            '[' => step(&class(glob)?),
            '{' => {
                let mut ends = follow(glob, name, places.clone(), true)?;
                while *glob.split_off_first()? == ',' {
                    ends.extend(follow(glob, name, places.clone(), true)?);
                }
                ends
            }
            mark => {
                let wanted = if mark == '\\' { *glob.split_off_first()? } else { mark };
                step(&|c| c == wanted)
            }
        };
    }
    Some(places)
}

fn class(glob: &mut &[char]) -> Option<impl Fn(char) -> bool + use<>> {
    let negated = matches!(glob, ['!' | '^', ..]);
    *glob = &glob[negated.into()..];
    // Each character, and whether it is a bare hyphen.
    let mut members = Vec::new();
    loop {
        members.push(match *glob.split_off_first()? {
            ']' => break,
            '\\' => (*glob.split_off_first()?, false),
            mark => (mark, mark == '-'),
        });
    }
    let (mut ranges, mut members) = (Vec::new(), &*members);
    while let [(first, _), (_, true), (last, _), rest @ ..] | [(first @ last, _), rest @ ..] =
        members
    {
        ranges.push(*first..=*last);
        members = rest;
    }
    let is_sound = !ranges.is_empty() && ranges.iter().all(|range| !range.is_empty());
    is_sound.then_some(move |c| ranges.iter().any(|range| range.contains(&c)) != negated)
}
