//! Child processes and temporary folders that must not outlive their job, even after Ctrl-C.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, thread};

use crate::Result;
use crate::error::Context;

/// What a signal would leave behind. Things are made under the lock, so none can slip past.
static LIVE: Mutex<Live> = Mutex::new(Live { processes: Vec::new(), folders: Vec::new() });

struct Live {
    processes: Vec<u32>,
    folders: Vec<PathBuf>,
}

fn live() -> MutexGuard<'static, Live> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes Ctrl-C, SIGTERM and a closed terminal end the tasks of all local jobs and remove their
/// temporary files, and then end this process as the signal would have. Call it once.
pub fn clean_up_on_signals() -> Result<()> {
    watch_signals().cannot("watch for", "signals")
}

#[cfg(unix)]
fn watch_signals() -> io::Result<()> {
    use std::io::IsTerminal;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // Under `nohup`, which takes both streams away from the terminal, a hang-up must stay ignored.
    let hang_up = (io::stdout().is_terminal() || io::stderr().is_terminal()).then_some(SIGHUP);
    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))?;
    let watcher = thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            let _frozen = sweep();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    watcher.map(drop)
}

#[cfg(windows)]
fn watch_signals() -> io::Result<()> {
    let handler = || {
        let _frozen = sweep();
        std::process::exit(130)
    };
    ctrlc::set_handler(handler).map_err(io::Error::other)
}

/// Ends and removes everything. While the guard is held, jobs can neither start more nor finish.
fn sweep() -> MutexGuard<'static, Live> {
    let live = live();
    live.processes.iter().copied().for_each(kill_group);
    live.folders.iter().for_each(|folder| remove(folder));
    live
}

fn remove(folder: &Path) {
    // A task that is still dying can add a file while the folder is being emptied.
    for _ in 0..20 {
        match fs::remove_dir_all(folder) {
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {
                thread::sleep(std::time::Duration::from_millis(10));
            }
            _ => return,
        }
    }
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};

    if let Some(group) = Pid::from_raw(leader.cast_signed()) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

#[cfg(windows)]
fn kill_group(leader: u32) {
    let tree = ["/F", "/T", "/PID", &leader.to_string()];
    let _ = Command::new("taskkill").args(tree).output();
}

/// A child process and all that it starts. Dropping the group ends whatever is left of it.
#[derive(Debug)]
pub(crate) struct ProcessGroup(u32);

impl ProcessGroup {
    /// Starts `command` as the leader of a new group.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut live = live();
        let child = command.spawn()?;
        let leader = child.id();
        live.processes.push(leader);
        Ok((child, Self(leader)))
    }

    /// Ends every process in the group at once.
    pub fn kill(&self) {
        kill_group(self.0);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let mut live = live();
        self.kill();
        live.processes.retain(|&leader| leader != self.0);
    }
}

/// A folder that is removed, with all that it holds, when dropped.
#[derive(Debug)]
pub(crate) struct TempFolder(PathBuf);

impl TempFolder {
    /// Makes a hidden folder in `parent` that only its owner can enter.
    pub fn new_in(parent: &Path) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let mut live = live();
        let folder = builder.prefix(".tabmill-").tempdir_in(parent);
        let path = folder.cannot("make a folder in", parent.display())?.keep();
        live.folders.push(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Moves something out of the folder. A signal cannot leave it half removed.
    pub fn move_out(&self, name: &str, target: &Path) -> io::Result<()> {
        let _live = live();
        fs::rename(self.0.join(name), target)
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        let mut live = live();
        remove(&self.0);
        live.folders.retain(|folder| *folder != self.0);
    }
}
