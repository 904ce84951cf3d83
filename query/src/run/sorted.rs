//! The records of one key, in order, however many they are.

use std::ops::Range;

use tabmill::engine::Budget;
use tabmill::engine::sort::{Keys, Sorted, Sorter};
use tabmill::{Result, Text, engine};

/// Records are [pushed](Self::push), [sorted](Self::sort), and then read any number of times.
pub struct SortedRecords {
    memory: usize,
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
    /// Where they go once they outgrow the memory, and what becomes of that.
    sorter: Option<Sorter>,
    spilled: Option<Sorted>,
}

impl SortedRecords {
    pub fn new(memory: usize) -> Self {
        Self { memory, bytes: Vec::new(), spans: Vec::new(), sorter: None, spilled: None }
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
        self.spilled = None;
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty() && self.spilled.is_none()
    }

    #[inline]
    pub fn push(&mut self, record: Text<'_>) -> Result<()> {
        if let Some(sorter) = &mut self.sorter {
            return sorter.push(&record, &[]);
        }
        self.spans.push(self.bytes.len()..self.bytes.len() + record.len());
        record.append_to(&mut self.bytes);
        // Both lists double as they grow.
        if self.bytes.len() + size_of_val(&*self.spans) > self.memory / 4 {
            self.spill()
        } else {
            Ok(())
        }
    }

    #[cold]
    fn spill(&mut self) -> Result<()> {
        let sorter = self.sorter.insert(Sorter::new(Budget::new(self.memory / 2)));
        self.spans.drain(..).try_for_each(|span| sorter.push(&self.bytes[span], &[]))
    }

    #[inline]
    pub fn sort(&mut self) {
        self.spilled = self.sorter.take().map(Sorter::finish);
        self.spans.sort_unstable_by(|a, b| self.bytes[a.clone()].cmp(&self.bytes[b.clone()]));
        engine::padded(&mut self.bytes);
    }

    /// Hands `each` the first `most` records.
    #[inline]
    pub fn each(&self, most: u64, mut each: impl FnMut(Text<'_>) -> Result<()>) -> Result<()> {
        let Some(spilled) = &self.spilled else {
            let all = engine::text(&self.bytes);
            return self
                .spans
                .iter()
                .zip(0..most)
                .try_for_each(|(span, _)| each(all.slice(span.clone())));
        };
        let mut merge = spilled.merge(&Keys::default(), self.memory / 8)?;
        for _ in 0..most {
            let Some(record) = merge.record() else { break };
            each(record.body())?;
            merge.advance()?;
        }
        Ok(())
    }
}
