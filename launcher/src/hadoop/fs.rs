//! Hadoop's file system: directly where that works, or else through `hadoop fs`, which starts Java.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs, io};

use tabmill::engine::streaming::property;

use super::client::{Client, NO_JAVA};
use super::log::is_noise;
use super::quoting::{UTF8_LOCALE, generic_arguments, literal_name, text};
use super::sites::Sites;
use crate::cleanup::TempFolder;
use crate::error::IoContext;
use crate::local::input::{self, Decoding, Finder, Volume, scheme};
use crate::{Error, Job, JobInput, Result, remedy};

/// The setting that keeps what Hadoop writes from other users' eyes.
pub const PRIVATE: (&str, &str) = ("fs.permissions.umask-mode", "077");

/// What `hadoop fs` says after a path that it does not find.
pub const NOT_THERE: &str = "': No such file or directory";

/// How many bytes of paths go on one command line: far from any system's limit.
const PATHS_AT_ONCE: usize = 128 << 10;

/// What the decoders may take that look at the start of a file.
pub const DECODING: usize = 1 << 30;

/// The file system that a job's paths are in.
pub struct FileSystem<'a> {
    client: &'a Client,
    options: Vec<String>,
    pub sites: Sites,
    /// Whether folders inside input folders are read.
    pub recursive: bool,
    /// Whether they are otherwise skipped, rather than refused.
    pub ignores_subfolders: bool,
    /// What reaches files without Java. `None` if Java might take a path for another.
    pub finder: Option<Finder>,
}

/// A file or a folder in a listing.
pub struct Entry {
    pub path: String,
    pub size: u64,
    pub is_folder: bool,
}

/// What is known of a path.
pub struct PathStatus {
    /// Its file system's scheme, such as `hdfs`.
    pub scheme: String,
    pub exists: bool,
}

impl<'a> FileSystem<'a> {
    pub fn new(client: &'a Client, job: &Job) -> Self {
        let sites = Sites::new(client.configuration_folder(), job);
        let (recursive, ignores_subfolders) =
            (sites.is_on(property::RECURSIVE), sites.is_on(property::SKIP_FOLDERS));
        let finder = sites.is_complete.then(|| {
            let mut finder = Finder::new(Decoding::new(DECODING, 1, job.open_columns));
            (finder.recursive, finder.skip_folders) = (recursive, ignores_subfolders);
            finder.defaults_to_hdfs = !sites.defaults_to_disk();
            finder.settings.clone_from(&sites.given);
            finder.configuration.clone_from(&sites.folder);
            finder
        });
        let options = generic_arguments(&job.generic_args, &job.settings);
        Self { client, options, sites, recursive, ignores_subfolders, finder }
    }

    /// What `act` makes of a path, if that works without Java. Any failure is left for Hadoop to
    /// overcome or to explain.
    pub fn directly<T>(
        &self,
        location: &str,
        act: impl FnOnce(&dyn Volume, &Path) -> io::Result<T>,
    ) -> Option<T> {
        let (volume, path) = self.finder.as_ref()?.locate(location).ok()?;
        act(&*volume, path.as_ref()).ok()
    }

    /// The files and folders that the globs match, in order.
    pub fn matches(&self, globs: &[impl AsRef<str>]) -> Result<Vec<Entry>> {
        self.ls(Some("-d"), globs)
    }

    /// What `-ls` shows for any number of globs.
    pub fn ls(&self, option: Option<&str>, globs: &[impl AsRef<str>]) -> Result<Vec<Entry>> {
        let mut globs = globs.iter().map(AsRef::as_ref).peekable();
        let mut entries = Vec::new();
        while globs.peek().is_some() {
            let mut arguments: Vec<_> = ["-ls"].into_iter().chain(option).collect();
            let mut length = 0;
            while let Some(glob) = globs.next_if(|_| length < PATHS_AT_ONCE) {
                length += glob.len();
                arguments.push(glob);
            }
            // The names come back in the locale's encoding.
            let listing =
                run(self.command(&arguments).env("LC_ALL", UTF8_LOCALE), "list the input")?;
            entries.extend(listing.lines().filter_map(listed));
        }
        Ok(entries)
    }

