//! A mapper's statistics: a batch of rows at a time, a column at a time.

use super::column::Column;
use super::list::Needs;
use super::narrow::Narrow;
use super::shape::Wanted;
use super::value::{Value, is_shortest};
use super::{StatList, packed, partial};
use crate::number::NumberColumn;
use crate::tally::{KeyQueue, grow_column};
use crate::{Accumulator, Groups, NumberFormat, Output, Partials, Result, Rows};

/// Keeps statistics per key inside a mapper, and prints their partials. End with
/// [`flush`](Self::flush).
pub struct Summaries {
    groups: Groups<States>,
    needs: Vec<Needs>,
    format: NumberFormat,
    keys: KeyQueue,
    numbers: Vec<NumberColumn>,
}

/// A field that is no plain number: its column, its row and what it is.
type Unusual<'a> = (usize, usize, Value<'a>);

impl Summaries {
    /// Summaries of these value columns, each a name and its statistics, in at most about `memory`
    /// bytes. Only partials of the same names will merge.
    pub fn new<'c>(
        columns: impl IntoIterator<Item = (&'c String, &'c StatList)>,
        format: &NumberFormat,
        memory: usize,
    ) -> Self {
        let wanted =
            |(name, stats): (&String, &StatList)| Wanted::new(Some(name.clone()), stats.clone());
        let shape: Vec<_> = columns.into_iter().map(wanted).collect();
        Self {
            needs: shape.iter().map(|wanted| wanted.needs).collect(),
            format: format.clone(),
            keys: KeyQueue::default(),
            numbers: shape.iter().map(|_| NumberColumn::default()).collect(),
            groups: Groups::new(States::new(shape), memory),
        }
    }

    /// Adds rows whose last fields are the values, and whose others are the key.
    pub fn add_all(&mut self, rows: &mut Rows<'_>, out: &mut Output<'_>) -> Result<()> {
        let key_width = rows.width().saturating_sub(self.needs.len());
        let unusual = self.read(rows, key_width)?;
        let keys = rows.joined(0..key_width, &mut self.keys);
        self.groups.add_all(keys, out, |states, groups| {
            for (state, numbers) in states.columns.iter_mut().zip(&self.numbers) {
                state.add_all(numbers, groups, &mut states.left);
            }
            for (column, row, value) in unusual {
                states.columns[column].add(groups[row] as usize, value);
            }
            Ok(())
        })
    }

    /// Reads the plain numbers into their columns, and returns the other values. A row in which any
    /// value is bad is rejected, and has no values at all.
    fn read<'r>(&mut self, rows: &mut Rows<'r>, key_width: usize) -> Result<Vec<Unusual<'r>>> {
        let (mut unusual, mut bad) = (Vec::new(), Vec::new());
        for (column, (numbers, &needs)) in self.numbers.iter_mut().zip(&self.needs).enumerate() {
            let cell = key_width + column;
            let texts = rows.joined(cell..cell + 1, &mut self.keys);
            numbers.read(texts, &self.format);
            if needs.tells_spellings_apart() {
                for (row, text) in texts.iter().enumerate() {
                    if numbers.get(row).is_some_and(|small| !is_shortest(small, text)) {
                        numbers.scales[row] = NumberColumn::NONE;
                    }
                }
            }
            for row in numbers.gaps() {
                match Value::read(rows.field(cell, row), &self.format, needs, rows.holds_text(cell))
                {
                    Ok(value) => unusual.push((column, row, value)),
                    Err(error) => bad.push((row, error)),
                }
            }
        }
        bad.sort_by_key(|&(row, _)| row);
        bad.dedup_by_key(|&mut (row, _)| row);
        unusual.retain(|(_, row, _)| bad.binary_search_by_key(row, |&(row, _)| row).is_err());
        for (row, error) in bad {
            self.numbers.iter_mut().for_each(|numbers| numbers.scales[row] = NumberColumn::NONE);
            rows.reject(row, error)?;
        }
        Ok(unusual)
    }

    /// Writes the partials so far.
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.groups.flush(out)?;
        let missing = std::mem::take(&mut self.groups.state().missing);
        if missing > 0 {
            out.counter("tabmill", "Missing values", missing.cast_signed());
        }
        Ok(())
    }
}

/// The state of all groups.
struct States {
    columns: Vec<State>,
    header: String,
    /// The missing values that have been written and not yet reported.
    missing: u64,
    /// Room to work in.
    left: Vec<usize>,
    taken: Vec<Column>,
    line: Vec<u8>,
}

