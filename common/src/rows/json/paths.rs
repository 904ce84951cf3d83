//! The paths that are wanted, as a tree.

use crate::Text;

#[derive(Default)]
pub(super) struct Paths {
    /// The last step to here, and its first bytes as a number.
    name: String,
    head: u128,
    /// The columns that hold the value here.
    pub columns: Vec<usize>,
    /// The columns that hold it or any part of it.
    pub all_columns: Vec<usize>,
    children: Vec<Paths>,
}

impl Paths {
    pub fn insert(&mut self, column: usize, steps: &mut dyn Iterator<Item = &str>) {
        self.all_columns.push(column);
        let Some(step) = steps.next() else { return self.columns.push(column) };
        let known = self.children.iter().position(|child| child.name == step);
        let at = known.unwrap_or_else(|| {
            self.children.push(Self {
                name: step.to_owned(),
                head: Text::new(step.as_bytes()).head(),
                ..Self::default()
            });
            self.children.len() - 1
        });
        self.children[at].insert(column, steps);
    }

    #[inline(always)]
    pub fn child(&self, name: Text<'_>) -> Option<&Self> {
        let head = name.head();
        let same = |child: &&Self| {
            child.head == head
                && child.name.len() == name.len()
                && (name.len() <= 16 || name == child.name)
        };
        self.children.iter().find(same)
    }
}
