//! Our end of a task's pipe. A process that has left the task's group may hold the other end
//! long after the task is gone, so nothing here waits for it without limit.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use self::system::Pollable;
use crate::cleanup::ProcessGroup;

/// How long a task's children may keep its output open and silent after it has exited.
const SILENCE: Duration = Duration::from_secs(10);
/// No pipe holds more, so whatever comes after this was written after the kill.
const MOST_BUFFERED: usize = 1 << 20;

/// A pipe that ends once its task has been killed.
pub struct TaskPipe<'a, P> {
    pipe: P,
    group: &'a ProcessGroup,
    exited: Option<&'a AtomicBool>,
    read_since_kill: usize,
}

impl<'a, P: Pollable> TaskPipe<'a, P> {
    pub fn new(pipe: P, group: &'a ProcessGroup) -> io::Result<Self> {
        pipe.never_block()?;
        Ok(Self { pipe, group, exited: None, read_since_kill: 0 })
    }

    /// Makes a long silence an error once `exited` is set. Ending there could cut the output short.
    pub fn impatient_after(self, exited: &'a AtomicBool) -> Self {
        Self { exited: Some(exited), ..self }
    }
}

impl<P: Pollable + Read> Read for TaskPipe<'_, P> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut silent_since = None;
        while self.read_since_kill < MOST_BUFFERED {
            // Asked first, so that all that the task wrote is in the pipe.
            let is_killed = self.group.is_killed();
            match self.pipe.read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Ok(count) if is_killed => {
                    self.read_since_kill += count;
                    return Ok(count);
                }
                read => return read,
            }
            if is_killed {
                break;
            }
            if self.exited.is_some_and(|exited| exited.load(Ordering::Relaxed))
                && silent_since.get_or_insert_with(Instant::now).elapsed() > SILENCE
            {
                return Err(io::Error::other(
                    "the task has exited, but a process that it started still holds its stdout; \
                     `wait` for that process, or start it with >/dev/null",
                ));
            }
            self.pipe.wait_briefly();
        }
        Ok(0)
    }
}

impl<P: Pollable + Write> Write for TaskPipe<'_, P> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        while !self.group.is_killed() {
            match self.pipe.write(bytes) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.pipe.wait_briefly(),
                written => return written,
            }
        }
        Err(ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pipe.flush()
    }
}

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::fd::AsFd;
    use std::process::{ChildStderr, ChildStdin, ChildStdout};

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

    pub trait Pollable: AsFd + Sized {
        const READY: PollFlags = PollFlags::IN;

        fn never_block(&self) -> io::Result<()> {
            Ok(rustix::io::ioctl_fionbio(self, true)?)
        }

        /// Returns when the pipe is ready, or after a tick.
        fn wait_briefly(&self) {
            let _ = poll(&mut [PollFd::new(self, Self::READY)], Some(&TICK));
        }
    }

    impl Pollable for ChildStdout {}
    impl Pollable for ChildStderr {}
    impl Pollable for ChildStdin {
        const READY: PollFlags = PollFlags::OUT;
    }
}

/// Windows kills a task's whole tree, so its pipes may block.
#[cfg(not(unix))]
mod system {
    pub trait Pollable {
        fn never_block(&self) -> std::io::Result<()> {
            Ok(())
        }

        fn wait_briefly(&self) {}
    }

    impl<P> Pollable for P {}
}
