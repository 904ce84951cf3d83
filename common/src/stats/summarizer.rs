//! Turns the values of a key, raw or partial, into its summary.

use super::bag::{Spill, SpillReader};
use super::column::ColumnSummary;
use super::partial::{self, Sealed};
use super::shape::Wanted;
use super::value::FieldValue;
use super::{Stat, StatList, Summary, packed};
use crate::number::{NumberColumn, NumberFormat};
use crate::{Error, Key, Output, Partials, Result, Text, Values};

/// A list doubles as it grows, and takes as much again when it is counted.
const COPIES_OF_A_LIST: usize = 3;

const LEAST_FOR_LISTS: usize = 1 << 10;

/// From this many values of a key on, it pays to read their numbers as a column.
const MANY_VALUES: u64 = 16;

/// Reads a reducer's values: numbers, several columns of them, or partials, in any mixture.
pub struct Summarizer {
    asked: Option<StatList>,
    ranked_by: Option<Stat>,
    lists: bool,
    checks_names: bool,
    format: NumberFormat,
    /// Set by the first value, but for names, which the first partial that has any sets.
    shape: Vec<Wanted>,
    /// The header of the last partial, which was found to suit the shape.
    accepted: Vec<u8>,
    /// The key at hand: its columns, and the sum of its partials' links.
    columns: Vec<ColumnSummary>,
    link: u32,
    /// Room for where a batch of values is, and for their numbers.
    batch: (Vec<[u32; 2]>, NumberColumn),
}

impl Summarizer {
    /// Without `stats` it computes those that the partials were made for, or else the default. With
    /// `lists`, a raw value is comma-separated numbers.
    pub fn new(stats: Option<StatList>, lists: bool, format: NumberFormat) -> Self {
        Self {
            asked: stats,
            ranked_by: None,
            lists,
            checks_names: true,
            format,
            shape: Vec::new(),
            accepted: Vec::new(),
            columns: Vec::new(),
            link: 0,
            batch: Default::default(),
        }
    }

    /// Merges partials that have these statistics for each column.
    pub fn of(columns: &[StatList]) -> Result<Self> {
        let mut summarizer = Self::new(None, false, NumberFormat::default());
        summarizer.take_shape(columns.iter().cloned()).map(|()| summarizer)
    }

    /// Names the statistic that is a summary's [score](Summary::score), if it is not the first. It
    /// need not be among the statistics, if they keep what it takes.
    #[must_use]
    pub fn ranking_by(self, stat: Option<Stat>) -> Self {
        Self { ranked_by: stat, ..self }
    }

    /// Says whether partials merge even if their columns have different names.
    #[must_use]
    pub fn ignoring_names(self, ignore: bool) -> Self {
        Self { checks_names: !ignore, ..self }
    }

