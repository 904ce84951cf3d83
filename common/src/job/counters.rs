//! Named totals.

use std::collections::BTreeMap;

/// A job's or a task's counters, by group and name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counters(BTreeMap<String, BTreeMap<String, i64>>);

impl Counters {
    /// Adds `amount` to a counter, which starts at 0.
    pub fn add(&mut self, group: &str, name: &str, amount: i64) {
        if !self.add_to_existing(group, name, amount) {
            self.0.entry(group.to_owned()).or_default().insert(name.to_owned(), amount);
        }
    }

    pub(super) fn add_to_existing(&mut self, group: &str, name: &str, amount: i64) -> bool {
        let total = self.0.get_mut(group).and_then(|names| names.get_mut(name));
        total.map(|total| *total = total.saturating_add(amount)).is_some()
    }

    /// A counter's total; 0 if nothing was added to it.
    pub fn get(&self, group: &str, name: &str) -> i64 {
        self.0.get(group).and_then(|names| names.get(name)).copied().unwrap_or(0)
    }

    /// Each counter's group, name and total, in that order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, i64)> {
        self.0.iter().flat_map(|(group, names)| {
            names.iter().map(move |(name, &total)| (&**group, &**name, total))
        })
    }

    /// Adds all of `other`'s totals.
    pub fn merge(&mut self, other: &Self) {
        for (group, name, total) in other.iter() {
            self.add(group, name, total);
        }
    }

    /// The number of groups there would be with `group` among them.
    pub(super) fn groups_with(&self, group: &str) -> usize {
        self.0.len() + usize::from(!self.0.contains_key(group))
    }
}
