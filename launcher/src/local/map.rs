//! The map phase: hands out splits, and sends what mappers write to the shuffle or the output.

use std::cmp::Reverse;
use std::num::NonZeroU64;

use super::Execution;
use super::flow::{Flow, InOrder, Queue, Sink, drain, on_threads};
use super::framing::in_whole_lines;
use super::input::{Cutting, InputFile, Split};
use super::monitor::{MAP_OUTPUT_RECORDS, Rank};
use super::output::Staging;
use super::plan::{Plan, Stage};
use super::properties as property;
use super::shuffle::{Sorted, Sorter};
use super::task::Attempt;
use crate::Result;

/// The size of a block of a local file, to Hadoop.
const BLOCK: u64 = 32 << 20;
/// Enough input to be worth a new process, or a new call of a task.
const SHARE: u64 = 4 << 20;

/// How a job's files are best cut.
pub fn cutting(plan: &Plan<'_>, files: &[InputFile], threads: usize) -> Result<Cutting> {
    let in_process = plan.maps_in_process();
    // A stream could not be read again if a cut turned out to be within a record.
    if plan.job.whole_files || in_process && files.iter().any(|file| file.size.is_none()) {
        return Ok(Cutting::Never);
    }
    if let Some(count) = plan.format.lines_per_split {
        return Ok(Cutting::Lines(count));
    }
    let setting = |name| Ok(plan.properties.number(name)?.map(NonZeroU64::get));
    let (block, maps): (Result<_>, Result<_>) =
        (setting(property::BLOCK_SIZE), setting(property::MAPS));
    let total: u64 = files.iter().filter_map(|file| file.size).sum();
    let fair = total.div_ceil(threads as u64);
    let size = match (block?, maps?) {
        // Where splits become part files, they are Hadoop's. Elsewhere they keep all cores busy.
        (None, None) if plan.reducer.is_some() || plan.job.output.is_none() => match in_process {
            true => (fair / 8).clamp(SHARE / 8, SHARE),
            false => fair.div_ceil(fair.div_ceil(BLOCK).max(1)).max(SHARE),
        },
        (block, maps) => (total / maps.unwrap_or(1)).min(block.unwrap_or(BLOCK)),
    };
    let size = size.max(plan.properties.number(property::MIN_SPLIT)?.unwrap_or(0)).max(1);
    Ok(if in_process { Cutting::Text(size) } else { Cutting::Bytes(size) })
}

