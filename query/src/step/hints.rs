//! What a table's reader can learn from the condition on its rows, so as to skip some unread.

use std::cmp::Ordering;

use tabmill::engine::{Comparator, Hint};

use crate::expr::{Expr, Graph, Op};
use crate::value::{Type, Vector};

/// A hint for each part of `condition` that compares a column with constants.
pub fn hints(condition: Expr, graph: &Graph) -> Vec<Hint> {
    graph.conjuncts(condition).into_iter().filter_map(|part| hint(part, graph)).collect()
}

fn hint(condition: Expr, graph: &Graph) -> Option<Hint> {
    let (function, args) = graph.called(condition)?;
    let holds = match function {
        "=" | "IN" => Ordering::is_eq,
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        _ => return None,
    };
    let is_reversed = graph.is_constant(args[0]) && args.len() == 2;
    let (compared, constants) =
        if is_reversed { (args[1], &args[..1]) } else { (args[0], &args[1..]) };
    let order = match graph[compared].ty {
        Type::Number => Comparator::Numbers,
        Type::Timestamp => Comparator::Times,
        Type::Text | Type::Unknown => Comparator::Texts,
        _ => return None,
    };
    let values =
        constants.iter().map(|&constant| spelt(constant, graph)).collect::<Option<Vec<_>>>()?;
    let accepts = |found: Ordering| holds(if is_reversed { found.reverse() } else { found });
    Some(Hint::new(column(compared, graph)?, order, accepts, values))
}

/// The column that `expr` is, unchanged.
fn column(expr: Expr, graph: &Graph) -> Option<&str> {
    match (&graph[expr].op, graph.called(expr)) {
        (Op::Field { column, .. }, _) if graph[expr].ty != Type::Boolean => Some(column),
        (Op::Same, _) | (_, Some(("only UTF-8", _))) => column(graph[expr].args[0], graph),
        _ => None,
    }
}

fn spelt(constant: Expr, graph: &Graph) -> Option<String> {
    let mut text = Vec::new();
    match graph.value(constant).filter(|_| graph.is_present(constant))? {
        Vector::Numbers(number) => graph[constant].ty.print(&number, 0, &mut text),
        Vector::Strings(string) => text.extend(string.at(0).iter()),
    }
    String::from_utf8(text).ok()
}
