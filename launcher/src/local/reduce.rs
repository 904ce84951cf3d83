//! The reduce phase: feeds each partition to a reducer.

use tabmill::engine::sort::Keys;
use tabmill::engine::streaming::counter::{
    REDUCE_INPUT_RECORDS, REDUCE_OUTPUT_RECORDS, SPILLED_RECORDS,
};

use super::Execution;
use super::flow::{ByteSink, Chunks, InOrder, OrHalt, Queue, SinkWriter, drain, on_threads};
use super::monitor::Precedence;
use super::output::Staging;
use super::plan::Stage;
use super::shuffle::Shuffled;
use super::task::Attempt;
use super::worker::Worker;
use crate::parts;

/// A partition's part in the progress of the phase, which its ranges share.
const STEPS: usize = 1 << 20;

impl Execution<'_> {
    /// Reduces to part files, or else to `out`.
    pub fn reduce(&self, stage: &Stage<'_>, shuffled: &Shuffled<'_>, out: ByteSink<'_>) -> OrHalt {
        self.monitor.count(REDUCE_INPUT_RECORDS, shuffled.sorted.records);
        self.monitor.count(SPILLED_RECORDS, shuffled.sorted.spilled_records);
        let partitions: Vec<usize> = (0..self.plan.order.partitions).collect();
        self.monitor.reduced.expect((STEPS * partitions.len()) as u64);

        let at_once = self.threads.min(partitions.len());
        let pool = InOrder {
            threads: self.threads / at_once,
            memory: self.memory.for_waiting() / at_once,
        };
        let reduce = |partition, out: ByteSink<'_>| {
            let reducer = self.attempt(stage, partition, None);
            self.count_lines(REDUCE_OUTPUT_RECORDS, out, |out| {
                self.reduce_partition(reducer, shuffled, pool, out)
            })
        };
        let to_parts = |staging: &Staging<'_>| {
            let queue = Queue::new(&partitions);
            let work = || {
                queue.share().try_for_each(|(partition, _)| {
                    self.monitor.check(Precedence::URGENT)?;
                    self.write_part(staging, partition, |part| reduce(partition, part))
                })
            };
            on_threads(at_once, || self.monitor.record(Precedence::URGENT, work()))
                .into_iter()
                .collect()
        };
        match self.staging {
            Some(staging) => to_parts(staging),
            None if partitions.len() == 1 => reduce(0, out),
            None => {
                let never_made = std::env::temp_dir().join(".tabmill-printed");
                let scratch = Staging::new(&never_made)?;
                to_parts(&scratch)?;
                let mut writer = SinkWriter { sink: out, halt: None };
                let printed = parts::print_reduced(self.plan.job, &scratch.path(), &mut writer);
                writer.halt.map_or(printed.map_err(Into::into), Err)
            }
        }
    }

    fn reduce_partition(
        &self,
        reducer: Attempt<'_>,
        shuffled: &Shuffled<'_>,
        pool: InOrder,
        out: ByteSink<'_>,
    ) -> OrHalt {
        let ranges = shuffled.ranges(reducer.number)?;
        let buffers = self.memory.for_merging();
        let begin = |share_of_partition: usize| {
            self.monitor.advance(&self.monitor.reduced, STEPS / share_of_partition);
            self.monitor.check(Precedence::URGENT)
        };
        let read = |keys: &Keys| {
            let stopped = begin(ranges.len()).err().map(Err);
            stopped.into_iter().chain(shuffled.read(keys, buffers).map(|chunk| Ok(chunk?)))
        };
        let run = |lines: Chunks<'_>, out: ByteSink<'_>| match reducer.stage.worker.is_built_in() {
            true => reducer.reduce(lines, out),
            false => reducer.stage.framing.apply(out, |sink| reducer.reduce(lines, sink)),
        };
        let (code, keywise) = match reducer.stage.worker {
            Worker::InProcess { code, keywise, .. } => (Some(code), keywise),
            _ => (None, false),
        };
        let unpacks = code.filter(|_| self.plan.exchanges_packed());
        let run_range = |keys: &Keys, out: ByteSink<'_>| match unpacks {
            Some(code) => {
                begin(if keywise { ranges.len() } else { 1 })?;
                reducer.embed(code, shuffled.inbox(keys, buffers)?.into(), out, None)
            }
            None => run(&mut read(keys), out),
        };

        match &ranges[..] {
            // Hadoop runs the reducer of an empty partition, and drops all that it says.
            [] => {
                begin(1)?;
                Attempt { counted: false, ..reducer }
                    .reduce(&mut std::iter::empty(), &mut |_| Ok(()))
            }
            [only] => run_range(only, out),
            ranges if keywise && self.plan.order.comparator.is_none() => match pool.threads {
                1 => ranges.iter().try_for_each(|keys| run_range(keys, out)),
                _ => pool.run(
                    ranges.iter(),
                    |keys, send| run_range(keys, &mut |bytes| send(bytes.to_vec())),
                    |chunks| drain(chunks, out),
                ),
            },
            _ if unpacks.is_some() => run_range(&self.plan.order.bounds(reducer.number), out),
            ranges if pool.threads == 1 => run(&mut ranges.iter().flat_map(read), out),
            ranges => pool.run(
                ranges.iter(),
                |keys, send| read(keys).try_for_each(|chunk| send(chunk?)),
                |lines| run(lines, out),
            ),
        }
    }
}
