//! Shares out a file that can only be read from its start, such as stdin or an archive.
//!
//! There is no reading thread. Whichever mapper wants a block reads it, while the others map theirs.

use std::io;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use tabmill::engine::{Encoding, Peeked, Source};
use tabmill::split;

use super::buffered::BufferedText;
use super::ends::{RecordEnds, TAIL};
use super::file::{Content, watched};
use super::{InputFile, Piece};
use crate::Result;
use crate::error::IoContext;
use crate::local::codec::BoxedReader;
use crate::local::flow::OrHalt;
use crate::local::monitor::{Monitor, Precedence};
use crate::task::RecordKind;

/// If no record ends within this many bytes, one mapper gets all that is left. It may not need to
/// hold the record, as when it counts the words of a line.
const LONGEST_BLOCK: usize = 8 << 20;

/// Hands out a file in blocks of whole records.
pub struct Dealer<'a> {
    file: &'a InputFile,
    encoding: Option<Encoding>,
    records: &'a RecordKind,
    block_size: usize,
    /// The rank of the first block.
    rank: Precedence,
    /// The stored bytes that have been read, but not yet reported as progress.
    unreported: Arc<AtomicUsize>,
    state: Mutex<DealerState>,
}

enum DealerState {
    Unopened,
    Open(Deck),
    Finished,
}

/// What is left to hand out.
struct Deck {
    text: BufferedText,
    /// UTF-8 if the text has been decoded.
    encoding: Option<Encoding>,
    /// `None` until a first block is cut off. A file that is not cut settles itself.
    ends: Option<RecordEnds>,
    rank: Precedence,
    offset: u64,
    lines: u64,
}

impl<'a> Dealer<'a> {
    pub fn new(
        file: &'a InputFile,
        encoding: Option<Encoding>,
        records: &'a RecordKind,
        block_size: usize,
        rank: Precedence,
    ) -> Self {
        let (unreported, state) = (Arc::default(), Mutex::new(DealerState::Unopened));
        Self { file, encoding, records, block_size, rank, unreported, state }
    }

    /// The next block, if there is one.
    pub fn deal(&self, monitor: &Monitor<'_>) -> OrHalt<Option<Piece<'a>>> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let dealt = self.advance(&mut state, monitor);
        monitor.advance(&monitor.mapped, self.unreported.swap(0, Relaxed));
        monitor.record(self.reading_rank(), dealt.map_err(Into::into))
    }

    fn advance(&self, state: &mut DealerState, monitor: &Monitor<'_>) -> Result<Option<Piece<'a>>> {
        let mut deck = match std::mem::replace(state, DealerState::Finished) {
            DealerState::Unopened => self.open(monitor).cannot("read", &self.file.name)?,
            DealerState::Open(deck) => deck,
            DealerState::Finished => return Ok(None),
        };
        let length = self.measure_block(&mut deck)?;
        let Deck { encoding, rank, offset, lines, .. } = deck;
        let piece = |rank, bytes| Piece {
            file: self.file,
            rank,
            content: Content::Text(bytes),
            encoding,
            offset,
            lines_before: Some(lines),
        };
        let Some(length) = length else {
            let rest = deck.text.into_rest();
            let rest = match deck.ends {
                Some(ends) => ends.checking_end(&self.file.name, rest),
                None => rest,
            };
            return Ok(Some(piece(self.reading_rank(), rest)));
        };
        deck.lines += split::count_lines(&deck.text.held()[..length]);
        let block = deck.text.take_block(length);
        deck.rank = rank.next_block();
        deck.offset += length as u64;
        *state = DealerState::Open(deck);
        Ok(Some(piece(rank, block)))
    }

    /// Reading comes after all blocks that are out, so a failure in any of them ends it.
    fn reading_rank(&self) -> Precedence {
        self.file.size().map_or(Precedence::STREAM, |_| self.rank.last_block())
    }

    fn open(&self, monitor: &Monitor<'_>) -> io::Result<Deck> {
        let (unreported, alarm) = (Arc::clone(&self.unreported), monitor.alarm());
        let (rank, furthest) = (self.reading_rank(), Arc::new(AtomicU64::new(0)));
        let watch = move |stored, mut position: u64| {
            let (unreported, alarm, furthest) =
                (unreported.clone(), alarm.clone(), furthest.clone());
            watched(stored, move |count| {
                // What is read a second time is no progress.
                position += count as u64;
                let new = position.saturating_sub(furthest.fetch_max(position, Relaxed));
                unreported.fetch_add(new as usize, Relaxed);
                alarm.check(rank)
            })
        };
        let unpacked = Peeked::new(self.file.unpack_in_parallel(watch)?)?;
        let encoding = Encoding::of_file(unpacked.head(), self.encoding)?;
        let unread: BoxedReader<'static> = match encoding {
            Some(encoding) => Box::new(encoding.decode(unpacked)),
            None => Box::new(unpacked),
        };
        Ok(Deck {
            text: BufferedText::new(unread),
            encoding: encoding.map(|_| Encoding::UTF_8),
            ends: None,
            rank: self.rank,
            offset: 0,
            lines: 0,
        })
    }

    /// The length of the next block. `None` if all that is left goes out in one piece.
    fn measure_block(&self, deck: &mut Deck) -> Result<Option<usize>> {
        let mut wanted = self.block_size;
        // The last piece must show how the file ends.
        while wanted <= LONGEST_BLOCK && deck.text.hold(wanted + TAIL) {
            let ends = match &deck.ends {
                Some(ends) => ends,
                None => {
                    let head = deck.text.preview();
                    let head = Source::new(&*self.file.name, head).encoded(deck.encoding);
                    deck.ends.insert(RecordEnds::settle(self.records, head, None)?)
                }
            };
            let held = deck.text.held();
            let looked_at = (held.len() - TAIL).min(wanted + wanted / 2);
            match ends.whole_records(&held[..looked_at], deck.offset) {
                0 => wanted *= 2,
                length => return Ok(Some(length)),
            }
        }
        Ok(None)
    }
}
