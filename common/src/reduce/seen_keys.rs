//! Catches a key that comes back after its group has ended.
//!
//! While keys stay sorted none can come back, so they are only logged, as far as memory allows.
//! The first key out of order turns the log into a set.

use super::sortedness::Sortedness;
use crate::tally::{KeyTable, reserve};
use crate::text::{PADDING, padded};
use crate::{Error, Result, Text};

pub(super) struct SeenKeys {
    memory: usize,
    state: OrderState,
}

enum OrderState {
    Sorted {
        /// The last key, with room after it, and its length.
        previous: Option<(Vec<u8>, usize)>,
        sortedness: Sortedness,
        /// The keys, each ended by LF. `None` once they have outgrown the memory.
        log: Option<Vec<u8>>,
    },
    Unsorted(KeyTable),
}

impl SeenKeys {
    pub fn new(memory: usize) -> Self {
        Self {
            memory,
            state: OrderState::Sorted {
                previous: None,
                sortedness: Sortedness::default(),
                log: Some(Vec::new()),
            },
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.state {
            OrderState::Sorted { log, .. } => log.as_ref().map_or(0, Vec::len),
            OrderState::Unsorted(table) => table.bytes(),
        }
    }

    /// Notes the key of a new group.
    pub fn insert(&mut self, key: Text<'_>) -> Result<()> {
        let (previous, sortedness, log) = match &mut self.state {
            OrderState::Sorted { previous, sortedness, log } => (previous, sortedness, log),
            OrderState::Unsorted(table) => return Self::insert_new(table, key, self.memory),
        };
        if let Some((bytes, len)) = previous
            && !sortedness.follow(Text::within(bytes, 0..*len), key)
        {
            let log = log.take().ok_or_else(|| too_many(key))?;
            let mut table = KeyTable::new(self.memory);
            for earlier in crate::split::lines(&log).chain([key]) {
                Self::insert_new(&mut table, earlier, self.memory)?;
            }
            self.state = OrderState::Unsorted(table);
            return Ok(());
        }
        let (bytes, len) = previous.get_or_insert_default();
        bytes.clear();
        key.append_to(bytes);
        *len = padded(bytes).len();
        // The log is held beside the set while that is built, so it gets only a share.
        let log_memory = self.memory / 4;
        log.take_if(|log| log.len() + key.len() > log_memory);
        if let Some(log) = log {
            reserve(log, key.len() + PADDING, log_memory);
            key.append_to(log);
            log.push(b'\n');
        }
        Ok(())
    }

    fn insert_new(table: &mut KeyTable, key: Text<'_>, memory: usize) -> Result<()> {
        let known = table.len();
        table.number(key);
        if table.len() == known {
            return Err(Error::fatal(format!(
                "the key {key:?} comes back after its group ended, so the input is not grouped by key; \
                 sort it with `LC_ALL=C sort`, or on Hadoop check the key-field settings and the combiner"
            )));
        }
        if table.bytes() > memory { Err(too_many(key)) } else { Ok(()) }
    }
}

fn too_many(key: Text<'_>) -> Error {
    Error::fatal(format!(
        "the keys are not sorted, and by {key:?} there are too many to check within --memory that none \
         comes back; sort with `LC_ALL=C sort`, raise --memory, or add --trust-order if each key's lines are together"
    ))
}