    /// The summary of all of `values`. Those that memory cannot hold are sorted on disk.
    #[inline]
    pub fn summarize(&mut self, values: &mut Values<'_, '_>) -> Result<Summary<'_>> {
        self.summarize_but(values, |_| Ok(false))
    }

    /// The same, less the values that `takes` takes for itself. It need not be offered a number.
    #[inline]
    pub fn summarize_but(
        &mut self,
        values: &mut Values<'_, '_>,
        takes: impl FnMut(Text<'_>) -> Result<bool>,
    ) -> Result<Summary<'_>> {
        let (key, memory, mut spill) = (values.key(), values.memory(), None);
        self.merge(values, takes, |this| this.spill(&mut spill, memory))?;
        if self.link != 0 {
            return Err(Error::new(format!(
                "a line of the partials of {:?} is missing or doubled; merge each stored file whole, and once",
                key.text()
            )));
        }
        if spill.is_some() {
            self.spill(&mut spill, memory)?;
        }
        let merge_buffers = memory / COPIES_OF_A_LIST / 4;
        match spill.map(|spill| spill.finish()) {
            Some(spilled) => self.finish_columns(Some(&mut spilled.read(merge_buffers)?))?,
            None => self.finish_columns(None)?,
        }
        Ok(Summary {
            shape: &self.shape,
            columns: &self.columns,
            ranked_by: self.ranked_by.as_ref(),
        })
    }

    /// Moves the lists of all columns to `spill`, which is begun if need be.
    #[cold]
    fn spill(&mut self, spill: &mut Option<Box<Spill>>, memory: usize) -> Result<()> {
        let spill = spill.get_or_insert_with(|| {
            Spill::new(self.columns.len(), memory / COPIES_OF_A_LIST).into()
        });
        for (index, column) in self.columns.iter_mut().enumerate() {
            spill.add(index, std::mem::take(&mut column.more().values))?;
        }
        crate::budget::release_freed(memory);
        Ok(())
    }

    #[inline]
    fn finish_columns(&mut self, mut spill: Option<&mut SpillReader<'_>>) -> Result<()> {
        let mut ranked_by = self.ranked_by.as_ref();
        for (index, (column, wanted)) in self.columns.iter_mut().zip(&self.shape).enumerate() {
            let spill = spill.as_deref_mut().map(|spill| (spill, index));
            column.finish(wanted.stats.iter().chain(ranked_by.take()), wanted.needs, spill)?;
        }
        Ok(())
    }

    /// Writes `values` as fewer partials that say the same, as a combiner must.
    pub fn combine(&mut self, values: &mut Values<'_, '_>, out: &mut Output<'_>) -> Result<()> {
        self.combine_but(values, |_| Ok(false), out)
    }

    /// The same, less the values that `takes` takes for itself.
    pub fn combine_but(
        &mut self,
        values: &mut Values<'_, '_>,
        takes: impl FnMut(Text<'_>) -> Result<bool>,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let key = values.key();
        let mut write = |this: &mut Self| {
            let (header, needs) =
                (partial::header(&this.shape), this.shape.iter().map(|it| it.needs));
            partial::write(
                &header,
                &mut this.columns,
                needs,
                this.link,
                &mut Partials::new(key, out),
            )?;
            this.clear();
            Ok(())
        };
        self.merge(values, takes, &mut write)?;
        write(self)
    }

    fn clear(&mut self) {
        self.columns.iter_mut().for_each(|column| *column = ColumnSummary::default());
        self.link = 0;
    }

    /// Starts anew with `values`, and calls `make_room` whenever their lists fill the memory.
    #[inline]
    fn merge(
        &mut self,
        values: &mut Values<'_, '_>,
        mut takes: impl FnMut(Text<'_>) -> Result<bool>,
        mut make_room: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (key, most) = (values.key(), (values.memory() / COPIES_OF_A_LIST).max(LEAST_FOR_LISTS));
        // Keys that are neighbours tend to have about as many values.
        let expects_many = self.has_many_values();
        self.clear();
        while let Some(value) = values.next()? {
            let is_plain = self.add_one(key, value, &mut takes, most, &mut make_room)?;
            if is_plain && (expects_many || self.has_many_values()) {
                self.add_batch(values, &mut takes)?;
                self.keep_within(most, &mut make_room)?;
            } else {
                values.for_each_at_hand(
                    #[inline(always)]
                    |_, value| self.add_one(key, value, &mut takes, most, &mut make_room).map(drop),
                )?;
            }
        }
        Ok(())
    }

    fn has_many_values(&self) -> bool {
        self.columns.first().is_some_and(|column| column.count >= MANY_VALUES)
    }

    /// Says whether `value` was a plain number, and the only column takes it as such.
    #[inline(always)]
    fn add_one(
        &mut self,
        key: Key<'_>,
        value: Text<'_>,
        takes: &mut impl FnMut(Text<'_>) -> Result<bool>,
        most: usize,
        make_room: &mut impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        if takes(value)? {
            return Ok(false);
        }
        let (is_plain, may_have_grown) =
            match (self.format.parse_plain(value), &mut self.columns[..], &self.shape[..]) {
                (Some(number), [column], [wanted]) if !wanted.needs.tells_spellings_apart() => {
                    (true, column.add_small(number, wanted.needs))
                }
                _ => self.add(key, value).map(|()| (false, true))?,
            };
        if may_have_grown {
            self.keep_within(most, make_room)?;
        }
        Ok(is_plain)
    }

    /// Adds the values at hand to the only column, those that are plain numbers all at once.
    #[inline(never)]
    fn add_batch(
        &mut self,
        values: &mut Values<'_, '_>,
        takes: &mut impl FnMut(Text<'_>) -> Result<bool>,
    ) -> Result<()> {
        let (key, (mut spans, mut numbers)) = (values.key(), std::mem::take(&mut self.batch));
        let added = values.batch_at_hand(&mut spans, |texts| {
            numbers.read(texts, &self.format);
            self.columns[0].add_all_small(&numbers, self.shape[0].needs);
            numbers.gaps().try_for_each(|row| {
                let mut add = |value| if takes(value)? { Ok(()) } else { self.add(key, value) };
                add(texts.get(row)).map_err(|error| (row, error))
            })
        });
        self.batch = (spans, numbers);
        added
    }

    #[inline]
    fn keep_within(
        &mut self,
        most: usize,
        make_room: &mut impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let bytes = |column: &ColumnSummary| {
            column.more.as_ref().map_or(0, |more| more.values.heap_bytes())
        };
        if self.columns.iter().map(bytes).sum::<usize>() > most { make_room(self) } else { Ok(()) }
    }

    #[inline(never)]
    fn add(&mut self, key: Key<'_>, value: Text<'_>) -> Result<()> {
        if let Some((partial, width)) = packed::Unpacker::open(value) {
            self.require_width(width)?;
            partial.merge_into(&mut self.columns);
            return Ok(());
        }
        match partial::header_of(value) {
            Some(header) => self.add_partial(key, header, value),
            None => self.add_raw(value),
        }
    }

    fn add_partial(&mut self, key: Key<'_>, header: Text<'_>, partial: Text<'_>) -> Result<()> {
        let width = partial.split_at_each(b'\t').count() - 1;
        // An unknown version is named before its checksum is looked for.
        let theirs =
            (header != self.accepted).then(|| partial::read_header(header, width)).transpose()?;
        let sealed = Sealed::open(key, partial)?;
        if let Some(theirs) = theirs {
            self.accept(theirs)?;
            self.accepted = header.to_vec();
        }
        self.require_width(width)?;
        self.link = self.link.wrapping_add(sealed.link);
        let fields = sealed.body.split_at_each(b'\t').skip(1);
        for ((field, column), wanted) in fields.zip(&mut self.columns).zip(&self.shape) {
            column.merge(partial::read_column(field, wanted.needs, sealed.is_version_1)?)?;
        }
        Ok(())
    }

    /// Fails unless partials that were made for `theirs` can be merged with all so far.
    fn accept(&mut self, theirs: Vec<Wanted>) -> Result<()> {
        if self.shape.is_empty() {
            self.take_shape(theirs.iter().map(|it| it.stats.clone()))?;
        }
        self.require_width(theirs.len())?;
        for (ours, theirs) in self.shape.iter_mut().zip(theirs) {
            if let (Some(earlier), Some(name), true) = (&ours.name, &theirs.name, self.checks_names)
                && earlier.to_lowercase() != name.to_lowercase()
            {
                return Err(Error::new(format!(
                    "this partial is of the column {name:?} but earlier ones were of {earlier:?}; \
                     merge each column's partials by themselves, or if these are one column add --ignore-names"
                )));
            }
            if self.asked.is_none() && theirs.stats != ours.stats {
                return Err(Error::new(format!(
                    "this partial is for {} but earlier values were for {}; add --stats to choose",
                    theirs.stats, ours.stats
                )));
            }
            if !theirs.needs.has(ours.needs) {
                return Err(Error::new(format!(
                    "this partial was made for {}, which is not enough for {}; give every stage the same --stats",
                    theirs.stats, ours.stats
                )));
            }
            ours.name = ours.name.take().or(theirs.name);
        }
        Ok(())
    }

    /// Sets the shape: a column for each of `stats`, with those unless others were asked for.
    #[cold]
    fn take_shape(&mut self, stats: impl Iterator<Item = StatList>) -> Result<()> {
        self.format.check()?;
        if self.lists && (self.format.thousands == Some(',') || self.format.point() == b',') {
            return Err(Error::usage(
                "--list cuts at every comma, but under this --thousands a number may hold one; leave out either",
            ));
        }
        self.shape =
            stats.map(|stats| Wanted::new(None, self.asked.clone().unwrap_or(stats))).collect();
        self.columns = vec![ColumnSummary::default(); self.shape.len()];
        match (&self.ranked_by, self.shape.first()) {
            (Some(stat), Some(first)) if !first.needs.has(stat.needs()) => Err(Error::usage(
                format!("cannot rank by {stat} with only {}; add it to --stats", first.stats),
            )),
            _ => Ok(()),
        }
    }

    #[inline]
    fn require_width(&mut self, width: usize) -> Result<()> {
        match self.shape.len() {
            known if known == width => Ok(()),
            0 => self.take_shape(std::iter::repeat_n(StatList::default(), width)),
            known => Err(Error::new(format!(
                "this line has {width} value column(s) but the first had {known}; if keys have several fields add --key-fields N"
            ))),
        }
    }

    fn add_raw(&mut self, value: Text<'_>) -> Result<()> {
        let fields = || value.split_at_each(b'\t');
        if let Some(extra) = fields().position(|field| partial::header_of(field).is_some()) {
            return Err(Error::new(format!(
                "the key has {extra} more field(s) than expected; add --key-fields N, or on Hadoop -D stream.num.map.output.key.fields=N"
            )));
        }
        let width = fields().count();
        self.require_width(width)?;
        for ((field, column), wanted) in fields().zip(&mut self.columns).zip(&self.shape) {
            let needs = wanted.needs;
            let mut add = |text| {
                // A reducer has none of the options for rows.
                let read = FieldValue::read(text, &self.format, needs, false);
                read.map(|value| column.add(value, needs)).map_err(Error::without_advice)
            };
            match self.lists {
                true => field.split_at_each(b',').try_for_each(add)?,
                false if field.contains(&b',') => {
                    add(field).map_err(|error| error.advise("for a list of numbers add --list"))?
                }
                false if width > 1 => add(field).map_err(|error| {
                    error.advise("if it is a part of the key add --key-fields N")
                })?,
                false => add(field)?,
            }
        }
        Ok(())
    }
}
