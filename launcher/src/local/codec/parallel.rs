//! Decodes a file on several threads, if it is made of parts that each stand alone.
//!
//! The cuts are guesses. If there is none, or if a part fails to decode, the plain decoder takes
//! over where the parts before it ended. So damage is found and named by that one alone.

use std::collections::VecDeque;
use std::io::{self, BufRead, Cursor, Read};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use memchr::memmem;

pub type BoxedReader<'a> = Box<dyn Read + Send + 'a>;

/// Enough stored bytes to be worth a thread, and the most that are searched for a cut.
const LEAST_UNIT: usize = 256 << 10;
const LONGEST_UNIT: usize = 8 << 20;
/// The most that a unit may grow to.
const LONGEST_TEXT: usize = 64 << 20;

/// Finds the parts of one kind of file.
pub trait Cutter: Send {
    /// The unit that `held` starts with. `None` unless its end is in sight.
    fn cut(&mut self, held: &[u8], is_all: bool) -> Option<Unit>;

    /// Whether the plain decoder can start at any cut.
    fn cuts_whole_files(&self) -> bool {
        false
    }
}

pub struct Unit {
    /// The part as a file of its own. Empty if it holds no data.
    pub file: Vec<u8>,
    /// How many stored bytes it uses up.
    pub length: usize,
}

/// Cuts files that have been joined. The function finds the first start from [`LEAST_UNIT`] on.
pub struct Members(fn(&[u8]) -> Option<usize>);

impl Members {
    pub const GZIP: Self = Self(|held| {
        let starts = memmem::find_iter(held.get(LEAST_UNIT..)?, b"\x1f\x8b\x08");
        // The flags, the level and the system rule out nearly all that are there by chance.
        starts.map(|start| LEAST_UNIT + start).find(|&start| {
            matches!(held[start + 3..], [0..32, _, _, _, _, 0 | 2 | 4, 0..20 | 255, ..])
        })
    });

    pub const ZSTD: Self = Self(|held| {
        let mut end = 0;
        while end < LEAST_UNIT {
            end += zstd::zstd_safe::find_frame_compressed_size(held.get(end..)?).ok()?.max(1);
        }
        Some(end)
    });
}

impl Cutter for Members {
    fn cut(&mut self, held: &[u8], _: bool) -> Option<Unit> {
        self.0(held).map(|length| Unit { file: held[..length].to_vec(), length })
    }

    fn cuts_whole_files(&self) -> bool {
        true
    }
}

/// Cuts before a mark, and gives each unit the file's header.
pub struct Marked {
    pub mark: Vec<u8>,
    pub header: Vec<u8>,
    /// Whether the first unit, which has the header already, is out.
    pub has_begun: bool,
}

impl Cutter for Marked {
    fn cut(&mut self, held: &[u8], is_all: bool) -> Option<Unit> {
        let least = LEAST_UNIT.max(self.header.len());
        let mark = held.get(least..).and_then(|rest| memmem::find(rest, &self.mark));
        let length = mark.map(|mark| least + mark).or(is_all.then_some(held.len()))?;
        let header = if self.has_begun { &self.header[..] } else { &[] };
        self.has_begun = true;
        Some(Unit { file: [header, &held[..length]].concat(), length })
    }
}

