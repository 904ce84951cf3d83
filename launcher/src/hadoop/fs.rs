//! Hadoop's file system, through `hadoop fs`. Each call starts Java, so a job makes few.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use super::client::Client;
use super::log::is_noise;
use super::quoting::{globs, literal_path, no_leading_dash};
use super::submission::generic_arguments;
use crate::cleanup::{ProcessGroup, TempFolder};
use crate::engine::is_blank;
use crate::error::Context;
use crate::{Error, HEAD_SIZE, Input, Job, Result};

/// The setting that keeps what Hadoop writes from other users' eyes.
pub const PRIVATE: (&str, &str) = ("fs.permissions.umask-mode", "077");

/// The file system that a job's paths are in.
pub struct FileSystem<'a> {
    client: &'a Client,
    options: Vec<String>,
    recursive: bool,
    ignores_subfolders: bool,
}

/// A file that the mappers will read.
pub struct InputFile {
    pub path: String,
    pub size: u64,
}

impl<'a> FileSystem<'a> {
    pub fn new(client: &'a Client, job: &Job) -> Self {
        let is_on = |switch: &str| {
            let value =
                job.settings.get(&format!("mapreduce.input.fileinputformat.input.dir.{switch}"));
            value.is_some_and(|value| value.eq_ignore_ascii_case("true"))
        };
        Self {
            client,
            options: generic_arguments(&job.generic_args, &job.settings),
            recursive: is_on("recursive"),
            ignores_subfolders: is_on("nonrecursive.ignore.subdirs"),
        }
    }

    /// The files behind the inputs, in the order given, a folder's by name.
    pub fn list(&self, inputs: &[Input]) -> Result<Vec<InputFile>> {
        let flags = inputs.iter().map(input_flag).collect::<Result<Vec<_>>>()?;
        let mut command = vec!["-ls"];
        command.extend(self.recursive.then_some("-R"));
        command.extend(flags.iter().flat_map(|flag| globs(flag)));
        let mut command = self.command(&command);
        // The names come back in the locale's encoding.
        let listing = run(command.env("LC_ALL", super::submission::UTF8_LOCALE), "list the input")?;

        let mut files = Vec::new();
        let mut hidden_folder = None;
        for (is_folder, file) in listing.lines().filter_map(listed) {
            let is_hidden =
                file.path.rsplit('/').next().is_some_and(|name| name.starts_with(['_', '.']));
            if hidden_folder.as_ref().is_some_and(|folder| file.path.starts_with(folder)) {
                continue;
            }
            match (is_folder, is_hidden) {
                (true, true) => hidden_folder = Some(file.path + "/"),
                // Hadoop refuses a hidden file that is named, which is better than leaving it out.
                (false, true) if !flags.contains(&literal_path(&file.path)) => {}
                (true, false) if self.recursive || self.ignores_subfolders => {}
                (true, false) => {
                    return Err(Error::Failed(format!(
                        "{} is a folder inside an input folder; to read it, add -D mapreduce.input.fileinputformat.input.dir.recursive=true",
                        file.path
                    )));
                }
                (false, _) => files.push(file),
            }
        }
        Ok(files)
    }

    /// The start of the first input file that is not blank.
    pub fn head(&self, inputs: &[Input]) -> Result<Option<Vec<u8>>> {
        if inputs.contains(&Input::Stdin) {
            return Ok(None);
        }
        // Most often the first input is one plain file, and no listing is needed.
        if let Some(first) = inputs.first().map(input_flag).transpose()?
            && !first.contains(['*', '?', '[', '{', ','])
            && let Some(head) = self.start_of(&first)?
        {
            return Ok(Some(head));
        }
        // An archive can hold nothing. If several seem to, they are more likely unreadable.
        for file in self.list(inputs)?.iter().filter(|file| file.size > 0).take(3) {
            if let Some(head) = self.start_of(&literal_path(&file.path))? {
                return Ok(Some(head));
            }
        }
        Ok(None)
    }

    fn start_of(&self, glob: &str) -> Result<Option<Vec<u8>>> {
        // `-text` decompresses, but also takes a header such as `Object,…` for a binary format's mark.
        let is_compressed = tabmill::Binary::by_suffix(glob).is_some();
        let mut command = self.command(&[if is_compressed { "-text" } else { "-cat" }, glob]);
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut read = || {
            let (mut child, group) = ProcessGroup::spawn(&mut command)?;
            let mut head = Vec::new();
            child
                .stdout
                .take()
                .expect("stdout is piped")
                .take(HEAD_SIZE as u64)
                .read_to_end(&mut head)?;
            group.kill();
            child.wait()?;
            Ok(head)
        };
        let head = read().cannot("read", glob)?;
        Ok(Some(head).filter(|head| !is_blank(head)))
    }