    /// Where a path is, and whether anything is there.
    pub fn look_up(&self, path: &str) -> Result<PathStatus> {
        let known = scheme(path).or_else(|| self.sites.defaults_to_disk().then_some("file"));
        if known == Some("file") {
            let exists = local_path(path).is_some_and(|path| path.symlink_metadata().is_ok());
            return Ok(PathStatus { scheme: "file".into(), exists });
        }
        if let Some(exists) = self.directly(path, |hdfs, path| hdfs.exists(path)) {
            return Ok(PathStatus { scheme: "hdfs".into(), exists });
        }
        // The row for the root names the default file system.
        let glob = literal_name(path);
        let arguments: Vec<_> =
            ["-df", &glob].into_iter().chain(known.is_none().then_some("/")).collect();
        let output = self.command(&arguments).output().cannot("run", self.client.name())?;
        let table = String::from_utf8_lossy(&output.stdout);
        let scheme = known.or_else(|| table.lines().find_map(scheme)).unwrap_or_default().into();
        let exists = !String::from_utf8_lossy(&output.stderr).contains(NOT_THERE);
        if exists {
            printed(&output, &format!("look for {path}"))?;
        }
        Ok(PathStatus { scheme, exists })
    }

    /// Removes a folder that this job made, and tells whether it was there.
    pub fn remove(&self, folder: &str) -> Result<bool> {
        if let Some(was_there) = self.directly(folder, |volume, path| volume.remove(path)) {
            return Ok(was_there);
        }
        let arguments = ["-rm", "-r", "-f", "-skipTrash", &literal_name(folder)];
        Ok(self.run(&arguments, &format!("remove {folder}"))?.contains("Deleted "))
    }

    /// Makes a change, which Ctrl-C in the terminal cannot leave half done.
    pub fn run(&self, arguments: &[&str], purpose: &str) -> Result<String> {
        let mut command = self.command(arguments);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        run(&mut command, purpose)
    }

    /// Makes a folder that only this user can enter.
    pub fn make_private(&self, folder: &str) -> Result<()> {
        if self.directly(folder, |volume, path| volume.make_private(path)).is_some() {
            return Ok(());
        }
        let umask = format!("{}={}", PRIVATE.0, PRIVATE.1);
        self.run(&["-D", &umask, "-mkdir", "-p", folder], "make a scratch folder").map(drop)
    }

    /// Copies `content` to a file that only this user can read.
    pub fn put(&self, file: &str, content: Stdio) -> Result<()> {
        let umask = format!("{}={}", PRIVATE.0, PRIVATE.1);
        let mut upload = self.command(&["-D", &umask, "-put", "-", file]);
        run(upload.stdin(content), &format!("upload {file}")).map(drop)
    }

    pub fn scratch(&self) -> Scratch<'_> {
        self.scratch_at(scratch_name())
    }

    /// A scratch folder by a name that nothing else has.
    pub fn scratch_at(&self, folder: String) -> Scratch<'_> {
        Scratch { file_system: self, folder, used: false, kept: false, download: None }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut all = vec!["fs".to_owned()];
        all.extend(self.options.iter().cloned());
        all.extend(arguments.iter().map(|&argument| argument.to_owned()));
        self.client.hadoop(&all)
    }
}

/// A job's own folder in Hadoop's file system, made when first used and removed on drop.
pub struct Scratch<'a> {
    file_system: &'a FileSystem<'a>,
    folder: String,
    used: bool,
    kept: bool,
    download: Option<TempFolder>,
}

