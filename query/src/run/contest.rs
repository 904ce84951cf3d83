//! The rows that come first in each group, as far as one mapper has seen.

use std::collections::BinaryHeap;

use smallvec::SmallVec;
use tabmill::engine::{self, framed, prefetch};
use tabmill::{Error, Key, Partials, Result, Text};

use super::records::Writer;
use crate::expr::Frame;
use crate::step::Contest;
use crate::value::record::{Direction, damaged};
use crate::value::{Vector, rows_where};

/// A partial is one of these, the contest's number, a colon and a record. A stored one then has a
/// checksum. Statistics start otherwise.
const MARK: &[u8] = b"\\R";
const STORED_MARK: &[u8] = b"\\C";
const CHECKSUM_DIGITS: usize = 8;

/// A record after its score, which settles most comparisons without a look at the record.
type Contender = (u64, SmallVec<u8, 16>);

/// The bytes that a contender takes, with those that its heap has grown by to spare.
fn bytes_of((_, record): &Contender) -> usize {
    2 * size_of::<Contender>() + if record.spilled() { record.len() } else { 0 }
}

pub struct Leaders<'s> {
    contest: &'s Contest,
    /// By group: the best so far, with the worst of them on top.
    kept: Vec<BinaryHeap<Contender>>,
    /// By group: a row with a higher score has no chance, and so needs no record.
    bars: Vec<u64>,
    entry_bytes: usize,
    record: Vec<u8>,
}

impl<'s> Leaders<'s> {
    pub fn new(contest: &'s Contest) -> Self {
        Self { contest, kept: Vec::new(), bars: Vec::new(), entry_bytes: 0, record: Vec::new() }
    }

    pub fn grow(&mut self, groups: usize) {
        self.kept.resize_with(groups, BinaryHeap::new);
        self.bars.resize(groups, u64::MAX);
    }

    pub fn bytes(&self) -> usize {
        self.kept.capacity() * (size_of::<BinaryHeap<Contender>>() + size_of::<u64>())
            + self.entry_bytes
    }

    pub fn add_all(&mut self, frame: &Frame<'_, '_>, groups: &[u32]) {
        let Contest { when, record: layout, most } = self.contest;
        let scores = layout.first().map_or_else(
            || vec![0; groups.len()],
            |slot| scores(frame.value(slot.value), slot.direction),
        );
        // In passes of their own, so that the waits for memory overlap.
        let truths = when.map(|when| &frame.value(when).numbers().plain.units[..]);
        let bars: Vec<_> = groups.iter().map(|&group| self.bars[group as usize]).collect();
        let hopeful = rows_where(groups.len(), |row| {
            (scores[row] <= bars[row]) & truths.is_none_or(|it| it[row] != 0)
        });
        let heaps = || hopeful.iter().map(|&row| &self.kept[groups[row as usize] as usize]);
        heaps().for_each(|heap| prefetch(heap));
        heaps().for_each(|heap| prefetch(heap.as_slice().as_ptr()));
        let writer = Writer::new(layout, frame);
        for row in hopeful.into_iter().map(|row| row as usize) {
            let (group, record) = (groups[row] as usize, &mut self.record);
            let kept = &mut self.kept[group];
            record.clear();
            writer.write(row, record);
            let contender = (scores[row], SmallVec::from(&record[..]));
            if kept.len() as u64 == *most {
                let Some(mut worst) = kept.peek_mut().filter(|worst| contender < **worst) else {
                    continue;
                };
                self.entry_bytes = self.entry_bytes + bytes_of(&contender) - bytes_of(&worst);
                *worst = contender;
            } else {
                if kept.is_empty() {
                    kept.reserve_exact(*most.min(&2) as usize);
                }
                self.entry_bytes += bytes_of(&contender);
                kept.push(contender);
            }
            if let Some(&(score, _)) = kept.peek().filter(|_| kept.len() as u64 == *most) {
                self.bars[group] = score;
            }
        }
    }

    pub fn write(
        &mut self,
        number: usize,
        group: usize,
        partials: &mut Partials<'_, '_>,
    ) -> Result<()> {
        std::mem::take(&mut self.kept[group]).into_iter().try_for_each(|(_, record)| {
            start_partial(MARK, number, &record, &mut self.record);
            partials.write(framed(engine::padded(&mut self.record)))
        })
    }
}

/// For each value, a number that is never lower than that of a value which comes before it.
fn scores(values: &Vector<'_>, direction: Direction) -> Vec<u64> {
    let directed = |score: Option<u64>| match score {
        Some(score) if direction.descending => !score,
        Some(score) => score,
        None if direction.nulls_first => 0,
        None => u64::MAX,
    };
    match values {
        Vector::Numbers(numbers) => {
            // A negative float has all its bits turned, and any other only its sign.
            let bits = |float: f64| {
                float.to_bits() ^ ((float.to_bits().cast_signed() >> 63).cast_unsigned() | 1 << 63)
            };
            match numbers.plain_floats() {
                Some(floats) => floats.map(|float| directed(Some(bits(float)))).collect(),
                // Adding zero takes the sign off a zero.
                None => (0..numbers.len())
                    .map(|row| directed(numbers.nearest_float(row).map(|it| bits(it + 0.0))))
                    .collect(),
            }
        }
        Vector::Strings(strings) => {
            let start = |text| (engine::head(text) as u64).swap_bytes();
            (0..strings.texts().iter().len())
                .map(|row| directed(strings.get(row).map(start)))
                .collect()
        }
    }
}

fn start_partial(mark: &[u8], contest: usize, record: &[u8], partial: &mut Vec<u8>) {
    partial.clear();
    partial.extend(mark);
    match contest {
        0 => {}
        _ => partial.extend(contest.to_string().bytes()),
    }
    partial.push(b':');
    partial.extend(record);
}

fn checksum(key: Key<'_>, partial: &[u8]) -> String {
    format!("{:0CHECKSUM_DIGITS$x}", crc32fast::hash(&[&key[..], b"\t", partial].concat()))
}

/// The partial that stores a contest's winner.
pub fn stored(key: Key<'_>, contest: usize, record: &[u8]) -> Vec<u8> {
    let mut partial = Vec::new();
    start_partial(STORED_MARK, contest, record, &mut partial);
    partial.extend(checksum(key, &partial).bytes());
    partial
}

/// The contest and the record, if `value` is a contest's partial.
#[inline]
pub fn read<'v>(key: Key<'_>, mut value: Text<'v>) -> Result<Option<(usize, Text<'v>)>> {
    if value.starts_with(STORED_MARK) {
        let end = value.len().saturating_sub(CHECKSUM_DIGITS);
        if checksum(key, &value[..end]).as_bytes() != &value[end..] {
            return Err(Error::new("a stored partial is damaged: its checksum does not fit"));
        }
        value = value.slice(0..end);
    } else if !value.starts_with(MARK) {
        return Ok(None);
    }
    let colon = value.iter().position(|&byte| byte == b':').ok_or_else(damaged)?;
    let contest = if colon == MARK.len() { 0 } else { value.slice(MARK.len()..colon).parse()? };
    Ok(Some((contest, value.slice(colon + 1..value.len()))))
}
