//! A job's application on YARN, through the `yarn` command.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use super::client::{Client, TICK};
use super::configuration;
use super::container_logs::failed_tasks_message;
use crate::Job;
use crate::cleanup::ProcessGroup;

/// YARN gathers a job's logs some seconds after it ends.
const LOG_PATIENCE: Duration = Duration::from_secs(25);
/// Left alone, `yarn` tries to reach a resource manager for a quarter of an hour.
const COMMAND_PATIENCE: Duration = Duration::from_secs(60);

/// The options that keep `yarn logs` to the ends of two files. Hadoop 2.7 passes over them.
const LOG_SELECTION: [&str; 5] = ["-log_files", "stderr", "syslog", "-size", "-16384"];

/// A job that YARN has accepted.
pub struct Application<'a> {
    pub id: String,
    pub job: &'a Job,
    pub client: &'a Client,
}

impl Application<'_> {
    /// Stops the application, and tells whether it is known to have stopped.
    pub fn kill(&self) -> bool {
        let deadline = Instant::now() + COMMAND_PATIENCE;
        let ended = self.yarn(&["application", "-kill", &self.id], || Instant::now() < deadline);
        ended.is_some_and(|(succeeded, _)| succeeded)
    }

    /// The last words of a task that failed. Those of an uber job are in its master's container.
    pub fn task_message(&self, is_uber: bool) -> Option<String> {
        let start = Instant::now();
        let is_wanted = || start.elapsed() < COMMAND_PATIENCE && !self.client.is_cancelled();
        let arguments = [["logs", "-applicationId", &self.id].as_slice(), &LOG_SELECTION].concat();
        while is_wanted() && start.elapsed() < LOG_PATIENCE {
            let (_, printed) = self.yarn(&arguments, is_wanted)?;
            let lines = BufReader::new(printed).split(b'\n').map_while(io::Result::ok);
            let lines = lines.map(String::from_utf8_lossy_owned);
            if let Some(message) = failed_tasks_message(lines, is_uber) {
                return Some(message);
            }
            thread::sleep(Duration::from_secs(1));
        }
        None
    }

    /// Runs `yarn` on the job's cluster for as long as it `is_wanted`. Returns whether it
    /// succeeded, and all that it printed.
    fn yarn(&self, arguments: &[&str], is_wanted: impl Fn() -> bool) -> Option<(bool, File)> {
        let folder = configuration::for_yarn(self.job, self.client).ok()?;
        let mut command = self.client.yarn();
        if let Some(folder) = &folder {
            command.arg("--config").arg(folder.path());
        }
        run_while(command.args(arguments), is_wanted).ok()
    }
}

fn run_while(command: &mut Command, is_wanted: impl Fn() -> bool) -> io::Result<(bool, File)> {
    let mut printed = tempfile::tempfile()?;
    command.stdout(printed.try_clone()?).stderr(printed.try_clone()?);
    let (mut child, group) = ProcessGroup::spawn(command)?;
    while child.try_wait()?.is_none() && is_wanted() {
        thread::sleep(TICK);
    }
    group.kill();
    let status = child.wait()?;
    printed.rewind()?;
    Ok((status.success(), printed))
}
