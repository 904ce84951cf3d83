//! What a query does to its rows, before it is cut into steps.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::expr::{Boundary, Expr, Graph, Op, Typed};
use crate::value::record::Direction;

/// There is no projection: what is computed from a relation's rows is an expression of its inputs.
pub enum Relation {
    /// By its place among the query's tables.
    Table(usize),
    /// Partials that an earlier job has stored.
    Stored,
    /// The rows where a condition is true.
    Filter(Box<Self>, Expr),
    /// Pairs of rows whose keys are equal.
    Join(Box<Join>),
    /// One row for each different key.
    Group(Box<Group>),
    /// Rows in an order.
    Rank(Box<Rank>),
}

/// Two relations, and how their rows pair.
pub struct Join {
    /// The left, and the right.
    pub sides: [JoinSide; 2],
    /// Whether a left row without a partner is kept.
    pub is_outer: bool,
}

/// One of the relations of a join.
pub struct JoinSide {
    /// Its rows.
    pub input: Relation,
    /// What [`Op::Joined`] names for its values.
    pub boundary: Boundary,
    /// Each must equal the other side's at the same place.
    pub keys: Vec<Expr>,
}

/// A grouping. Its aggregates are the nodes that name its boundary.
pub struct Group {
    /// Its rows.
    pub input: Relation,
    /// What its aggregates name, and [`Op::Carried`] for its keys.
    pub boundary: Boundary,
    /// One reducer gives the groups in this order.
    pub keys: Vec<SortKey>,
}

/// Orders the rows of each partition, and keeps those at some places. With no partition it sorts.
pub struct Rank {
    /// Its rows.
    pub input: Relation,
    /// What [`Op::RowNumber`] names, and [`Op::Carried`] for all other values.
    pub boundary: Boundary,
    /// Each different value of these has an order of its own.
    pub partition: Vec<Expr>,
    /// The first key counts most.
    pub order: Vec<SortKey>,
    /// Counted from 0.
    pub places: Range<u64>,
}

/// One key of an order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SortKey {
    /// What is compared.
    pub value: Expr,
    /// Which values come first.
    pub direction: Direction,
}

impl From<Expr> for SortKey {
    fn from(value: Expr) -> Self {
        Self { value, direction: Direction::default() }
    }
}

impl JoinSide {
    /// `expr` as this side computes it before the join, if it needs nothing of the other.
    pub fn own(&self, expr: Expr, graph: &mut Graph) -> Option<Expr> {
        let unwrap = |graph: &mut Graph, expr| {
            (graph[expr].op == Op::Joined(self.boundary)).then(|| graph[expr].args[0])
        };
        graph.rewrite(expr, &unwrap).ok()
    }
}

impl Relation {
    /// Keeps the rows where `condition` holds. Each of its parts is applied as early as it can be.
    pub fn filter(&mut self, condition: Expr, graph: &mut Graph) -> Typed<()> {
        graph.conjuncts(condition).into_iter().try_for_each(|part| self.filter_by(part, graph))
    }

    fn filter_by(&mut self, part: Expr, graph: &mut Graph) -> Typed<()> {
        match self.unfiltered() {
            Self::Join(join) => {
                for side in &mut join.sides[..if join.is_outer { 1 } else { 2 }] {
                    if let Some(own) = side.own(part, graph) {
                        return side.input.filter_by(own, graph);
                    }
                }
            }
            Self::Rank(rank) => {
                rank.places.end = rank.places.end.min(most_places(part, rank.boundary, graph))
            }
            _ => {}
        }
        match self {
            Self::Filter(_, earlier) => *earlier = graph.junction(Op::And, &[*earlier, part])?,
            _ => self.wrap(|input| Self::Filter(input.into(), part)),
        }
        Ok(())
    }

    /// Replaces it with what `outer` builds on it.
    pub fn wrap(&mut self, outer: impl FnOnce(Self) -> Self) {
        *self = outer(std::mem::replace(self, Self::Stored));
    }

    /// What lies below its filter, if it is one.
    pub fn unfiltered(&mut self) -> &mut Self {
        if let Self::Filter(input, _) = self { input } else { self }
    }
}

/// The highest row number that `condition` lets through, or a little more.
fn most_places(condition: Expr, boundary: Boundary, graph: &Graph) -> u64 {
    let is_place = |expr: Expr| graph[expr].op == Op::RowNumber(boundary);
    let limit = match graph.called(condition) {
        Some(("<" | "<=" | "=", &[place, limit])) if is_place(place) => graph.as_number(limit),
        Some(("=", &[limit, place])) if is_place(place) => graph.as_number(limit),
        _ => None,
    };
    limit.map_or(u64::MAX, |limit| limit.to_f64() as u64)
}
