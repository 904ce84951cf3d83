//! The shuffle: from lines in any order to each partition's lines in key order.
//!
//! Partitions and custom orders are folded into a tag before each line (see [`ShuffleOrder`]), so that
//! the sort needs to know only bytes.

use tabmill::Text;
use tabmill::engine::Budget;
use tabmill::engine::exchange::Inbox;
use tabmill::engine::sort::{Keys, Merge, Sorted, Sorter};

use super::CHUNK;
use super::framing::StageFraming;
use super::order::ShuffleOrder;
use crate::Result;

/// One thread's way into the shuffle.
pub struct ShuffleWriter<'a> {
    order: &'a ShuffleOrder,
    sorter: Sorter,
    tag: Vec<u8>,
}

impl<'a> ShuffleWriter<'a> {
    pub fn new(order: &'a ShuffleOrder, budget: Budget) -> Self {
        Self { order, sorter: Sorter::new(budget), tag: Vec::new() }
    }

    pub fn records(&self) -> u64 {
        self.sorter.records()
    }

    /// Adds a line, with its end, that is framed as the reducer wants it.
    #[inline]
    pub fn add_framed(&mut self, line: Text<'_>, key_len: usize) -> tabmill::Result<()> {
        let sort_key = self.tag(&line[..key_len], None);
        self.sorter.push_tagged(&self.tag, line, sort_key)
    }

    /// Adds a block of whole lines. They go to `partition`, or else where their keys say.
    pub fn add(
        &mut self,
        block: &[u8],
        framing: &StageFraming,
        partition: Option<usize>,
    ) -> Result<()> {
        let keeps_separator = framing.keeps_separator();
        for line in tabmill::split::lines(block) {
            let (key, value) = framing.cut(line);
            let is_framed = keeps_separator && key.len() < line.len();
            let length = if is_framed { line.len() + 1 } else { framing.joined_len(key, value) };
            let sort_key = self.tag(key, partition);
            self.sorter.push_with(sort_key, self.tag.len() + length, |out| {
                self.tag.iter().for_each(|&byte| out.push(byte));
                if is_framed {
                    line.append_to(out);
                    out.push(b'\n');
                } else {
                    framing.join(key, value, out);
                }
            })?;
        }
        Ok(())
    }

    /// Makes the tag for `key`, and returns the length of the sort key.
    #[inline]
    fn tag(&mut self, key: &[u8], partition: Option<usize>) -> usize {
        match self.order.has_tags() {
            true => self.order.write_tag(key, partition, &mut self.tag),
            false => key.len(),
        }
    }

    pub fn finish(self) -> Shuffled<'a> {
        Shuffled { order: self.order, sorted: self.sorter.finish() }
    }
}

/// All the records of one or more threads.
pub struct Shuffled<'a> {
    order: &'a ShuffleOrder,
    pub sorted: Sorted,
}

impl Shuffled<'_> {
    /// A partition as consecutive ranges, or none if it is empty. No key is in two ranges.
    pub fn ranges(&self, partition: usize) -> Result<Vec<Keys>> {
        Ok(self.sorted.ranges(self.order.bounds(partition))?)
    }

    /// The records in a range, for a reducer in this process. The order must be the default.
    pub fn inbox(&self, keys: &Keys, memory: usize) -> Result<Inbox<'_>> {
        Ok(Inbox::new(self.sorted.merge(keys, memory)?, self.order.tag_len(0)))
    }

    /// The lines in a range, in order, as chunks of whole records. No chunk is empty.
    pub fn read(
        &self,
        keys: &Keys,
        memory: usize,
    ) -> impl Iterator<Item = Result<Vec<u8>>> + use<'_> {
        let mut merge = Some(self.sorted.merge(keys, memory));
        std::iter::from_fn(move || {
            let chunk = merge.take()?.and_then(|mut rest| {
                let chunk = self.next_chunk(&mut rest)?;
                merge = Some(Ok(rest));
                Ok(chunk)
            });
            chunk.map(|chunk| (!chunk.is_empty()).then_some(chunk)).map_err(Into::into).transpose()
        })
    }

    fn next_chunk(&self, merge: &mut Merge<'_>) -> tabmill::Result<Vec<u8>> {
        let mut chunk = Vec::with_capacity(CHUNK);
        const ROOM_FOR_LAST_LINE: usize = 4096;
        while let Some(record) = merge.record().filter(|_| chunk.len() < CHUNK - ROOM_FOR_LAST_LINE)
        {
            record.copy_body_to(self.order.tag_len(record.key().len()), &mut chunk);
            merge.advance()?;
        }
        Ok(chunk)
    }

    /// Follows a combiner's output through the keys of `partition`, which it was given.
    pub fn key_check(&self, partition: usize, memory: usize) -> Result<KeyCheck<'_>> {
        let given = self.sorted.merge(&self.order.bounds(partition), memory)?;
        Ok(KeyCheck { order: self.order, partition, given, sort_key: Vec::new() })
    }
}

/// Hadoop neither sorts nor partitions a combiner's output, so that must keep keys and their order.
pub struct KeyCheck<'a> {
    order: &'a ShuffleOrder,
    partition: usize,
    given: Merge<'a>,
    sort_key: Vec<u8>,
}

impl KeyCheck<'_> {
    /// Whether the combiner was given `key`, at or after the last key that was asked about.
    pub fn comes_next(&mut self, key: &[u8]) -> Result<bool> {
        let len = self.order.write_tag(key, Some(self.partition), &mut self.sort_key);
        self.sort_key.extend(&key[..len - self.sort_key.len()]);
        while let Some(record) = self.given.record() {
            if record.key() == self.sort_key {
                return Ok(true);
            }
            self.given.advance()?;
        }
        Ok(false)
    }
}
