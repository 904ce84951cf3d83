//! A mapper's side of the packed exchange: partitions and sorts its records, and sends them in blocks.

use std::io::Write;

use super::block::{self, PackedBlock};
use crate::budget::Budget;
use crate::input::RecordBuffer;
use crate::sort::{Keys, Sorter};
use crate::streaming::{KeyCut, partition};
use crate::text::padded;
use crate::{Error, Result, Text, split};

/// What the exchange takes in a task, beside the task's own memory. With the default of that, it
/// fits in what the JVM leaves of a default container.
const MEMORY: usize = 48 << 20;

/// In a reducer: for one block of each mapper.
const HELD_BLOCKS: usize = MEMORY / 3 * 2;

/// In a mapper: for reading back what the sort has spilled.
const MERGE_BUFFERS: usize = MEMORY / 8;

pub struct BlockSorter {
    sorter: Sorter,
    partitions: usize,
    tag: Vec<u8>,
    /// How to find the key in a line that was not written as a pair.
    cut: KeyCut,
    unfinished: RecordBuffer,
}

impl BlockSorter {
    pub fn new(partitions: usize, cut: KeyCut) -> Self {
        let (sorter, unfinished) = (Sorter::new(Budget::new(MEMORY)), RecordBuffer::for_lines());
        Self { sorter, partitions, tag: Vec::new(), cut, unfinished }
    }

    /// Adds a key, TAB, a value and LF.
    #[inline]
    pub fn add_pair(&mut self, line: Text<'_>, key_len: usize) -> Result<()> {
        if self.partitions > 1 {
            let partition = partition::of_key(&line[..key_len], self.partitions);
            self.tag.clear();
            self.tag.extend(partition::label(partition, self.partitions));
        }
        self.sorter.push_tagged(&self.tag, line, self.tag.len() + key_len)
    }

    /// Adds text as Hadoop would read it. Its last line may go on in the next call.
    pub fn add_text(&mut self, mut text: &[u8]) -> Result<()> {
        let mut buffer = std::mem::replace(&mut self.unfinished, RecordBuffer::for_lines());
        while !text.is_empty() {
            self.add_lines(buffer.next_lines(&mut text)?)?;
        }
        self.unfinished = buffer;
        Ok(())
    }

    /// Adds a last line that has no end.
    pub fn end_text(&mut self) -> Result<()> {
        let mut buffer = std::mem::replace(&mut self.unfinished, RecordBuffer::for_lines());
        self.add_lines(buffer.last_line())
    }

    fn add_lines(&mut self, lines: &[u8]) -> Result<()> {
        let mut pair = Vec::new();
        for line in split::lines(lines) {
            let key_end = self.cut.key_end(line);
            pair.clear();
            line.append_to(&mut pair);
            pair.extend(if key_end.is_some() { "\n" } else { "\t\n" }.bytes());
            self.add_pair(padded(&mut pair), key_end.unwrap_or(line.len()))?;
        }
        Ok(())
    }

    /// Writes the blocks of one of so many `mappers`. Returns how many records Hadoop is spared.
    ///
    /// A reducer holds a block from every mapper, so their number sets the size. A record that is
    /// larger travels alone, and so is held only when it is due.
    pub fn finish(self, mappers: usize, out: &mut impl Write) -> Result<u64> {
        let size = (HELD_BLOCKS / mappers.max(1)).min(block::LARGEST);
        let (sorted, tag_len) = (self.sorter.finish(), partition::label_len(self.partitions));
        let (mut block, mut spared, mut tag) = (PackedBlock::default(), 0, Vec::new());
        let mut send = |block: &mut PackedBlock| {
            if block.count == 0 {
                return Ok(());
            }
            spared += u64::from(block.count - 1);
            block.send(out).map_err(Error::writing)
        };
        for keys in sorted.ranges(Keys::default())? {
            let mut merge = sorted.merge(&keys, MERGE_BUFFERS)?;
            while let Some(record) = merge.record() {
                let own_tag = &record.key()[..tag_len];
                if block.records.len() + record.body().len() > size || !own_tag.iter().eq(&tag) {
                    send(&mut block)?;
                    own_tag.clone_into(&mut tag);
                }
                block.push(record, tag_len);
                merge.advance()?;
            }
        }
        send(&mut block)?;
        out.flush().map_err(Error::writing)?;
        Ok(spared)
    }
}
