//! Keys to group numbers, in bounded memory.

use super::KeyTable;
use crate::text::Texts;
use crate::{Emit, Fields, Key, Output, Partials, Result, Text};

/// Groups are numbered in 32 bits, and each takes at least 16 bytes.
const MOST_MEMORY: u64 = 16 << 30;

/// From this many groups on, state is given room for all that will fit.
const MANY_GROUPS: usize = 16 << 10;

/// State is reserved in advance for no more memory than this.
const MOST_RESERVED: usize = 4 * crate::size::DEFAULT_MEMORY;

/// The share of groups that have a task's memory to themselves.
pub(super) const ALL_EIGHTHS: usize = 8;

/// The state of many groups, in columns that are indexed by group number.
///
/// ```text
/// keys of a batch   b  a  b  c  b        group   0  1  2
/// their groups      0  1  0  2  0        count   3  1  1
/// ```
///
/// How items are added is the owner's business: see [`Groups::add_all`].
pub trait Accumulator {
    /// Adds empty groups until there are `groups`. About `expected` will come before the next
    /// [`clear`](Self::clear), so reserving for those saves moving the columns.
    fn grow(&mut self, groups: usize, expected: usize);

    /// The memory in use. It is asked for after every addition, so it must be quick.
    fn bytes(&self) -> usize;

    /// Writes one group. Nothing more is asked of that group.
    fn write_partials(&mut self, group: usize, partials: &mut Partials<'_, '_>) -> Result<()>;

    /// Drops all groups, and frees their memory.
    fn clear(&mut self);
}

/// An [`Accumulator`] by key. When it is full it writes its partials and starts anew, so a key may
/// come out several times. End with [`flush`](Self::flush).
pub struct Groups<S> {
    pub(super) table: KeyTable,
    pub(super) state: S,
    /// The memory that the task asked for, and how many eighths of what it gets are for this.
    asked: usize,
    eighths: usize,
    /// The size that the budget allowed when it was last asked.
    full_at: usize,
    repetition: Repetition,
    numbers: Vec<u32>,
    key: Fields,
    #[cfg(feature = "rows")]
    pub(super) by_code: super::codes::GroupsByCode,
}

impl<S: Accumulator> Groups<S> {
    /// Groups whose keys and `state` take at most about `memory` bytes. In a job that runs in one
    /// process, the job's [`Budget`](crate::budget::Budget) says how much instead.
    pub fn new(state: S, memory: usize) -> Self {
        Self::with_eighths(state, memory, ALL_EIGHTHS)
    }

    pub(super) fn with_eighths(state: S, memory: usize, eighths: usize) -> Self {
        Self {
            table: KeyTable::new(0),
            state,
            asked: memory,
            eighths,
            full_at: 0,
            repetition: Repetition::default(),
            numbers: Vec::new(),
            key: Fields::default(),
            #[cfg(feature = "rows")]
            by_code: Default::default(),
        }
    }

    /// The state, for what it keeps besides its groups.
    pub fn state(&mut self) -> &mut S {
        &mut self.state
    }

    /// Lets `add` put one item in the group of `key`.
    #[inline(always)]
    pub fn add(
        &mut self,
        key: impl Emit,
        out: &mut Output<'_>,
        add: impl FnOnce(&mut S, usize) -> Result<()>,
    ) -> Result<()> {
        let key = match key.as_key() {
            Some(key) => key.0,
            None => self.key.render_key(&key)?,
        };
        if self.repetition.is_passing_on() {
            self.state.grow(1, 1);
            let written = add(&mut self.state, 0)
                .and_then(|()| self.state.write_partials(0, &mut Partials::new(Key(key), out)));
            self.state.clear();
            self.repetition.pass_on(1);
            return written;
        }
        let (known, bytes) = (self.table.len(), self.state.bytes());
        let group = self.table.number(key);
        if group == known {
            self.grow_state();
        }
        add(&mut self.state, group)?;
        if group < known && self.state.bytes() <= bytes {
            self.repetition.items += 1;
            return Ok(());
        }
        self.after_adding(1, out)
    }

    /// Lets `add` put a batch of items in their groups. It is given the group of each of `keys`.
    #[inline]
    pub fn add_all(
        &mut self,
        keys: Texts<'_>,
        out: &mut Output<'_>,
        add: impl FnOnce(&mut S, &[u32]) -> Result<()>,
    ) -> Result<()> {
        let count = keys.iter().len();
        if !self.repetition.is_passing_on() {
            self.add_all_unbounded(keys, add)?;
            return self.after_adding(count, out);
        }
        self.numbers.clear();
        self.numbers.extend(0..count as u32);
        self.state.grow(count, count);
        add(&mut self.state, &self.numbers)?;
        for (group, key) in keys.iter().enumerate() {
            self.state.write_partials(group, &mut Partials::new(Key(key), out))?;
        }
        self.state.clear();
        self.repetition.pass_on(count);
        Ok(())
    }

