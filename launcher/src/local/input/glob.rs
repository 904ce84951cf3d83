//! Finds the paths that match a glob.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use super::glob_syntax::{expand_paths, name_matcher};
use crate::error::Context;
use crate::{Error, Result};

/// The paths that match `pattern`, sorted.
pub fn matches(pattern: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for pattern in expand_paths(pattern) {
        let mut found = vec![PathBuf::new()];
        for component in Path::new(&pattern).components() {
            found = step(found, component)?;
        }
        paths.extend(found.into_iter().filter(|path| path.exists()));
    }
    paths.sort();
    Ok(paths)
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
    if !matches!(component, Component::Normal(_)) || !name.contains(['*', '?', '[', '{', '\\']) {
        return Ok(folders.iter().map(|folder| folder.join(component)).collect());
    }
    let matcher = name_matcher(&name).map_err(|cause| {
        Error::Usage(format!(
            "the glob {name} is faulty: {cause}; put a backslash before a mark that is plain text"
        ))
    })?;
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
        paths.retain(|path| {
            path.file_name().is_some_and(|name| matcher.is_match(&*name.to_string_lossy()))
        });
        found.extend(paths);
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_matches_once_unless_whole_paths_are_listed() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("in")).unwrap();
        for name in ["in/ab", "in/é"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let count = |glob| matches(&folder.path().join(glob).to_string_lossy()).unwrap().len();
        assert_eq!(["in/{a*,*b}", "{in/a*,in/*b}", "in/?", "*/{x,y}"].map(count), [1, 2, 1, 0]);
    }
}