impl Scratch<'_> {
    pub fn folder(&self) -> &str {
        &self.folder
    }

    /// Makes the folder, and any above it.
    pub fn make(&mut self) -> Result<()> {
        self.used = true;
        let purpose = format!("make {}", self.folder);
        self.file_system.run(&["-mkdir", "-p", &literal_name(&self.folder)], &purpose).map(drop)
    }

    /// Leaves the folder where it is, and returns its name.
    pub fn keep(mut self) -> String {
        self.kept = true;
        self.folder.clone()
    }

    /// Copies `content` to a file that only this user can read, as an input for the job.
    pub fn upload(&mut self, name: &str, content: Stdio) -> Result<JobInput> {
        let file = self.private_file(name)?;
        self.file_system.put(&file, content).map(|()| JobInput::Flag(file))
    }

    /// The same for bytes that are at hand.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<JobInput> {
        let file = self.private_file(name)?;
        let write = |volume: &dyn Volume, path: &Path| {
            let mut new = volume.create(path)?;
            new.write_all(bytes).and_then(|()| new.close())
        };
        if self.file_system.directly(&file, write).is_some() {
            return Ok(JobInput::Flag(file));
        }
        let copy = tempfile::tempfile().and_then(|mut copy| {
            copy.write_all(bytes)?;
            copy.rewind().map(|()| copy)
        });
        // The first try may have left an empty file.
        self.upload(&format!("{name}-copy"), copy.cannot("write", name)?.into())
    }

    fn private_file(&mut self, name: &str) -> Result<String> {
        self.used = true;
        self.file_system.make_private(&self.folder).map(|()| format!("{}/{name}", self.folder))
    }

    /// The output folder for a job whose result is to be printed.
    pub fn result(&self) -> String {
        format!("{}/result", self.folder)
    }

    /// Records that a job may have made the folder.
    pub fn mark_used(&mut self) {
        self.used = true;
    }

    /// The result's folder on this machine.
    pub fn fetch_result(&mut self) -> Result<PathBuf> {
        if self.is_local() {
            return Ok(self.result().into());
        }
        let download =
            self.download.insert(TempFolder::new_in(&env::temp_dir())?).path().to_owned();
        if self.copy_result_directly(&download).is_some() {
            return Ok(download);
        }
        let copy = download.join("result");
        run(
            &mut self.file_system.command(&["-get", &self.result(), text(&copy)?]),
            "fetch the result",
        )?;
        Ok(copy)
    }

    fn copy_result_directly(&self, folder: &Path) -> Option<()> {
        for file in self.file_system.list_directly(&[self.result().into()])? {
            let mut copy = fs::File::create_new(folder.join(file.name.rsplit('/').next()?)).ok()?;
            io::copy(&mut file.open().ok()?, &mut copy).ok()?;
        }
        Some(())
    }

    /// Whether Hadoop's file system turned out to be this machine's.
    fn is_local(&self) -> bool {
        local_path(&self.folder).is_some_and(Path::is_dir)
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        if !self.kept && (self.used || self.is_local()) {
            let _ = self.file_system.remove(&self.folder);
        }
    }
}

/// A fresh name where, by custom, every user may write: on HDFS as on a local disk.
pub fn scratch_name() -> String {
    format!("/tmp/tabmill-{:032x}", fastrand::u128(..))
}

/// What a path means on this machine, unless it names another file system.
pub fn local_path(path: &str) -> Option<&Path> {
    input::local_path(path).ok().map(Path::new)
}

/// Reads `PERMISSIONS REPLICAS OWNER GROUP SIZE DATE TIME PATH`.
fn listed(line: &str) -> Option<Entry> {
    // Object stores leave the owner and group blank, so the date is the landmark.
    const DATE: &[u8] = b" 0000-00-00 00:00 ";
    let is_date = |text: &[u8]| {
        let shape = text.iter().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte });
        shape.eq(DATE.iter().copied())
    };
    let date = line.as_bytes().windows(DATE.len()).position(is_date)?;
    let size = line[..date].rsplit(' ').next()?.parse().ok()?;
    Some(Entry {
        path: line[date + DATE.len()..].to_owned(),
        size,
        is_folder: line.starts_with('d'),
    })
}

fn run(command: &mut Command, purpose: &str) -> Result<String> {
    printed(&command.output().cannot("run", command.get_program().display())?, purpose)
}

/// What a command printed, or why it failed.
pub fn printed(output: &Output, purpose: &str) -> Result<String> {
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let reason = stderr.lines().rfind(|line| !is_noise(line)).unwrap_or("it gave no reason");
    Err(Error::Failed(match output.status.code() {
        Some(remedy::NOT_FOUND) => format!("{NO_JAVA}\n{reason}"),
        _ => format!("Hadoop could not {purpose}: {reason}"),
    }))
}