/// Makes the plain decoder, for a text of which no more than so many bytes are wanted.
pub type Decode =
    Arc<dyn Fn(BoxedReader<'static>, usize) -> io::Result<BoxedReader<'static>> + Send + Sync>;
/// Opens the file at a byte.
pub type Open = Box<dyn Fn(u64) -> io::Result<BoxedReader<'static>> + Send>;

pub struct Parallel {
    open: Open,
    decode: Decode,
    cutter: Box<dyn Cutter>,
    /// How many units are under way at once, and the bytes that each may take, stored or decoded.
    ahead: usize,
    room: usize,
    /// `None` at the end of the file.
    stored: Option<BoxedReader<'static>>,
    held: Vec<u8>,
    /// Each unit's stored length and its text. `None` if it could not be cut.
    pending: VecDeque<Option<(usize, PendingUnit)>>,
    /// The bytes of the units that have been passed on, stored and decoded.
    done: [u64; 2],
    text: Cursor<Vec<u8>>,
    plain: Option<BoxedReader<'static>>,
}

type PendingUnit = JoinHandle<Option<Vec<u8>>>;

impl Parallel {
    /// Keeps `threads` busy within about `memory` bytes.
    pub fn new(
        open: Open,
        decode: Decode,
        cutter: Box<dyn Cutter>,
        threads: usize,
        memory: usize,
    ) -> io::Result<Self> {
        let ahead = (threads + 1).min(memory / LONGEST_UNIT).max(1);
        Ok(Self {
            stored: Some(open(0)?),
            open,
            decode,
            cutter,
            ahead,
            room: memory / (ahead + 2),
            held: Vec::new(),
            pending: VecDeque::new(),
            done: [0; 2],
            text: Cursor::default(),
            plain: None,
        })
    }

    /// Starts on further units, up to one that cannot be cut.
    fn fill(&mut self) -> io::Result<()> {
        while self.pending.len() < self.ahead && !matches!(self.pending.back(), Some(None)) {
            let mut wanted = 2 * LEAST_UNIT;
            let unit = loop {
                self.hold(wanted)?;
                if self.held.is_empty() {
                    return Ok(());
                }
                let unit = self.cutter.cut(&self.held, self.stored.is_none());
                wanted = 2 * self.held.len();
                if unit.is_some() || self.stored.is_none() || wanted > LONGEST_UNIT.min(self.room) {
                    break unit;
                }
            };
            let started = unit.and_then(|unit| self.start(unit));
            self.pending.push_back(started);
        }
        Ok(())
    }

    fn hold(&mut self, length: usize) -> io::Result<()> {
        let missing = length.saturating_sub(self.held.len());
        if let Some(stored) = &mut self.stored
            && stored.take(missing as u64).read_to_end(&mut self.held)? < missing
        {
            self.stored = None;
        }
        Ok(())
    }

    fn start(&mut self, Unit { file, length }: Unit) -> Option<(usize, PendingUnit)> {
        self.held.drain(..length);
        let (decode, room) = (self.decode.clone(), self.room.min(LONGEST_TEXT));
        let work = move || {
            let mut text = Vec::with_capacity((4 * file.len()).min(room));
            if !file.is_empty() {
                let decoder = decode(Box::new(Cursor::new(file)), room).ok()?;
                decoder.take(room as u64).read_to_end(&mut text).ok()?;
            }
            (text.len() < room).then_some(text)
        };
        Some((length, thread::Builder::new().spawn(work).ok()?))
    }

    /// The plain decoder, from the first byte that has not been passed on.
    fn resume(&mut self) -> io::Result<BoxedReader<'static>> {
        // It needs the memory of the units that are under way.
        self.pending.drain(..).flatten().for_each(|(_, unit)| drop(unit.join()));
        (self.stored, self.held) = (None, Vec::new());
        let [stored, decoded] = self.done;
        if self.cutter.cuts_whole_files() {
            return (self.decode)((self.open)(stored)?, usize::MAX);
        }
        let mut plain = (self.decode)((self.open)(0)?, usize::MAX)?;
        io::copy(&mut (&mut plain).take(decoded), &mut io::sink())?;
        Ok(plain)
    }
}

impl Read for Parallel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.plain.is_none() && self.text.fill_buf()?.is_empty() {
            self.fill()?;
            let Some(next) = self.pending.pop_front() else { break };
            match next.and_then(|(length, decoding)| Some((length, decoding.join().ok()??))) {
                Some((length, text)) => {
                    self.done = [self.done[0] + length as u64, self.done[1] + text.len() as u64];
                    self.text = Cursor::new(text);
                    self.fill()?;
                }
                None => self.plain = Some(self.resume()?),
            }
        }
        match &mut self.plain {
            Some(plain) => plain.read(buffer),
            None => self.text.read(buffer),
        }
    }
}
