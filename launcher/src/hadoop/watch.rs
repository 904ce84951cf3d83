//! Runs `hadoop jar`, and follows its log until the job ends or is cancelled.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{env, fs, thread};

use super::client::{Client, TICK};
use super::log::{ClientReport, Ending, LOG_SETTINGS, Log};
use super::quoting::UTF8_LOCALE;
use super::submission::Submission;
use crate::cleanup::{ProcessGroup, TempFolder};
use crate::error::IoContext;
use crate::{Observer, Result};

/// Java reads this after its command line, so no script of an installation can undo it.
const JAVA_OPTIONS: &str = "_JAVA_OPTIONS";

/// Turns off the optimising compiler, which takes half the CPU time of a short job.
const QUICK_START: &str = "-XX:TieredStopAtLevel=1 ";

pub fn run_job(
    client: &Client,
    submission: &Submission,
    observer: Observer<'_>,
) -> Result<ClientReport> {
    let stage = submission.files.stage()?;
    let folder = TempFolder::new_in(&env::temp_dir())?;
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::write(&path, text).cannot("write", path.display()).map(|()| path)
    };
    let mut arguments = client.jar_arguments();
    if let Some(document) = &submission.long_settings {
        arguments.extend(["-conf".into(), write("inputs.xml", document)?.display().to_string()]);
    }
    arguments.extend(submission.arguments(stage.as_ref().map_or(Path::new(""), TempFolder::path)));
    let mut command = client.hadoop(&arguments);
    let mut java_options = OsString::from(if submission.spares_jvm { QUICK_START } else { "" });
    java_options.push(logging_by(&write("log4j.properties", LOG_SETTINGS)?));
    command.env(JAVA_OPTIONS, java_options);
    if submission.has_non_ascii_names {
        command.env("LC_ALL", UTF8_LOCALE);
    }
    let shadowed = submission.files.shadowed();
    let links = submission.files.future_links();

    // The command holds the pipe's other end, so it must not outlive the start.
    let start = |mut command: Command| {
        let (reader, writer) = io::pipe()?;
        command.stdout(writer.try_clone()?).stderr(writer);
        Ok((ProcessGroup::spawn(&mut command)?, reader))
    };
    let ((mut child, group), reader) = start(command).cannot("run", client.name())?;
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
        if client.is_cancelled() && !log.is_being_submitted() {
            break Some(Ending::Cancelled);
        }
    };
    if interruption.is_some() {
        terminate(&mut child);
        group.kill();
    }
    let status = child.wait().cannot("wait for", client.name())?;
    if interruption.is_some() {
        // The client may have got as far as to submit the job while it was ending.
        while let Ok(line) = lines.recv_timeout(TICK) {
            log.read_job_id(&String::from_utf8_lossy(&line));
        }
        for link in links.iter().filter(|link| link.is_symlink()) {
            let _ = fs::remove_file(link);
        }
    }
    Ok(log.finish(status, interruption))
}

/// The user's Java options, and one that has the client log by the settings in `file`.
fn logging_by(file: &Path) -> OsString {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let url: String =
        form_urlencoded::byte_serialize(file.as_os_str().as_encoded_bytes()).collect();
    let url = url.replace('+', "%20").replace("%2F", "/");
    let mut options = env::var_os(JAVA_OPTIONS).unwrap_or_default();
    options.push(format!(" -Dlog4j.configuration=file:{url}"));
    options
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
