//! Keys that a file has numbered already, so that each needs looking up only once.

use super::{Accumulator, Groups};
use crate::text::Texts;
use crate::{Output, Result};

/// With more codes, forgetting their groups at each new dictionary would cost more than they save.
const MOST_CODES: usize = 1 << 16;

const UNKNOWN: u32 = u32::MAX;

/// A code for the key of each row of a batch. Under the same dictionaries, equal codes are equal keys.
pub struct Codes {
    /// What tells each column's dictionary from all others.
    dictionaries: Vec<u64>,
    /// How many codes there can be.
    count: usize,
    codes: Vec<u32>,
}

impl Codes {
    /// Those of rows whose key has no column yet.
    pub(crate) fn new(rows: usize) -> Self {
        Self { dictionaries: Vec::new(), count: 1, codes: vec![0; rows] }
    }

    /// Adds a column to the key, unless that makes too many codes.
    pub(crate) fn and(mut self, dictionary: u64, count: u32, codes: &[u32]) -> Option<Self> {
        self.count = self.count.checked_mul(count as usize).filter(|&all| all <= MOST_CODES)?;
        self.dictionaries.push(dictionary);
        self.codes.iter_mut().zip(codes).for_each(|(all, code)| *all = *all * count + code);
        Some(self)
    }

    /// Those of some of the rows.
    #[must_use]
    pub fn of_rows(&self, rows: impl Iterator<Item = usize>) -> Self {
        let codes = rows.map(|row| self.codes[row]).collect();
        Self { dictionaries: self.dictionaries.clone(), count: self.count, codes }
    }
}

/// The group of each code that has been looked up.
#[derive(Default)]
pub(super) struct GroupsByCode {
    dictionaries: Vec<u64>,
    groups: Vec<u32>,
}

impl<S: Accumulator> Groups<S> {
    /// The rows whose keys [`add_coded`](Self::add_coded) will need.
    #[doc(hidden)]
    pub fn new_rows(&mut self, codes: &Codes) -> Vec<u32> {
        let known = &mut self.by_code;
        if known.dictionaries != codes.dictionaries || known.groups.is_empty() {
            let dictionaries = codes.dictionaries.clone();
            *known = GroupsByCode { dictionaries, groups: vec![UNKNOWN; codes.count] };
        }
        let is_new = |&(_, &code): &(u32, &u32)| known.groups[code as usize] == UNKNOWN;
        (0..).zip(&codes.codes).filter(is_new).map(|(row, _)| row).collect()
    }

    /// Like [`add_all`](Self::add_all), with the `keys` of only the `new_rows`.
    #[doc(hidden)]
    pub fn add_coded(
        &mut self,
        Codes { codes, .. }: &Codes,
        new_rows: &[u32],
        keys: Texts<'_>,
        out: &mut Output<'_>,
        add: impl FnOnce(&mut S, &[u32]) -> Result<()>,
    ) -> Result<()> {
        let mut known = std::mem::take(&mut self.by_code);
        self.note_repeats(codes.len() - new_rows.len());
        self.add_all(keys, out, |state, new_groups| {
            for (&row, &group) in new_rows.iter().zip(new_groups) {
                known.groups[codes[row as usize] as usize] = group;
            }
            add(state, &codes.iter().map(|&code| known.groups[code as usize]).collect::<Vec<_>>())
        })?;
        // Once they have been written, the groups' numbers are given anew.
        if !self.is_empty() {
            self.by_code = known;
        }
        Ok(())
    }
}
