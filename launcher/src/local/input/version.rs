//! Makes sure that a job reads one version of each file, however often it opens it.
//!
//! Holding the files open would not do: there may be more than a process can, and `>` or `cp`
//! changes a file under its readers.

use std::fs::{File, Metadata};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

/// How much of each end of a file is compared, to tell one that has grown from a new one.
const SAMPLE: u64 = 4096;
/// Opening thousands of small files twice would slow a job down. So beyond the first few, a file
/// under this size is sampled only when its turn comes.
const SAMPLED_AT_ONCE: u64 = 256 << 10;
const FEW_FILES: usize = 256;
/// How long after a file's time an append may change its size.
const APPEND: Duration = Duration::from_millis(50);

/// A file as the job found it.
#[derive(Debug)]
pub struct Version {
    listed: Stamp,
    sample: OnceLock<u64>,
}

#[derive(Debug, PartialEq)]
struct Stamp {
    inode: u64,
    size: u64,
    modified: Option<SystemTime>,
}

impl From<Metadata> for Stamp {
    fn from(metadata: Metadata) -> Self {
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Self { inode, size: metadata.len(), modified: metadata.modified().ok() }
    }
}

impl Version {
    /// The file at `position` among those of the job.
    pub fn new(path: &Path, metadata: Metadata, position: usize) -> io::Result<Arc<Self>> {
        let version = Arc::new(Self { listed: metadata.into(), sample: OnceLock::new() });
        if position < FEW_FILES || version.size() >= SAMPLED_AT_ONCE {
            version.open(path)?;
        }
        Ok(version)
    }

    pub fn size(&self) -> u64 {
        self.listed.size
    }

    /// Opens the file, if it is still this version or has only grown.
    pub fn open(&self, path: &Path) -> io::Result<File> {
        let mut file = File::open(path)?;
        if self.sample.get().is_none() {
            let sample = self.sample_of(&mut file)?;
            self.sample.get_or_init(|| sample);
        }
        self.verify(&mut file, None).map(|()| file)
    }

    /// Reads the part of `range` that the file has. Where it would end, it fails instead if the
    /// file has changed.
    pub fn read(
        self: &Arc<Self>,
        mut file: File,
        range: Range<u64>,
    ) -> io::Result<impl Read + use<>> {
        file.seek(SeekFrom::Start(range.start))?;
        Ok(Verified { version: Arc::clone(self), file, unread: range })
    }

    /// `ended_at` is where a read has found the file's end.
    fn verify(&self, file: &mut File, ended_at: Option<u64>) -> io::Result<()> {
        let (listed, mut now) = (&self.listed, Stamp::from(file.metadata()?));
        // What was empty has no older version. That goes for the files in /proc too.
        if now == *listed || listed.size == 0 {
            return Ok(());
        }
        if now.size == listed.size {
            std::thread::sleep(APPEND);
            now = file.metadata()?.into();
        }
        let change = if now.inode != listed.inode {
            "replaced"
        } else if ended_at.unwrap_or(now.size).min(now.size) < listed.size {
            "truncated"
        } else if now.size == listed.size || self.sample.get() != Some(&self.sample_of(file)?) {
            "rewritten"
        } else {
            return Ok(());
        };
        Err(io::Error::other(format!(
            "it was {change} while the job ran; run the job again, on a copy if the file keeps changing"
        )))
    }

    /// A hash of the first and the last bytes that this version has.
    fn sample_of(&self, file: &mut File) -> io::Result<u64> {
        let length = self.size().min(SAMPLE);
        let mut bytes = Vec::with_capacity(2 * length as usize);
        for start in [0].into_iter().chain(self.size().checked_sub(SAMPLE)) {
            file.seek(SeekFrom::Start(start))?;
            file.take(length).read_to_end(&mut bytes)?;
        }
        let mut hasher = DefaultHasher::new();
        hasher.write(&bytes);
        Ok(hasher.finish())
    }
}

struct Verified {
    version: Arc<Version>,
    file: File,
    unread: Range<u64>,
}

impl Read for Verified {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.unread.end - self.unread.start;
        let count = (&self.file).take(left).read(buffer)?;
        self.unread.start += count as u64;
        if count == 0 && !buffer.is_empty() {
            self.version.verify(&mut self.file, (left > 0).then_some(self.unread.start))?;
            self.unread.end = self.unread.start;
        }
        Ok(count)
    }
}
