//! What the expressions of one `SELECT` see, and how a name among them finds its value.

use std::collections::BTreeMap;

use sqlparser::ast::{self, AccessExpr, Expr as Syntax, OrderBySort, Subscript, Value};
use tabmill_query::Type;
use tabmill_query::algebra::{Boundary, Direction, Expr, Graph, SortKey, Typed, folded};

use crate::refusal::{At, Located, Result};
use crate::scope::{Catalog, NamedValue, Scope};

/// The most nodes below one another, also by way of aliases and subqueries.
const DEEPEST_EXPRESSION: usize = 250;

/// What `row_number()` counts within, and by.
#[derive(PartialEq)]
pub struct Window {
    pub partition: Vec<Expr>,
    pub order: Vec<SortKey>,
}

/// What the expressions of one `SELECT` see, and what they have used.
pub struct Context<'c, 's> {
    pub scope: &'c mut Scope,
    pub catalog: &'c mut Catalog<'s>,
    /// By their [`folded`] names. Of two alike, the later counts.
    pub aliases: BTreeMap<String, NamedValue>,
    /// Set after `GROUP BY`, where an alias comes before a column that is not one of these.
    pub keys: Option<Vec<Expr>>,
    /// How often an alias has so come before a column.
    shadowings: usize,
    pub grouping: Boundary,
    pub aggregates: bool,
    pub ranking: Boundary,
    pub window: Option<Window>,
}

impl<'c, 's> Context<'c, 's> {
    pub fn new(scope: &'c mut Scope, catalog: &'c mut Catalog<'s>) -> Self {
        let (grouping, ranking) = (catalog.graph.new_boundary(), catalog.graph.new_boundary());
        Self {
            scope,
            catalog,
            aliases: BTreeMap::new(),
            keys: None,
            shadowings: 0,
            grouping,
            aggregates: false,
            ranking,
            window: None,
        }
    }

    pub fn graph(&mut self) -> &mut Graph {
        &mut self.catalog.graph
    }

    /// Whether `expr` has no aggregate and no row number.
    pub fn is_of_one_row(&self, expr: Expr) -> bool {
        [self.grouping, self.ranking]
            .iter()
            .all(|&own| self.catalog.graph.inputs_from(own, &[expr]).is_empty())
    }

    pub fn of_one_row(&self, expr: Expr, syntax: &Syntax, clause: &str) -> Result<Expr> {
        let remedy = match clause {
            _ if self.is_of_one_row(expr) => return Ok(expr),
            "WHERE" => "HAVING and QUALIFY test those",
            _ => "compute that in a subquery",
        };
        syntax.refuse(format!("{clause} cannot hold an aggregate or row_number(); {remedy}"))
    }

    pub fn condition(&mut self, syntax: &Syntax, clause: &str) -> Result<Expr> {
        let condition = self.typed(syntax, Type::Boolean)?;
        self.of_one_row(condition, syntax, clause)
    }

    pub fn typed(&mut self, syntax: &Syntax, ty: Type) -> Result<Expr> {
        let expr = self.expression(syntax)?;
        syntax.check(self.graph().coerce(expr, ty))
    }

    /// An expression, with the name that it has in a result.
    pub fn named(&mut self, syntax: &Syntax) -> Result<NamedValue> {
        match path(syntax)? {
            Some(path) => self.column(&path, At(syntax.place())),
            None => Ok((syntax.to_string(), self.expression(syntax)?)),
        }
    }

    pub fn column(&mut self, path: &[String], at: At) -> Result<NamedValue> {
        let listed = self.scope.listed(path, at, self.catalog)?;
        let is_gone =
            |(_, value): &NamedValue| self.keys.as_ref().is_some_and(|keys| !keys.contains(value));
        if let [name] = path
            && listed.as_ref().is_none_or(is_gone)
            && let Some(alias) = self.aliases.get(&folded(name))
        {
            self.shadowings += usize::from(listed.is_some());
            return Ok(alias.clone());
        }
        if let Some(column) = listed {
            return Ok(column);
        }
        if let Some(column) = self.scope.unlisted(path, at, self.catalog)? {
            return Ok(column);
        }
        // A path into the JSON that a column holds. The column is one name, or a table's and its own.
        for known in (1..path.len().min(3)).rev() {
            if let Some((_, json)) = self.scope.listed(&path[..known], at, self.catalog)?
                && self.graph()[json].ty.is_text()
            {
                let inner = self.graph().text(&format!("$.\"{}\"", path[known..].join("\".\"")));
                return Ok((
                    path[known - 1..].join("."),
                    at.check(self.graph().call("->>", &[json, inner]))?,
                ));
            }
        }
        self.scope.no_column(
            path,
            &Vec::from_iter(self.aliases.values().cloned()),
            at,
            self.catalog,
        )
    }

