//! A job without reducers: what mappers write goes to part files, or is printed in input order.

use std::iter;

use tabmill::engine::streaming::counter::MAP_OUTPUT_RECORDS;

use super::Execution;
use super::cutting::CALL_SHARE;
use super::flow::{ByteSink, InOrder, OrHalt, Queue, drain, on_threads};
use super::input::{Piece, Split, largest_first};
use super::monitor::Precedence;
use super::output::Staging;

/// What one run of the mapper reads.
enum MapperInput<'a> {
    Splits(&'a [Split<'a>]),
    /// A block of the split, which is being dealt.
    Block(&'a Split<'a>, OrHalt<Piece<'a>>),
}

impl Execution<'_> {
    /// Maps each split to a part file.
    pub fn map_to_parts(&self, splits: &[Split<'_>], staging: &Staging<'_>) -> OrHalt {
        let tasks = largest_first(splits);
        let queue = Queue::new(&tasks);
        let at_once = self.threads.min(splits.len()).max(1);
        let pool = InOrder {
            threads: self.threads / at_once,
            memory: self.memory.for_waiting() / at_once,
        };
        let map = |(number, &split): (usize, &&Split<'_>)| {
            self.monitor.check(split.rank)?;
            let written = self.write_part(staging, number, |part| {
                self.map_in_order(pool, number, std::slice::from_ref(split), part)
            });
            self.monitor.record(Precedence::URGENT, written)
        };
        // A thread goes on after a failure, as an earlier split may hold its true cause.
        let work = || queue.share().map(map).filter_map(Result::err).last();
        on_threads(at_once, work).into_iter().flatten().next().map_or(Ok(()), Err)
    }

    /// Maps to `out`, in input order.
    pub fn map_to_stream(&self, splits: &[Split<'_>], out: ByteSink<'_>) -> OrHalt {
        let pool = InOrder { threads: self.threads, memory: self.memory.for_waiting() };
        self.map_in_order(pool, 0, splits, out)
    }

    /// The map tasks are numbered from `first`.
    fn map_in_order(
        &self,
        pool: InOrder,
        first: usize,
        splits: &[Split<'_>],
        out: ByteSink<'_>,
    ) -> OrHalt {
        // In this process, one call of the task can take many small files.
        let mut size = 0;
        let together = |last: &Split<'_>, next: &Split<'_>| {
            size += last.size();
            let joined = self.plan.maps_in_process()
                && size < CALL_SHARE
                && next.is_whole_file()
                && !(last.is_dealt() || next.is_dealt());
            size *= u64::from(joined);
            joined
        };
        let tasks: Vec<_> = (first..).zip(splits.chunk_by(together)).collect();
        let has_blocks = splits.iter().any(Split::is_dealt);
        let threads = if has_blocks { pool.threads } else { pool.threads.min(tasks.len()) };
        if threads <= 1 {
            let mut tasks = tasks.into_iter();
            return tasks.try_for_each(|(number, splits)| {
                self.map_only(number, MapperInput::Splits(splits), out)
            });
        }
        let shares = tasks
            .into_iter()
            .flat_map(|(number, splits)| iter::repeat(number).zip(self.shares(splits)));
        InOrder { threads, ..pool }.run(
            shares,
            |(number, share), send| self.map_only(number, share, &mut |bytes| send(bytes.to_vec())),
            |chunks| self.monitor.record(Precedence::URGENT, drain(chunks, out)),
        )
    }

    fn shares<'s>(
        &'s self,
        splits: &'s [Split<'s>],
    ) -> Box<dyn Iterator<Item = MapperInput<'s>> + Send + 's> {
        match splits {
            [split] if split.is_dealt() => {
                let blocks = split.pieces(self.monitor, self.plan.job.encoding);
                Box::new(blocks.map(move |block| MapperInput::Block(split, block)))
            }
            _ => Box::new(iter::once(MapperInput::Splits(splits))),
        }
    }

    fn map_only(&self, number: usize, share: MapperInput<'_>, out: ByteSink<'_>) -> OrHalt {
        let stage = &self.plan.mapper;
        let map = |sink: ByteSink<'_>| match share {
            MapperInput::Splits(splits) => {
                let only = splits.first().filter(|_| splits.len() == 1);
                self.attempt(stage, number, only).map(splits.iter(), sink)
            }
            MapperInput::Block(split, block) => {
                self.attempt(stage, number, Some(split)).map_pieces(iter::once(block), sink, None)
            }
        };
        self.count_lines(MAP_OUTPUT_RECORDS, out, |out| stage.framing.apply(out, map))
    }
}
