//! Runs a task's own code in this process.

use tabmill::{Input, Source};

use super::Attempt;
use crate::Event;
use crate::local::flow::{ChunkReader, Chunks, Flow, Halt, Sink, SinkWriter, stash};
use crate::task::Code;

impl Attempt<'_> {
    pub(super) fn embed_reducer(&self, code: &Code, lines: Chunks<'_>, output: Sink<'_>) -> Flow {
        let mut input_halt = None;
        let reader = ChunkReader::new(lines.map(|chunk| stash(chunk, &mut input_halt)));
        let source = Source::new("the sorted map output", reader).shuffled();
        let reduced = self.embed(code, Input::new(std::iter::once(Ok(source))), output);
        input_halt.map_or(reduced, Err)
    }

    pub(super) fn embed(&self, code: &Code, input: Input<'_>, sink: Sink<'_>) -> Flow {
        let monitor = self.execution.monitor;
        let mut writer = SinkWriter { sink, halt: None };
        let result = (code.0)(self.properties().iter().collect(), input, &mut writer);
        writer.halt.map_or(Ok(()), Err)?;
        let report = result.map_err(|error| {
            let halt = if error.ends_inside_record() { Halt::CutRecord } else { Halt::Failed };
            halt(error.into())
        })?;
        report.log.iter().for_each(|line| (monitor.observer)(Event::Log(line)));
        if self.counted {
            monitor.add_counters(&report.counters);
        }
        Ok(())
    }
}
