//! What a query language is translated into. None of it runs for a row of the job.
//!
//! 1. Open each [`Table`], and ask for the [`Reading`] of each column that is named.
//! 2. Build expressions of those columns in one [`Graph`], which checks their types.
//! 3. Build a [`Relation`] of filters, joins, groupings and rankings.
//! 4. Have a [`Planner`] cut that into a [`Workflow`](crate::Workflow).

pub use crate::expr::{
    AGGREGATES, AggregateFunction, Aggregated, Boundary, Expr, Graph, Node, Op, Typed,
    interval_unit, public_functions,
};
pub use crate::relation::{Group, Join, JoinSide, Rank, Relation, SortKey};
pub use crate::step::Planner;
pub use crate::table::{Names, Reading, Table, folded};
pub use crate::value::record::Direction;
pub use crate::value::time::DateOrder;
