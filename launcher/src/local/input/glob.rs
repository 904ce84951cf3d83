//! Finds the paths that match a glob.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use super::glob_syntax::{expand_paths, name_matcher};
use super::volume::Volume;
use crate::error::IoContext;
use crate::{Error, Result};

/// The paths that match `pattern`, sorted.
pub fn matches(volume: &dyn Volume, pattern: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for pattern in expand_paths(pattern) {
        let mut found = vec![PathBuf::new()];
        for component in Path::new(&pattern).components() {
            found = step(volume, found, component)?;
        }
        for path in found {
            if volume.exists(&path).cannot("read", volume.name(&path))? {
                paths.push(path);
            }
        }
    }
    paths.sort();
    Ok(paths)
}

/// The paths in `folder`, sorted.
pub fn children(volume: &dyn Volume, folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = volume.children(folder)?;
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}

/// Goes one level down from each of `folders`.
fn step(
    volume: &dyn Volume,
    folders: Vec<PathBuf>,
    component: Component<'_>,
) -> Result<Vec<PathBuf>> {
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
        let mut paths = match children(volume, &folder) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                continue;
            }
            paths => paths.cannot("list", volume.name(&folder))?,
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
    use crate::local::input::volume::Disk;

    #[test]
    fn a_file_matches_once_unless_whole_paths_are_listed() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("in")).unwrap();
        for name in ["in/ab", "in/é"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let count =
            |glob| matches(&Disk, &folder.path().join(glob).to_string_lossy()).unwrap().len();
        assert_eq!(["in/{a*,*b}", "{in/a*,in/*b}", "in/?", "*/{x,y}"].map(count), [1, 2, 1, 0]);
    }
}