    /// Removes a folder, into the trash if Hadoop keeps one.
    pub fn remove(&self, folder: &str) -> Result<()> {
        let mut command = self.command(&["-rm", "-r", "-f", &literal_path(folder)]);
        run(&mut command, &format!("remove {folder}")).map(drop)
    }

    pub fn scratch(&self) -> Scratch<'_> {
        Scratch { file_system: self, folder: scratch_name(), used: false, download: None }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut all =
            vec!["fs".to_owned(), "-D".to_owned(), format!("{}={}", PRIVATE.0, PRIVATE.1)];
        all.extend(self.options.iter().cloned());
        all.extend(arguments.iter().map(|&argument| argument.to_owned()));
        self.client.hadoop(&all)
    }
}

/// A private folder in Hadoop's file system, made when first used and removed on drop.
pub struct Scratch<'a> {
    file_system: &'a FileSystem<'a>,
    folder: String,
    used: bool,
    download: Option<TempFolder>,
}

impl Scratch<'_> {
    /// Copies this process's stdin to a file that mappers can read.
    pub fn upload_stdin(&mut self) -> Result<Input> {
        self.used = true;
        let file = format!("{}/stdin", self.folder);
        run(
            &mut self.file_system.command(&["-mkdir", "-p", &self.folder]),
            "make a scratch folder",
        )?;
        run(
            self.file_system.command(&["-put", "-", &file]).stdin(Stdio::inherit()),
            "upload stdin",
        )?;
        Ok(Input::Flag(file))
    }

    /// The output folder for a job whose result is to be printed.
    pub fn result(&self) -> String {
        format!("{}/result", self.folder)
    }

    pub fn mark_used(&mut self, used: bool) {
        self.used |= used;
    }

    /// The result's folder on this machine.
    pub fn fetch_result(&mut self) -> Result<PathBuf> {
        if self.is_local() {
            return Ok(self.result().into());
        }
        let download = TempFolder::new_in(&env::temp_dir())?;
        let copy = download.path().join("result");
        self.download = Some(download);
        run(
            &mut self.file_system.command(&["-get", &self.result(), text(&copy)?]),
            "fetch the result",
        )?;
        Ok(copy)
    }

    /// Whether Hadoop's file system turned out to be this machine's.
    fn is_local(&self) -> bool {
        Path::new(&self.folder).is_dir()
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        if self.is_local() {
            let _ = fs::remove_dir_all(&self.folder);
        } else if self.used {
            let _ =
                self.file_system.command(&["-rm", "-r", "-f", "-skipTrash", &self.folder]).output();
        }
    }
}

/// A fresh name where, by custom, every user may write: on HDFS as on a local disk.
pub fn scratch_name() -> String {
    format!("/tmp/tabmill-{:032x}", fastrand::u128(..))
}

/// An input as the value of `-input`.
pub fn input_flag(input: &Input) -> Result<String> {
    match input {
        Input::Path(path) if path.exists() => Ok(literal_path(text(path)?)),
        // Only the braces of a glob may hold commas; elsewhere they are part of a name.
        Input::Path(glob) => {
            Ok(no_leading_dash(&globs(text(glob)?).collect::<Vec<_>>().join(r"{\,}")))
        }
        Input::Flag(globs) => Ok(no_leading_dash(globs)),
        Input::Stdin => Err(Error::Usage("Hadoop cannot read stdin here; name the input".into())),
    }
}

/// A path as Hadoop needs it.
pub fn text(path: &Path) -> Result<&str> {
    let refusal =
        || Error::Usage(format!("Hadoop cannot use the name {path:?}, which is not UTF-8"));
    path.to_str().ok_or_else(refusal)
}

/// Reads `PERMISSIONS REPLICAS OWNER GROUP SIZE DATE TIME PATH`, and tells whether it is a folder.
fn listed(line: &str) -> Option<(bool, InputFile)> {
    // Object stores leave the owner and group blank, so the date is the landmark.
    let is_date = |text: &[u8]| {
        let shape = text.iter().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte });
        shape.eq(*b" 0000-00-00 00:00 ")
    };
    let date = line.as_bytes().windows(18).position(is_date)?;
    let size = line[..date].rsplit(' ').next()?.parse().ok()?;
    Some((line.starts_with('d'), InputFile { path: line[date + 18..].to_owned(), size }))
}

fn run(command: &mut Command, purpose: &str) -> Result<String> {
    let output = command.output().cannot("run", command.get_program().display())?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let reason = stderr.lines().rfind(|line| !is_noise(line)).unwrap_or("it gave no reason");
    Err(Error::Failed(format!("Hadoop could not {purpose}: {reason}")))
}
