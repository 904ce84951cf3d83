//! Child processes and temporary folders that must not outlive their job, even after Ctrl-C.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, thread};

use crate::error::IoContext;
use crate::{Error, Result};

/// What a signal would leave behind. Things are made under the lock, so none can slip past.
static LIVE: Mutex<Live> = Mutex::new(Live {
    processes: Vec::new(),
    marks: Vec::new(),
    folders: Vec::new(),
    needs_watcher: false,
});

struct Live {
    processes: Vec<u32>,
    marks: Vec<String>,
    folders: Vec<PathBuf>,
    /// Whether signals are to be watched for, and are not yet.
    needs_watcher: bool,
}

fn live() -> MutexGuard<'static, Live> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes Ctrl-C, SIGTERM and a closed terminal end the tasks of all local jobs and remove their
/// temporary files, and then end this process as the signal would have. Call it once.
pub fn clean_up_on_signals() -> Result<()> {
    // Only a handler lets a signal end a container's first process.
    if std::process::id() == 1 {
        return watch_signals().cannot("watch for", "signals");
    }
    live().needs_watcher = true;
    Ok(())
}

/// The lock under which to make something. Watching starts only now, as its thread is a good part
/// of the time of a small job that makes nothing.
fn watched() -> io::Result<MutexGuard<'static, Live>> {
    let mut live = live();
    if std::mem::take(&mut live.needs_watcher) {
        watch_signals()?;
    }
    Ok(live)
}

#[cfg(unix)]
fn watch_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let hang_up = (!ignores_hang_up()).then_some(SIGHUP);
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

/// Whether this process was started by `nohup`, or the like.
#[cfg(unix)]
fn ignores_hang_up() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()) {
        Some(ignored) => ignored & (1 << (signal_hook::consts::SIGHUP - 1)) != 0,
        // Without `/proc`, ask a child, which inherits what is ignored.
        None => Command::new("/bin/sh")
            .args(["-c", "kill -HUP $$"])
            .status()
            .is_ok_and(|status| status.success()),
    }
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
    live.marks.iter().for_each(|mark| kill_marked(mark));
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

/// Ends every process that has this mark in its environment. Only Linux lets us look.
fn kill_marked(mark: &str) {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Pid, Signal, kill_process};

        let kill = |entry: fs::DirEntry| {
            let process = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            let environment = fs::read(entry.path().join("environ")).ok()?;
            memchr::memmem::find(&environment, mark.as_bytes())?;
            kill_process(process, Signal::KILL).ok()
        };
        // One of them may start another while the list is being read.
        for _ in 0..20 {
            if fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(kill).count() == 0 {
                break;
            }
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = mark;
}

/// An environment variable by which a job's processes are found when they have left their
/// groups, as `timeout` and `setsid` do. Dropping the mark ends them.
#[derive(Debug)]
pub(crate) struct ProcessMark(String);

impl ProcessMark {
    pub fn new() -> Self {
        // The name is the unique part, so that a job started by a task keeps both marks.
        let name = format!("TABMILL_JOB_{:016X}", fastrand::u64(..));
        live().marks.push(name.clone());
        Self(name)
    }

    /// Marks `command`, and so all that it starts.
    pub fn apply<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.env(&self.0, "1")
    }
}

impl Drop for ProcessMark {
    fn drop(&mut self) {
        let mut live = live();
        kill_marked(&self.0);
        live.marks.retain(|mark| *mark != self.0);
    }
}

/// A child process and all that it starts. Dropping the group ends whatever is left of it.
#[derive(Debug)]
pub(crate) struct ProcessGroup {
    leader: u32,
    killed: AtomicBool,
}

impl ProcessGroup {
    /// Starts `command` as the leader of a new group.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut live = watched()?;
        let child = command.spawn()?;
        let leader = child.id();
        live.processes.push(leader);
        Ok((child, Self { leader, killed: AtomicBool::new(false) }))
    }

    /// Ends every process in the group at once.
    pub fn kill(&self) {
        kill_group(self.leader);
        self.killed.store(true, Ordering::Release);
    }

    pub fn is_killed(&self) -> bool {
        self.killed.load(Ordering::Acquire)
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let mut live = live();
        self.kill();
        live.processes.retain(|&leader| leader != self.leader);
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
        let mut live = watched().cannot("watch for", "signals")?;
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
        rename_to_new(&self.0.join(name), target)
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        let mut live = live();
        remove(&self.0);
        live.folders.retain(|folder| *folder != self.0);
    }
}

/// The path of an output folder without a last `/` or `.`, so that it ends with the folder's name.
pub(crate) fn to_be_made(path: &Path) -> Result<&Path> {
    if path.ends_with("..") {
        let cause = format!("the output {} ends with `..`; name a new folder", path.display());
        return Err(Error::Usage(cause));
    }
    Ok(path.components().as_path())
}

/// Renames a folder unless `target` exists, so that of two jobs exactly one gets it.
pub(crate) fn rename_to_new(folder: &Path, target: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};

        if renameat_with(CWD, folder, CWD, target, RenameFlags::NOREPLACE).is_ok() {
            return Ok(());
        }
    }
    // NFS lacks that flag. A plain rename is refused too, unless the other folder is empty.
    match target.symlink_metadata() {
        Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
        Err(_) => fs::rename(folder, target),
    }
}