impl<'a> Execution<'a> {
    /// Maps into the shuffle.
    pub fn map_and_sort(&'a self, splits: &'a [Split<'a>]) -> Flow<Sorted<'a>> {
        let plan = self.plan;
        let threads = self.threads.min(splits.len()).max(1);
        // The rest is for buffers, and for the tables of mappers in this process.
        let memory = self.memory / if plan.maps_in_process() { 4 } else { 2 };
        let sorters = threads * (1 + usize::from(plan.combiner.is_some()));
        let sorter = || Sorter::new(&plan.order, memory / sorters);

        let tasks = match plan.maps_in_process() {
            true => vec![None; threads.min(splits.len())],
            false => largest_first(splits).into_iter().map(Some).collect(),
        };
        let (tasks, shared) = (Queue::new(&tasks), Queue::new(splits));
        let work = || {
            let mut kept = sorter();
            for (number, &split) in tasks.share() {
                let mapper = self.attempt(&plan.mapper, number, split);
                let map = |sink: Sink<'_>| match split {
                    Some(split) => mapper.map([split].into_iter(), sink),
                    None => mapper.map(shared.share().map(|(_, split)| split), sink),
                };
                let Some(combiner) = &plan.combiner else {
                    self.monitor
                        .count(MAP_OUTPUT_RECORDS, sort(&plan.mapper, &mut kept, None, map)?);
                    continue;
                };
                let mut raw = sorter();
                self.monitor.count(MAP_OUTPUT_RECORDS, sort(&plan.mapper, &mut raw, None, map)?);
                self.combine(self.attempt(combiner, number, split), &raw.finish(), &mut kept)?;
            }
            Ok(kept.finish())
        };
        let mut all = sorter().finish();
        for sorted in on_threads(threads, || self.monitor.record(Rank::URGENT, work())) {
            all.absorb(sorted?);
        }
        Ok(all)
    }

    /// Runs the combiner on each partition of one map task's output.
    fn combine(&self, combiner: Attempt<'_>, raw: &Sorted<'_>, kept: &mut Sorter<'_>) -> Flow {
        for partition in 0..self.plan.order.partitions {
            let ranges = raw.ranges(partition)?;
            if !ranges.is_empty() {
                let chunks = ranges.iter().flat_map(|keys| raw.read(keys, self.buffer_memory()));
                let mut lines = chunks.map(|chunk| Ok(chunk?));
                sort(combiner.stage, kept, Some(partition), |sink| {
                    combiner.reduce(&mut lines, sink)
                })?;
            }
        }
        Ok(())
    }

    /// Maps each split to a part file.
    pub fn map_to_parts(&self, splits: &[Split<'_>], staging: &Staging<'_>) -> Flow {
        let tasks = largest_first(splits);
        let queue = Queue::new(&tasks);
        let map = |(number, &split): (usize, &&Split<'_>)| {
            self.monitor.check(split.rank)?;
            let written = self.write_part(staging, number, |part| {
                self.map_only(number, std::slice::from_ref(split), part)
            });
            self.monitor.record(Rank::URGENT, written)
        };
        // A thread goes on after a failure, as an earlier split may hold its true cause.
        let work = || queue.share().map(map).filter_map(Result::err).last();
        let halts = on_threads(self.threads.min(splits.len()), work);
        halts.into_iter().flatten().next().map_or(Ok(()), Err)
    }

    /// Maps to `out`, in input order.
    pub fn map_to_stream(&self, splits: &[Split<'_>], out: Sink<'_>) -> Flow {
        // In this process, one call of the task can take many small files.
        let mut size = 0;
        let together = |last: &Split<'_>, next: &Split<'_>| {
            size += last.size();
            let joined = self.plan.maps_in_process() && size < SHARE / 8 && next.is_whole_file();
            size *= u64::from(joined);
            joined
        };
        let tasks: Vec<_> = splits.chunk_by(together).enumerate().collect();
        if self.threads == 1 || tasks.len() == 1 {
            return tasks
                .iter()
                .try_for_each(|&(number, splits)| self.map_only(number, splits, out));
        }
        let pool = InOrder { threads: self.threads, memory: self.memory / 4 };
        pool.run(
            &tasks,
            |&(number, splits), send| {
                self.map_only(number, splits, &mut |bytes| send(bytes.to_vec()))
            },
            |chunks| self.monitor.record(Rank::URGENT, drain(chunks, out)),
        )
    }

    fn map_only(&self, number: usize, splits: &[Split<'_>], out: Sink<'_>) -> Flow {
        let stage = &self.plan.mapper;
        let mapper = self.attempt(stage, number, splits.first().filter(|_| splits.len() == 1));
        self.count_lines(MAP_OUTPUT_RECORDS, out, |out| {
            stage.framing.apply(out, |sink| mapper.map(splits.iter(), sink))
        })
    }
}

/// Sorts what a task writes, and returns how many records that was.
fn sort(
    stage: &Stage<'_>,
    sorter: &mut Sorter<'_>,
    partition: Option<usize>,
    run: impl FnOnce(Sink<'_>) -> Flow,
) -> Flow<u64> {
    let before = sorter.tally.records;
    in_whole_lines(&mut |block| Ok(sorter.add(block, &stage.framing, partition)?), run)?;
    Ok(sorter.tally.records - before)
}

/// The order in which Hadoop numbers map tasks.
fn largest_first<'a>(splits: &'a [Split<'a>]) -> Vec<&'a Split<'a>> {
    let mut tasks: Vec<_> = splits.iter().collect();
    tasks.sort_by_key(|split| Reverse(split.size()));
    tasks
}
