//! Finds Hadoop's commands, and runs them.

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use super::Hadoop;
use super::log::{Ending, Log, Report};
use super::quoting::shell_line;
use super::submission::{Submission, UTF8_LOCALE, generic_arguments};
use crate::cleanup::ProcessGroup;
use crate::error::Context;
use crate::{Error, Event, Job, Observer, Result};

/// How often a running client is looked in on.
const TICK: Duration = Duration::from_millis(100);

const SCRIPT_SUFFIX: &str = if cfg!(windows) { ".cmd" } else { "" };

/// Where distributions keep the Streaming jar: below Hadoop's home, beside it, or in a fixed place.
const JAR_FOLDERS: [&str; 8] = [
    "share/hadoop/tools/lib",
    "libexec/share/hadoop/tools/lib",
    ".",
    "../hadoop-mapreduce",
    "lib/hadoop-mapreduce",
    "/usr/lib/hadoop",
    "/usr/lib/hadoop-mapreduce",
    "/usr/hdp/current/hadoop-mapreduce-client",
];

/// An installed Hadoop.
pub struct Client {
    hadoop: PathBuf,
    jar: PathBuf,
    cancel: Arc<AtomicBool>,
}

impl Client {
    pub fn find(engine: &Hadoop) -> Result<Self> {
        let name = format!("hadoop{SCRIPT_SUFFIX}");
        let home = engine.home.clone().or_else(|| variable("HADOOP_HOME"));
        let hadoop = match &home {
            Some(home) => Some(home.join("bin").join(&name)).filter(|path| path.is_file()),
            None => which::which(&name).ok(),
        };
        let hadoop = hadoop.ok_or_else(|| {
            let cause = match &home {
                Some(home) => format!("{} has no bin/{name}", home.display()),
                None => "there is no `hadoop` on PATH, and HADOOP_HOME is not set".to_owned(),
            };
            Error::Failed(format!(
                "cannot find Hadoop: {cause}. Set HADOOP_HOME to its folder, or use --engine local, which needs no Hadoop"
            ))
        })?;
        let jar = match engine.streaming_jar.clone().or_else(|| variable("HADOOP_STREAMING_JAR")) {
            Some(jar) => {
                fs::metadata(&jar).cannot("use the Streaming jar", jar.display()).map(|_| jar)?
            }
            None => find_jar(&hadoop)?,
        };
        Ok(Self { hadoop, jar, cancel: engine.cancel.clone() })
    }

