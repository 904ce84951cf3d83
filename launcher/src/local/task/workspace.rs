//! The folder in which programs run, with the job's `-files`, and where programs are found.

use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use crate::cleanup::{ProcessMark, TempFolder};
use crate::error::IoContext;
use crate::job::path_and_name;
use crate::local::input::local_path;
use crate::local::plan::Plan;
use crate::local::worker::{CommandLine, Worker};
use crate::{Error, Event, Observer, Result, remedy};

/// As in Hadoop's local mode, tasks see the current directory with the job's files added to it.
/// Adding them to a private stand-in leaves the real one untouched.
pub struct Workspace {
    /// First, so that the processes end before their folder goes.
    mark: ProcessMark,
    folder: TempFolder,
    /// The tasks' working directory.
    work: PathBuf,
}

impl Workspace {
    /// Prepares for the plan's programs, if it has any, and checks that each can be found.
    pub fn new(plan: &Plan<'_>, observer: Observer<'_>) -> Result<Option<Self>> {
        let commands: Vec<_> = plan
            .stages()
            .filter_map(|stage| match &stage.worker {
                Worker::Process(command) => Some((stage.role, command)),
                _ => None,
            })
            .collect();
        if commands.is_empty() {
            return Ok(None);
        }
        let here = env::current_dir().cannot("find", "the current directory")?;
        let folder = TempFolder::new_in(&here.join(env::temp_dir()))?;
        let mut workspace = Self { mark: ProcessMark::new(), folder, work: here.clone() };
        make_folder(&workspace.temp())?;
        if !plan.job.files.is_empty() {
            workspace.work = workspace.folder.path().join("work");
            make_folder(&workspace.work)?;
            plan.job.files.iter().try_for_each(|entry| workspace.ship(entry))?;
            for (role, command) in &commands {
                for name in command.unshipped(&here, &workspace.work) {
                    let note = format!(
                        "the {role} names {name}, which a cluster would lack: add it to -files"
                    );
                    observer(Event::Note(&note));
                }
            }
            link_entries(&here, &workspace.work);
        }
        for (role, command) in commands {
            workspace.find(role, command)?;
        }
        Ok(Some(workspace))
    }

    /// Makes `command` run here. The processes and temporary files that it makes go with the job's.
    pub fn enter<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        self.mark
            .apply(command)
            .current_dir(&self.work)
            .env("PWD", &self.work)
            .env("TMPDIR", self.temp())
    }

    /// A line for each of the command's scripts that has Windows line endings.
    pub fn windows_scripts(&self, role: &str, command: &CommandLine) -> Vec<String> {
        let arguments = command.args.iter().map(|argument| self.work.join(argument));
        let paths = self.find(role, command).into_iter().chain(arguments);
        let explain = |path: PathBuf| {
            Some(format!("{} {}.", path.file_name()?.display(), remedy::for_line_endings(&path)?))
        };
        paths.filter_map(explain).collect()
    }

    /// Seeks a program in the working directory; a bare name also along PATH and beside this executable.
    pub fn find(&self, role: &str, command: &CommandLine) -> Result<PathBuf> {
        let path = env::var_os("PATH").unwrap_or_default();
        let beside = env::current_exe().ok().and_then(|exe| exe.parent().map(Path::to_owned));
        let folders = [self.work.clone()].into_iter().chain(env::split_paths(&path)).chain(beside);
        let bare = command.program.components().count() == 1;
        let mut candidates = folders
            .take(if bare { usize::MAX } else { 1 })
            .map(|folder| self.work.join(folder).join(&command.program));
        candidates.find_map(|path| which::which(path).ok()).ok_or_else(|| {
            let name = command.program.display();
            Error::Failed(match self.work.join(&command.program).is_file() {
                true => format!(
                    "the {role} {name} is not executable: `chmod +x` it, or add it to -files"
                ),
                false => {
                    format!("cannot find the {role} {name} in -files, in this folder or on PATH")
                }
            })
        })
    }

    fn temp(&self) -> PathBuf {
        self.folder.path().join("tmp")
    }

    /// Copies in one `PATH` or `PATH#NAME`.
    fn ship(&self, entry: &str) -> Result<()> {
        let (source, name) = path_and_name(local_path(entry)?);
        let source = std::path::absolute(source).cannot("ship", entry)?;
        let name = name
            .map(PathBuf::from)
            .or_else(|| source.file_name().map(PathBuf::from))
            .unwrap_or_default();
        let target = self.work.join(&name);
        if !matches!(name.components().collect::<Vec<_>>()[..], [Component::Normal(_)])
            || target.exists()
        {
            return Err(Error::Usage(format!(
                "-files {entry} needs a plain name of its own: write PATH#NAME"
            )));
        }
        self.copy(&source, &target).cannot("ship", entry)
    }

    /// Every copy is executable, as a shipped program is on Hadoop whatever its mode.
    fn copy(&self, source: &Path, target: &Path) -> io::Result<()> {
        if !source.is_dir() {
            fs::copy(source, target)?;
            #[cfg(unix)]
            fs::set_permissions(target, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        } else if source.file_name() != self.folder.path().file_name() {
            fs::create_dir(target)?;
            for entry in source.read_dir()? {
                let entry = entry?;
                self.copy(&entry.path(), &target.join(entry.file_name()))?;
            }
        }
        Ok(())
    }
}

impl CommandLine {
    /// The words that name a file in `here` but not in `work`.
    fn unshipped(&self, here: &Path, work: &Path) -> impl Iterator<Item = &str> {
        let words = self.program.to_str().into_iter().chain(self.args.iter().map(String::as_str));
        words.filter(move |word| here.join(word).is_file() && !work.join(word).exists())
    }
}

fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir(path).cannot("make", path.display())
}

/// Links to all that is in `source`. A name that is taken keeps its shipped file, and whatever
/// cannot be linked is just absent, as it would be on a cluster.
fn link_entries(source: &Path, target: &Path) {
    for entry in source.read_dir().into_iter().flatten().flatten() {
        let link = target.join(entry.file_name());
        #[cfg(unix)]
        let _ = std::os::unix::fs::symlink(entry.path(), link);
        #[cfg(windows)]
        let _ = fs::hard_link(entry.path(), link);
    }
}
