//! Reads the two ends of a file in Hadoop's file system.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Output, Stdio};

use tabmill::Binary;

use super::fs::{FileSystem, printed};
use super::listing::InputFile;
use super::quoting::{literal_name, no_leading_dash};
use crate::Result;
use crate::cleanup::ProcessGroup;
use crate::error::Context;

/// What `hadoop fs -tail` prints.
const TAIL: u64 = 1024;

impl FileSystem<'_> {
    /// A file's text from its start, decompressed.
    pub fn open(&self, path: &str) -> Result<Box<dyn Read>> {
        let glob = literal_name(path);
        // `-text` decompresses, but also takes a header such as `Object,…` for a binary format's mark.
        Ok(match (Binary::by_suffix(path), self.on_this_machine(path)) {
            (Some(_), _) => Box::new(self.print("-text", &glob).cannot("read", path)?),
            (None, None) => Box::new(self.print("-cat", &glob).cannot("read", path)?),
            (None, Some(local)) => Box::new(File::open(local).cannot("read", path)?),
        })
    }

    /// A file's last bytes, unless it is compressed.
    pub fn tail(&self, InputFile { path, size }: &InputFile) -> Result<Option<Vec<u8>>> {
        if Binary::by_suffix(path).is_some() {
            return Ok(None);
        }
        let mut tail = Vec::new();
        let read = match self.on_this_machine(path) {
            Some(local) => File::open(local).and_then(|mut file| {
                file.seek(SeekFrom::Start(size.saturating_sub(TAIL)))?;
                file.take(TAIL).read_to_end(&mut tail)
            }),
            // Unlike the other commands, it takes no glob.
            None => self
                .print("-tail", &no_leading_dash(path))
                .and_then(|mut text| text.read_to_end(&mut tail)),
        };
        read.cannot("read", path).map(|_| Some(tail))
    }

    fn print(&self, verb: &str, argument: &str) -> io::Result<Printout> {
        let stderr = tempfile::tempfile()?;
        let mut command = self.command(&[verb, argument]);
        command.stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let (child, group) = ProcessGroup::spawn(&mut command)?;
        Ok(Printout { child, group, stderr })
    }
}

/// What a `hadoop fs` command prints. Its failure is an error, and never an early end.
struct Printout {
    child: Child,
    group: ProcessGroup,
    stderr: File,
}

impl Read for Printout {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.child.stdout.as_mut().expect("stdout is piped").read(buffer)?;
        if count == 0 && !buffer.is_empty() {
            let (status, mut stderr) = (self.child.wait()?, Vec::new());
            self.stderr.rewind()?;
            self.stderr.read_to_end(&mut stderr)?;
            printed(&Output { status, stdout: Vec::new(), stderr }, "print it")
                .map_err(io::Error::other)?;
        }
        Ok(count)
    }
}

impl Drop for Printout {
    fn drop(&mut self) {
        self.group.kill();
        let _ = self.child.wait();
    }
}
