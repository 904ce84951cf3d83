//! Catches a key that comes back after its group has ended.
//!
//! While keys stay sorted none can come back, so they are only logged, as far as memory allows.
//! The first key out of order turns the log into a set.

use std::cmp::Ordering;

use crate::tally::{Table, reserve};
use crate::{Error, Result, Text};

pub(super) struct SeenKeys {
    memory: usize,
    state: State,
}

enum State {
    Sorted {
        previous: Option<Vec<u8>>,
        /// A bit for each of the [`orders`] that all keys so far have kept.
        orders: u8,
        /// The keys, each ended by LF. `None` once they have outgrown the memory.
        log: Option<Vec<u8>>,
    },
    Unsorted(Table),
}

/// The strict orders in which `next` follows `previous`: by bytes as Hadoop sorts, by whole lines
/// as `sort` does, by length and then bytes as whole numbers go, and the reverse of each.
fn orders(previous: &[u8], next: &[u8]) -> u8 {
    let shared = previous.iter().zip(next).take_while(|(a, b)| a == b).count();
    let (ours, theirs) = (previous.get(shared), next.get(shared));
    let bytes = ours.cmp(&theirs);
    let lines = ours.unwrap_or(&b'\t').cmp(theirs.unwrap_or(&b'\t')).then(bytes);
    let numbers = previous.len().cmp(&next.len()).then(bytes);
    let bits =
        |order| u8::from(order == Ordering::Less) | u8::from(order == Ordering::Greater) << 1;
    bits(bytes) | bits(lines) << 2 | bits(numbers) << 4
}

impl SeenKeys {
    pub fn new(memory: usize) -> Self {
        Self { memory, state: State::Sorted { previous: None, orders: !0, log: Some(Vec::new()) } }
    }

    pub fn bytes(&self) -> usize {
        match &self.state {
            State::Sorted { log, .. } => log.as_ref().map_or(0, Vec::len),
            State::Unsorted(table) => table.bytes(),
        }
    }

    /// Notes the key of a new group.
    pub fn insert(&mut self, key: Text<'_>) -> Result<()> {
        let (previous, kept, log) = match &mut self.state {
            State::Sorted { previous, orders, log } => (previous, orders, log),
            State::Unsorted(table) => return Self::insert_new(table, key, self.memory),
        };
        *kept &= previous.as_ref().map_or(!0, |previous| orders(previous, &key));
        if *kept == 0 {
            let log = log.take().ok_or_else(|| too_many(key))?;
            let mut table = Table::new(self.memory);
            for earlier in crate::split::lines(&log).chain([key]) {
                Self::insert_new(&mut table, earlier, self.memory)?;
            }
            self.state = State::Unsorted(table);
            return Ok(());
        }
        let previous = previous.get_or_insert_default();
        previous.clear();
        key.append_to(previous);
        // The log is held beside the set while that is built, so it gets only a share.
        log.take_if(|log| log.len() + key.len() > self.memory / 4);
        if let Some(log) = log {
            reserve(log, key.len() + 32, self.memory / 4);
            key.append_to(log);
            log.push(b'\n');
        }
        Ok(())
    }

    fn insert_new(table: &mut Table, key: Text<'_>, memory: usize) -> Result<()> {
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
        "the keys are not in byte order, and by {key:?} there are too many to check within --memory that none \
         comes back; sort with `LC_ALL=C sort`, raise --memory, or add --trust-order if each key's lines are together"
    ))
}
