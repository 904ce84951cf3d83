//! Decides how each file of a job is shared out among its mappers.

use std::num::NonZeroU64;

use tabmill::engine::Binary;

use super::flow::{OrHalt, Queue, on_threads};
use super::input::{Dealer, InputFile, LOCAL_BLOCK, RecordEnds, Split};
use super::monitor::Precedence;
use super::plan::Plan;
use super::properties as property;
use crate::error::IoContext;
use crate::task::RecordKind;
use crate::{Result, Runnable};

/// The least split of a SequenceFile, to Hadoop.
const SYNC_INTERVAL: u64 = 100 << 10;
/// Enough input to be worth a new process.
const PROCESS_SHARE: u64 = 4 << 20;
/// Enough input to be worth a new call of a task.
pub const CALL_SHARE: u64 = 512 << 10;
/// How many splits a thread should get, for all threads to finish at about the same time.
const TURNS: u64 = 8;

/// How a job's files are cut into splits.
#[derive(Clone, Copy)]
pub struct Cutting<'a> {
    plan: &'a Plan<'a>,
    files: &'a [InputFile],
    threads: usize,
    /// What the mapper reads, if it runs in this process and has said.
    records: Option<&'a RecordKind>,
    /// The stored bytes of the input, divided by the threads.
    fair_share: u64,
    split_size: u64,
    /// Whether a file may be cut at a line end that could turn out to be inside a record.
    takes_chances: bool,
}

/// How one file is shared out.
enum Way<'a> {
    Whole,
    /// Into splits of the job's size, which each find their own lines.
    Bytes,
    /// Into splits of that size, each of the row groups that start in it.
    RowGroups,
    /// Into splits of this many lines.
    Lines(usize),
    /// By one reader, in blocks of whole records.
    Dealt(&'a RecordKind),
}

impl<'a> Cutting<'a> {
    pub fn new(plan: &'a Plan<'a>, files: &'a [InputFile], threads: usize) -> Result<Self> {
        let total: u64 = files.iter().filter_map(InputFile::size).sum();
        let records = match &plan.job.mapper {
            Some(Runnable::Program(mapper)) if plan.maps_in_process() => mapper.records.as_ref(),
            _ => None,
        };
        Ok(Self {
            plan,
            files,
            threads,
            records,
            fair_share: total.div_ceil(threads as u64),
            split_size: split_size(plan, total, threads as u64)?,
            // A stream could not be read again.
            takes_chances: files.iter().all(|file| file.size().is_some()),
        })
    }

    /// The cutting for a second try, after a split has ended inside a record. It never does that.
    pub fn cautious(self) -> Option<Self> {
        self.takes_chances.then_some(Self { takes_chances: false, ..self })
    }

