//! What happens to a batch within one task: filters and joins, and then one consumer.

use tabmill::engine::{self, Codes, framed};
use tabmill::{Error, Output, Result};

use super::groups::Grouper;
use super::join;
use super::records::Writer;
use crate::expr::{Evaluator, Expr, Frame, Graph};
use crate::step::{Operation, Pairs, Sink, Step};
use crate::value::{NULL, Vector};

/// Errors, each with its row in a batch.
pub type Faults = Vec<(usize, Error)>;

pub struct Flow<'s> {
    pub evaluator: Evaluator<'s>,
    operations: &'s [Operation],
    consumer: Consumer<'s>,
    /// What the consumer computes.
    wanted: Vec<Expr>,
    bytes: Vec<u8>,
}

pub enum Consumer<'s> {
    /// Prints columns, and so many more lines of them.
    Lines(&'s [Expr], u64),
    Pairs(&'s Pairs),
    Groups(Box<Grouper<'s>>),
}

impl<'s> Consumer<'s> {
    pub fn of(sink: &'s Sink) -> Self {
        match sink {
            Sink::Lines { columns, most } => Self::Lines(columns, *most),
            Sink::Pairs(pairs) => Self::Pairs(pairs),
            Sink::Partials => unreachable!("partials never become rows"),
        }
    }
}

impl<'s> Flow<'s> {
    pub fn new(
        step: &'s Step,
        operations: &'s [Operation],
        consumer: Consumer<'s>,
        out: &Output<'_>,
    ) -> Result<Self> {
        for operation in operations {
            if let Operation::Join(join) = operation {
                join::load(join, out.budget())?;
            }
        }
        let wanted = match &consumer {
            Consumer::Lines(columns, _) => columns.to_vec(),
            Consumer::Pairs(pairs) => {
                pairs.key.iter().chain(&pairs.value).map(|slot| slot.value).collect()
            }
            Consumer::Groups(grouper) => grouper.grouping.inputs(),
        };
        let evaluator = Evaluator::new(&step.graph, step.numbers.clone());
        Ok(Self { evaluator, operations, consumer, wanted, bytes: Vec::new() })
    }

    /// Where the keys that it groups by are among `fields`, if it groups and they all are.
    pub fn keys_among(&self, fields: &[Expr]) -> Option<Vec<usize>> {
        let Consumer::Groups(grouper) = &self.consumer else { return None };
        grouper
            .grouping
            .keys
            .iter()
            .map(|key| fields.iter().position(|&field| field == key.value))
            .collect()
    }

    /// Takes `len` rows, of which some have failed already. Returns all that have in the end.
    pub fn push(
        &mut self,
        len: usize,
        inputs: Vec<(Expr, Vector<'_>)>,
        codes: Option<Codes>,
        faults: Faults,
        out: &mut Output<'_>,
    ) -> Result<Faults> {
        let Self { evaluator, operations, consumer, wanted, bytes } = self;
        if len == 0 || matches!(consumer, Consumer::Lines(_, 0)) {
            return Ok(Vec::new());
        }
        let frame = evaluator.frame(len, inputs);
        faults.into_iter().for_each(|(row, error)| frame.fail(row, error));
        apply(operations, &frame, evaluator.graph, &mut |frame| {
            frame.sound_rows(wanted, |frame| match consumer {
                Consumer::Lines(columns, left) => {
                    print(columns, left, frame, evaluator.graph, bytes, out)
                }
                Consumer::Pairs(pairs) => write_pairs(pairs, frame, bytes, out),
                Consumer::Groups(grouper) => grouper.add(frame, codes.as_ref(), out),
            })
        })?;
        Ok(evaluator.take_faults())
    }

    pub fn finish(self, out: &mut Output<'_>) -> Result<()> {
        if let Consumer::Groups(grouper) = self.consumer { grouper.finish(out) } else { Ok(()) }
    }
}

fn apply<'a>(
    operations: &[Operation],
    frame: &Frame<'_, 'a>,
    graph: &Graph,
    each: &mut dyn FnMut(&Frame<'_, 'a>) -> Result<()>,
) -> Result<()> {
    let Some((first, rest)) = operations.split_first() else { return each(frame) };
    let mut go_on = |frame: &Frame<'_, 'a>| apply(rest, frame, graph, each);
    match first {
        &Operation::Filter(condition) => {
            frame.narrowed(&frame.rows_where(condition), go_on).unwrap_or(Ok(()))
        }
        Operation::Join(join) => join::apply(join, frame, graph, &mut go_on),
    }
}

fn print(
    columns: &[Expr],
    left: &mut u64,
    frame: &Frame<'_, '_>,
    graph: &Graph,
    lines: &mut Vec<u8>,
    out: &mut Output<'_>,
) -> Result<()> {
    let columns: Vec<_> =
        columns.iter().map(|&column| (frame.value(column), graph[column].ty)).collect();
    let len = (frame.len() as u64).min(*left);
    *left -= len;
    lines.clear();
    for row in 0..len as usize {
        for &(vector, ty) in &columns {
            match vector {
                Vector::Numbers(numbers) => ty.print(numbers, row, lines),
                Vector::Strings(strings) => match strings.get(row) {
                    Some(text) => engine::escape(text, lines),
                    None => lines.extend(NULL),
                },
            }
            lines.push(b'\t');
        }
        lines.pop();
        lines.push(b'\n');
    }
    engine::write_lines(lines, out)
}

fn write_pairs(
    pairs: &Pairs,
    frame: &Frame<'_, '_>,
    bytes: &mut Vec<u8>,
    out: &mut Output<'_>,
) -> Result<()> {
    let (keys, values) = (Writer::new(&pairs.key, frame), Writer::new(&pairs.value, frame));
    for row in 0..frame.len() {
        bytes.clear();
        keys.write(row, bytes);
        let key_len = bytes.len();
        bytes.extend(pairs.side);
        values.write(row, bytes);
        let both = engine::padded(bytes);
        out.pair(framed(both.slice(0..key_len)), framed(both.slice(key_len..both.len())))?;
    }
    Ok(())
}
