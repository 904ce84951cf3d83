//! How bytes and failures travel between the steps of a job, and between threads.

use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;
use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

use super::CHUNK;
use crate::Error;
use crate::error::IoContext;

/// The most chunks that wait for one item's turn.
const LONGEST_BACKLOG: usize = 1024;

pub type OrHalt<T = ()> = Result<T, Halt>;

/// Why a step ended early.
#[derive(Debug)]
pub enum Halt {
    Failed(Error),
    /// A split ended inside a record, such as a quoted CSV field. Uncut, the file may be fine.
    CutRecord(Error),
    /// Another step failed, and that is the one to report.
    Stopped,
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Takes bytes, cut anywhere.
pub type ByteSink<'a> = &'a mut dyn FnMut(&[u8]) -> OrHalt;

/// Gives bytes.
pub type Chunks<'a> = &'a mut (dyn Iterator<Item = OrHalt<Vec<u8>>> + Send);

/// Passes all that `reader` gives to `sink`.
pub fn pump(name: &str, mut reader: impl Read, sink: ByteSink<'_>) -> OrHalt {
    let mut buffer = vec![0; CHUNK];
    loop {
        match reader.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => sink(&buffer[..result.cannot("read", name)?])?,
        }
    }
}

/// Passes all of `chunks` to `sink`.
pub fn drain(chunks: Chunks<'_>, sink: ByteSink<'_>) -> OrHalt {
    for chunk in chunks {
        sink(&chunk?)?;
    }
    Ok(())
}

/// Items that threads take in turn, each with its position.
pub struct Queue<'a, T> {
    items: &'a [T],
    next: AtomicUsize,
}

impl<'a, T> Queue<'a, T> {
    pub fn new(items: &'a [T]) -> Self {
        let next = AtomicUsize::new(0);
        Self { items, next }
    }

    pub fn share(&self) -> impl Iterator<Item = (usize, &'a T)> {
        std::iter::from_fn(|| {
            let position = self.next.fetch_add(1, Ordering::Relaxed);
            Some((position, self.items.get(position)?))
        })
    }
}

/// Runs `work` on `threads` threads, of which this is one.
pub fn on_threads<T: Send>(threads: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(&work)).collect();
        std::iter::once(work()).chain(others.into_iter().map(join)).collect()
    })
}

/// Waits for a thread's result.
pub fn join<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
}

/// Threads that produce items side by side, for a consumer that wants them in order.
#[derive(Clone, Copy)]
pub struct InOrder {
    pub threads: usize,
    /// About how many bytes may wait for the consumer.
    pub memory: usize,
}

impl InOrder {
    /// Gives `consume` the chunks that `produce` sends for each of `items`, item after item.
    pub fn run<I, T>(
        self,
        items: impl IntoIterator<Item = I, IntoIter: Send>,
        produce: impl Fn(I, &dyn Fn(Vec<u8>) -> OrHalt) -> OrHalt + Sync,
        consume: impl FnOnce(Chunks<'_>) -> T,
    ) -> T {
        let items = items.into_iter();
        let threads = self.threads.min(items.size_hint().1.unwrap_or(usize::MAX));
        // Besides the threads' items, one is being consumed and one is being announced.
        let open_items = threads + 2;
        let backlog = (self.memory / open_items / CHUNK).clamp(1, LONGEST_BACKLOG);
        // Each item has a channel of its own, and those go down this one in order.
        let (announce, channels) = sync_channel(threads);
        let (items, produce) = (&Mutex::new(items), &produce);
        thread::scope(|scope| {
            for announce in std::iter::repeat_n(announce, threads) {
                let claim = move || {
                    let mut items = items.lock().unwrap_or_else(PoisonError::into_inner);
                    let item = items.next()?;
                    let (sender, receiver) = sync_channel(backlog);
                    announce.send(receiver).ok().map(|()| (item, sender))
                };
                scope.spawn(move || {
                    while let Some((item, sender)) = claim() {
                        let send = |chunk| sender.send(Ok(chunk)).map_err(|_| Halt::Stopped);
                        if let Err(halt) = produce(item, &send) {
                            let _ = sender.send(Err(halt));
                        }
                    }
                });
            }
            consume(&mut channels.into_iter().flatten())
        })
    }
}

/// Reads chunks as one stream.
pub struct ChunkReader<I, C> {
    chunks: I,
    current: io::Cursor<C>,
}

impl<I: Iterator<Item = io::Result<C>>, C: Default> ChunkReader<I, C> {
    pub fn new(chunks: I) -> Self {
        let current = io::Cursor::default();
        Self { chunks, current }
    }
}

impl<I: Iterator<Item = io::Result<C>>, C: AsRef<[u8]>> Read for ChunkReader<I, C> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.fill_buf()?.is_empty() {
            match self.chunks.next() {
                Some(chunk) => self.current = io::Cursor::new(chunk?),
                None => break,
            }
        }
        self.current.read(buffer)
    }
}

/// Writes to a sink. A halt comes out as an error, and is kept in `halt`.
pub struct SinkWriter<'a> {
    pub sink: ByteSink<'a>,
    pub halt: Option<Halt>,
}

impl Write for SinkWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        stash((self.sink)(bytes), &mut self.halt).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Lets a halt pass through code that knows only I/O errors, by keeping it in `slot`.
pub fn stash<T>(flow: OrHalt<T>, slot: &mut Option<Halt>) -> io::Result<T> {
    flow.map_err(|halt| {
        slot.get_or_insert(halt);
        io::Error::other("the job has stopped")
    })
}
