//! The `-files` list: executables and side files, under names that Hadoop handles rightly.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::quoting::shell_line;
use crate::cleanup::TempFolder;
use crate::error::IoContext;
use crate::job::path_and_name;
use crate::{Error, Result};

/// What a job ships.
#[derive(Clone)]
pub struct Files {
    entries: Vec<ShippedFile>,
    /// Sets this job's names apart from anything in a task's working directory, which in
    /// Hadoop's local mode is the user's own.
    tag: String,
}

#[derive(Clone)]
struct ShippedFile {
    source: FileOrigin,
    /// What tasks call it.
    name: String,
}

#[derive(Clone, PartialEq)]
enum FileOrigin {
    /// Something on this machine, by its absolute path.
    Local(PathBuf),
    /// Something that Hadoop fetches by itself.
    Uri(String),
    /// The contents of a file that is made for the job.
    Text(String),
}

/// What is shipped in the place of an entry.
enum StandIn<'a> {
    Link(&'a Path),
    File(&'a str),
}

impl Files {
    pub fn new() -> Self {
        Self { entries: Vec::new(), tag: format!("{:06x}", fastrand::u32(..1 << 24)) }
    }

    /// Adds a side file, written `PATH` or `PATH#NAME`.
    pub fn add(&mut self, entry: &str) -> Result<()> {
        let (path, name) = path_and_name(entry);
        let source = if path.contains(":/") && !Path::new(path).exists() {
            FileOrigin::Uri(path.to_owned())
        } else {
            local(Path::new(path))?
        };
        self.insert(path, name.unwrap_or(base_name(path)).to_owned(), source)
    }

    fn insert(&mut self, path: &str, name: String, source: FileOrigin) -> Result<()> {
        if name.is_empty() || !name.chars().all(is_safe) {
            return Err(Error::Usage(format!(
                "Hadoop cannot give tasks a file called {name:?}; add a plain name to {path:?} with #NAME"
            )));
        }
        match self.entries.iter().find(|other| other.name == name) {
            Some(other) if other.source == source => {}
            Some(_) => {
                return Err(Error::Usage(format!(
                    "two files would both be called {name}; give one another name with PATH#NAME"
                )));
            }
            None => self.entries.push(ShippedFile { source, name }),
        }
        Ok(())
    }

    /// Adds a file of the current folder, which need not be there yet.
    pub fn expect(&mut self, name: &str) -> Result<()> {
        self.insert(name, name.to_owned(), FileOrigin::Uri(name.to_owned()))
    }

    /// Adds a file that holds `text`.
    pub fn attach(&mut self, name: &str, text: &str) -> Result<()> {
        self.insert(name, name.to_owned(), FileOrigin::Text(text.to_owned()))
    }

    /// Leaves out what the attached files hold, which may be long.
    pub fn elide_attachments(&mut self) {
        for entry in &mut self.entries {
            if let FileOrigin::Text(text) = &mut entry.source {
                *text = "(not shown)".into();
            }
        }
    }

    /// Adds an executable, and returns how a task's command calls it.
    pub fn add_program(&mut self, path: &Path) -> Result<String> {
        let source = local(path)?;
        if let Some(shipped) = self.entries.iter().find(|entry| entry.source == source) {
            return Ok(format!("./{}", shipped.name));
        }
        let base = base_name(&path.to_string_lossy()).replace(|c| !is_safe(c), "_");
        let name = format!("{base}-{}{}", self.tag, self.entries.len());
        self.entries.push(ShippedFile { source, name: name.clone() });
        Ok(format!("./{name}"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.name == name)
    }

    pub fn local_paths(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().filter_map(ShippedFile::local_path)
    }

    /// The name of a shipped file that local mode would ignore, as the current directory holds
    /// something else of that name.
    pub fn shadowed(&self) -> Option<&str> {
        let is_shadowed = |entry: &&ShippedFile| {
            let shipped = entry.local_path().and_then(|path| path.canonicalize().ok());
            Path::new(&entry.name).canonicalize().is_ok_and(|present| Some(present) != shipped)
        };
        self.entries.iter().find(is_shadowed).map(|entry| &*entry.name)
    }

    /// The links that local mode will make in the current directory, and leave if it is killed.
    pub fn future_links(&self) -> Vec<PathBuf> {
        let links = self.entries.iter().map(|entry| PathBuf::from(&entry.name));
        links.filter(|link| link.symlink_metadata().is_err()).collect()
    }

    /// The value of `-files`, with the entries that need a stand-in taken from `stage`.
    pub fn list(&self, stage: &Path) -> Option<String> {
        let item = |entry: &ShippedFile| match &entry.source {
            FileOrigin::Local(path) if !self.is_awkward(path) => {
                format!("{}#{}", path.display(), entry.name)
            }
            FileOrigin::Uri(uri) => format!("{uri}#{}", entry.name),
            _ => format!("{}#{}", self.stand_in(entry, stage).display(), entry.name),
        };
        let items: Vec<_> = self.entries.iter().map(item).collect();
        (!items.is_empty()).then(|| items.join(","))
    }

    /// Makes the stand-ins, if any are needed.
    pub fn stage(&self) -> Result<Option<TempFolder>> {
        if self.staged().next().is_none() {
            return Ok(None);
        }
        let stage = TempFolder::new_in(&env::temp_dir())?;
        for (entry, contents) in self.staged() {
            let stand_in = self.stand_in(entry, stage.path());
            match contents {
                StandIn::Link(path) => {
                    link(path, &stand_in).cannot("make a link to", path.display())?
                }
                StandIn::File(text) => {
                    fs::write(&stand_in, text).cannot("write", stand_in.display())?
                }
            }
        }
        Ok(Some(stage))
    }

    /// A folder for the stand-ins, and shell commands that do what [`Files::stage`] does. The
    /// folder lasts as long as their shell.
    pub fn staging_script(&self) -> (PathBuf, Vec<String>) {
        let stage = env::temp_dir().join(format!("tabmill-{}", self.tag));
        let make = |(entry, contents)| {
            let stand_in = self.stand_in(entry, &stage).display().to_string();
            match contents {
                StandIn::Link(path) => shell_line(["ln", "-s", &path.to_string_lossy(), &stand_in]),
                // `printf` is part of the shell, so no limit on arguments applies.
                StandIn::File(text) => {
                    format!("{} >{}", shell_line(["printf", "%s", text]), shell_line([stand_in]))
                }
            }
        };
        let mut commands: Vec<_> = self.staged().map(make).collect();
        if !commands.is_empty() {
            let folder = stage.to_string_lossy();
            let tidy = shell_line(["trap", &shell_line(["rm", "-r", &folder]), "EXIT"]);
            commands.splice(..0, [shell_line(["mkdir", "-m", "700", &folder]), tidy]);
        }
        (stage, commands)
    }

    fn staged(&self) -> impl Iterator<Item = (&ShippedFile, StandIn<'_>)> {
        self.entries.iter().filter_map(|entry| match &entry.source {
            FileOrigin::Local(path) if self.is_awkward(path) => Some((entry, StandIn::Link(path))),
            FileOrigin::Text(text) => Some((entry, StandIn::File(text))),
            _ => None,
        })
    }

    /// Hadoop reads an entry as a URI and a glob, and of two with one base name YARN loses one.
    fn is_awkward(&self, path: &Path) -> bool {
        let is_plain =
            path.to_str().is_some_and(|text| text.chars().all(|c| c == '/' || is_safe(c)));
        let namesakes = self.local_paths().filter(|other| other.file_name() == path.file_name());
        !is_plain || namesakes.count() > 1
    }

    fn stand_in(&self, entry: &ShippedFile, stage: &Path) -> PathBuf {
        stage.join(format!("{}-{}", self.tag, entry.name))
    }
}

impl ShippedFile {
    fn local_path(&self) -> Option<&Path> {
        match &self.source {
            FileOrigin::Local(path) => Some(path),
            FileOrigin::Uri(_) | FileOrigin::Text(_) => None,
        }
    }
}

fn local(path: &Path) -> Result<FileOrigin> {
    let absolute = fs::metadata(path).and_then(|_| std::path::absolute(path));
    absolute.map(FileOrigin::Local).cannot("ship", path.display())
}

fn base_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn is_safe(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_.+=@~".contains(character)
}

#[cfg(unix)]
pub fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

#[cfg(not(unix))]
pub fn link(original: &Path, link: &Path) -> io::Result<()> {
    fs::copy(original, link).map(drop)
}
