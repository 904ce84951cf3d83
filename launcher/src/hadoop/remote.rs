//! Files and folders of Hadoop's file system that outlive one call of the engine.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::Path;
use std::process::Stdio;
use std::rc::Rc;

use tabmill::engine::Source;

use super::client::Client;
use super::direct;
use super::fs::{FileSystem, scratch_name};
use crate::{Job, ListedFile, Result};

/// A private folder, which is removed when this is dropped.
pub struct RemoteFolder {
    client: Client,
    job: Job,
    path: String,
}

impl RemoteFolder {
    pub fn new(client: Client, job: &Job) -> Result<Self> {
        let folder = Self { client, job: job.clone(), path: scratch_name() };
        FileSystem::new(&folder.client, job).make_private(&folder.path)?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.path)
    }

    pub fn upload(&self, name: &str, content: Stdio) -> Result<()> {
        FileSystem::new(&self.client, &self.job).put(&format!("{}/{name}", self.path), content)
    }
}

impl Drop for RemoteFolder {
    fn drop(&mut self) {
        let _ = FileSystem::new(&self.client, &self.job).remove(&self.path);
    }
}

/// See [`Engine::list`](crate::Engine::list).
pub fn list(client: Client, job: &mut Job) -> Result<Vec<ListedFile>> {
    let file_system = FileSystem::new(&client, job);
    file_system.list_once(job);
    if let Some(files) = direct::survey(job, &file_system) {
        return Ok(files.into_iter().map(|file| file.listed(job.encoding)).collect());
    }
    let files = file_system.list(&job.inputs)?;
    let engine = Rc::new((client, job.clone()));
    let listed = files.into_iter().map(|file| {
        let (engine, path, head) = (engine.clone(), file.path.clone(), RefCell::new(None));
        ListedFile::new(file.path, Some(file.size), move || {
            let (client, job) = &*engine;
            let mut head = head.borrow_mut();
            let head = match &mut *head {
                Some(head) => head,
                none => none.insert(Rc::new(RefCell::new(Head {
                    rest: FileSystem::new(client, job).open(&path)?,
                    bytes: Vec::new(),
                }))),
            };
            Ok(Source::new(&*path, Replay { head: head.clone(), at: 0 }).encoded(job.encoding))
        })
    });
    Ok(listed.collect())
}

/// What has been read of a file. Opening it again would start Java again.
struct Head {
    bytes: Vec<u8>,
    rest: Box<dyn Read>,
}

struct Replay {
    head: Rc<RefCell<Head>>,
    at: usize,
}

impl Read for Replay {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Head { bytes, rest } = &mut *self.head.borrow_mut();
        if self.at == bytes.len() {
            rest.take(buffer.len() as u64).read_to_end(bytes)?;
        }
        (&bytes[self.at..]).read(buffer).inspect(|count| self.at += count)
    }
}
