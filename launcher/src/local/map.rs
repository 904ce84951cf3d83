//! The map phase of a job with reducers: hands out splits, and sorts what mappers write.

use std::cell::RefCell;

use tabmill::engine::exchange::Outbox;
use tabmill::engine::streaming::counter::MAP_OUTPUT_RECORDS;
use tabmill::{Text, split};

use super::Execution;
use super::flow::{ByteSink, OrHalt, Queue, on_threads};
use super::framing::in_whole_lines;
use super::input::{Split, largest_first};
use super::monitor::Precedence;
use super::shuffle::{ShuffleWriter, Shuffled};
use super::task::Attempt;
use super::worker::Worker;
use crate::Error;

impl<'a> Execution<'a> {
    /// Maps into the shuffle.
    pub fn map_and_sort(&'a self, splits: &'a [Split<'a>]) -> OrHalt<Shuffled<'a>> {
        let plan = self.plan;
        let threads = self.threads.min(splits.len()).max(1);
        // A combiner reads from one sorter and writes to another.
        let sorters_per_thread = if plan.combiner.is_some() { 2 } else { 1 };
        let shuffle = || {
            ShuffleWriter::new(&plan.order, self.memory.for_sorting(threads * sorters_per_thread))
        };

        // A mapper in this process takes one split after another, and so keeps its tables.
        let tasks = match plan.maps_in_process() {
            true => vec![None; threads],
            false => largest_first(splits).into_iter().map(Some).collect(),
        };
        let (tasks, shared) = (Queue::new(&tasks), Queue::new(splits));
        let work = || {
            let mut kept = shuffle();
            for (number, &split) in tasks.share() {
                let mapper = self.attempt(&plan.mapper, number, split);
                let Some(combiner) = &plan.combiner else {
                    self.map_into(mapper, &shared, &mut kept)?;
                    continue;
                };
                let mut raw = shuffle();
                self.map_into(mapper, &shared, &mut raw)?;
                self.combine(self.attempt(combiner, number, split), &raw.finish(), &mut kept)?;
            }
            Ok(kept.finish())
        };
        let mut all = shuffle().finish();
        for shuffled in on_threads(threads, || self.monitor.record(Precedence::URGENT, work())) {
            all.sorted.absorb(shuffled?.sorted);
        }
        Ok(all)
    }

    /// Runs a mapper on its own split, or else on as many of the `shared` ones as it gets.
    fn map_into(
        &self,
        mapper: Attempt<'_>,
        shared: &Queue<'_, Split<'_>>,
        shuffle: &mut ShuffleWriter<'_>,
    ) -> OrHalt {
        let (framing, before) = (&mapper.stage.framing, shuffle.records());
        let shuffle = RefCell::new(shuffle);
        let map = |sink: ByteSink<'_>| match (&mapper.stage.worker, mapper.split) {
            (Worker::InProcess { .. }, None) => {
                let send =
                    &mut |line: Text<'_>, key_len| shuffle.borrow_mut().add_framed(line, key_len);
                let outbox = Outbox { send, packed: self.plan.exchanges_packed() };
                let encoding = self.plan.job.encoding;
                let pieces =
                    shared.share().flat_map(|(_, split)| split.pieces(self.monitor, encoding));
                mapper.map_pieces(pieces, sink, framing.keeps_separator().then_some(outbox))
            }
            (_, split) => mapper.map(split.into_iter(), sink),
        };
        in_whole_lines(&mut |block| Ok(shuffle.borrow_mut().add(block, framing, None)?), map)?;
        self.monitor.count(MAP_OUTPUT_RECORDS, shuffle.borrow().records() - before);
        Ok(())
    }

    /// Runs the combiner on each partition of one map task's output.
    fn combine(
        &self,
        combiner: Attempt<'_>,
        raw: &Shuffled<'_>,
        kept: &mut ShuffleWriter<'_>,
    ) -> OrHalt {
        let (framing, buffers) = (&combiner.stage.framing, self.memory.for_merging());
        for partition in 0..self.plan.order.partitions {
            let ranges = raw.ranges(partition)?;
            if ranges.is_empty() {
                continue;
            }
            let mut check = raw.key_check(partition, buffers)?;
            let mut keep = |block: &[u8]| {
                for line in split::lines(block) {
                    let key = line.slice(0..framing.cut(line).0.len());
                    if !check.comes_next(&key)? {
                        return Err(changed_key(combiner, key).into());
                    }
                }
                Ok(kept.add(block, framing, Some(partition))?)
            };
            let chunks = ranges.iter().flat_map(|keys| raw.read(keys, buffers));
            let mut lines = chunks.map(|chunk| Ok(chunk?));
            in_whole_lines(&mut keep, |sink| combiner.reduce(&mut lines, sink))?;
        }
        Ok(())
    }
}

fn changed_key(combiner: Attempt<'_>, key: Text<'_>) -> Error {
    Error::Failed(format!(
        "{combiner} printed the key {key:?}, which it was not given or not in that order; Hadoop does not sort \
         a combiner's output again, so keep keys and their order there, and change them only in the reducer"
    ))
}
