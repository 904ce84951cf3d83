//! The side of a join that is held in memory.

use std::path::Path;
use std::{fmt, fs};

use tabmill::engine::{self, Budget, Hold, KeyTable};
use tabmill::{Error, Result, Text};

use crate::value::record::damaged;

/// A side of so many bytes is held in any memory, as even an empty table takes some.
const ALWAYS_HELD: usize = 1 << 20;
/// So many keys are looked up together, so that the waits for memory overlap.
const KEYS_AT_ONCE: usize = 512;

/// The records of the small side, by key.
pub struct Partners {
    keys: KeyTable,
    /// The file that they were read from.
    lines: Vec<u8>,
    /// Where each record is in it: those of one key side by side, and in order.
    records: Vec<[u32; 2]>,
    /// Where those of each key start among them, and then where all end.
    starts: Vec<u32>,
    _memory: Hold,
}

impl fmt::Debug for Partners {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} partners", self.records.len())
    }
}

impl Partners {
    /// Reads lines that are each a key, a TAB and a record.
    pub fn read(file: &Path, budget: &Budget) -> Result<Self> {
        let unreadable = |cause| Error::fatal(format!("cannot read {}: {cause}", file.display()));
        let mut memory = budget.hold();
        let mut fits = |bytes| bytes <= ALWAYS_HELD || memory.grow_to(bytes);
        let mut require = |bytes: usize| match u32::try_from(bytes).is_ok() && fits(bytes) {
            true => Ok(()),
            false => Err(Error::fatal(
                "the smaller side of a join has grown beyond the memory; raise --memory, or write that side to a folder first",
            )),
        };
        require(fs::metadata(file).map_err(unreadable)?.len() as usize)?;
        let lines = fs::read(file).map_err(unreadable)?;
        let (mut keys, mut rows) = (KeyTable::new(budget.most_held()), Vec::new());
        let (mut key_spans, mut numbers, mut start) = (Vec::new(), Vec::new(), 0);
        // A record has no TAB and no LF, so these come by turns.
        let mut marks = memchr::memchr2_iter(b'\t', b'\n', &lines).map(|at| at as u32).peekable();
        while marks.peek().is_some() {
            key_spans.clear();
            while let Some(tab) = marks.next_if(|_| key_spans.len() < KEYS_AT_ONCE) {
                let end = marks.next().ok_or_else(damaged)?;
                key_spans.push([start, tab]);
                rows.push((0, [tab + 1, end]));
                start = end + 1;
            }
            keys.number_all(engine::texts(&lines, &key_spans), &mut numbers);
            rows.iter_mut().rev().zip(numbers.iter().rev()).for_each(|(row, &key)| row.0 = key);
            require(lines.len() + keys.bytes() + 2 * size_of_val(&*rows))?;
        }
        let record = |&[start, end]: &[u32; 2]| &lines[start as usize..end as usize];
        rows.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| record(&a.1).cmp(record(&b.1))));
        let ends = rows.chunk_by(|a, b| a.0 == b.0).scan(0, |end, same| {
            *end += same.len() as u32;
            Some(*end)
        });
        let (starts, records) =
            ([0].into_iter().chain(ends).collect(), rows.iter().map(|row| row.1).collect());
        Ok(Self { keys, lines, records, starts, _memory: memory })
    }

    /// The records that have `key`.
    #[inline]
    pub fn of(&self, key: Text<'_>) -> impl ExactSizeIterator<Item = Text<'_>> {
        let range = self
            .keys
            .get(key)
            .map_or(0..0, |key| self.starts[key] as usize..self.starts[key + 1] as usize);
        engine::texts(&self.lines, &self.records[range]).iter()
    }
}