    /// The usual names, for a command that is to be run on another machine.
    pub fn assumed(engine: &Hadoop) -> Self {
        Self {
            hadoop: "hadoop".into(),
            jar: engine.streaming_jar.clone().unwrap_or("hadoop-streaming.jar".into()),
            cancel: engine.cancel.clone(),
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    /// `hadoop jar JAR`, for a shell.
    pub fn jar_line(&self) -> String {
        shell_line([&*self.hadoop.to_string_lossy(), "jar", &self.jar.to_string_lossy()])
    }

    /// `hadoop ARGUMENTS`.
    pub fn hadoop(&self, arguments: &[String]) -> Command {
        java_command(&self.hadoop, arguments)
    }

    /// `yarn ARGUMENTS`.
    pub fn yarn(&self, arguments: &[String]) -> Command {
        let name = format!("yarn{SCRIPT_SUFFIX}");
        let beside = Some(self.hadoop.with_file_name(&name)).filter(|path| path.is_file());
        java_command(&beside.unwrap_or(name.into()), arguments)
    }

    /// Runs `hadoop jar` until it ends or is cancelled.
    pub fn run_job(&self, submission: &Submission, observer: Observer<'_>) -> Result<Report> {
        let stage = submission.files.stage()?;
        let mut arguments = vec!["jar".to_owned(), self.jar.to_string_lossy().into_owned()];
        arguments.extend(
            submission.arguments(stage.as_ref().map_or(Path::new(""), |stage| stage.path())),
        );
        let shadowed = submission.files.shadowed();
        let links = submission.files.future_links();

        let start = || {
            let (reader, writer) = io::pipe()?;
            let mut command = self.hadoop(&arguments);
            command.stdout(writer.try_clone()?).stderr(writer);
            Ok((ProcessGroup::spawn(&mut command)?, reader))
        };
        let ((mut child, group), reader) = start().cannot("run", self.hadoop.display())?;
        let (sender, lines) = mpsc::sync_channel(256);
        thread::spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(io::Result::ok);
            lines.try_for_each(|line| sender.send(line))
        });

        let mut log = Log::new(observer, submission.verbose);
        let interruption = loop {
            match lines.recv_timeout(TICK) {
                Ok(line) => log.read(&String::from_utf8_lossy(&line)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break None,
            }
            if let Some(name) = shadowed.filter(|_| log.is_local_mode()) {
                break Some(Ending::Shadowed(name.to_owned()));
            }
            if self.is_cancelled() && !log.is_being_submitted() {
                break Some(Ending::Cancelled);
            }
        };
        if interruption.is_some() {
            terminate(&mut child);
            group.kill();
        }
        let status = child.wait().cannot("wait for", self.hadoop.display())?;
        if interruption.is_some() {
            for link in links.iter().filter(|link| link.is_symlink()) {
                let _ = fs::remove_file(link);
            }
        }
        Ok(log.finish(status, interruption))
    }

    /// Stops a job whose client is gone, and tells whether it is known to have stopped.
    pub fn kill(&self, job: &Job, report: &Report, observer: Observer<'_>) -> bool {
        let Some(application) = report.application() else {
            return true;
        };
        observer(Event::Note(&format!("Killing {application}")));
        let cluster = generic_arguments(&job.generic_args, &job.settings);
        let arguments =
            [vec!["application".into()], cluster, vec!["-kill".into(), application.clone()]];
        let killed = self.yarn(&arguments.concat()).output();
        let killed = killed.is_ok_and(|output| output.status.success());
        if !killed {
            observer(Event::Note(&format!(
                "The job may still be running; try `yarn application -kill {application}`"
            )));
        }
        killed
    }
}

fn java_command(script: &Path, arguments: &[String]) -> Command {
    let mut command = Command::new(script);
    command.args(arguments).stdin(Stdio::null());
    if !arguments.iter().all(|argument| argument.is_ascii()) {
        command.env("LC_ALL", UTF8_LOCALE);
    }
    command
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Asks the client to end, and gives Java a moment to remove its temporary files.
fn terminate(client: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::Pid::from_child(client),
        rustix::process::Signal::TERM,
    );
    for _ in 0..30 {
        if !matches!(client.try_wait(), Ok(None)) {
            return;
        }
        thread::sleep(TICK);
    }
}

fn find_jar(hadoop: &Path) -> Result<PathBuf> {
    let real = hadoop.canonicalize().unwrap_or_default();
    let homes = [hadoop, &real].map(|script| script.ancestors().nth(2).map(Path::to_owned));
    let homes = homes.into_iter().chain([variable("HADOOP_MAPRED_HOME")]).flatten();
    let is_jar = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_extra = ["-sources", "-tests", "-javadoc"].iter().any(|kind| name.contains(kind));
        name.starts_with("hadoop-streaming") && name.ends_with(".jar") && !is_extra
    };
    let jar_in = |folder| {
        fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).filter(is_jar).max()
    };
    let mut folders = homes.flat_map(|home| JAR_FOLDERS.map(|folder| home.join(folder)));
    folders.find_map(jar_in).ok_or_else(|| {
        Error::Failed(format!(
            "cannot find hadoop-streaming.jar near {}; name it with --streaming-jar or HADOOP_STREAMING_JAR",
            hadoop.display()
        ))
    })
}