    /// Like [`add_all`](Self::add_all), for a caller that empties the groups by itself.
    #[inline]
    pub(super) fn add_all_unbounded(
        &mut self,
        keys: Texts<'_>,
        add: impl FnOnce(&mut S, &[u32]) -> Result<()>,
    ) -> Result<()> {
        let known = self.table.len();
        self.table.number_all(keys, &mut self.numbers);
        if self.table.len() > known {
            self.grow_state();
        }
        add(&mut self.state, &self.numbers)
    }

    /// Counts items whose groups were known without a look-up.
    #[cfg(feature = "rows")]
    pub(super) fn note_repeats(&mut self, items: usize) {
        self.repetition.items += items;
    }

    /// Whether no key has a group at present.
    pub fn is_empty(&self) -> bool {
        self.table.len() == 0
    }

    #[inline(never)]
    fn grow_state(&mut self) {
        let groups = self.table.len();
        let expected = match groups {
            ..MANY_GROUPS => groups,
            _ => self.full_at.min(MOST_RESERVED) / (self.bytes() / groups),
        };
        self.state.grow(groups, expected);
    }

    #[inline]
    fn bytes(&self) -> usize {
        self.table.bytes() + self.state.bytes()
    }

    #[inline]
    pub(super) fn is_full(&mut self, out: &Output<'_>) -> bool {
        self.bytes() > self.full_at && self.is_full_by_budget(out)
    }

    #[cold]
    fn is_full_by_budget(&mut self, out: &Output<'_>) -> bool {
        let allowed = (out.budget().allow(self.asked) as u64).min(MOST_MEMORY) as usize;
        self.full_at = allowed / ALL_EIGHTHS * self.eighths;
        self.table.memory = self.full_at;
        self.bytes() > self.full_at
    }

    #[inline]
    fn after_adding(&mut self, items: usize, out: &mut Output<'_>) -> Result<()> {
        // A record for Hadoop is worth saving at any odds.
        if self.repetition.is_rare(items, self.table.len()) && out.has_exchange() {
            self.repetition.start_passing_on();
            return self.flush(out);
        }
        if self.is_full(out) { self.flush(out) } else { Ok(()) }
    }

    /// Writes every key's partials, and empties the groups.
    #[inline(never)]
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.drain(|key, state, group| {
            state.write_partials(group, &mut Partials::new(Key(key), out))
        })
    }

    /// Hands `each` every key and its group in order of arrival, and empties the groups.
    pub(super) fn drain(
        &mut self,
        mut each: impl FnMut(Text<'_>, &mut S, usize) -> Result<()>,
    ) -> Result<()> {
        let was_full = self.bytes() > self.full_at;
        let result = (0..self.table.len())
            .try_for_each(|group| each(self.table.key(group), &mut self.state, group));
        self.table.clear();
        #[cfg(feature = "rows")]
        std::mem::take(&mut self.by_code);
        self.state.clear();
        self.repetition.items = 0;
        if was_full {
            crate::budget::release_freed(self.full_at);
        }
        result
    }
}

const FIRST_TRIAL: usize = 128 << 10;
const KEYS_PER_RARE_REPEAT: usize = 100;
const PASSED_ON_PER_TRIAL_KEY: usize = 8;

/// Whether keys repeat often enough to be worth looking up.
///
/// If hardly any of a trial's keys repeats, the items that follow are passed on one by one for a
/// while. Each trial is twice as long as the last, to catch keys that come round in a long cycle.
struct Repetition {
    /// The number of different keys that make a trial.
    trial: usize,
    /// The items that were added since the groups were last empty.
    items: usize,
    /// The items that are yet to be passed on.
    to_pass_on: usize,
}

impl Default for Repetition {
    fn default() -> Self {
        Self { trial: FIRST_TRIAL, items: 0, to_pass_on: 0 }
    }
}

impl Repetition {
    /// Notes more items, which have made `keys` keys in all.
    #[inline]
    fn is_rare(&mut self, items: usize, keys: usize) -> bool {
        self.items += items;
        keys >= self.trial && self.items.saturating_sub(keys) < keys / KEYS_PER_RARE_REPEAT
    }

    fn start_passing_on(&mut self) {
        self.to_pass_on = self.trial.saturating_mul(PASSED_ON_PER_TRIAL_KEY);
        self.trial = self.trial.saturating_mul(2);
    }

    #[inline]
    fn is_passing_on(&self) -> bool {
        self.to_pass_on > 0
    }

    fn pass_on(&mut self, items: usize) {
        self.to_pass_on = self.to_pass_on.saturating_sub(items);
    }
}

/// Makes a column `groups` long, as [`Accumulator::grow`] should.
pub(crate) fn grow_column<T>(
    column: &mut Vec<T>,
    groups: usize,
    expected: usize,
    empty: impl FnMut() -> T,
) {
    if groups > column.capacity() {
        column.reserve(expected.max(groups) - column.len());
    }
    column.resize_with(groups, empty);
}
