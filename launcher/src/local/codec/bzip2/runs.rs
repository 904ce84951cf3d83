//! A block's text, in which four equal bytes are followed by the count of any more.

use std::io::{self, Read};
use std::ops::Range;

use super::damaged;

const RUN: usize = 4;

/// Spells the runs out as it is read, since they can make a block fifty times as long.
#[derive(Default)]
pub struct RunExpander {
    counted: Vec<u8>,
    /// What comes next: these bytes, so many more of their last, and the bytes from `rest` on.
    plain: Range<usize>,
    repeats: usize,
    rest: usize,
    checksum: crc32fast::Hasher,
    stated: u32,
}

impl RunExpander {
    /// Starts on a block that has this checksum, and lends the room for its text.
    pub fn restart(&mut self, stated: u32) -> &mut Vec<u8> {
        *self = Self { counted: std::mem::take(&mut self.counted), stated, ..Self::default() };
        self.counted.clear();
        &mut self.counted
    }

    /// bzip2's checksum is the usual one with the order of all bits reversed.
    fn add_to_checksum(&mut self, text: &[u8]) {
        let mut reversed = [0; 2048];
        for chunk in text.chunks(reversed.len()) {
            reversed.iter_mut().zip(chunk).for_each(|(to, byte)| *to = byte.reverse_bits());
            self.checksum.update(&reversed[..chunk.len()]);
        }
    }

    fn is_used_up(&self) -> bool {
        self.plain.is_empty() && self.repeats == 0 && self.rest >= self.counted.len()
    }
}

impl Read for RunExpander {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() && !self.is_used_up() {
            if self.plain.is_empty() && self.repeats == 0 {
                let end = self.rest + through_first_run(&self.counted[self.rest..]);
                self.repeats = self.counted.get(end).map_or(0, |&count| count.into());
                (self.plain, self.rest) = (self.rest..end, end + 1);
            }
            let room = &mut buffer[filled..];
            let copied = self.plain.len().min(room.len());
            room[..copied].copy_from_slice(&self.counted[self.plain.start..][..copied]);
            let repeated = self.repeats.min(room.len() - copied);
            room[copied..][..repeated].fill(self.counted[self.plain.end - 1]);
            self.plain.start += copied;
            self.repeats -= repeated;
            filled += copied + repeated;
        }
        self.add_to_checksum(&buffer[..filled]);
        if self.is_used_up() && self.checksum.clone().finalize().reverse_bits() != self.stated {
            return Err(damaged("a block's checksum does not fit"));
        }
        Ok(filled)
    }
}

/// The length of `bytes` up to the end of their first run, or all of it.
fn through_first_run(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let mut start = 0;
    while let Some(window) = bytes[start..].first_chunk::<{ 8 + RUN - 1 }>() {
        let word = |at: usize| u64::from_le_bytes(std::array::from_fn(|byte| window[at + byte]));
        // A byte of this is zero where a run starts.
        let changes = (1..RUN).fold(0, |changes, at| changes | (word(0) ^ word(at)));
        match changes.wrapping_sub(ONES) & !changes & (ONES << 7) {
            0 => start += 8,
            zeros => return start + zeros.trailing_zeros() as usize / 8 + RUN,
        }
    }
    let run = bytes[start..].windows(RUN).position(|run| run.iter().all(|&byte| byte == run[0]));
    run.map_or(bytes.len(), |run| start + run + RUN)
}
