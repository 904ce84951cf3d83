//! `FROM`: tables, subqueries and their joins.

use std::path::Path;

use sqlparser::ast::{
    self, Cte, JoinConstraint, JoinOperator, TableAlias, TableFactor, TableWithJoins,
};
use tabmill_query::algebra::{
    Expr, Graph, Join, JoinSide, Names, Op, Relation, SortKey, Typed, folded,
};

use crate::Binder;
use crate::context::Context;
use crate::refusal::{At, Located, Result};
use crate::scope::{FromItem, Origin, Scope};

/// Rows, and the order in which they are wanted.
pub struct Ordered {
    pub relation: Relation,
    pub order: Vec<SortKey>,
    /// Whether they are in that order already.
    pub is_sorted: bool,
}

impl From<Relation> for Ordered {
    fn from(relation: Relation) -> Self {
        Self { relation, order: Vec::new(), is_sorted: false }
    }
}

impl Binder<'_> {
    pub fn from(&mut self, from: &TableWithJoins, ctes: &[&Cte]) -> Result<(Ordered, Scope)> {
        let (mut rows, first) = self.source(&from.relation, ctes)?;
        let mut scope = Scope { sources: vec![first], ..Scope::default() };
        for join in &from.joins {
            rows = self
                .join(rows.relation, &mut scope, join, ctes)
                .map_err(|it| it.within(join))?
                .into();
        }
        Ok((rows, scope))
    }

    fn source(&mut self, factor: &TableFactor, ctes: &[&Cte]) -> Result<(Ordered, FromItem)> {
        self.count_source(factor)?;
        let (rows, origin, name, alias) = match factor {
            TableFactor::Table { args: Some(_), name, .. } => {
                return name.refuse(format!("{name}() is not supported; write the path in quotes, and how to read it as options"));
            }
            TableFactor::Table {
                name,
                alias,
                sample: None,
                version: None,
                with_ordinality: false,
                with_hints,
                ..
            } if with_hints.is_empty() => {
                let ident = if let [only] = &name.0[..] { only.as_ident() } else { None };
                let is_cte = |cte: &&Cte| {
                    ident.is_some_and(|it| {
                        it.quote_style != Some('\'')
                            && folded(&it.value) == folded(&cte.alias.name.value)
                    })
                };
                match (ctes.iter().rposition(is_cte), ident) {
                    (Some(index), _) => {
                        let (rows, columns) =
                            self.query(&ctes[index].query, &ctes[..index], false)?;
                        (
                            rows,
                            Origin::Query(renamed(columns, &ctes[index].alias)?),
                            name.to_string().replace('"', ""),
                            alias,
                        )
                    }
                    (None, Some(path)) if path.quote_style.is_some() => {
                        let table = self.catalog.open(&path.value).map_err(|it| it.within(name))?;
                        let stem = Path::new(&path.value)
                            .file_prefix()
                            .unwrap_or_default()
                            .to_string_lossy();
                        (
                            Relation::Table(table).into(),
                            Origin::Table(table),
                            stem.into_owned(),
                            alias,
                        )
                    }
                    _ => {
                        return name.refuse(format!(
                            "no table `{name}`; a path goes in single quotes: FROM '{name}'"
                        ));
                    }
                }
            }
            TableFactor::Derived { lateral: false, subquery, alias, sample: None } => {
                let (rows, columns) = self.query(subquery, ctes, false)?;
                (rows, Origin::Query(columns), String::new(), alias)
            }
            TableFactor::NestedJoin { .. } => {
                return factor.refuse("a join in parentheses is not supported; make it a subquery");
            }
            _ => return factor.lacks(format_args!("`{factor}`")),
        };
        let origin = match (origin, alias) {
            // The parser does not know this kind of join, and takes its name for an alias.
            (_, Some(alias)) if alias.to_string().eq_ignore_ascii_case("POSITIONAL") => {
                return alias.lacks("POSITIONAL JOIN");
            }
            (Origin::Query(columns), Some(alias)) => Origin::Query(renamed(columns, alias)?),
            (_, Some(alias)) if !alias.columns.is_empty() => {
                return alias.refuse("a file's columns are named by --columns");
            }
            (origin, _) => origin,
        };
        let name = alias.as_ref().map_or(name, |alias| alias.name.value.clone());
        Ok((rows, FromItem { name, origin, sides: Vec::new(), merged: Vec::new() }))
    }

    fn join(
        &mut self,
        left: Relation,
        scope: &mut Scope,
        join: &ast::Join,
        ctes: &[&Cte],
    ) -> Result<Relation> {
        let (constraint, is_outer) = match &join.join_operator {
            JoinOperator::Join(on) | JoinOperator::Inner(on) => (on, false),
            JoinOperator::Left(on) | JoinOperator::LeftOuter(on) => (on, true),
            _ => {
                let kind = join.to_string();
                let kind = kind.find("JOIN").map_or(&*kind, |at| &kind[..at + "JOIN".len()]);
                return join
                    .refuse(format!("{kind} is not supported; there are JOIN and LEFT JOIN"));
            }
        };
        let (right, mut source) = self.source(&join.relation, ctes)?;
        if !source.name.is_empty()
            && scope.sources.iter().any(|it| folded(&it.name) == folded(&source.name))
        {
            return join
                .relation
                .refuse(format!("two tables are called `{}`; give each an alias", source.name));
        }
        let mut side = |input| JoinSide {
            input,
            boundary: self.catalog.graph.new_boundary(),
            keys: Vec::new(),
        };
        let sides = [side(left), side(right.relation)];
        scope.sources.iter_mut().for_each(|source| source.sides.push(sides[0].boundary));
        source.sides.push(sides[1].boundary);

        let mut right = Scope { sources: vec![source], ..Scope::default() };
        let condition = match constraint {
            JoinConstraint::Using(names) => self.using(names, scope, &mut right)?,
            JoinConstraint::On(condition) => {
                scope.sources.append(&mut right.sources);
                Context::new(scope, &mut self.catalog).condition(condition, "ON")?
            }
            _ => return join.refuse("a join needs ON or USING"),
        };
        scope.sources.append(&mut right.sources);
        // Names stand for other values after the next join.
        scope.mentions.clear();
        join.check(joined(Join { sides, is_outer }, condition, &mut self.catalog.graph))
    }

    fn using(
        &mut self,
        names: &[ast::ObjectName],
        left: &mut Scope,
        right: &mut Scope,
    ) -> Result<Expr> {
        let mut terms = Vec::new();
        for name in names {
            let path: Vec<_> =
                name.0.iter().filter_map(|part| Some(part.as_ident()?.value.clone())).collect();
            let mut column =
                |scope| Context::new(scope, &mut self.catalog).column(&path, At(name.place()));
            let pair = [column(left)?.1, column(right)?.1];
            terms.push(name.check(self.catalog.graph.call("=", &pair))?);
            right.sources[0].merged.push(folded(&path.join(".")));
        }
        names[0].check(self.catalog.graph.junction(Op::And, &terms))
    }
}

