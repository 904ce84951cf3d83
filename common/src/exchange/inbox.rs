//! A reducer's side of the exchange: records in order, from the sort or from Hadoop's blocks.

use std::io::{self, BufRead, Read};

use super::block::PackedBlock;
use crate::sort::Merge;
use crate::{Error, Result, Text};

/// The sorted records for a reducer. Each is a tag, a key, TAB, a value and LF.
pub struct Inbox<'a> {
    pub(super) merge: Merge<'a>,
    tag_len: usize,
    /// Set while blocks may still come.
    arrivals: Option<Arrivals<'a>>,
    /// How much of the record at hand has been [read](Read).
    taken: usize,
}

/// Blocks in the order of their first keys.
struct Arrivals<'a> {
    input: Box<dyn BufRead + 'a>,
    last_key: Vec<u8>,
    /// The records less the blocks, and who is told that at the end.
    spared: u64,
    on_end: fn(u64),
}

impl<'a> Inbox<'a> {
    /// The records of a sort in this process, whose tags have `tag_len` bytes.
    pub fn new(merge: Merge<'a>, tag_len: usize) -> Self {
        Self { merge, tag_len, arrivals: None, taken: 0 }
    }

    /// The records in the blocks of `input`. `on_end` hears how many Hadoop was spared.
    pub(crate) fn of_blocks(input: impl BufRead + 'a, on_end: fn(u64)) -> Result<Self> {
        let arrivals = Arrivals { input: Box::new(input), last_key: Vec::new(), spared: 0, on_end };
        let mut inbox = Self { arrivals: Some(arrivals), ..Self::new(Merge::default(), 0) };
        inbox.take_in_blocks().map(|()| inbox)
    }

    /// The key and the value of the record at hand.
    #[inline(always)]
    pub(crate) fn pair(&self) -> Option<(Text<'_>, Text<'_>)> {
        let record = self.merge.record()?;
        let (line, key_end) = (record.body(), record.key().len());
        Some((line.slice(self.tag_len..key_end), line.slice(key_end + 1..line.len() - 1)))
    }

    /// Moves past the record at hand.
    #[inline]
    pub(crate) fn advance(&mut self) -> Result<()> {
        self.merge.advance()?;
        if self.arrivals.is_some() && self.merge.is_at_last_run() {
            return self.take_in_blocks();
        }
        Ok(())
    }

    /// No block that is still to come starts before the newest one. So the merge is right until it
    /// reaches that, and only then needs more.
    #[cold]
    fn take_in_blocks(&mut self) -> Result<()> {
        while let Some(arrivals) = self.arrivals.as_mut().filter(|_| self.merge.is_at_last_run()) {
            // Adding rebuilds the merge, which must not be done for each of many small blocks.
            let (wanted, mut size, mut runs) = (self.merge.bytes_held() / 4, 0, Vec::new());
            while size <= wanted {
                let Some(records) = arrivals.next()? else {
                    (arrivals.on_end)(arrivals.spared);
                    self.arrivals = None;
                    break;
                };
                size += records.len();
                runs.push(records);
            }
            self.merge.add_runs(runs);
        }
        Ok(())
    }
}

impl Arrivals<'_> {
    fn next(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(block) = PackedBlock::receive(&mut self.input)? else { return Ok(None) };
        if block.first_key < self.last_key {
            return Err(Error::fatal(
                "packed blocks came out of order; they need Hadoop's own comparator",
            ));
        }
        self.last_key = block.first_key;
        self.spared += u64::from(block.count.saturating_sub(1));
        Ok(Some(block.records))
    }
}

/// The records as the lines that Hadoop would have sent.
impl Read for Inbox<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while let Some(record) = self.merge.record().filter(|_| filled < buffer.len()) {
            let mut rest = &record.body().as_bytes()[self.tag_len + self.taken..];
            let count = rest.read(&mut buffer[filled..])?;
            (filled, self.taken) = (filled + count, self.taken + count);
            if rest.is_empty() {
                self.taken = 0;
                self.advance()?;
            }
        }
        Ok(filled)
    }
}
