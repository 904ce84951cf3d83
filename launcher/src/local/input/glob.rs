//! Hadoop's globs: `*`, `?`, `[a-c]`, `[^a]`, `[!a]`, `{a,b}` and backslash escapes.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use globset::GlobBuilder;

use crate::error::Context;
use crate::{Error, Result};

/// The paths that match `pattern`, sorted.
pub fn matches(pattern: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for pattern in expand_braces(pattern) {
        let mut found = vec![PathBuf::new()];
        for component in Path::new(&pattern).components() {
            found = step(found, component)?;
        }
        paths.extend(found.into_iter().filter(|path| path.exists()));
    }
    paths.sort();
    Ok(paths)
}

/// Cuts a list at the commas that are outside braces.
pub fn split_list(list: &str) -> Vec<&str> {
    let mut start = 0;
    let commas = punctuation(list).filter(|&(_, mark, depth)| mark == b',' && depth == 0);
    let ends = commas.map(|(at, ..)| at).chain([list.len()]);
    ends.map(|end| &list[std::mem::replace(&mut start, end + 1)..end])
        .collect()
}

/// The paths in `folder`, sorted.
pub fn children(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let entries = folder.join(".").read_dir()?;
    let paths = entries.map(|entry| Ok(folder.join(entry?.file_name())));
    let mut paths = paths.collect::<std::io::Result<Vec<_>>>()?;
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}

/// Goes one level down from each of `folders`.
fn step(folders: Vec<PathBuf>, component: Component<'_>) -> Result<Vec<PathBuf>> {
    let name = component.as_os_str().to_string_lossy();
    if !matches!(component, Component::Normal(_)) || !name.contains(['*', '?', '[', '\\']) {
        return Ok(folders
            .iter()
            .map(|folder| folder.join(component))
            .collect());
    }
    let glob = GlobBuilder::new(&name).build();
    let matcher = glob
        .map_err(|error| Error::Usage(error.to_string()))?
        .compile_matcher();
    let mut found = Vec::new();
    for folder in folders {
        let mut paths = match children(&folder) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                continue;
            }
            paths => paths.cannot("list", folder.display())?,
        };
        paths.retain(|path| path.file_name().is_some_and(|name| matcher.is_match(name)));
        found.extend(paths);
    }
    Ok(found)
}

/// One pattern for each choice among the alternatives, which may hold slashes.
fn expand_braces(pattern: &str) -> Vec<String> {
    let outer =
        |wanted| punctuation(pattern).find(|&(_, mark, depth)| mark == wanted && depth == 0);
    match (outer(b'{'), outer(b'}')) {
        (Some((open, ..)), Some((close, ..))) if open < close => {
            let (before, after) = (&pattern[..open], &pattern[close + 1..]);
            let choices = split_list(&pattern[open + 1..close]).into_iter();
            choices
                .flat_map(|choice| expand_braces(&[before, choice, after].concat()))
                .collect()
        }
        _ => vec![pattern.to_owned()],
    }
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
