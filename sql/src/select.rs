//! One `SELECT`, clause by clause, with the `ORDER BY` and `LIMIT` that go with it.

use std::ops::Range;

use sqlparser::ast::{self, Distinct};
use sqlparser::tokenizer::Span;
use tabmill_query::Type;
use tabmill_query::algebra::{Boundary, Expr, Graph, Group, Names, Op, Rank, Relation, SortKey};

use crate::context::{Context, Window};
use crate::from::Ordered;
use crate::refusal::{At, Located, Result};
use crate::scope::{Catalog, NamedValue, Scope};

/// A `SELECT` whose names have been resolved, and that is being applied to its rows.
pub struct Selection {
    pub rows: Ordered,
    columns: Vec<NamedValue>,
    /// Where each column, and then each other clause, is written.
    places: Vec<(Expr, Span)>,
    having: Option<Expr>,
    window: Option<Window>,
    qualify: Option<Expr>,
    /// The grouping that `GROUP BY` or an aggregate makes.
    pub grouping: Option<Boundary>,
}

impl Selection {
    pub fn new(
        query: &ast::Query,
        select: &ast::Select,
        mut rows: Ordered,
        scope: &mut Scope,
        catalog: &mut Catalog<'_>,
    ) -> Result<Self> {
        let mut context = Context::new(scope, catalog);
        let (mut columns, mut places) = (Vec::new(), Vec::new());
        for item in &select.projection {
            let (bound, place) = (context.item(item).map_err(|it| it.within(item))?, item.place());
            places.extend(bound.iter().map(|&(_, expr)| (expr, place)));
            columns.extend(bound);
        }
        if let Some(condition) = &select.selection {
            // What only WHERE mentions is no part of a job's partials.
            let mentions = context.scope.mentions.clone();
            let bound = context.condition(condition, "WHERE")?;
            condition.check(rows.relation.filter(bound, &mut context.catalog.graph))?;
            context.scope.mentions = mentions;
        }
        let keys = context.keys(&select.group_by, &columns)?;
        context.keys = keys.clone().or(context.aggregates.then(Vec::new));
        let mut clause = |clause: &Option<ast::Expr>| -> Result<_> {
            let Some(clause) = clause else { return Ok(None) };
            let bound = context.typed(clause, Type::Boolean)?;
            places.push((bound, clause.place()));
            Ok(Some(bound))
        };
        let (having, qualify) = (clause(&select.having)?, clause(&select.qualify)?);
        let order =
            query.order_by.as_ref().map(|order| context.order(order, &columns)).transpose()?;
        if let (Some(order), Some(clause)) = (&order, &query.order_by) {
            places.extend(order.iter().map(|key| (key.value, clause.place())));
        }
        let Context { grouping, ranking, mut window, aggregates, catalog, .. } = context;
        let graph = &mut catalog.graph;
        match (&select.having, &select.qualify) {
            (Some(clause), _) if !graph.inputs_from(ranking, having.as_slice()).is_empty() => {
                return clause
                    .refuse("row_number() is known only after HAVING; test it in QUALIFY");
            }
            (_, Some(clause)) if window.is_none() => {
                return clause.refuse("QUALIFY needs row_number() OVER (…)");
            }
            _ => {}
        }

        let groups = keys.is_some() || aggregates || having.is_some();
        if let Some(window) = window.as_mut().filter(|window| !groups && window.order.is_empty()) {
            window.order.extend(&rows.order);
        }
        if groups
            || window.is_some()
            || select.distinct == Some(Distinct::Distinct)
            || order.is_some()
        {
            (rows.order, rows.is_sorted) = (order.unwrap_or_default(), false);
        }
        let mut selection = Self { rows, columns, places, having, window, qualify, grouping: None };
        if groups {
            selection.group(
                grouping,
                keys.unwrap_or_default(),
                ranking,
                "GROUP BY, or inside an aggregate",
                graph,
            )?;
        }
        selection.apply(|it| &mut it.having, graph)?;
        selection.rank(ranking, graph);
        selection.apply(|it| &mut it.qualify, graph)?;
        if select.distinct == Some(Distinct::Distinct) {
            let (boundary, keys) = (graph.new_boundary(), selection.values());
            selection.group(boundary, keys, boundary, "SELECT DISTINCT's columns", graph)?;
        }
        Ok(selection)
    }

    fn values(&self) -> Vec<Expr> {
        self.columns.iter().map(|&(_, value)| value).collect()
    }

