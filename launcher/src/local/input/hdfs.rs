//! HDFS, without Java.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{env, fmt, io};

use hdfs_native::client::FileStatus;
use hdfs_native::sync::{Client, ClientBuilder, FileReader, FileWriter};
use hdfs_native::{HdfsError, WriteOptions};

use super::volume::{Location, NewFile, PRIVATE_FOLDER, Stored, Volume};
use crate::local::codec::BoxedReader;
use crate::local::flow::ChunkReader;

/// Where packages put the configuration, if no variable names its folder.
const USUAL_CONFIGURATION: &str = "/etc/hadoop/conf";
const USUAL_PORT: u16 = 8020;
/// Hadoop's 15 tries would keep the user waiting for minutes where there is no name node.
const TRIES: (&str, &str) = ("dfs.client.failover.max.attempts", "4");

pub struct Hdfs {
    client: Client,
    /// What stands before a path: `hdfs://HOST:PORT`, `hdfs:`, or nothing in the default file system.
    origin: String,
    /// What listings have told, which saves asking for each file.
    listed: Mutex<HashMap<String, FileStatus>>,
}

impl Hdfs {
    /// `settings` overrule the cluster's configuration.
    pub fn new(
        origin: &str,
        configuration: Option<&Path>,
        settings: &BTreeMap<String, String>,
        user: Option<&str>,
    ) -> io::Result<Self> {
        let is_named =
            ["HADOOP_CONF_DIR", "HADOOP_HOME"].iter().any(|it| env::var_os(it).is_some());
        let configuration = configuration.or((!is_named).then_some(USUAL_CONFIGURATION.as_ref()));
        let build = |url: &str| {
            let settings = settings.iter().map(|(name, value)| (&**name, &**value));
            let mut builder =
                ClientBuilder::new().with_url(url).with_config([TRIES].into_iter().chain(settings));
            if let Some(folder) = configuration {
                builder = builder.with_config_dir(folder.to_string_lossy());
            }
            user.into_iter().fold(builder, ClientBuilder::with_user).build()
        };
        let client = match origin.strip_prefix("hdfs://").unwrap_or_default() {
            "" => build("hdfs:///").map_err(|cause| {
                io::Error::other(format!(
                    "no HDFS is the default file system ({cause}); \
                     set HADOOP_CONF_DIR, or name it as in hdfs://HOST:PORT/PATH"
                ))
            })?,
            // A name without a port is a name service, if the configuration has it.
            host if !host.contains(':') => build(origin)
                .or_else(|_| build(&format!("{origin}:{USUAL_PORT}")))
                .map_err(explain)?,
            _ => build(origin).map_err(explain)?,
        };
        Ok(Self { client, origin: origin.to_owned(), listed: Mutex::default() })
    }

    fn status(&self, path: &Path) -> io::Result<FileStatus> {
        let path = spell(path);
        let listed = lock(&self.listed).get(&path).cloned();
        listed.map_or_else(|| self.client.get_file_info(&path).map_err(explain), Ok)
    }
}

impl Volume for Hdfs {
    fn name(&self, path: &Path) -> String {
        format!("{}{}", self.origin, spell(path))
    }

    fn exists(&self, path: &Path) -> io::Result<bool> {
        match self.status(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            status => status.map(|_| true),
        }
    }

    fn is_folder(&self, path: &Path) -> io::Result<bool> {
        Ok(self.status(path)?.isdir)
    }