    /// The splits of all files, in order.
    pub fn splits(&self) -> OrHalt<Vec<Split<'a>>> {
        let block_size = self.plan.properties.number(property::BLOCK_SIZE)?;
        let block_size = block_size.map_or(CALL_SHARE, NonZeroU64::get).min(CALL_SHARE) as usize;
        let (mut splits, mut helpers) = (Vec::new(), Vec::new());
        for (file, way) in self.files.iter().zip(self.ways()?) {
            let position = splits.len();
            match way {
                Way::Whole => splits.push(Split::whole(file, position)),
                Way::Bytes => splits.extend(Split::by_size(file, self.split_size, position)),
                Way::RowGroups => {
                    splits.extend(Split::by_row_groups(file, self.split_size, position))
                }
                Way::Lines(count) => splits.extend(Split::by_lines(file, count, position)?),
                Way::Dealt(records) => {
                    let rank = Precedence::of_split(position);
                    let dealer =
                        Dealer::new(file, self.plan.job.encoding, records, block_size, rank);
                    let split = Split::whole(file, position).dealt_by(dealer);
                    helpers.extend(std::iter::repeat_n(split.helper(), self.threads - 1));
                    splits.push(split);
                }
            }
        }
        // Without reducers the order of the blocks matters, and the map phase hands them out itself.
        if self.plan.reducer.is_some() {
            splits.append(&mut helpers);
        }
        Ok(splits)
    }

    /// The way of each file. That of a large one depends on its start, so threads share the work.
    fn ways(&self) -> Result<Vec<Way<'a>>> {
        let large = self.files.iter().filter(|file| self.is_large(file)).count();
        let queue = Queue::new(self.files);
        let choose = || queue.share().map(|(at, file)| (at, self.way(file))).collect::<Vec<_>>();
        let mut ways: Vec<_> =
            on_threads(self.threads.min(large), choose).into_iter().flatten().collect();
        ways.sort_by_key(|&(at, _)| at);
        ways.into_iter().map(|(_, way)| way).collect()
    }

    fn way(&self, file: &InputFile) -> Result<Way<'a>> {
        if self.plan.job.whole_files || self.records.is_some_and(RecordKind::needs_whole_files) {
            return Ok(Way::Whole);
        }
        if let Some(count) = self.plan.format.lines_per_split {
            return Ok(Way::Lines(count));
        }
        if !self.can_cut(file) || self.records.is_some() && file.is_named_parquet() {
            return self.uncut(file);
        }
        if !self.is_large(file) {
            return Ok(Way::Whole);
        }
        if !self.plan.maps_in_process() {
            // Opening it pins the version that the cuts are made for.
            return file.open().map(|_| Way::Bytes).cannot("read", &file.name);
        }
        let records = self.records.unwrap_or(&RecordKind::Lines);
        let Some(ends) = RecordEnds::of_cut_file(file, records, self.plan.job.encoding)? else {
            return self.uncut(file);
        };
        if self.records.is_none() {
            return Ok(if self.takes_chances { Way::Bytes } else { Way::Whole });
        }
        // Part files stay those of Hadoop's splits for as long as that works.
        let is_bad_chance = ends.has_quoted_line_ends() && !writes_splits_to_parts(self.plan);
        Ok(match ends.has_quoting() && (!self.takes_chances || is_bad_chance) {
            false => Way::Bytes,
            true if self.threads > 1 => Way::Dealt(records),
            true => Way::Whole,
        })
    }

    /// A mapper in this process has the blocks of bzip2 decoded for it instead, on all threads.
    fn can_cut(&self, file: &InputFile) -> bool {
        file.is_seekable() || file.is_bzip2() && !self.plan.maps_in_process()
    }

    fn is_large(&self, file: &InputFile) -> bool {
        self.can_cut(file) && file.size().is_some_and(|size| Split::is_cut(size, self.split_size))
    }

    /// The way of a file that has to be read from its start. Dealing costs a copy, so it is for
    /// those that would leave threads idle.
    fn uncut(&self, file: &InputFile) -> Result<Way<'a>> {
        let is_worth = |size| {
            Split::is_cut(size, self.fair_share)
                && size > self.split_size.min(CALL_SHARE) / Binary::USUAL_COMPRESSION
        };
        let has_row_groups = file.can_read_columns()
            && self.plan.maps_in_process()
            && (self.is_large(file) || file.size().is_some_and(is_worth))
            && file.signature().cannot("read", &file.name)? == Some(Binary::Parquet);
        Ok(match self.records {
            _ if has_row_groups => Way::RowGroups,
            Some(records) if self.threads > 1 && file.size().is_none_or(is_worth) => {
                Way::Dealt(records)
            }
            _ => Way::Whole,
        })
    }
}

fn writes_splits_to_parts(plan: &Plan<'_>) -> bool {
    plan.reducer.is_none() && plan.job.output.is_some()
}

/// Where splits become part files, they are Hadoop's. Elsewhere they keep all cores busy.
fn split_size(plan: &Plan<'_>, total: u64, threads: u64) -> Result<u64> {
    let setting = |name| plan.properties.number(name).map(|size| size.map(NonZeroU64::get));
    let fair = total.div_ceil(threads);
    let size = match (setting(property::BLOCK_SIZE)?, setting(property::MAPS)?) {
        (None, None) if !writes_splits_to_parts(plan) => match plan.maps_in_process() {
            true => (fair / TURNS).clamp(CALL_SHARE, PROCESS_SHARE),
            false => fair.div_ceil(fair.div_ceil(LOCAL_BLOCK).max(1)).max(PROCESS_SHARE),
        },
        (block, maps) => (total / maps.unwrap_or(1)).min(block.unwrap_or(LOCAL_BLOCK)),
    };
    let least = if plan.format.reads_sequence_files() { SYNC_INTERVAL } else { 1 };
    Ok(size.max(plan.properties.number(property::MIN_SPLIT)?.unwrap_or(0)).max(least))
}
