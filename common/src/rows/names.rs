//! The names of columns: when two are the same, and which one a slip stands for.

use std::collections::HashMap;

use super::clash::Clash;
use crate::{Error, Result};

/// A name without what does not matter: case, outer spaces, and the `#` that may start a header.
pub(super) fn folded(name: &str) -> String {
    let bare = name.trim().trim_start_matches('#').trim_start();
    if bare.is_empty() { name.trim().to_owned() } else { bare.to_lowercase() }
}

pub(super) fn same_name(a: &str, b: &str) -> bool {
    a == b || folded(a) == folded(b)
}

/// The first of the `names` that are most like `typed`, if it could be a slip for them.
pub fn nearest_name<'n>(typed: &str, names: impl Iterator<Item = &'n str>) -> Option<&'n str> {
    const LEAST_LIKENESS: f64 = 0.8;
    let typed = folded(typed);
    let comparable = names.filter(|name| name.len() <= 3 * typed.len());
    let scored = comparable.map(|name| (strsim::jaro_winkler(&typed, &folded(name)), name));
    let alike = scored.filter(|&(likeness, _)| likeness > LEAST_LIKENESS);
    alike.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, name)| name)
}

/// Finds columns by name, despite case and outer spaces.
pub(super) struct NameIndex {
    pub names: Vec<String>,
    positions: HashMap<String, Vec<usize>>,
}

impl NameIndex {
    pub fn new(names: &[String]) -> Self {
        let mut positions = HashMap::<_, Vec<_>>::new();
        for (position, name) in names.iter().enumerate() {
            positions.entry(folded(name)).or_default().push(position);
        }
        Self { names: names.to_vec(), positions }
    }

    /// Fails if one of `clashes` names a column.
    pub fn refuse(&self, clashes: &[Clash]) -> Result<()> {
        clashes.iter().try_for_each(|clash| match self.position(clash.name())? {
            Some(position) => Err(clash.error(position + 1)),
            None => Ok(()),
        })
    }

    /// The position of the column with this name, if there is one. An exact match comes first.
    pub fn position(&self, name: &str) -> Result<Option<usize>> {
        let alike = self.positions.get(&folded(name)).map_or(&[][..], Vec::as_slice);
        let exact: Vec<_> = alike.iter().copied().filter(|&at| self.names[at] == name).collect();
        match *(if exact.is_empty() { alike } else { &exact }) {
            [first, second, ..] => Err(Error::fatal(format!(
                "columns {} and {} are both called {name:?}; give the column by number",
                first + 1,
                second + 1
            ))),
            ref only => Ok(only.first().copied()),
        }
    }
}

/// The end of a message that offers the one of `names` which `typed` is a slip for, if any is.
pub(super) fn did_you_mean(typed: &str, names: &[String]) -> String {
    let nearest = nearest_name(typed, names.iter().map(String::as_str));
    nearest.map_or_default(|name| format!("; did you mean {name:?}?"))
}

/// As many of `names` as a message has room for.
pub(super) fn listed(names: &[String]) -> String {
    const ROOM: usize = 400;
    let mut all = names.join(", ");
    all.truncate(all.floor_char_boundary(ROOM));
    all
}
