//! A job's configuration as Hadoop will put it together, found without starting Java.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tabmill::engine::streaming::property;

use crate::Job;

/// The files that a job's client reads. A later one overrules an earlier.
const SITE_FILES: [&str; 4] =
    ["core-site.xml", "hdfs-site.xml", "mapred-site.xml", "yarn-site.xml"];

pub const DEFAULT_FILE_SYSTEM: &str = "fs.defaultFS";

/// How many mappers Hadoop aims at, unless [`property::MAPS`] is set.
pub const DEFAULT_MAPS: u64 = 2;

type SiteValues = BTreeMap<String, String>;

pub struct Sites {
    installed: SiteValues,
    /// What the job's `-conf`, `-fs` and `-D` say.
    pub given: SiteValues,
    /// Hadoop's configuration folder, if it was found.
    pub folder: Option<PathBuf>,
    /// False if a file could not be read, or takes in others.
    pub is_complete: bool,
}

impl Sites {
    pub fn new(folder: Option<PathBuf>, job: &Job) -> Self {
        let (mut installed, mut given, mut is_complete) =
            (SiteValues::new(), SiteValues::new(), true);
        let files = folder.iter().flat_map(|folder| SITE_FILES.map(|name| folder.join(name)));
        for file in files.filter(|file| file.exists()) {
            is_complete &= read(&file, &mut installed).is_some();
        }
        // The other options overrule a file, even one that follows them.
        let options = job.generic_args.as_chunks().0;
        for [_, file] in options.iter().filter(|[flag, _]| flag == "-conf") {
            is_complete &= read(file.as_ref(), &mut given).is_some();
        }
        for [flag, value] in options {
            match flag.as_str() {
                "-fs" => set(&mut given, DEFAULT_FILE_SYSTEM, value),
                "-jt" if value == "local" => set(&mut given, property::FRAMEWORK, value),
                "-jt" => set(&mut given, property::FRAMEWORK, "yarn"),
                _ => {}
            }
        }
        job.settings.iter().for_each(|(name, value)| set(&mut given, name, value));
        Self { installed, given, folder, is_complete }
    }

    /// A property, unless it has Hadoop's default.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.given.get(name).or(self.installed.get(name)).map(String::as_str)
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.get(name)?.trim().parse().ok()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
    }

    /// Whether each of these surely has Hadoop's default.
    pub fn leaves_alone(&self, names: &[&str]) -> bool {
        self.is_complete && names.iter().all(|name| self.get(name).is_none())
    }

    /// Whether a plain path surely leads to this machine's disks.
    pub fn defaults_to_disk(&self) -> bool {
        let is_known = self.folder.is_some() || self.get(DEFAULT_FILE_SYSTEM).is_some();
        self.is_complete && is_known && self.may_default_to_disk()
    }

    /// Whether nothing that could be read says otherwise.
    pub fn may_default_to_disk(&self) -> bool {
        let is_disk = |uri: &str| matches!(uri.trim(), "file:/" | "file:///" | "local");
        self.get(DEFAULT_FILE_SYSTEM).is_none_or(is_disk)
    }
}

/// As in Hadoop, an empty value is none.
fn set(values: &mut SiteValues, name: &str, value: &str) {
    let name = if name == "fs.default.name" { DEFAULT_FILE_SYSTEM } else { name };
    if !value.is_empty() {
        values.insert(property::present_name(name).to_owned(), value.to_owned());
    }
}

fn read(file: &Path, values: &mut SiteValues) -> Option<()> {
    let text = fs::read_to_string(file).ok()?;
    let document = roxmltree::Document::parse(&text).ok()?;
    for entry in document.descendants().filter(|node| node.has_tag_name("property")) {
        let part = |part| {
            let child = entry.children().find(|child| child.has_tag_name(part));
            child.and_then(|child| child.text()).or(entry.attribute(part))
        };
        set(values, part("name")?.trim(), part("value").unwrap_or_default());
    }
    document.descendants().all(|node| node.tag_name().name() != "include").then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hadoop::configuration::document;

    #[test]
    fn the_option_for_the_file_system_overrules_a_later_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, document(&[], [(DEFAULT_FILE_SYSTEM, "file:///")])).unwrap();
        let mut job = Job::new();
        job.generic_args =
            ["-fs", "hdfs://meant", "-conf", file.path().to_str().unwrap()].map(Into::into).into();
        assert_eq!(Sites::new(None, &job).get(DEFAULT_FILE_SYSTEM), Some("hdfs://meant"));
    }
}
