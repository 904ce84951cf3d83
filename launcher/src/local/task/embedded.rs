//! Runs a task's own code in this process.

use tabmill::Input;
use tabmill::engine::Source;
use tabmill::engine::exchange::{Outbox, Wiring};

use super::Attempt;
use crate::Event;
use crate::local::flow::{ByteSink, ChunkReader, Chunks, Halt, OrHalt, SinkWriter, stash};
use crate::task::Code;

impl Attempt<'_> {
    pub(super) fn embed_reducer(
        &self,
        code: &Code,
        lines: Chunks<'_>,
        output: ByteSink<'_>,
    ) -> OrHalt {
        let mut input_halt = None;
        let reader = ChunkReader::new(lines.map(|chunk| stash(chunk, &mut input_halt)));
        let source = Source::new("the sorted map output", reader).shuffled();
        let reduced = self.embed(code, source.into(), output, None);
        input_halt.map_or(reduced, Err)
    }

    pub fn embed(
        &self,
        code: &Code,
        input: Input<'_>,
        sink: ByteSink<'_>,
        outbox: Option<Outbox<'_>>,
    ) -> OrHalt {
        let monitor = self.execution.monitor;
        let mut writer = SinkWriter { sink, halt: None };
        let wiring = Wiring {
            settings: self.properties().iter().collect(),
            budget: self.execution.memory.for_task(self.execution.threads),
            outbox: outbox.map(|Outbox { send, packed }| Outbox { send: &mut *send, packed }),
            sink: &mut writer,
        };
        let result = (code.0)(wiring, input);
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
