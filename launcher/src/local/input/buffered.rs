//! A reader whose text is handed on in blocks, in buffers that come back to be filled again.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::mpsc::{Receiver, Sender, channel};

use crate::local::codec::BoxedReader;

/// A reader, and what has been read from it but not yet handed out.
pub struct BufferedText {
    /// That is the first `filled` bytes. The others are room, which need not be cleared again.
    buffer: Vec<u8>,
    filled: usize,
    unread: BoxedReader<'static>,
    /// How the reader has ended. An error waits its turn, as a bad record may come before it.
    end: Option<io::Result<()>>,
    spare: (Sender<Vec<u8>>, Receiver<Vec<u8>>),
}

impl BufferedText {
    pub fn new(unread: BoxedReader<'static>) -> Self {
        Self { buffer: Vec::new(), filled: 0, unread, end: None, spare: channel() }
    }

    pub fn held(&self) -> &[u8] {
        &self.buffer[..self.filled]
    }

    /// Reads until at least `length` bytes are held, and says whether there were that many.
    pub fn hold(&mut self, length: usize) -> bool {
        // With room to spare, a decoder can unpack a whole chunk right here.
        let room = length + length / 2;
        while self.filled < length && self.end.is_none() {
            self.buffer.resize(self.buffer.len().max(room), 0);
            match self.unread.read(&mut self.buffer[self.filled..room]) {
                Ok(count @ 1..) => self.filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                ended => self.end = Some(ended.map(drop)),
            }
        }
        self.filled >= length
    }

    /// Hands out the first `length` of the bytes that are held.
    pub fn take_block(&mut self, length: usize) -> BoxedReader<'static> {
        let next = self.spare.1.try_recv().unwrap_or_default();
        let buffer = std::mem::replace(&mut self.buffer, next);
        let rest = &buffer[length..self.filled];
        self.filled = rest.len();
        self.buffer.resize(self.buffer.len().max(rest.len()), 0);
        self.buffer[..rest.len()].copy_from_slice(rest);
        Box::new(Block { buffer, unread: 0..length, spare: self.spare.0.clone() })
    }

    pub fn into_rest(mut self) -> BoxedReader<'static> {
        let held = self.take_block(self.filled);
        Box::new(held.chain(self))
    }

    /// Reads the text from its start, and leaves it all to be handed out.
    pub fn preview(&mut self) -> impl Read + Send {
        Preview { text: self, seen: 0 }
    }
}

/// Reads on past what is held.
impl Read for BufferedText {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &self.end {
            None => self.unread.read(buffer),
            Some(Ok(())) => Ok(0),
            Some(Err(error)) => Err(io::Error::new(error.kind(), error.to_string())),
        }
    }
}

struct Block {
    buffer: Vec<u8>,
    unread: Range<usize>,
    spare: Sender<Vec<u8>>,
}

impl Read for Block {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&self.buffer[self.unread.clone()]).read(buffer).inspect(|count| self.unread.start += count)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // After the last block nobody wants it.
        let _ = self.spare.send(std::mem::take(&mut self.buffer));
    }
}

struct Preview<'t> {
    text: &'t mut BufferedText,
    seen: usize,
}

impl Read for Preview<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.text.hold(self.seen + buffer.len());
        match &self.text.held()[self.seen..] {
            [] => self.text.read(buffer),
            mut unseen => unseen.read(buffer).inspect(|count| self.seen += count),
        }
    }
}
