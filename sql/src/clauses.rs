//! The `SELECT` list, `GROUP BY`, `ORDER BY` and `LIMIT`: from their syntax to values.

use std::ops::Range;

use sqlparser::ast::{
    self, ExcludeSelectItem, GroupByExpr, LimitClause, OrderByKind, SelectItem,
    SelectItemQualifiedWildcardKind as Qualifier, WildcardAdditionalOptions,
};
use tabmill_query::Type;
use tabmill_query::algebra::{Expr, SortKey, folded};

use crate::context::{Context, direction, unnested};
use crate::refusal::{At, Located, Result};
use crate::scope::NamedValue;

impl Context<'_, '_> {
    /// The columns that one item of the `SELECT` list stands for.
    pub fn item(&mut self, item: &SelectItem) -> Result<Vec<NamedValue>> {
        let (table, options) = match item {
            SelectItem::UnnamedExpr(expr) => return Ok(vec![self.named(expr)?]),
            SelectItem::ExprWithAlias { expr, alias } => {
                let column = (alias.value.clone(), self.expression(expr)?);
                self.aliases.insert(folded(&alias.value), column.clone());
                return Ok(vec![column]);
            }
            SelectItem::Wildcard(options) => (None, options),
            SelectItem::QualifiedWildcard(Qualifier::ObjectName(table), options) => {
                (Some(bare(table)), options)
            }
            _ => return item.lacks(format_args!("`{item}`")),
        };
        let WildcardAdditionalOptions {
            opt_ilike: None,
            opt_except: None,
            opt_replace: None,
            opt_rename: None,
            opt_alias: None,
            opt_exclude,
            ..
        } = options
        else {
            return item.lacks(format_args!("`{item}`"));
        };
        let excluded = match opt_exclude {
            Some(ExcludeSelectItem::Single(name)) => std::slice::from_ref(name),
            Some(ExcludeSelectItem::Multiple(names)) => names,
            None => &[][..],
        };
        // A merge of partials has no sources.
        for name in excluded.iter().filter(|_| !self.scope.sources.is_empty()) {
            self.scope.require_listed(&bare(name), At(name.place()), self.catalog)?;
        }
        let excluded: Vec<_> = excluded.iter().map(|name| folded(&bare(name))).collect();
        self.scope.star(table.as_deref(), &excluded, At(item.place()), self.catalog)
    }

    /// `None` if there is no `GROUP BY`.
    pub fn keys(
        &mut self,
        clause: &GroupByExpr,
        columns: &[NamedValue],
    ) -> Result<Option<Vec<Expr>>> {
        let keys = match clause {
            GroupByExpr::Expressions(keys, modifiers) if modifiers.is_empty() => keys,
            GroupByExpr::All(modifiers) if modifiers.is_empty() => {
                let is_key = |&value: &Expr| {
                    self.is_of_one_row(value) && !self.catalog.graph.is_constant(value)
                };
                let keys: Vec<_> = columns.iter().map(|&(_, value)| value).filter(is_key).collect();
                return Ok(Some(keys).filter(|keys| !keys.is_empty()));
            }
            _ => return clause.lacks(format_args!("`{clause}`")),
        };
        let mut bound = Vec::new();
        for key in keys {
            let value = at_position(key, columns)?.map_or_else(|| self.expression(key), Ok)?;
            bound.push(self.of_one_row(value, key, "GROUP BY")?);
        }
        Ok(Some(bound).filter(|keys| !keys.is_empty()))
    }

    pub fn order(&mut self, clause: &ast::OrderBy, columns: &[NamedValue]) -> Result<Vec<SortKey>> {
        let mut keys = Vec::new();
        match &clause.kind {
            OrderByKind::All(options) => {
                let direction = direction(options, clause)?;
                keys.extend(columns.iter().map(|&(_, value)| SortKey { value, direction }));
            }
            OrderByKind::Expressions(items) => {
                for item in items {
                    let known = at_position(&item.expr, columns)?
                        .or_else(|| self.in_result(&item.expr, columns));
                    let value = known.map_or_else(|| self.expression(&item.expr), Ok)?;
                    keys.push(SortKey { value, direction: direction(&item.options, item)? });
                }
            }
        }
        for key in &mut keys {
            key.value = clause.check(self.catalog.graph.ordered(key.value))?;
        }
        Ok(keys)
    }

    /// The one column of the result that `expr` names. In `ORDER BY` those come before the input's.
    fn in_result(&self, expr: &ast::Expr, columns: &[NamedValue]) -> Option<Expr> {
        let ast::Expr::Identifier(wanted) = unnested(expr) else { return None };
        if let Some(&(_, value)) = self.aliases.get(&folded(&wanted.value)) {
            return Some(value);
        }
        let value =
            |(name, value): &NamedValue| (folded(name) == folded(&wanted.value)).then_some(*value);
        let mut named = columns.iter().filter_map(value);
        named.next().filter(|&first| named.all(|other| other == first))
    }

    /// The places that `LIMIT` and `OFFSET` keep.
    pub fn limit(&mut self, clause: &LimitClause) -> Result<Range<u64>> {
        let LimitClause::LimitOffset { limit, offset, limit_by } = clause else {
            return clause.refuse("write LIMIT count OFFSET skipped");
        };
        if let Some(by) = limit_by.first() {
            return by.lacks("LIMIT BY");
        }
        let mut count = |expr: &ast::Expr| -> Result<u64> {
            let bound = self.typed(expr, Type::Number)?;
            let count = self.graph().as_number(bound).and_then(|it| it.to_string().parse().ok());
            count.map_or_else(|| expr.refuse("expected a whole number that is not negative"), Ok)
        };
        let start = offset.as_ref().map_or(Ok(0), |offset| count(&offset.value))?;
        Ok(start..start.saturating_add(limit.as_ref().map_or(Ok(u64::MAX), count)?))
    }
}

fn bare(name: &ast::ObjectName) -> String {
    name.0.iter().filter_map(|part| Some(&*part.as_ident()?.value)).collect::<Vec<_>>().join(".")
}

/// The column that `expr` stands for, if it is a number.
fn at_position(expr: &ast::Expr, columns: &[NamedValue]) -> Result<Option<Expr>> {
    let constant = match unnested(expr) {
        ast::Expr::Value(constant) => constant,
        ast::Expr::UnaryOp { expr: inner, .. } if matches!(**inner, ast::Expr::Value(_)) => {
            return expr.refuse("a position has no sign; DESC after it reverses an order");
        }
        _ => return Ok(None),
    };
    let ast::Value::Number(digits, _) = &constant.value else {
        return expr
            .refuse("this is a constant; a column's name goes in double quotes, or in none");
    };
    match digits.parse().ok().and_then(|position: usize| columns.get(position.checked_sub(1)?)) {
        Some(&(_, value)) => Ok(Some(value)),
        None => {
            expr.refuse(format!("there is no column {digits}: the SELECT has {}", columns.len()))
        }
    }
}