/// The state of all groups for one value column.
#[derive(Default)]
struct State {
    needs: Needs,
    narrow: Narrow,
    /// By group; empty until one is needed.
    missing: Vec<u64>,
    /// All that the narrow columns cannot take; empty until some group has any.
    wide: Vec<Option<Box<Column>>>,
    wide_bytes: usize,
}

impl States {
    fn new(shape: Vec<Wanted>) -> Self {
        Self {
            columns: shape.iter().map(|it| State { needs: it.needs, ..State::default() }).collect(),
            header: partial::header(&shape),
            missing: 0,
            left: Vec::new(),
            taken: Vec::new(),
            line: Vec::new(),
        }
    }
}

impl State {
    fn add_all(&mut self, numbers: &NumberColumn, groups: &[u32], left: &mut Vec<usize>) {
        match self.needs.has_sketch() {
            true => left.extend(0..groups.len()),
            false => self.narrow.add_all(numbers, groups, left),
        }
        for row in left.drain(..) {
            let (Some(number), group) = (numbers.get(row), groups[row] as usize) else { continue };
            if self.narrow.is_nearly_full(group) {
                let full = self.narrow.take(group);
                self.widen(group, |wide, _| {
                    wide.merge(full).expect("rows cannot count to 63 bits")
                });
            }
            self.widen(group, |wide, needs| _ = wide.add_small(number, needs));
        }
    }

    fn add(&mut self, group: usize, value: Value<'_>) {
        if matches!(value, Value::Missing) {
            let groups = self.narrow.groups();
            grow_column(&mut self.missing, groups, groups, || 0);
            self.missing[group] += 1;
        } else {
            self.widen(group, |wide, needs| wide.add(value, needs));
        }
    }

    #[inline]
    fn widen(&mut self, group: usize, change: impl FnOnce(&mut Column, Needs)) {
        if group >= self.wide.len() {
            self.wide.resize(self.narrow.groups(), None);
        }
        let wide = self.wide[group].get_or_insert_with(|| {
            self.wide_bytes += size_of::<Column>();
            Box::default()
        });
        let before = wide.heap_bytes();
        change(wide, self.needs);
        self.wide_bytes = (self.wide_bytes + wide.heap_bytes()).saturating_sub(before);
    }

    #[inline]
    fn take_narrow(&mut self, group: usize) -> Column {
        Column { missing: self.missing.get(group).copied().unwrap_or(0), ..self.narrow.take(group) }
    }

    fn take_wide(&mut self, group: usize) -> Option<Box<Column>> {
        self.wide.get_mut(group)?.take()
    }
}

impl Accumulator for States {
    fn grow(&mut self, groups: usize, expected: usize) {
        self.columns.iter_mut().for_each(|state| state.narrow.grow(groups, expected, state.needs));
    }

    fn bytes(&self) -> usize {
        let bytes = |state: &State| {
            let by_group = size_of_val(&*state.missing) + size_of_val(&*state.wide);
            state.narrow.bytes() + by_group + state.wide_bytes
        };
        self.columns.iter().map(bytes).sum()
    }

    fn write_partials(&mut self, group: usize, partials: &mut Partials<'_, '_>) -> Result<()> {
        // What can be packed is; all else makes one partial of text.
        let mut packer =
            partials.may_pack().then(|| packed::Writer::new(&mut self.line, self.columns.len()));
        self.taken.clear();
        for (index, state) in self.columns.iter_mut().enumerate() {
            let mut add = |mut column: Column| {
                self.missing += column.missing_so_far();
                match &mut packer {
                    Some(packer) if packed::can_hold(&column) => {
                        packer.write(index, &mut column, partials)
                    }
                    _ if column.is_empty() => Ok(()),
                    _ => {
                        self.taken.resize(self.taken.len().max(index + 1), Column::default());
                        self.taken[index].merge(column)
                    }
                }
            };
            add(state.take_narrow(group))?;
            state.take_wide(group).map_or(Ok(()), |wide| add(*wide))?;
        }
        packer.map_or(Ok(()), |packer| packer.finish(partials))?;
        // The key of a bad record that was skipped has a group, but nothing in it.
        if self.taken.is_empty() {
            return Ok(());
        }
        self.taken.resize(self.columns.len(), Column::default());
        let needs = self.columns.iter().map(|state| state.needs);
        partial::write(&self.header, &mut self.taken, needs, 0, partials)
    }

    fn clear(&mut self) {
        self.columns
            .iter_mut()
            .for_each(|state| *state = State { needs: state.needs, ..State::default() });
    }
}
