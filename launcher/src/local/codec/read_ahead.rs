//! Keeps a decoder on a thread of its own.
//!
//! One with a window of megabytes takes twice as long if threads take turns at it and their cores
//! share no cache.

use std::io::{self, BufRead, Cursor, Read};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;

use super::BoxedReader;

const CHUNK: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 4;

pub struct ReadAhead {
    /// An empty one ends the text. `None` after that.
    chunks: Option<Receiver<io::Result<Vec<u8>>>>,
    chunk: Cursor<Vec<u8>>,
}

impl ReadAhead {
    pub fn new(mut decoder: BoxedReader<'static>) -> io::Result<Self> {
        let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
        thread::Builder::new().spawn(move || {
            loop {
                let mut chunk = vec![0; CHUNK];
                let read = decoder.read(&mut chunk);
                let goes_on = match &read {
                    Ok(count) => *count > 0,
                    Err(error) => error.kind() == io::ErrorKind::Interrupted,
                };
                chunk.truncate(*read.as_ref().unwrap_or(&0));
                if sender.send(read.map(|_| chunk)).is_err() || !goes_on {
                    break;
                }
            }
        })?;
        Ok(Self { chunks: Some(chunks), chunk: Cursor::default() })
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.fill_buf()?.is_empty()
            && let Some(chunks) = &self.chunks
        {
            let chunk = chunks.recv().map_err(|_| io::Error::other("its decoder has failed"))??;
            if chunk.is_empty() {
                self.chunks = None;
            }
            self.chunk = Cursor::new(chunk);
        }
        self.chunk.read(buffer)
    }
}
