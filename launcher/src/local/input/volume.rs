//! Where files are kept. This machine's disks are here; HDFS is the other place.

use std::fmt::Debug;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::version::Version;
use crate::cleanup::rename_to_new;
use crate::local::codec::BoxedReader;

/// The permissions that keep other users out.
#[cfg(any(unix, feature = "hdfs"))]
pub const PRIVATE_FOLDER: u32 = 0o700;

/// A file system.
pub trait Volume: Send + Sync {
    /// What messages call a path.
    fn name(&self, path: &Path) -> String;

    fn exists(&self, path: &Path) -> io::Result<bool>;

    fn is_folder(&self, path: &Path) -> io::Result<bool>;

    /// The paths in `folder`, in any order.
    fn children(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;

    /// The file at `path`, which is at `position` among those of the job.
    fn file(&self, path: &Path, position: usize) -> io::Result<Location>;

    /// Starts a file that does not exist yet, and makes the folders above it.
    fn create(&self, path: &Path) -> io::Result<Box<dyn NewFile>>;

    /// Makes a folder that only this user can enter, unless it is there.
    fn make_private(&self, folder: &Path) -> io::Result<()>;

    /// Removes a folder and all that is in it, and tells whether it was there.
    fn remove(&self, folder: &Path) -> io::Result<bool>;

    /// Renames a folder in one step, or fails if the new name is taken.
    fn rename(&self, folder: &Path, target: &Path) -> io::Result<()>;
}

/// A file that is being written.
pub trait NewFile: Write {
    /// Until this has succeeded, the file may lack its end.
    fn close(self: Box<Self>) -> io::Result<()>;
}

impl NewFile for File {
    fn close(self: Box<Self>) -> io::Result<()> {
        Ok(())
    }
}

/// Where one file's bytes come from.
#[derive(Clone, Debug)]
pub enum Location {
    /// It can be read only once. `None` is stdin.
    Stream(Option<PathBuf>),
    Stored(Arc<dyn Stored>),
}

/// One version of a file, which can be read from any byte on.
pub trait Stored: Debug + Send + Sync {
    fn uri(&self) -> String;

    fn size(&self) -> u64;

    fn block_size(&self) -> Option<u64> {
        None
    }

    /// The part of `range` that the file has. It fails rather than end early.
    fn read(&self, range: Range<u64>) -> io::Result<BoxedReader<'static>>;
}

pub struct Disk;

impl Volume for Disk {
    fn name(&self, path: &Path) -> String {
        path.display().to_string()
    }

    fn exists(&self, path: &Path) -> io::Result<bool> {
        Ok(path.exists())
    }

    fn is_folder(&self, path: &Path) -> io::Result<bool> {
        Ok(path.metadata()?.is_dir())
    }

    fn children(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        folder.join(".").read_dir()?.map(|entry| Ok(folder.join(entry?.file_name()))).collect()
    }

    fn file(&self, path: &Path, position: usize) -> io::Result<Location> {
        let (metadata, path) = (path.metadata()?, path.to_owned());
        if !metadata.is_file() {
            return Ok(Location::Stream(Some(path)));
        }
        Ok(Location::Stored(Arc::new(DiskFile {
            version: Version::new(&path, metadata, position)?,
            path,
        })))
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn NewFile>> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        Ok(Box::new(File::create_new(path)?))
    }

    fn make_private(&self, folder: &Path) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, PRIVATE_FOLDER);
        builder.recursive(true).create(folder)
    }

    fn remove(&self, folder: &Path) -> io::Result<bool> {
        match fs::remove_dir_all(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true),
        }
    }

    fn rename(&self, folder: &Path, target: &Path) -> io::Result<()> {
        rename_to_new(folder, target)
    }
}

#[derive(Debug)]
struct DiskFile {
    path: PathBuf,
    version: Arc<Version>,
}

impl Stored for DiskFile {
    fn uri(&self) -> String {
        file_uri(&self.path)
    }

    fn size(&self) -> u64 {
        self.version.size()
    }

    fn read(&self, range: Range<u64>) -> io::Result<BoxedReader<'static>> {
        Ok(Box::new(self.version.read(self.version.open(&self.path)?, range)?))
    }
}

/// A path on this machine, as Hadoop spells it.
pub fn file_uri(path: &Path) -> String {
    format!("file:{}", std::path::absolute(path).as_deref().unwrap_or(path).display())
}
