//! From a query that stores its partials to a [`Recipe`], and back.

use std::collections::BTreeMap;

use sqlparser::ast::{self, SetExpr};
use tabmill_query::Recipe;
use tabmill_query::algebra::{DateOrder, Graph, Op};

use crate::parse::parse;
use crate::refusal::{Located, Result};
use crate::scope::Scope;

/// The recipe of an outermost `SELECT`, whose names have been found in `scope`.
pub fn write(
    query: &ast::Query,
    select: &ast::Select,
    scope: &Scope,
    graph: &Graph,
) -> Result<Recipe> {
    let select = ast::Select {
        from: Vec::new(),
        selection: None,
        flavor: ast::SelectFlavor::Standard,
        ..select.clone()
    };
    let body = SetExpr::Select(select.into()).into();
    let stored = ast::Query { with: None, body, ..query.clone() };
    let sql = stored.to_string();
    // The parser prints a quote that it takes to be escaped already as it is.
    if !parse(&sql).is_ok_and(|again| *again.query == stored) {
        return query.refuse(
            "--partial cannot store a quote that follows a quote or a backslash; \
                 use that text in a subquery",
        );
    }
    let (mut numbers, mut columns) = (BTreeMap::new(), BTreeMap::new());
    for (written, mentioned) in &scope.mentions {
        let described = mentioned.iter().map(|(name, value)| {
            let next = numbers.len();
            (name.clone(), *numbers.entry(*value).or_insert(next), graph[*value].ty)
        });
        columns.insert(written.clone(), described.collect());
    }
    Ok(Recipe { sql, columns })
}

/// A scope with no tables, in which each name of the recipe stands for a column of its type.
pub fn scope(recipe: &Recipe, graph: &mut Graph) -> Scope {
    let mut column = |(name, number, ty): &(String, usize, _)| {
        let field = Op::Field { table: *number, column: String::new(), order: DateOrder::Unknown };
        (name.clone(), graph.add(field, [], *ty))
    };
    let mentions = recipe
        .columns
        .iter()
        .map(|(written, columns)| (written.clone(), columns.iter().map(&mut column).collect()));
    Scope { sources: Vec::new(), mentions: mentions.collect() }
}
