//! The map phase of a job with reducers: hands out splits, and sorts what mappers write.

use super::Execution;
use super::flow::{Flow, Queue, Sink, on_threads};
use super::framing::in_whole_lines;
use super::input::{Split, largest_first};
use super::monitor::{MAP_OUTPUT_RECORDS, Rank};
use super::plan::Stage;
use super::shuffle::{Sorted, Sorter};
use super::task::Attempt;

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
