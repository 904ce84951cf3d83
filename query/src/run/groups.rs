//! A mapper's groups: the same table and statistics that `tabmill stats` has, and any contests.

use tabmill::engine::{self, Accumulator, Codes, Groups, States, framed};
use tabmill::{Output, Partials, Result};

use super::codes::KeyCoder;
use super::contest::Leaders;
use super::records::Writer;
use crate::expr::{Frame, Graph};
use crate::step::{Grouping, Slot, Yield};
use crate::value::record::write_text;
use crate::value::{Strings, Vector};

/// The value that only says that its key exists.
pub const PRESENT: &[u8] = b"\\";

pub struct Grouper<'s> {
    pub grouping: &'s Grouping,
    groups: Groups<State<'s>>,
    /// `None` if the key is one text, which is as quick to look up as its code.
    coder: Option<KeyCoder>,
}

struct State<'s> {
    stats: Option<States>,
    leaders: Vec<Leaders<'s>>,
    /// A key that is one text is looked up where it stands, and becomes a record only at the end.
    text_key: Option<Slot>,
    key: Vec<u8>,
    grouping: &'s Grouping,
}

impl<'s> Grouper<'s> {
    pub fn new(grouping: &'s Grouping, graph: &Graph, memory: usize, out: &Output<'_>) -> Self {
        let mut stats = (!grouping.columns.is_empty()).then(|| States::of(&grouping.stats()));
        stats.iter_mut().for_each(|stats| stats.start(engine::may_pack(out)));
        let text_key = grouping
            .keys
            .first()
            .copied()
            .filter(|key| grouping.keys.len() == 1 && graph[key.value].ty.is_text());
        let leaders = grouping.contests.iter().map(Leaders::new).collect();
        Self {
            grouping,
            coder: text_key
                .is_none()
                .then(|| KeyCoder::new(&grouping.keys, out.budget().allow(memory))),
            groups: Groups::new(
                State { stats, leaders, text_key, key: Vec::new(), grouping },
                memory,
            ),
        }
    }

    /// `codes` are those that a file has for the keys of the batch that the frame's rows are from.
    pub fn add(
        &mut self,
        frame: &Frame<'_, '_>,
        codes: Option<&Codes>,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let add = |state: &mut State<'_>, groups: &[u32]| state.add_all(frame, groups);
        let own = match (codes, &mut self.coder) {
            (Some(codes), _) => frame.origins().map(|rows| codes.of_rows(rows)),
            // Groups that stay empty would have to learn all codes anew for each batch.
            (None, Some(coder)) if !self.groups.is_empty() => coder.codes(frame),
            (None, _) => None,
        };
        let Some(codes) = own.as_ref().or(codes) else {
            let keys = self.groups.state().keys(frame);
            return self.groups.add_all(keys.texts(), out, add);
        };
        let new_rows = self.groups.new_rows(codes);
        let keys = frame.narrowed(&new_rows, |frame| self.groups.state().keys(frame));
        let keys = keys.as_ref().map_or(engine::texts(&[], &[]), Strings::texts);
        self.groups.add_coded(codes, &new_rows, keys, out, add)
    }

    pub fn finish(mut self, out: &mut Output<'_>) -> Result<()> {
        // With no GROUP BY there is a result even of no rows.
        if self.grouping.keys.is_empty() && matches!(self.grouping.yields, Yield::Figures(_)) {
            out.pair("", framed(engine::text(PRESENT)))?;
        }
        self.groups.flush(out)
    }
}

impl State<'_> {
    fn keys<'a>(&self, frame: &Frame<'_, 'a>) -> Strings<'a> {
        match self.text_key {
            Some(key) => frame.value(key.value).strings().clone(),
            None => Writer::new(&self.grouping.keys, frame).all(frame.len()),
        }
    }

    fn add_all(&mut self, frame: &Frame<'_, '_>, groups: &[u32]) -> Result<()> {
        self.leaders.iter_mut().for_each(|leaders| leaders.add_all(frame, groups));
        let Some(stats) = &mut self.stats else { return Ok(()) };
        for (column, &(value, _)) in self.grouping.columns.iter().enumerate() {
            match frame.value(value) {
                Vector::Numbers(numbers) => {
                    stats.add_all(column, &numbers.plain, groups);
                    // Only the first column counts what is missing.
                    for row in
                        numbers.plain.gaps().filter(|&row| column == 0 || !numbers.is_null(row))
                    {
                        stats
                            .add_number(column, groups[row] as usize, numbers.get(row))
                            .map_err(tabmill::Error::fatal)?;
                    }
                }
                Vector::Strings(strings) => {
                    groups.iter().enumerate().for_each(|(row, &group)| {
                        stats.add_text(column, group as usize, strings.get(row))
                    });
                }
            }
        }
        Ok(())
    }
}

impl Accumulator for State<'_> {
    fn grow(&mut self, groups: usize, expected: usize) {
        self.stats.iter_mut().for_each(|stats| stats.grow(groups, expected));
        self.leaders.iter_mut().for_each(|leaders| leaders.grow(groups));
    }

    fn bytes(&self) -> usize {
        self.stats.as_ref().map_or(0, States::bytes)
            + self.leaders.iter().map(Leaders::bytes).sum::<usize>()
    }

    fn write_partials(&mut self, group: usize, partials: &mut Partials<'_, '_>) -> Result<()> {
        let mut key = partials.key();
        if let Some(slot) = self.text_key {
            self.key.clear();
            write_text(key.text(), slot.direction, &mut self.key);
            key = framed(engine::padded(&mut self.key));
        }
        let partials = &mut partials.under(key);
        self.stats.iter_mut().try_for_each(|stats| stats.write_partials(group, partials))?;
        self.leaders
            .iter_mut()
            .enumerate()
            .try_for_each(|(number, leaders)| leaders.write(number, group, partials))
    }

    fn clear(&mut self) {
        self.stats.iter_mut().for_each(States::clear);
        self.leaders = self.grouping.contests.iter().map(Leaders::new).collect();
    }
}
