//! A step's reducer: makes rows of each key's values.

use std::ops::Range;

use tabmill::engine::{self, framed};
use tabmill::options::GroupOptions;
use tabmill::rows::Number;
use tabmill::stats::{Stat, Summarizer};
use tabmill::{Input, Key, Output, Result, Text};

use super::batches::Batches;
use super::contest;
use super::flow::{Consumer, Flow};
use super::groups::PRESENT;
use super::records::Reader;
use super::sorted::SortedRecords;
use crate::expr::Expr;
use crate::step::{Grouping, Layout, Shuffle, Sink, Step, Yield};
use crate::value::record::damaged;

/// The step's reducer.
pub fn reduce(
    step: &Step,
    options: &GroupOptions,
    input: Input<'_>,
    out: &mut Output<'_>,
) -> Result<()> {
    let shuffle =
        step.shuffle.as_ref().ok_or_else(|| tabmill::Error::usage("this step has no reducer"))?;
    if let (Shuffle::Group(grouping), Sink::Partials) = (shuffle, &step.sink) {
        return combine(grouping, options, input, out);
    }
    let mut flow = Flow::new(step, &step.reduce, Consumer::of(&step.sink), out)?;
    let keyed = Keyed { step, options, memory: out.budget().allow(options.memory), input };
    match shuffle {
        Shuffle::Group(grouping) => match &grouping.yields {
            Yield::Figures(figures) => keyed.figures(grouping, figures, &mut flow, out),
            Yield::Places(places, number) => {
                keyed.places(grouping, places, *number, &mut flow, out)
            }
        },
        Shuffle::Sort(record) => keyed.sorted(record, &mut flow, out),
        Shuffle::Join { sides, is_outer } => keyed.joined(sides, *is_outer, &mut flow, out),
    }
}

/// A reducer's input.
struct Keyed<'s, 'i> {
    step: &'s Step,
    options: &'s GroupOptions,
    memory: usize,
    input: Input<'i>,
}

