//! Expressions: their [graph](Graph), the rules of their [types](typing), and their values in a
//! [`Frame`] of rows.

mod aggregates;
mod call;
mod cast;
mod frame;
mod functions;
mod graph;
mod typing;

pub use aggregates::{AGGREGATES, Aggregated};
pub use cast::{boolean, is_code, looks_like_number, parse, parse_unusual, why_not};
pub use frame::{Evaluator, Frame};
pub use functions::{interval_unit, public_functions};
pub use graph::{AggregateFunction, Boundary, Expr, Graph, Node, Op};
pub use typing::Typed;
