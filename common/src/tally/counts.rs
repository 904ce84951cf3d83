//! Counting keys: the commonest aggregate.

use super::groups::ALL_EIGHTHS;
use super::{Accumulator, Aggregate, Groups, KeyQueue, grow_column};
use crate::size::DEFAULT_MEMORY;
use crate::text::Texts;
use crate::{Emit, Error, Fields, Key, Output, Partials, Result, Text};

/// A whole number that never wraps. As a partial, an empty value counts as 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Count(pub i128);

impl Aggregate for Count {
    type Item<'a> = ();

    #[inline]
    fn add(&mut self, (): ()) -> Result<()> {
        self.merge(Self(1))
    }

    #[inline]
    fn merge(&mut self, other: Self) -> Result<()> {
        let total = self.0.checked_add(other.0);
        self.0 = total.ok_or_else(|| {
            Error::new("the total passes the limit of 38 digits; stats-reducer has none")
        })?;
        Ok(())
    }

    #[inline]
    fn write_partial(self, partials: &mut Partials<'_, '_>) -> Result<()> {
        partials.write(self)
    }

    #[inline(always)]
    fn read_partial(&self, partial: Text<'_>) -> Result<Self> {
        match *partial {
            [] => Ok(Self(1)),
            [digit @ b'0'..=b'9'] => Ok(Self((digit - b'0').into())),
            _ => partial.parse().map(Self).map_err(|_| not_a_count(partial)),
        }
    }
}

#[cold]
fn not_a_count(value: Text<'_>) -> Error {
    let remedy = match value.contains(&b'\t') {
        true => {
            "for a key of several fields add --key-fields N, or on Hadoop -D stream.num.map.output.key.fields=N"
        }
        false => "stats-reducer adds other numbers",
    };
    Error::new(format!("the value {value:?} is not a whole number of up to 38 digits; {remedy}"))
}

impl Emit for Count {
    #[inline(always)]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        match i64::try_from(self.0) {
            Ok(small) => small.emit(fields),
            Err(_) => self.0.emit(fields),
        }
    }
}

/// The options of every counting mapper.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "options", derive(clap::Args))]
pub struct CountOptions {
    /// Print the counts so far whenever they fill this much memory
    #[cfg_attr(feature = "options", arg(long, value_name = "SIZE", default_value = "64M", value_parser = crate::size::parse_size))]
    pub memory: usize,

    /// Print `key TAB 1` for each occurrence, in input order
    #[cfg_attr(feature = "options", arg(long))]
    pub no_combine: bool,
}

impl Default for CountOptions {
    fn default() -> Self {
        Self { memory: DEFAULT_MEMORY, no_combine: false }
    }
}

/// Counts keys inside a mapper, and prints `key TAB count`. End with [`flush`](Self::flush).
///
/// ```no_run
/// use tabmill::{Counts, Input, Output};
/// use tabmill::options::CountOptions;
///
/// tabmill::run(|input: Input, out: &mut Output| {
///     let mut lengths = Counts::new(&CountOptions::default());
///     input.lines(out, |line, out| lengths.add(line.len(), out))?;
///     lengths.flush(out)
/// });
/// ```
pub struct Counts {
    pub(super) groups: Groups<Occurrences>,
    combine: bool,
    queue: KeyQueue,
    /// The keys of a batch of rows.
    #[cfg(feature = "rows")]
    pub(crate) joined: KeyQueue,
}

impl Counts {
    /// Starts with no keys.
    pub fn new(options: &CountOptions) -> Self {
        Self::with_eighths(options, ALL_EIGHTHS)
    }

    pub(super) fn with_eighths(options: &CountOptions, eighths: usize) -> Self {
        Self {
            groups: Groups::with_eighths(Occurrences::default(), options.memory, eighths),
            combine: !options.no_combine,
            queue: KeyQueue::default(),
            #[cfg(feature = "rows")]
            joined: KeyQueue::default(),
        }
    }

    /// Counts one occurrence of `key`.
    #[inline]
    pub fn add(&mut self, key: impl Emit, out: &mut Output<'_>) -> Result<()> {
        if !self.combine {
            return out.pair(key, 1);
        }
        if self.queue.push(key)? { self.add_queued(out) } else { Ok(()) }
    }

    /// Counts one occurrence of each of `words`.
    #[inline(never)]
    pub fn add_all(&mut self, words: Texts<'_>, out: &mut Output<'_>) -> Result<()> {
        if self.combine {
            self.groups.add_all(words, out, Occurrences::count)
        } else {
            words.iter().try_for_each(|word| out.pair(Key(word), 1))
        }
    }

    /// The groups, unless every occurrence is passed on.
    #[cfg(feature = "rows")]
    pub(crate) fn combining(&mut self) -> Option<&mut Groups<Occurrences>> {
        self.combine.then_some(&mut self.groups)
    }

    #[inline(never)]
    fn add_queued(&mut self, out: &mut Output<'_>) -> Result<()> {
        let counted = self.groups.add_all(self.queue.keys(), out, Occurrences::count);
        self.queue.clear();
        counted
    }

    /// Writes the counts so far.
    pub fn flush(&mut self, out: &mut Output<'_>) -> Result<()> {
        self.add_queued(out)?;
        self.groups.flush(out)
    }
}

/// How often each group has occurred. Ones cannot add up to 64 bits.
#[derive(Default)]
pub(crate) struct Occurrences(pub Vec<u64>);

impl Occurrences {
    pub fn count(&mut self, groups: &[u32]) -> Result<()> {
        let counts = &mut self.0[..];
        groups.iter().for_each(|&group| counts[group as usize] += 1);
        Ok(())
    }
}

impl Accumulator for Occurrences {
    fn grow(&mut self, groups: usize, expected: usize) {
        grow_column(&mut self.0, groups, expected, || 0);
    }

    #[inline]
    fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    #[inline]
    fn write_partials(&mut self, group: usize, partials: &mut Partials<'_, '_>) -> Result<()> {
        partials.write(self.0[group])
    }

    fn clear(&mut self) {
        self.0 = Vec::new();
    }
}
