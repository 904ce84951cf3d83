//! Runs a task's own code in this process.

use std::cell::Cell;
use std::io::Read;
use std::thread;

use tabmill::{Input, Source};

use super::Attempt;
use crate::Event;
use crate::error::Context;
use crate::local::flow::{ChunkReader, Chunks, Flow, Halt, Sink, SinkWriter, read_ahead, stash};
use crate::local::input::Split;
use crate::local::monitor::Rank;
use crate::task::Code;

impl Attempt<'_> {
    /// One call of the task reads all of `splits`, so its tables last from one to the next.
    pub(super) fn embed_mapper<'s>(
        &self,
        code: &Code,
        splits: impl Iterator<Item = &'s Split<'s>>,
        output: Sink<'_>,
    ) -> Flow {
        let monitor = self.execution.monitor;
        let current = Cell::new(None);
        let mut input_halt = None;
        let mapped = thread::scope(|scope| {
            let open = |split: &'s Split<'s>| -> Flow<Source<'_>> {
                current.set(Some(split));
                monitor.check(split.rank)?;
                let (text, offset) = split.open(monitor).cannot("read", &split.file.name)?;
                let text: Box<dyn Read> = match split.file.codec {
                    Some(_) if self.execution.has_idle_threads => Box::new(read_ahead(scope, text)),
                    _ => text,
                };
                Ok(Source::new(&*split.file.name, text).starting_at(offset))
            };
            let sources = splits
                .map(open)
                .map(|source| stash(source, &mut input_halt).map_err(tabmill::Error::fatal));
            // Only the first split of a file knows its line numbers.
            let line_at = |name: &str, offset| {
                let split = current
                    .get()
                    .filter(|split| split.range.start > 0 && split.file.name == name)?;
                split.file.line_at(offset)
            };
            self.embed(code, Input::new(sources), output, line_at)
        });
        let rank = current.get().map_or(Rank::URGENT, |split| split.rank);
        monitor.record(rank, input_halt.map_or(mapped, Err))
    }

    pub(super) fn embed_reducer(&self, code: &Code, lines: Chunks<'_>, output: Sink<'_>) -> Flow {
        let mut input_halt = None;
        let reader = ChunkReader::new(lines.map(|chunk| stash(chunk, &mut input_halt)));
        let source = Source::new("the sorted map output", reader).shuffled();
        let reduced =
            self.embed(code, Input::new(std::iter::once(Ok(source))), output, |_, _| None);
        input_halt.map_or(reduced, Err)
    }

    fn embed(
        &self,
        code: &Code,
        input: Input<'_>,
        sink: Sink<'_>,
        line_at: impl FnOnce(&str, u64) -> Option<u64>,
    ) -> Flow {
        let monitor = self.execution.monitor;
        let mut writer = SinkWriter { sink, halt: None };
        let result = (code.0)(self.properties().iter().collect(), input, &mut writer);
        writer.halt.map_or(Ok(()), Err)?;
        let report = result.map_err(|error| {
            let halt = if error.ends_inside_record() { Halt::CutRecord } else { Halt::Failed };
            halt(error.with_line(line_at).into())
        })?;
        report.log.iter().for_each(|line| (monitor.observer)(Event::Log(line)));
        if self.counted {
            monitor.add_counters(&report.counters);
        }
        Ok(())
    }
}
