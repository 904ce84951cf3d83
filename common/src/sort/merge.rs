//! Merges runs, one range of keys at a time. Ranges can be merged on different threads.

use std::hint::select_unpredictable;
use std::io;

use super::on_disk;
use super::record::{Prefix, Record};
use super::run::{Cursor, Keys, Run};
use crate::Result;

const MARKS_PER_SAMPLE: usize = 16;
const LEAST_SCANS_PER_RANGE: u64 = 8;
const SMALLEST_RANGE: u64 = 512 << 10;

/// The bounds of the buffer for one run on disk.
const SMALLEST_BUFFER: usize = 4 << 10;
const LARGEST_BUFFER: usize = 128 << 10;

/// Cuts `keys` into consecutive ranges that each hold about the same share of the runs.
pub fn divide(runs: &[Run], keys: Keys) -> Vec<Keys> {
    let mut samples = Vec::new();
    for (number, run) in runs.iter().enumerate() {
        // Staggered, or else runs that are alike would all offer the same keys.
        let marks = run.index.marks_in(&keys).iter().skip(number % MARKS_PER_SAMPLE);
        let weight = run.index.spacing * MARKS_PER_SAMPLE as u64;
        samples.extend(marks.step_by(MARKS_PER_SAMPLE).map(|mark| (&*mark.key, weight)));
    }
    samples.sort_unstable();

    // Finding a range costs a scan from a mark in every run, so ranges must be well above that.
    let scan: u64 = runs.iter().map(|run| run.index.spacing).sum();
    let target = (LEAST_SCANS_PER_RANGE * scan).max(SMALLEST_RANGE);
    let (mut ranges, mut rest, mut size) = (Vec::new(), keys, 0);
    for (key, weight) in samples {
        if size >= target && *key > *rest.from {
            let from = std::mem::replace(&mut rest.from, key.to_vec());
            let to = Some(key.to_vec());
            ranges.push(Keys { from, to });
            size = 0;
        }
        size += weight;
    }
    ranges.push(rest);
    ranges
}

/// The records of several runs within a range of keys, in order: a tree of losers.
///
/// Each run keeps its own order, and of equal keys those of an earlier run come first.
pub struct Merge<'a> {
    cursors: Vec<Cursor<'a>>,
    /// The overall winner, then the loser of each match. Node `n` is played by the winners of
    /// nodes `2n` and `2n + 1`, where the nodes past the end stand for the cursors.
    tree: Vec<Player>,
    /// The bytes that all keys in the range share, which prefixes leave out.
    depth: usize,
}

#[derive(Clone, Copy)]
struct Player {
    prefix: Prefix,
    cursor: usize,
}

impl Default for Merge<'_> {
    fn default() -> Self {
        Self::of_cursors(Vec::new(), 0)
    }
}

impl<'a> Merge<'a> {
    /// Runs on disk share `memory` bytes of buffers.
    pub(super) fn new(runs: &'a [Run], keys: &Keys, memory: usize) -> io::Result<Self> {
        let buffer = (memory / runs.len().max(1)).clamp(SMALLEST_BUFFER, LARGEST_BUFFER);
        // Few different sizes let the allocator reuse its pages.
        let buffer = 1 << buffer.ilog2();
        let mut cursors = Vec::new();
        for run in runs {
            let cursor = run.cursor(keys, buffer)?;
            cursors.extend(cursor.record().is_some().then_some(cursor));
        }
        Ok(Self::of_cursors(cursors, keys.depth()))
    }

    fn of_cursors(cursors: Vec<Cursor<'a>>, depth: usize) -> Self {
        let nobody = Player { prefix: Prefix::END, cursor: 0 };
        let mut merge = Self { tree: vec![nobody; cursors.len().max(1)], cursors, depth };
        if !merge.cursors.is_empty() {
            merge.tree[0] = merge.play(1);
        }
        merge
    }

    /// Lets go of the runs that have ended, and adds these, each the bytes of its records.
    pub(crate) fn add_runs(&mut self, runs: Vec<Vec<u8>>) {
        let mut cursors = std::mem::take(&mut self.cursors);
        cursors.retain(|cursor| cursor.record().is_some());
        cursors.extend(runs.into_iter().map(Cursor::of_records));
        *self = Self::of_cursors(cursors, self.depth);
    }

    /// The size of the runs that have not ended.
    pub(crate) fn bytes_held(&self) -> usize {
        let unfinished = self.cursors.iter().filter(|cursor| cursor.record().is_some());
        unfinished.map(Cursor::bytes_held).sum()
    }

    /// Whether no run was added after the one whose record is at hand.
    #[inline]
    pub(crate) fn is_at_last_run(&self) -> bool {
        self.tree[0].cursor + 1 >= self.cursors.len()
    }

    /// The record at hand, unless none is left.
    #[inline]
    pub fn record(&self) -> Option<Record<'_>> {
        self.cursors.get(self.tree[0].cursor)?.record()
    }

    /// Moves past the record at hand.
    #[inline]
    pub fn advance(&mut self) -> Result<()> {
        self.step().map_err(on_disk)
    }

    #[inline]
    pub(super) fn step(&mut self) -> io::Result<()> {
        let winner = self.tree[0];
        let prefix = match self.cursors[winner.cursor].step()? {
            Some((last, next)) => {
                let prefix = next.prefix(self.depth);
                if prefix == winner.prefix && (!prefix.is_cut() || last.key() == next.key()) {
                    return Ok(()); // The same key would only win again.
                }
                prefix
            }
            None => self.player(winner.cursor).prefix,
        };
        self.replay(Player { prefix, ..winner });
        Ok(())
    }

    /// Plays the matches from a cursor that has moved up to the final.
    #[inline]
    fn replay(&mut self, mut winner: Player) {
        let mut node = (winner.cursor + self.cursors.len()) / 2;
        while node > 0 {
            let rival = self.tree[node];
            (winner, self.tree[node]) = self.contest(winner, rival);
            node /= 2;
        }
        self.tree[0] = winner;
    }

    /// Plays every match up to `node`, and returns the winner.
    fn play(&mut self, node: usize) -> Player {
        if let Some(cursor) = node.checked_sub(self.cursors.len()) {
            return self.player(cursor);
        }
        let (a, b) = (self.play(2 * node), self.play(2 * node + 1));
        let (winner, loser) = self.contest(a, b);
        self.tree[node] = loser;
        winner
    }

    fn player(&self, cursor: usize) -> Player {
        let record = self.cursors[cursor].record();
        let prefix = record.map_or(Prefix::END, |record| record.prefix(self.depth));
        Player { prefix, cursor }
    }

    /// The winner and the loser. Who wins is a toss-up, so a branch would mostly be mispredicted.
    #[inline(always)]
    fn contest(&self, a: Player, b: Player) -> (Player, Player) {
        if (a.prefix == b.prefix) & a.prefix.is_cut() {
            let key = |player: Player| self.cursors[player.cursor].record().map(Record::key);
            return if (key(b), b.cursor) < (key(a), a.cursor) { (b, a) } else { (a, b) };
        }
        let rank = |player: Player| u128::from(player.prefix.0) << 64 | player.cursor as u128;
        let b_wins = rank(b) < rank(a);
        let pick = |x: Player, y: Player| Player {
            prefix: Prefix(select_unpredictable(b_wins, x.prefix.0, y.prefix.0)),
            cursor: select_unpredictable(b_wins, x.cursor, y.cursor),
        };
        (pick(b, a), pick(a, b))
    }
}
