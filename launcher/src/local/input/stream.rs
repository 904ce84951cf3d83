//! Stdin and other pipes, which may stay silent for ever.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Opens a pipe, or else stdin. A read that finds it idle ends in `Interrupted` after a moment,
/// so that the reader can ask whether the job still wants it.
#[cfg(unix)]
pub fn open(path: Option<&Path>) -> io::Result<Box<dyn Read + Send>> {
    use std::os::fd::AsFd;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::fs::{Mode, OFlags};

    const MOMENT: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

    struct Polled(File);

    impl Read for Polled {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            match poll(&mut [PollFd::new(&self.0, PollFlags::IN)], Some(&MOMENT))? {
                0 => Err(io::ErrorKind::Interrupted.into()),
                _ => self.0.read(buffer),
            }
        }
    }

    let pipe: File = match path {
        // Opening would wait for a writer. Elsewhere `poll` may not tell one to come from one gone.
        Some(path) if cfg!(target_os = "linux") => {
            let flags = OFlags::RDONLY | OFlags::CLOEXEC;
            let pipe = rustix::fs::open(path, flags | OFlags::NONBLOCK, Mode::empty())?;
            rustix::fs::fcntl_setfl(&pipe, flags)?;
            pipe.into()
        }
        Some(path) => File::open(path)?,
        // `Stdin` has a buffer, into which `poll` could not see.
        None => io::stdin().as_fd().try_clone_to_owned()?.into(),
    };
    // A larger pipe lets its writer go on while a block is mapped. A refusal only costs speed.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&pipe, 1 << 20);
    Ok(Box::new(Polled(pipe)))
}

/// Opens a pipe, or else stdin.
#[cfg(not(unix))]
pub fn open(path: Option<&Path>) -> io::Result<Box<dyn Read + Send>> {
    Ok(match path {
        Some(path) => Box::new(File::open(path)?),
        None => Box::new(io::stdin()),
    })
}
