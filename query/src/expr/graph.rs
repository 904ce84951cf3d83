//! All the expressions of a query, as one graph in which equal ones are the same node.
//!
//! So `GROUP BY` finds its keys by comparing numbers, a batch computes nothing twice, and a column
//! that nothing leads to is never read.

use std::collections::HashMap;
use std::ops::Index;

use serde::{Deserialize, Serialize};
use tabmill::stats::Stat;

use crate::value::Type;
use crate::value::record::Direction;
use crate::value::time::DateOrder;

/// A node of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Expr(usize);

impl Expr {
    pub(crate) fn index(self) -> usize {
        self.0
    }
}

/// Where rows end and others begin: a grouping, a ranking, or one side of a join.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Boundary(usize);

/// An operation and its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Node {
    /// What it does.
    pub op: Op,
    /// What it does that to.
    pub args: Vec<Expr>,
    /// The type of its values.
    pub ty: Type,
}

/// What a node does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// A column of a table, read as the node's type.
    Field {
        /// By its place among the query's tables.
        table: usize,
        /// What the reader of rows calls it.
        column: String,
        /// How its dates are written.
        order: DateOrder,
    },
    /// The argument's value, from before a grouping or a ranking.
    Carried(Boundary),
    /// The argument's value on one side of a join.
    Joined(Boundary),
    /// One value for each group of a grouping.
    Aggregate(Boundary, AggregateFunction),
    /// A row's place in a ranking, from 1.
    RowNumber(Boundary),
    /// A record of one field.
    Constant(Vec<u8>),
    /// The argument as it is, perhaps under another type.
    Same,
    /// The argument, converted to the node's type.
    Cast {
        /// How the dates in a text are written.
        order: DateOrder,
        /// Whether what cannot be converted is NULL.
        lenient: bool,
    },
    /// By its place in the table of functions.
    Call(usize),
    /// Conditions and results by turns, and then the result for all other rows.
    Case,
    /// Whether all arguments are true.
    And,
    /// Whether any is.
    Or,
}

/// What every aggregate is made of.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AggregateFunction {
    /// `count(*)`.
    Rows,
    /// A statistic of the argument.
    Stat(Stat),
    /// The last argument where the second comes first, among rows where the first is true.
    First(Direction),
}

impl Op {
    /// Whether its values come with the rows, and are not computed from them.
    pub fn is_input(&self) -> bool {
        matches!(self, Self::Field { .. }) || self.boundary().is_some()
    }

    /// Where its values begin, if they come with the rows but from no table.
    pub fn boundary(&self) -> Option<Boundary> {
        match *self {
            Self::Carried(it) | Self::Joined(it) | Self::Aggregate(it, _) | Self::RowNumber(it) => {
                Some(it)
            }
            _ => None,
        }
    }
}

/// Expressions, of which equal ones are the same node.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    nodes: Vec<Node>,
    /// What follows is needed only while the graph is built.
    #[serde(skip)]
    known: HashMap<Node, Expr>,
    #[serde(skip)]
    depths: Vec<usize>,
    #[serde(skip)]
    boundaries: usize,
}

impl Index<Expr> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, expr: Expr) -> &Node {
        &self.nodes[expr.0]
    }
}

impl Graph {
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The node that has these parts, which is made if it is new. Types are not checked.
    pub fn add(&mut self, op: Op, args: impl Into<Vec<Expr>>, ty: Type) -> Expr {
        *self.known.entry(Node { op, args: args.into(), ty }).or_insert_with_key(|node| {
            self.depths.push(node.args.iter().map(|arg| self.depths[arg.0] + 1).max().unwrap_or(0));
            self.nodes.push(node.clone());
            Expr(self.nodes.len() - 1)
        })
    }

    /// How many nodes lie below one another in `expr`.
    pub fn depth(&self, expr: Expr) -> usize {
        self.depths[expr.0]
    }

    /// A boundary that no node names yet.
    pub fn new_boundary(&mut self) -> Boundary {
        self.boundaries += 1;
        Boundary(self.boundaries)
    }

    /// The node that stands for `expr` beyond a boundary.
    pub fn wrap(&mut self, op: Op, expr: Expr) -> Expr {
        self.add(op, [expr], self[expr].ty)
    }

    /// Lets `change` alter every node so far, and so all that are built on it.
    pub(crate) fn alter(&mut self, mut change: impl FnMut(&mut Self, Expr) -> Option<Node>) {
        for expr in (0..self.len()).map(Expr) {
            if let Some(node) = change(self, expr) {
                self.nodes[expr.0] = node;
            }
        }
    }

    /// The [inputs](Op::is_input) that `exprs` are computed from, in the order of their making.
    pub(crate) fn inputs(&self, exprs: &[Expr]) -> Vec<Expr> {
        let (mut seen, mut to_see) = (std::collections::BTreeSet::new(), exprs.to_vec());
        while let Some(expr) = to_see.pop() {
            if seen.insert(expr) && !self[expr].op.is_input() {
                to_see.extend(&self[expr].args);
            }
        }
        seen.into_iter().filter(|&expr| self[expr].op.is_input()).collect()
    }

    /// Those of them that begin at `boundary`.
    pub fn inputs_from(&self, boundary: Boundary, exprs: &[Expr]) -> Vec<Expr> {
        let mut inputs = self.inputs(exprs);
        inputs.retain(|&input| self[input].op.boundary() == Some(boundary));
        inputs
    }

    /// `expr` with the largest parts that `replace` has an answer for replaced. Fails with the
    /// first input that has none.
    pub fn rewrite(
        &mut self,
        expr: Expr,
        replace: &dyn Fn(&mut Self, Expr) -> Option<Expr>,
    ) -> Result<Expr, Expr> {
        self.rewrite_once(expr, replace, &mut HashMap::new())
    }

    fn rewrite_once(
        &mut self,
        expr: Expr,
        replace: &dyn Fn(&mut Self, Expr) -> Option<Expr>,
        done: &mut HashMap<Expr, Expr>,
    ) -> Result<Expr, Expr> {
        let Node { op, args, ty } = self[expr].clone();
        if let Op::Constant(_) = op {
            return Ok(expr);
        }
        if let Some(new) = done.get(&expr).copied().or_else(|| replace(self, expr)) {
            return Ok(new);
        }
        if op.is_input() {
            return Err(expr);
        }
        let args = args.into_iter().map(|arg| self.rewrite_once(arg, replace, done));
        let args = args.collect::<Result<Vec<_>, _>>()?;
        let new = self.add(op, args, ty);
        done.insert(expr, new);
        Ok(new)
    }

    /// The column of a table whose values `expr` has, if they are just that.
    pub(crate) fn field(&self, mut expr: Expr) -> Option<(&str, DateOrder)> {
        loop {
            match &self[expr].op {
                Op::Field { column, order, .. } => return Some((column, *order)),
                Op::Carried(_) | Op::Joined(_) | Op::Same => expr = self[expr].args[0],
                _ => return None,
            }
        }
    }

    /// What a message calls `expr`.
    pub fn label(&self, expr: Expr) -> String {
        self.field(expr).map_or("this value".into(), |(column, _)| format!("`{column}`"))
    }
}