    fn children(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        if !self.is_folder(folder)? {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let statuses = self.client.list_status(&spell(folder), false).map_err(explain)?;
        let keep = |status: FileStatus| {
            let path = folder.join(status.path.rsplit('/').next().unwrap_or_default());
            lock(&self.listed).insert(spell(&path), status);
            path
        };
        Ok(statuses.into_iter().map(keep).collect())
    }

    fn file(&self, path: &Path, _: usize) -> io::Result<Location> {
        let FileStatus { length, modification_time, blocksize, .. } = self.status(path)?;
        Ok(Location::Stored(Arc::new(HdfsFile {
            client: self.client.clone(),
            origin: if self.origin.is_empty() { "hdfs:" } else { &self.origin }.to_owned(),
            path: spell(path),
            size: length,
            block_size: blocksize,
            modified: modification_time,
            blocks: Mutex::default(),
        })))
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn NewFile>> {
        Ok(Box::new(self.client.create(&spell(path), WriteOptions::default()).map_err(explain)?))
    }

    fn make_private(&self, folder: &Path) -> io::Result<()> {
        self.client.mkdirs(&spell(folder), PRIVATE_FOLDER, true).map_err(explain)
    }

    fn remove(&self, folder: &Path) -> io::Result<bool> {
        self.client.delete(&spell(folder), true).map_err(explain)
    }

    fn rename(&self, folder: &Path, target: &Path) -> io::Result<()> {
        self.client.rename(&spell(folder), &spell(target), false).map_err(explain)
    }
}

impl NewFile for FileWriter {
    fn close(mut self: Box<Self>) -> io::Result<()> {
        FileWriter::close(&mut self).map_err(explain)
    }
}

struct HdfsFile {
    client: Client,
    origin: String,
    path: String,
    size: usize,
    block_size: Option<u64>,
    modified: u64,
    /// The blocks that the file had when it was first read. They never change.
    blocks: Mutex<Option<FileReader>>,
}

impl HdfsFile {
    fn locate_blocks(&self) -> io::Result<FileReader> {
        let blocks = self.client.read(&self.path).map_err(explain)?;
        let now = self.client.get_file_info(&self.path).map_err(explain)?;
        // A listing counts a block that is still being written, but a reader is not given that.
        if blocks.file_length() < now.length {
            return Err(io::Error::other(
                "it is still open for writing; wait for its writer or, if that has died, \
                 close it with `hdfs debug recoverLease -path FILE`",
            ));
        }
        if (blocks.file_length(), now.modification_time) != (self.size, self.modified) {
            return Err(io::Error::other("it changed while the job ran; run the job again"));
        }
        Ok(blocks)
    }
}

impl Stored for HdfsFile {
    fn uri(&self) -> String {
        format!("{}{}", self.origin, self.path)
    }

    fn size(&self) -> u64 {
        self.size as u64
    }

    fn block_size(&self) -> Option<u64> {
        self.block_size
    }

    fn read(&self, range: Range<u64>) -> io::Result<BoxedReader<'static>> {
        let mut blocks = lock(&self.blocks);
        let blocks = match &mut *blocks {
            Some(blocks) => blocks,
            unknown => unknown.insert(self.locate_blocks()?),
        };
        let [start, end] = [range.start, range.end].map(|at| at.min(self.size()) as usize);
        let mut left = end.saturating_sub(start);
        let mut packets = blocks.read_range_stream(start, left);
        let next = move || {
            let packet = match left {
                0 => return None,
                _ => packets.next().map(|packet| packet.map_err(explain)),
            };
            let packet = packet.unwrap_or_else(|| Err(io::Error::other("a data node ended early")));
            Some(packet.inspect(|packet| left = left.saturating_sub(packet.len())))
        };
        Ok(Box::new(ChunkReader::new(std::iter::from_fn(next))))
    }
}

impl fmt::Debug for HdfsFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.uri())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A path with the separators of HDFS, whatever this machine's are.
fn spell(path: &Path) -> String {
    let mut steps = Vec::new();
    for component in path.components() {
        match component {
            Component::RootDir | Component::CurDir => {}
            Component::ParentDir if steps.last().is_some_and(|last| last != "..") => {
                drop(steps.pop())
            }
            step => steps.push(step.as_os_str().to_string_lossy()),
        }
    }
    format!("{}{}", if path.has_root() { "/" } else { "" }, steps.join("/"))
}

fn explain(error: HdfsError) -> io::Error {
    let message = error.to_string();
    // A name node adds Java's stack trace, and the client all that it knows of each data node.
    let line = message.lines().next().unwrap_or_default();
    let cause = line.split_once(": [").map_or(line, |(cause, _)| cause);
    match error {
        HdfsError::FileNotFound(_) => io::Error::new(io::ErrorKind::NotFound, cause),
        HdfsError::PermissionDenied(_) => io::Error::new(io::ErrorKind::PermissionDenied, cause),
        _ => io::Error::other(format!("{cause}; if `hadoop fs` can read it, use --engine hadoop")),
    }
}
