//! The names of a relation's columns.

use std::collections::HashMap;

/// Columns in order, which are found despite case. A name that is taken gets a number: `id_1`.
#[derive(Clone)]
pub struct Names<T> {
    columns: Vec<(String, T)>,
    /// Each name's position, and the last number that was put after it.
    taken: HashMap<String, (usize, usize)>,
}

impl<T> Names<T> {
    /// The column of that name, with its own spelling of it.
    pub fn get(&self, name: &str) -> Option<&(String, T)> {
        self.taken.get(&folded(name)).map(|&(position, _)| &self.columns[position])
    }

    /// All columns, in order.
    pub fn iter(&self) -> impl Iterator<Item = &(String, T)> {
        self.columns.iter()
    }
}

impl<T> FromIterator<(String, T)> for Names<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(columns: I) -> Self {
        let mut names = Self { columns: Vec::new(), taken: HashMap::new() };
        for (mut name, column) in columns {
            while let Some((_, last)) = names.taken.get_mut(&folded(&name)) {
                *last += 1;
                name = format!("{name}_{last}");
            }
            names.taken.insert(folded(&name), (names.columns.len(), 0));
            names.columns.push((name, column));
        }
        names
    }
}

/// A name without what does not matter.
pub fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}