impl<'s> Keyed<'s, '_> {
    fn readers(&self, grouping: &'s Grouping) -> impl Iterator<Item = Reader<'s>> + use<'s> {
        let (records, graph) =
            (grouping.contests.iter().map(|contest| &contest.record), &self.step.graph);
        [&grouping.keys].into_iter().chain(records).map(|layout| Reader::new(layout, graph))
    }

    fn figures(
        self,
        grouping: &'s Grouping,
        figures: &[(Expr, Option<(usize, Stat)>)],
        flow: &mut Flow<'s>,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let mut batches =
            Batches::new(self.readers(grouping), figures.iter().map(|&(output, _)| output), flow);
        let (mut summarizer, mut winners) =
            (Summarizer::of(&grouping.stats())?, Winners::new(grouping));
        self.input.groups(self.options, out, |key, values, out| {
            let summary = summarizer.summarize_but(values, |value| winners.take(key, value))?;
            for ((_, numbers), (_, figure)) in batches.computed.iter_mut().zip(figures) {
                numbers.push(match figure {
                    Some((column, stat)) => summary.figure(*column, stat),
                    None => Some(summary.rows().into()),
                });
            }
            batches.readers[0].read(key.text())?;
            winners.drain(|contest, record| batches.readers[1 + contest].read_or_nulls(record))?;
            batches.end_row(out)
        })?;
        batches.flush(out)
    }

    fn places(
        self,
        grouping: &'s Grouping,
        places: &Range<u64>,
        number: Option<Expr>,
        flow: &mut Flow<'s>,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let (mut batches, mut records) =
            (Batches::new(self.readers(grouping), number, flow), SortedRecords::new(self.memory));
        self.input.groups(self.options, out, |key, values, out| {
            records.clear();
            values.for_each(|value| {
                records.push(contest::read(key, value)?.ok_or_else(damaged)?.1)
            })?;
            records.sort();
            let mut place = 0;
            records.each(places.end, |record| {
                place += 1;
                if place <= places.start {
                    return Ok(());
                }
                batches.readers[0].read(key.text())?;
                batches.readers[1].read(record)?;
                batches
                    .computed
                    .iter_mut()
                    .for_each(|(_, numbers)| numbers.push(Some(Number::from(place))));
                batches.end_row(out)
            })
        })?;
        batches.flush(out)
    }

    fn sorted(self, record: &'s Layout, flow: &mut Flow<'s>, out: &mut Output<'_>) -> Result<()> {
        let mut batches = Batches::new([Reader::new(record, &self.step.graph)], [], flow);
        self.input.groups(self.options, out, |key, values, out| {
            values.for_each(|_| {
                batches.readers[0].read(key.text()).and_then(|()| batches.end_row(out))
            })
        })?;
        batches.flush(out)
    }

    /// Both sides of a key are sorted, so that the order in which they came cannot show.
    fn joined(
        self,
        layouts: &'s [Layout; 2],
        is_outer: bool,
        flow: &mut Flow<'s>,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let mut batches = Batches::new(
            layouts.iter().map(|layout| Reader::new(layout, &self.step.graph)),
            [],
            flow,
        );
        let mut sides = [(); 2].map(|()| SortedRecords::new(self.memory / 2));
        self.input.groups(self.options, out, |_, values, out| {
            sides.iter_mut().for_each(SortedRecords::clear);
            values.for_each(|value| match value.first() {
                Some(digit @ (b'0' | b'1')) => {
                    sides[usize::from(digit - b'0')].push(value.slice(1..value.len()))
                }
                _ => Err(damaged()),
            })?;
            sides.iter_mut().for_each(SortedRecords::sort);
            let [left, right] = &sides;
            let mut add = |left: Text<'_>, right: Option<Text<'_>>| {
                batches.readers[0].read(left)?;
                batches.readers[1].read_or_nulls(right)?;
                batches.end_row(out)
            };
            match (right.is_empty(), is_outer) {
                (true, false) => Ok(()),
                (true, true) => left.each(u64::MAX, |left| add(left, None)),
                (false, _) => {
                    left.each(u64::MAX, |left| right.each(u64::MAX, |right| add(left, Some(right))))
                }
            }
        })?;
        batches.flush(out)
    }
}

/// Merges each key's partials into those that are stored.
fn combine(
    grouping: &Grouping,
    options: &GroupOptions,
    input: Input<'_>,
    out: &mut Output<'_>,
) -> Result<()> {
    let (mut summarizer, mut winners) =
        (Summarizer::of(&grouping.stats())?, Winners::new(grouping));
    input.groups(options, out, |key, values, out| {
        summarizer.combine_but(values, |value| winners.take(key, value), out)?;
        winners.drain(|contest, record| match record {
            Some(record) => {
                out.pair(key, framed(engine::text(&contest::stored(key, contest, &record))))
            }
            None => Ok(()),
        })
    })
}

/// The first record of each contest for the key at hand. One that has none yet is empty.
struct Winners(Vec<Vec<u8>>);

impl Winners {
    fn new(grouping: &Grouping) -> Self {
        Self(vec![Vec::new(); grouping.contests.len()])
    }

    /// Takes `value` unless it is a partial of statistics.
    #[inline]
    fn take(&mut self, key: Key<'_>, value: Text<'_>) -> Result<bool> {
        let Some((contest, record)) = contest::read(key, value)? else {
            return Ok(value == PRESENT);
        };
        let winner = self.0.get_mut(contest).ok_or_else(damaged)?;
        if winner.is_empty() || *record < **winner {
            record.as_bytes().clone_into(winner);
        }
        Ok(true)
    }

    #[inline]
    fn drain(&mut self, mut each: impl FnMut(usize, Option<Text<'_>>) -> Result<()>) -> Result<()> {
        for (contest, winner) in self.0.iter_mut().enumerate() {
            each(contest, Some(engine::padded(winner)).filter(|record| !record.is_empty()))?;
            winner.clear();
        }
        Ok(())
    }
}
