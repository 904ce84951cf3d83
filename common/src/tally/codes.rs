//! Keys that have been numbered already, so that each needs looking up only once.

use super::{Accumulator, Groups};
use crate::text::Texts;
use crate::{Output, Result};

const UNKNOWN: u32 = u32::MAX;

/// A code for the key of each row of a batch. Under the same dictionaries, equal codes are equal keys.
pub struct Codes {
    /// What tells each column's dictionary from all others.
    dictionaries: Vec<u64>,
    /// How many codes there can be.
    count: usize,
    most: usize,
    codes: Vec<u32>,
}

impl Codes {
    /// With more codes, forgetting their groups at each of a file's dictionaries would cost more than
    /// they save.
    pub(crate) const MOST_OF_A_FILE: usize = 1 << 16;

    /// Those of rows whose key has no column yet. There may come to be `most`.
    pub fn new(rows: usize, most: usize) -> Self {
        Self { dictionaries: Vec::new(), count: 1, most, codes: vec![0; rows] }
    }

    /// Adds a column to the key, unless that makes too many codes.
    pub fn and(mut self, dictionary: u64, count: u32, codes: &[u32]) -> Option<Self> {
        self.count = self.count.checked_mul(count as usize).filter(|&all| all <= self.most)?;
        self.dictionaries.push(dictionary);
        self.codes.iter_mut().zip(codes).for_each(|(all, code)| *all = *all * count + code);
        Some(self)
    }

    /// Those of some of the rows.
    #[must_use]
    pub fn of_rows(&self, rows: impl Iterator<Item = usize>) -> Self {
        let codes = rows.map(|row| self.codes[row]).collect();
        Self { dictionaries: self.dictionaries.clone(), codes, ..*self }
    }
}

/// The group of each code that has been looked up.
#[derive(Default)]
pub(super) struct GroupsByCode {
    dictionaries: Vec<u64>,
    groups: Vec<u32>,
    /// Those of the batch at hand.
    of_rows: Vec<u32>,
}

impl<S: Accumulator> Groups<S> {
    /// The rows whose keys [`add_coded`](Self::add_coded) will need.
    #[doc(hidden)]
    pub fn new_rows(&mut self, codes: &Codes) -> Vec<u32> {
        let known = &mut self.by_code;
        if known.dictionaries != codes.dictionaries || known.groups.is_empty() {
            known.dictionaries.clone_from(&codes.dictionaries);
            known.groups = vec![UNKNOWN; codes.count];
        }
        let (groups, of_rows) = (&known.groups[..], &mut known.of_rows);
        of_rows.clear();
        of_rows.extend(codes.codes.iter().map(|&code| groups[code as usize]));
        if !of_rows.contains(&UNKNOWN) {
            return Vec::new();
        }
        (0..).zip(&*of_rows).filter(|&(_, &group)| group == UNKNOWN).map(|(row, _)| row).collect()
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
                known.of_rows[row as usize] = group;
            }
            add(state, &known.of_rows)
        })?;
        // Once they have been written, the groups' numbers are given anew.
        if !self.is_empty() {
            self.by_code = known;
        }
        Ok(())
    }
}
