//! A job without reducers: what mappers write goes to part files, or is printed in input order.

use super::Execution;
use super::flow::{Flow, InOrder, Queue, Sink, drain, on_threads};
use super::input::{SHARE, Split, largest_first};
use super::monitor::{MAP_OUTPUT_RECORDS, Rank};
use super::output::Staging;

impl Execution<'_> {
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