    pub fn expression(&mut self, syntax: &Syntax) -> Result<Expr> {
        let expr = match path(syntax)? {
            Some(path) => self.column(&path, At(syntax.place()))?.1,
            None => self.key_or_compound(syntax).map_err(|it| it.within(syntax))?,
        };
        if self.graph().depth(expr) > DEEPEST_EXPRESSION {
            return syntax.refuse(format!(
                "with all that it builds on, this passes the limit of {DEEPEST_EXPRESSION} levels"
            ));
        }
        Ok(expr)
    }

    /// What is written as a key of `GROUP BY` is that key, though an alias hides a column in it.
    fn key_or_compound(&mut self, syntax: &Syntax) -> Result<Expr> {
        let shadowings = self.shadowings;
        let bound = self.compound(syntax).and_then(|typed| syntax.check(typed));
        let Some(keys) = self.keys.take_if(|_| self.shadowings > shadowings) else { return bound };
        // A window is kept as it was first bound.
        let window = self.window.take();
        let key = self.compound(syntax).ok().and_then(Typed::ok).filter(|it| keys.contains(it));
        (self.keys, self.window) = (Some(keys), window);
        key.map_or(bound, Ok)
    }

    pub fn call<'e>(
        &mut self,
        name: &str,
        args: impl IntoIterator<Item = &'e Syntax>,
    ) -> Result<Typed> {
        let args = self.all(args)?;
        Ok(self.graph().call(name, &args))
    }

    pub fn all<'e>(&mut self, args: impl IntoIterator<Item = &'e Syntax>) -> Result<Vec<Expr>> {
        args.into_iter().map(|arg| self.expression(arg)).collect()
    }
}

pub fn direction(options: &ast::OrderByOptions, at: &impl Located) -> Result<Direction> {
    if let Some(OrderBySort::Using(_)) = options.sort {
        return at.lacks("ORDER BY … USING");
    }
    Ok(Direction {
        descending: options.sort == Some(OrderBySort::Desc),
        nulls_first: options.nulls_first == Some(true),
    })
}

/// The steps of a name such as `t.user.tags[1]`, if `syntax` is one. A step counts items from 0.
fn path(syntax: &Syntax) -> Result<Option<Vec<String>>> {
    let (root, chain) = match syntax {
        Syntax::Identifier(name) => return Ok(Some(vec![name.value.clone()])),
        Syntax::CompoundIdentifier(names) => {
            return Ok(Some(names.iter().map(|name| name.value.clone()).collect()));
        }
        Syntax::CompoundFieldAccess { root, access_chain } => (root, access_chain),
        _ => return Ok(None),
    };
    let Some(mut steps) = path(root)? else { return Ok(None) };
    for access in chain {
        let step = match access {
            AccessExpr::Dot(name) => path(name)?,
            AccessExpr::Subscript(Subscript::Index { index: Syntax::Value(index) }) => {
                match &index.value {
                    Value::Number(digits, _) => digits
                        .parse()
                        .ok()
                        .and_then(|it: usize| it.checked_sub(1))
                        .map(|it| vec![it.to_string()]),
                    Value::SingleQuotedString(name) => Some(vec![name.clone()]),
                    _ => None,
                }
            }
            AccessExpr::Subscript(_) => None,
        };
        steps.extend(step.map_or_else(
            || syntax.refuse("a path takes names, and items that count from 1: user.tags[1]"),
            Ok,
        )?);
    }
    Ok(Some(steps))
}

pub fn unnested(syntax: &Syntax) -> &Syntax {
    if let Syntax::Nested(inner) = syntax { unnested(inner) } else { syntax }
}
