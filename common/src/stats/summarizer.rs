//! Turns the values of a key, raw or partial, into its summary.

use super::{StatList, Summary, partial};
use crate::{Aggregate, Error, NumberFormat, Result, Text, Values};

/// Reads a reducer's values: numbers, several columns of them, or partials, in any mixture.
pub struct Summarizer {
    asked: Option<StatList>,
    lists: bool,
    format: NumberFormat,
    /// Shaped by the first value.
    empty: Option<Summary>,
    /// The first partial's header, while the statistics are taken from it or from the default.
    header: Option<Vec<u8>>,
}

impl Summarizer {
    /// Without `stats` it computes those that the partials were made for, or else the default. With
    /// `lists`, a raw value is comma-separated numbers.
    pub fn new(stats: Option<StatList>, lists: bool, format: NumberFormat) -> Self {
        Self { asked: stats, lists, format, empty: None, header: None }
    }

    /// The summary of all of `values`.
    #[inline]
    pub fn summarize(&mut self, values: &mut Values<'_, '_>) -> Result<Summary> {
        let memory = values.memory();
        let first = values.next()?.unwrap_or_default();
        let mut summary = self.empty_like(first)?;
        self.add(&mut summary, first)?;
        let one_column = summary.width() == 1;
        values.for_each(
            #[inline(always)]
            |value| {
                match self.format.parse_plain(value) {
                    Some(number) if one_column => {
                        if summary.add_small(0, number) == 0 {
                            return Ok(());
                        }
                    }
                    _ => self.add(&mut summary, value)?,
                }
                require_within(&summary, memory)
            },
        )?;
        Ok(summary)
    }

    fn empty_like(&mut self, value: Text<'_>) -> Result<Summary> {
        if let Some(empty) = &self.empty {
            return Ok(empty.clone());
        }
        let header = header_of(value);
        let stats = match (&self.asked, header) {
            (Some(asked), _) => asked.clone(),
            (None, Some(header)) => partial::read_header(header)?,
            (None, None) => StatList::default(),
        };
        self.header = self.asked.is_none().then(|| partial::header(&stats).into_bytes());
        let columns = value.split_at_each(b'\t').count() - usize::from(header.is_some());
        Ok(self.empty.insert(Summary::new(stats, columns, self.format.clone())).clone())
    }

    #[inline(never)]
    fn add(&self, summary: &mut Summary, value: Text<'_>) -> Result<()> {
        if let Some(header) = header_of(value) {
            if self.header.as_ref().is_some_and(|first| header != *first) {
                let (ours, theirs) = (summary.stats(), partial::read_header(header)?);
                return Err(Error::new(format!(
                    "this partial is for {theirs} but earlier values were for {ours}; add --stats to choose"
                )));
            }
            return summary.merge(summary.read_partial(value)?);
        }
        if let Some(extra) =
            value.split_at_each(b'\t').position(|field| partial::is_partial(&field))
        {
            return Err(Error::new(format!(
                "the key has {extra} more field(s) than expected; add --key-fields N, or on Hadoop -D stream.num.map.output.key.fields=N"
            )));
        }
        summary.require_width(value.split_at_each(b'\t').count())?;
        value.split_at_each(b'\t').enumerate().try_for_each(|(column, field)| match self.lists {
            true => field.split_at_each(b',').try_for_each(|item| summary.add_to(column, item)),
            false if field.contains(&b',') => summary
                .add_to(column, field)
                .map_err(|error| error.advise("for a list of numbers add --list")),
            false => summary.add_to(column, field),
        })
    }
}

fn header_of(value: Text<'_>) -> Option<Text<'_>> {
    value.split_at_each(b'\t').next().filter(|first| partial::is_partial(first))
}

#[inline(never)]
fn require_within(summary: &Summary, memory: usize) -> Result<()> {
    if summary.heap_bytes() <= memory {
        return Ok(());
    }
    Err(Error::new(
        "this key has too many different values for exact quantiles or distinct within --memory; \
         ask for approx-pNN or approx-distinct, or raise --memory",
    ))
}
