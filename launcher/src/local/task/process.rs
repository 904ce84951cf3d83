//! Runs a program as a task, with a thread each for its stdin, stdout, stderr and exit.

use std::io::{ErrorKind, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use super::pipe::TaskPipe;
use super::stderr::Stderr;
use super::{Attempt, Workspace};
use crate::cleanup::ProcessGroup;
use crate::error::IoContext;
use crate::local::flow::{ByteSink, Halt, OrHalt, join, pump};
use crate::local::monitor::Precedence;
use crate::local::properties as property;
use crate::local::worker::CommandLine;
use crate::{Error, Result, remedy};

/// Hadoop buffers this much of a task's input, and so never learns whether it was read.
const STDIN_BUFFER: usize = 128 << 10;

impl Attempt<'_> {
    pub(super) fn run_process(
        &self,
        command: &CommandLine,
        feed: impl FnOnce(ByteSink<'_>) -> OrHalt + Send,
        output: ByteSink<'_>,
    ) -> OrHalt {
        let (monitor, properties) = (self.execution.monitor, &self.execution.plan.properties);
        let strict = properties.switch(property::EXIT_IS_FAILURE)?.unwrap_or(true);
        let prefix = properties.get(property::REPORTER_PREFIX).unwrap_or("reporter:");
        monitor.check(Precedence::URGENT)?;
        let (mut child, group) = self.spawn(command)?;
        let group = Arc::new(group);
        monitor.supervise(&group);
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped");
        };
        #[cfg(target_os = "linux")]
        {
            // A refusal only costs speed.
            let _ = rustix::pipe::fcntl_setpipe_size(&stdin, STDIN_BUFFER);
            let _ = rustix::pipe::fcntl_setpipe_size(&stdout, 2 * STDIN_BUFFER);
        }

        let exited = AtomicBool::new(false);
        let stdin = TaskPipe::new(stdin, &group).cannot("start", self)?;
        let stdout = TaskPipe::new(stdout, &group).cannot("start", self)?.impatient_after(&exited);
        let stderr = TaskPipe::new(stderr, &group).cannot("start", self)?;

        // Recording a failure kills the task, which frees whichever thread is waiting for it.
        thread::scope(|scope| {
            let listener = scope.spawn(|| Stderr::read(stderr, prefix, monitor.observer));
            let feeder = scope.spawn(|| {
                let mut stdin = Stdin::new(stdin);
                let fed = feed(&mut |bytes| stdin.write(bytes));
                let all_read = if stdin.hung_up {
                    Ok(false)
                } else {
                    monitor.record(Precedence::URGENT, fed).map(|()| true)
                };
                // The task must be dead before it can take a failed read for the end of its input.
                if all_read.is_err() {
                    group.kill();
                }
                all_read
            });
            let waiter = scope.spawn(|| {
                let status = child.wait();
                exited.store(true, Ordering::Relaxed);
                if strict && !status.as_ref().is_ok_and(|status| status.success()) {
                    group.kill();
                }
                status
            });
            let drained = pump(&format!("the output of {self}"), stdout, output);
            let drained = monitor.record(Precedence::URGENT, drained);
            if drained.is_err() {
                group.kill();
            }
            let status = join(waiter);
            // What it left running would hold stderr open.
            group.kill();
            let stderr = join(listener);

            drained?;
            let status = status.cannot("wait for", self).map_err(Halt::from);
            let status = monitor.record(Precedence::URGENT, status)?;
            // The feeder of a failed task is not waited for: it may be waiting for stdin itself.
            let context = match status.code() {
                Some(code @ 1..) if strict => {
                    self.explain(format!("{self} failed with exit code {code}"), code, command)
                }
                _ if strict && !status.success() => format!("{self} was ended by {status}"),
                _ if join(feeder)? => {
                    let counters = stderr.finish();
                    if self.counted {
                        monitor.add_counters(&counters);
                    }
                    return Ok(());
                }
                _ => format!(
                    "{self} exited before it had read all of its input, which fails a task on Hadoop too"
                ),
            };
            let message = stderr.last_words();
            monitor.record(Precedence::URGENT, Err(Error::Task { message, context }.into()))
        })
    }

    /// Adds to `failure` the remedy for an exit code.
    fn explain(&self, failure: String, code: i32, command: &CommandLine) -> String {
        let mut remedies = Vec::new();
        // What a shell makes of a stray CR: a syntax error, or a program that does not exist.
        if matches!(code, 2 | remedy::NOT_FOUND) {
            remedies = self.workspace().windows_scripts(self.stage.role, command);
        }
        if remedies.is_empty() {
            remedies.extend(remedy::for_exit_code(code).map(String::from));
        }
        [vec![failure], remedies].concat().join("\n")
    }

    fn workspace(&self) -> &Workspace {
        self.execution.workspace.expect("a job with programs has a workspace")
    }

    fn spawn(&self, line: &CommandLine) -> Result<(Child, ProcessGroup)> {
        let workspace = self.workspace();
        let (program, variables) = (workspace.find(self.stage.role, line)?, self.variables()?);
        let spawn = |command: &mut Command| {
            command.args(&line.args).envs(variables.iter().cloned());
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            ProcessGroup::spawn(workspace.enter(command))
        };
        match spawn(&mut Command::new(&program)) {
            // Like Java, hand a script with no `#!` line to the shell.
            #[cfg(unix)]
            Err(error)
                if error.raw_os_error() == Some(rustix::io::Errno::NOEXEC.raw_os_error()) =>
            {
                spawn(Command::new("/bin/sh").arg(&program))
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let failure = format!("cannot start {self}: its interpreter is missing");
                return Err(Error::Failed(self.explain(failure, remedy::NOT_FOUND, line)));
            }
            spawned => spawned,
        }
        .cannot("start", self)
    }
}

/// A task's stdin, which it may close early.
struct Stdin<'a> {
    pipe: TaskPipe<'a, ChildStdin>,
    offered: usize,
    /// Whether the task left more unread than Hadoop would overlook.
    hung_up: bool,
}

impl<'a> Stdin<'a> {
    fn new(pipe: TaskPipe<'a, ChildStdin>) -> Self {
        Self { pipe, offered: 0, hung_up: false }
    }

    fn write(&mut self, bytes: &[u8]) -> OrHalt {
        self.offered = self.offered.saturating_add(bytes.len());
        match self.pipe.write_all(bytes) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                self.hung_up = self.offered > STDIN_BUFFER;
                if self.hung_up { Err(Halt::Stopped) } else { Ok(()) }
            }
            written => Ok(written.cannot("write to", "a task's stdin")?),
        }
    }
}
