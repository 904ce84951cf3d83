//! The reduce phase: feeds each partition to a reducer.

use super::Execution;
use super::flow::{Chunks, Flow, InOrder, Queue, Sink, drain, on_threads};
use super::monitor::{REDUCE_INPUT_RECORDS, REDUCE_OUTPUT_RECORDS, Rank, SPILLED_RECORDS};
use super::plan::Stage;
use super::shuffle::{Keys, Sorted};
use super::task::Attempt;
use super::worker::Worker;

impl Execution<'_> {
    /// Reduces to part files, or else to `out`.
    pub fn reduce(&self, stage: &Stage<'_>, sorted: &Sorted<'_>, out: Sink<'_>) -> Flow {
        self.monitor.count(REDUCE_INPUT_RECORDS, sorted.tally.records);
        self.monitor.count(SPILLED_RECORDS, sorted.tally.spilled_records);
        self.monitor.reduced.expect(sorted.tally.bytes);

        let partitions: Vec<usize> = (0..self.plan.order.partitions).collect();
        let at_once = self.threads.min(partitions.len());
        let pool =
            InOrder { threads: self.threads.div_ceil(at_once), memory: self.memory / 8 / at_once };
        let reduce = |partition, out: Sink<'_>| {
            let reducer = self.attempt(stage, partition, None);
            self.count_lines(REDUCE_OUTPUT_RECORDS, out, |out| {
                self.reduce_partition(reducer, sorted, pool, out)
            })
        };
        let Some(staging) = self.staging else {
            return reduce(0, out);
        };
        let queue = Queue::new(&partitions);
        let work = || {
            queue.share().try_for_each(|(partition, _)| {
                self.monitor.check(Rank::URGENT)?;
                self.write_part(staging, partition, |part| reduce(partition, part))
            })
        };
        on_threads(at_once, || self.monitor.record(Rank::URGENT, work())).into_iter().collect()
    }

    fn reduce_partition(
        &self,
        reducer: Attempt<'_>,
        sorted: &Sorted<'_>,
        pool: InOrder,
        out: Sink<'_>,
    ) -> Flow {
        let read = |keys: &Keys| {
            sorted.read(keys, self.buffer_memory()).map(|chunk| {
                self.monitor.check(Rank::URGENT)?;
                Ok(chunk
                    .inspect(|chunk| self.monitor.advance(&self.monitor.reduced, chunk.len()))?)
            })
        };
        let run = |lines: Chunks<'_>, out: Sink<'_>| match reducer.stage.worker.is_built_in() {
            true => reducer.reduce(lines, out),
            false => reducer.stage.framing.apply(out, |sink| reducer.reduce(lines, sink)),
        };
        let keywise = matches!(reducer.stage.worker, Worker::InProcess { keywise: true, .. });

        match &*sorted.ranges(reducer.number)? {
            // Hadoop runs the reducer of an empty partition, and drops all that it says.
            [] => Attempt { counted: false, ..reducer }
                .reduce(&mut std::iter::empty(), &mut |_| Ok(())),
            ranges if ranges.len() == 1 || pool.threads == 1 => {
                run(&mut ranges.iter().flat_map(read), out)
            }
            ranges if keywise && self.plan.order.comparator.is_none() => {
                let reduce = |keys: &Keys, send: &dyn Fn(Vec<u8>) -> Flow| {
                    run(&mut read(keys), &mut |bytes| send(bytes.to_vec()))
                };
                pool.run(ranges, reduce, |chunks| drain(chunks, out))
            }
            ranges => pool.run(
                ranges,
                |keys, send| read(keys).try_for_each(|chunk| send(chunk?)),
                |lines| run(lines, out),
            ),
        }
    }
}
