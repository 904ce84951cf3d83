//! What finishes a query's stored partials: its outermost `SELECT`, and the types of what that names.
//!
//! It holds no plan, so any later release can read it. `FROM` and `WHERE` are left out, as they
//! differ between the days that are to be merged.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sqlparser::ast::{self, SetExpr};
use tabmill::rows::RowOptions;

use super::parse::parse;
use super::refusal::{Located, QueryFailure, Result};
use super::{Binder, Scope};
use crate::expr::{Graph, Op};
use crate::step::{Setting, Workflow};
use crate::table::Storage;
use crate::value::Type;
use crate::value::time::DateOrder;

/// How a query's partials become its result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    sql: String,
    /// By how it is written: each column's name, a number that equal columns share, and its type.
    columns: BTreeMap<String, Vec<(String, usize, Type)>>,
}

impl Recipe {
    pub(super) fn new(
        query: &ast::Query,
        select: &ast::Select,
        scope: &Scope,
        graph: &Graph,
    ) -> Result<Self> {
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
        Ok(Self { sql, columns })
    }

    /// The steps that merge the partials and finish them.
    pub fn merge(
        &self,
        storage: &dyn Storage,
        setting: Setting,
    ) -> std::result::Result<Workflow, QueryFailure> {
        self.bind(storage, setting).map_err(|refusal| refusal.show(&self.sql))
    }

    fn bind(&self, storage: &dyn Storage, setting: Setting) -> Result<Workflow> {
        let rows = RowOptions::default();
        let (mut binder, mut scope) = (Binder::new(storage, &rows, setting), Scope::default());
        for (written, columns) in &self.columns {
            let columns = columns.iter().map(|(name, number, ty)| {
                let field =
                    Op::Field { table: *number, column: String::new(), order: DateOrder::Unknown };
                (name.clone(), binder.catalog.graph.add(field, [], *ty))
            });
            scope.mentions.insert(written.clone(), columns.collect());
        }
        binder.stored = Some(scope);
        binder.plan(&self.sql)
    }

    /// How it differs from `other`, in words.
    pub(crate) fn difference(&self, other: &Self) -> String {
        let pairs = self.columns.values().flatten().zip(other.columns.values().flatten());
        match pairs.into_iter().find(|(ours, theirs)| ours.0 == theirs.0 && ours.2 != theirs.2) {
            Some(((name, _, ours), (.., theirs))) if self.sql == other.sql => {
                format!(
                    "`{name}` is of type {ours} in one and {theirs} in the other; CAST it to one type in a subquery"
                )
            }
            _ => format!("one is of `{}`, and the other of `{}`", self.sql, other.sql),
        }
    }
}
