//! Runs a step: its mapper, and its reducer.

mod batches;
mod codes;
mod contest;
mod flow;
mod groups;
mod join;
mod records;
mod reduce;
mod scan;
mod sorted;

use batches::Batches;
use flow::{Consumer, Flow};
use groups::Grouper;
use records::Reader;
pub use reduce::reduce;
use tabmill::{Input, Output, Result, engine};

use crate::step::{Pairs, Shuffle, Step, StepSource};
use crate::value::record::damaged;

/// The step's mapper, whose tables may take `memory` bytes.
pub fn map(step: &Step, memory: usize, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
    let sorted;
    let consumer = match (&step.source, &step.shuffle) {
        (StepSource::Pairs(_) | StepSource::Stored, _) => return pass_on(input, out),
        (_, Some(Shuffle::Group(grouping))) => {
            Consumer::Groups(Grouper::new(grouping, &step.graph, memory, out).into())
        }
        (_, Some(Shuffle::Sort(record))) => {
            sorted = Pairs { key: record.clone(), ..Pairs::default() };
            Consumer::Pairs(&sorted)
        }
        _ => Consumer::of(&step.sink),
    };
    let mut flow = Flow::new(step, &step.map, consumer, out)?;
    match &step.source {
        StepSource::Table(table) => scan::read(table, &mut flow, input, out)?,
        StepSource::Records(_, layout) => {
            let mut batches = Batches::new([Reader::new(layout, &step.graph)], [], &mut flow);
            input.lines(out, |line, out| {
                batches.readers[0].read(line.slice(line.len().min(1)..line.len()))?;
                batches.end_row(out)
            })?;
            batches.flush(out)?;
        }
        StepSource::Pairs(_) | StepSource::Stored => {}
    }
    flow.finish(out)
}

fn pass_on(input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
    input.lines(out, |line, out| {
        let end = memchr::memchr(b'\t', &line).ok_or_else(damaged)?;
        out.pair(
            engine::framed(line.slice(0..end)),
            engine::framed(line.slice(end + 1..line.len())),
        )
    })
}
