//! Reads the two ends of a file in Hadoop's file system.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Child, Output, Stdio};

use tabmill::engine::Binary;

use super::fs::{FileSystem, printed};
use super::quoting::{literal_name, no_leading_dash};
use crate::Result;
use crate::cleanup::ProcessGroup;
use crate::error::IoContext;
use crate::local::input::InputFile;

impl FileSystem<'_> {
    /// A file's text from its start, decompressed.
    pub fn open(&self, path: &str) -> Result<Box<dyn Read>> {
        if let Some(file) = self.reach(path) {
            let text = file.open().and_then(|stored| file.unpack_by_suffix(stored));
            return Ok(text.cannot("read", path)?);
        }
        // `-text` decompresses, but also takes a header such as `Object,…` for a binary format's mark.
        let verb = if Binary::by_suffix(path).is_some() { "-text" } else { "-cat" };
        Ok(Box::new(self.print(verb, &literal_name(path)).cannot("read", path)?))
    }

    /// A file's last bytes, unless it is compressed.
    pub fn tail(&self, path: &str) -> Result<Option<Vec<u8>>> {
        if Binary::by_suffix(path).is_some() {
            return Ok(None);
        }
        if let Some(file) = self.reach(path) {
            return file.tail().map(Some).cannot("read", path);
        }
        // Unlike the other commands, it takes no glob.
        let (printed, mut tail) = (self.print("-tail", &no_leading_dash(path)), Vec::new());
        printed.and_then(|mut text| text.read_to_end(&mut tail)).cannot("read", path)?;
        Ok(Some(tail))
    }

    /// The file, if it can be read without Java. Data nodes may be out of reach where the name
    /// node is not.
    pub fn reach(&self, path: &str) -> Option<InputFile> {
        self.finder.as_ref()?.file(path).ok().filter(|file| file.signature().is_ok())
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