    /// All that is yet to be computed.
    fn pending(&mut self) -> impl Iterator<Item = &mut Expr> {
        let window = self.window.iter_mut().flat_map(|Window { partition, order }| {
            partition.iter_mut().chain(order.iter_mut().map(|key| &mut key.value))
        });
        let order = self.rows.order.iter_mut().map(|key| &mut key.value);
        let columns = self.columns.iter_mut().map(|(_, value)| value);
        columns.chain(&mut self.having).chain(&mut self.qualify).chain(window).chain(order)
    }

    fn apply(
        &mut self,
        clause: impl Fn(&mut Self) -> &mut Option<Expr>,
        graph: &mut Graph,
    ) -> Result<()> {
        let filtered =
            clause(self).take().map(|condition| self.rows.relation.filter(condition, graph));
        At(Span::empty()).check(filtered.unwrap_or(Ok(())))
    }

    /// From here on a row is a group, which has only its keys, its aggregates and a `later` number.
    fn group(
        &mut self,
        boundary: Boundary,
        keys: Vec<Expr>,
        later: Boundary,
        clause: &str,
        graph: &mut Graph,
    ) -> Result<()> {
        let is_key: std::collections::HashSet<_> = keys.iter().copied().collect();
        let lift = |graph: &mut Graph, expr: Expr| match graph[expr].op.boundary() {
            _ if is_key.contains(&expr) => Some(graph.wrap(Op::Carried(boundary), expr)),
            Some(own) if own == boundary || own == later => Some(expr),
            _ => None,
        };
        let places = self.places.clone();
        for expr in self.pending() {
            *expr = graph.rewrite(*expr, &lift).or_else(|input| {
                let place = places
                    .iter()
                    .find(|(written, _)| written == expr)
                    .map_or(Span::empty(), |&(_, place)| place);
                At(place).refuse(format!("{} must be in {clause}", graph.label(input)))
            })?;
        }
        let keys = keys.into_iter().map(SortKey::from).collect();
        self.rows.relation.wrap(|input| Relation::Group(Group { input, boundary, keys }.into()));
        self.grouping.get_or_insert(boundary);
        Ok(())
    }

    /// Numbers the rows, if there is a window.
    fn rank(&mut self, boundary: Boundary, graph: &mut Graph) {
        if let Some(Window { partition, order }) = self.window.take() {
            self.rank_by(boundary, partition, order, 0..u64::MAX, graph);
        }
    }

    fn rank_by(
        &mut self,
        boundary: Boundary,
        partition: Vec<Expr>,
        mut order: Vec<SortKey>,
        places: Range<u64>,
        graph: &mut Graph,
    ) {
        let is_known = |graph: &Graph, expr: Expr| graph.inputs_from(boundary, &[expr]).is_empty();
        // Ties go by the rest of the row.
        order.extend(
            self.values().into_iter().filter(|&value| is_known(graph, value)).map(SortKey::from),
        );
        let lift = |graph: &mut Graph, expr: Expr| match is_known(graph, expr) {
            true => Some(graph.wrap(Op::Carried(boundary), expr)),
            false => graph[expr].op.is_input().then_some(expr),
        };
        self.pending()
            .for_each(|expr| *expr = graph.rewrite(*expr, &lift).expect("every input is lifted"));
        self.rows.relation.wrap(|input| {
            Relation::Rank(Rank { input, boundary, partition, order, places }.into())
        });
    }

    /// Sorts the rows, and keeps those at `places`.
    pub fn sort(&mut self, places: Range<u64>, graph: &mut Graph) {
        self.rank_by(graph.new_boundary(), Vec::new(), self.rows.order.clone(), places, graph);
        self.rows.is_sorted = true;
    }

    /// Has the groups come out in the wanted order, if that is an order of their keys.
    pub fn sort_by_grouping(&mut self, graph: &Graph) {
        let Relation::Group(group) = self.rows.relation.unfiltered() else { return };
        let mut keys: Vec<SortKey> = Vec::new();
        for key in self
            .rows
            .order
            .iter()
            .take_while(|key| graph[key.value].op == Op::Carried(group.boundary))
        {
            keys.push(SortKey { value: graph[key.value].args[0], ..*key });
        }
        if group.keys.iter().all(|own| keys.iter().any(|key| key.value == own.value)) {
            (group.keys, self.rows.is_sorted) = (keys, true);
        }
    }

    pub fn finish(self) -> (Ordered, Names<Expr>) {
        (self.rows, self.columns.into_iter().collect())
    }
}
