//! The paths that are wanted, as a graph to follow while a line is read.

use crate::Text;

/// A tree of the paths' steps. A member's name may hold dots, and so span several steps: each node
/// has an edge to every node below it.
pub(super) struct Paths {
    nodes: Vec<PathNode>,
}

#[derive(Default)]
pub(super) struct PathNode {
    /// The steps to here, joined by dots.
    pub path: String,
    /// The columns that hold the value here.
    pub columns: Vec<usize>,
    /// The columns that hold it or any part of it.
    pub all_columns: Vec<usize>,
    pub edges: Vec<Edge>,
}

pub(super) struct Edge {
    /// A member's name or an item's index, and its first bytes as a number.
    pub name: String,
    head: u128,
    pub target: usize,
}

impl Paths {
    pub fn new<'p>(paths: impl Iterator<Item = &'p str>) -> Self {
        let mut graph = Self { nodes: vec![PathNode::default()] };
        paths.enumerate().for_each(|(column, path)| graph.insert(column, path));
        graph
    }

    fn insert(&mut self, column: usize, path: &str) {
        let steps = steps(path);
        let mut trail = vec![0];
        for end in 1..=steps.len() {
            let path = steps[..end].join(".");
            let known = self.root().edge(Text::new(path.as_bytes()));
            let target = known.map_or(self.nodes.len(), |edge| self.root().edges[edge].target);
            if known.is_none() {
                self.nodes.push(PathNode { path, ..PathNode::default() });
            }
            for (start, &node) in trail.iter().enumerate() {
                self.nodes[node].link(&steps[start..end].join("."), target);
            }
            trail.push(target);
        }
        trail.iter().for_each(|&node| self.nodes[node].all_columns.push(column));
        let last = trail[steps.len()];
        self.nodes[last].columns.push(column);
        // A member may be named just as the path is written, such as `tags[0]`.
        self.nodes[0].link(path, last);
    }

    pub fn root(&self) -> &PathNode {
        &self.nodes[0]
    }

    /// Where one of `node`'s edges leads.
    #[inline]
    pub fn follow(&self, node: &PathNode, edge: usize) -> &PathNode {
        &self.nodes[node.edges[edge].target]
    }
}

impl PathNode {
    fn link(&mut self, name: &str, target: usize) {
        let text = Text::new(name.as_bytes());
        if self.edge(text).is_none() {
            self.edges.push(Edge { name: name.to_owned(), head: text.head(), target });
        }
    }

    /// The index of the edge with this name.
    #[inline]
    pub fn edge(&self, name: Text<'_>) -> Option<usize> {
        let head = name.head();
        self.edges.iter().position(|edge| {
            edge.head == head
                && edge.name.len() == name.len()
                && (name.len() <= size_of_val(&head) || name == edge.name)
        })
    }
}

/// The steps of `a.b.0`, which may also be written as in jq or JSONPath: `.a["b"][0]`, `$.a.b[0]`.
pub fn steps(path: &str) -> Vec<String> {
    let mut dotted = String::new();
    let mut rest =
        path.strip_prefix('$').filter(|rest| rest.starts_with(['.', '['])).unwrap_or(path);
    while let Some((before, after)) = rest.split_once('[')
        && let Some((inside, after)) = after.split_once(']')
        && let Some(step) = subscript(inside)
    {
        dotted.extend([before.trim_end_matches('.'), ".", step]);
        rest = after;
    }
    dotted += rest;
    dotted.trim_prefix('.').split('.').map(str::to_owned).collect()
}

/// The step that stands between brackets: an index, or a name in quotes.
fn subscript(inside: &str) -> Option<&str> {
    let name = |quote| inside.strip_circumfix(quote, quote);
    inside.parse::<usize>().ok().map(|_| inside).or_else(|| name('"')).or_else(|| name('\''))
}
