//! Counters, until `tabmill::Counters` can be exported in their place.

use std::collections::BTreeMap;

/// Totals by group and name.
#[derive(Clone, Debug, Default)]
pub struct Counters(BTreeMap<(String, String), i64>);

impl Counters {
    /// Adds to a counter.
    pub fn add(&mut self, group: &str, name: &str, amount: i64) {
        *self.0.entry((group.into(), name.into())).or_default() += amount;
    }

    /// Every group, name and total.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, i64)> {
        self.0.iter().map(|(key, &total)| (&*key.0, &*key.1, total))
    }
}