/// The equalities of `condition` become the join's keys, and the rest filters.
fn joined(mut join: Join, condition: Expr, graph: &mut Graph) -> Typed<Relation> {
    let mut rest = Vec::new();
    for part in graph.conjuncts(condition) {
        let operands = match graph.called(part) {
            Some(("=", &[a, b])) if !graph.is_constant(a) && !graph.is_constant(b) => {
                vec![[a, b], [b, a]]
            }
            _ => Vec::new(),
        };
        let [left, right] = &mut join.sides;
        if let Some(keys) =
            operands.iter().find_map(|&[a, b]| left.own(a, graph).zip(right.own(b, graph)))
        {
            left.keys.push(graph.utf8(keys.0)?);
            right.keys.push(graph.utf8(keys.1)?);
        } else if let Some(own) = right.own(part, graph) {
            right.input.filter(own, graph)?;
        } else if join.is_outer {
            return Err(
                "the ON of a LEFT JOIN takes equalities, and conditions of the right table alone"
                    .into(),
            );
        } else {
            rest.push(part);
        }
    }
    if join.sides[0].keys.is_empty() {
        return Err("a join needs an equality between its two sides".into());
    }
    // NULL equals nothing, and so must have no partner to find.
    let right = &mut join.sides[1];
    for &key in &right.keys {
        let has_key = graph.is_not_null(key)?;
        right.input.filter(has_key, graph)?;
    }
    let mut relation = Relation::Join(join.into());
    rest.into_iter().try_for_each(|part| relation.filter(part, graph))?;
    Ok(relation)
}

/// The columns under the names that `alias` gives the first of them.
fn renamed(columns: Names<Expr>, alias: &TableAlias) -> Result<Names<Expr>> {
    if alias.columns.len() > columns.iter().count() {
        return alias.refuse("there are more names than columns");
    }
    let mut names = alias.columns.iter().map(|column| &column.name.value);
    Ok(columns.iter().map(|(own, expr)| (names.next().unwrap_or(own).clone(), *expr)).collect())
}
