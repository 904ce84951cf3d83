//! SQL: DuckDB's spelling and meaning, for the part of it that `docs/query.md` lists.
//!
//! The text is parsed, and each `SELECT` is bound: its names are found in a scope, its expressions
//! are typed, and its clauses wrap a relation of [`tabmill_query::algebra`].
//!
//! All of this runs once for a query, so a release build does not spend time on optimising it.

mod calls;
mod casts;
mod clauses;
mod context;
mod expression;
mod from;
mod intervals;
mod parse;
mod recipe;
mod refusal;
mod scope;
mod select;

use std::ops::Range;

use context::Context;
use from::Ordered;
pub use parse::LONGEST_QUERY;
use parse::Parsed;
pub use refusal::QueryFailure;
use refusal::{At, Located, Result};
use scope::{Catalog, Scope};
use select::Selection;
use sqlparser::ast::{self, Cte, Distinct, SetExpr, SetOperator};
use tabmill::rows::RowOptions;
use tabmill_query::algebra::{
    AGGREGATES, Boundary, Expr, Graph, Names, Planner, Relation, folded, public_functions,
};
use tabmill_query::{Recipe, Setting, Storage, Workflow};

/// The most tables and subqueries in `FROM`. One of `WITH` counts each time that it is used.
const MOST_SOURCES: usize = 64;

/// Plans a query. Its tables' first rows are read, for the names and types of their columns.
pub fn plan(
    sql: &str,
    storage: &dyn Storage,
    rows: &RowOptions,
    setting: Setting,
) -> std::result::Result<Workflow, QueryFailure> {
    if sql.len() > LONGEST_QUERY {
        let remedy = "put a long list of values in a file, and join that";
        return Err(QueryFailure::Refused(format!(
            "the query passes the limit of {} KiB; {remedy}",
            LONGEST_QUERY >> 10
        )));
    }
    Binder::new(storage, rows, setting).plan(sql).map_err(|refusal| refusal.show(sql))
}

/// Plans the steps that merge a query's stored partials and finish them.
pub fn plan_merge(
    recipe: &Recipe,
    storage: &dyn Storage,
    setting: Setting,
) -> std::result::Result<Workflow, QueryFailure> {
    let rows = RowOptions::default();
    let mut binder = Binder::new(storage, &rows, setting);
    binder.stored = Some(recipe::scope(recipe, &mut binder.catalog.graph));
    binder.plan(&recipe.sql).map_err(|refusal| refusal.show(&recipe.sql))
}

/// How each function and each aggregate is called.
pub fn signatures() -> impl Iterator<Item = String> {
    public_functions().chain(AGGREGATES).map(|(name, usage)| format!("{name}({usage})"))
}

/// Binds the `SELECT`s of one query.
struct Binder<'s> {
    catalog: Catalog<'s>,
    setting: Setting,
    /// How many tables and subqueries have been met.
    sources: usize,
    /// The places of the wanted rows, if those keep the input's order.
    head: Option<Range<u64>>,
    /// What a merge has in place of the outermost `FROM`.
    stored: Option<Scope>,
    /// The outermost grouping, and how to finish it.
    partials: Option<(Boundary, Recipe)>,
}

impl<'s> Binder<'s> {
    fn new(storage: &'s dyn Storage, rows: &'s RowOptions, setting: Setting) -> Self {
        let catalog = Catalog {
            graph: Graph::default(),
            tables: Vec::new(),
            storage,
            rows,
            words: Default::default(),
        };
        Self { catalog, setting, sources: 0, head: None, stored: None, partials: None }
    }

    fn plan(mut self, sql: &str) -> Result<Workflow> {
        let Parsed { query, words } = parse::parse(sql)?;
        self.catalog.words = words;
        let (rows, columns) = self.query(&query, &[], true)?;
        let Catalog { graph, tables, storage, rows: options, .. } = self.catalog;
        let mut workflow = Planner::new(graph, &tables, options, self.setting.clone()).plan(
            rows.relation,
            &columns,
            self.head,
        );
        if let Some((boundary, recipe)) = self.partials {
            workflow.end_at(boundary);
            // A subquery's columns can be tied to one another in ways that the recipe cannot know.
            let merge =
                plan_merge(&recipe, storage, Setting { stores_partials: false, ..self.setting });
            if !merge.is_ok_and(|merge| merge.finishes(&workflow)) {
                return query.refuse(
                    "these partials could not be merged; aggregate each value under one name only, \
                     and put a row_number() that comes before DISTINCT in a subquery",
                );
            }
            workflow.recipe = Some(recipe);
        }
        Ok(workflow)
    }

    fn count_source(&mut self, source: &impl Located) -> Result<()> {
        self.sources += 1;
        match self.sources {
            ..=MOST_SOURCES => Ok(()),
            _ => source.refuse(format!(
                "the query passes the limit of {MOST_SOURCES} tables and subqueries"
            )),
        }
    }

    fn query(
        &mut self,
        query: &ast::Query,
        outer_ctes: &[&Cte],
        is_outermost: bool,
    ) -> Result<(Ordered, Names<Expr>)> {
        let mut ctes = outer_ctes.to_vec();
        for cte in query.with.iter().flat_map(|with| &with.cte_tables) {
            let name = &cte.alias.name.value;
            if ctes[outer_ctes.len()..]
                .iter()
                .any(|it| folded(&it.alias.name.value) == folded(name))
            {
                return cte.alias.refuse(format!("WITH names two tables `{name}`; rename one"));
            }
            ctes.push(cte);
        }
        let select = match &*query.body {
            SetExpr::Query(inner)
                if query.order_by.is_none()
                    && query.limit_clause.is_none()
                    && query.fetch.is_none() =>
            {
                return self.query(inner, &ctes, is_outermost);
            }
            SetExpr::Query(inner) => {
                return inner.refuse("put ORDER BY and LIMIT inside these parentheses");
            }
            SetExpr::Select(select) => select,
            SetExpr::SetOperation { op, right, .. } => {
                let remedy = match op {
                    SetOperator::Union => "a folder or a glob reads several files as one table",
                    SetOperator::Intersect => "JOIN finds the rows that both have",
                    _ => "LEFT JOIN and IS NULL find the rows that one lacks",
                };
                return right.refuse(format!("{op} is not supported; {remedy}"));
            }
            other => return other.refuse("only SELECT is supported here"),
        };
        refuse_other_clauses(query, select)?;
        let (rows, mut scope) = match (self.stored.take(), &select.from[..]) {
            (Some(scope), _) => (Relation::Stored.into(), scope),
            (None, [from]) => self.from(from, &ctes)?,
            (None, []) => return select.refuse("a query needs FROM 'path'"),
            (None, [_, second, ..]) => {
                return second.refuse("a list of tables is not supported; write JOIN … ON");
            }
        };
        let is_merge = scope.sources.is_empty();
        let mut selection = Selection::new(query, select, rows, &mut scope, &mut self.catalog)
            .map_err(|it| it.within(&**select))?;
        let limit = query
            .limit_clause
            .as_ref()
            .map(|clause| Context::new(&mut Scope::default(), &mut self.catalog).limit(clause));

        let keeps_partials = is_outermost && self.setting.stores_partials;
        if keeps_partials {
            let Some(boundary) = selection.grouping else {
                return select.refuse(
                    "--partial needs GROUP BY, DISTINCT or an aggregate in the outermost SELECT",
                );
            };
            self.partials =
                Some((boundary, recipe::write(query, select, &scope, &self.catalog.graph)?));
        }
        let graph = &mut self.catalog.graph;
        let is_in_input_order = matches!(selection.rows.relation.unfiltered(), Relation::Table(_))
            && selection.rows.order.is_empty();
        match limit.transpose()? {
            Some(places) if is_outermost && self.setting.prints && is_in_input_order => {
                self.head = Some(places)
            }
            Some(places) => selection.sort(places, graph),
            None if is_outermost && !selection.rows.order.is_empty() => {
                // Stored keys have one order, whatever is wanted of them later.
                if self.setting.has_one_reducer
                    && !keeps_partials
                    && !is_merge
                    && !selection.rows.is_sorted
                {
                    selection.sort_by_grouping(graph);
                }
                if !selection.rows.is_sorted {
                    selection.sort(0..u64::MAX, graph);
                }
            }
            None => {}
        }
        Ok(selection.finish())
    }
}

fn refuse_other_clauses(query: &ast::Query, select: &ast::Select) -> Result<()> {
    let here = At(select.select_token.0.span);
    let clauses = [
        (
            "WITH RECURSIVE",
            query.with.as_ref().filter(|with| with.recursive).map(|with| with.with_token.0.span),
        ),
        ("FETCH", query.fetch.as_ref().map(Located::place)),
        ("FOR", (!query.locks.is_empty() || query.for_clause.is_some()).then_some(here.0)),
        ("SETTINGS", query.settings.as_ref().map(|_| here.0)),
        ("FORMAT", query.format_clause.as_ref().map(|_| here.0)),
        ("|>", query.pipe_operators.first().map(|_| here.0)),
        ("DISTINCT ON", matches!(select.distinct, Some(Distinct::On(_))).then_some(here.0)),
        ("TOP", select.top.as_ref().map(|_| here.0)),
        ("EXCLUDE here", select.exclude.as_ref().map(Located::place)),
        ("INTO", select.into.as_ref().map(Located::place)),
        ("LATERAL VIEW", select.lateral_views.first().map(Located::place)),
        ("PREWHERE", select.prewhere.as_ref().map(Located::place)),
        ("CONNECT BY", select.connect_by.first().map(Located::place)),
        ("CLUSTER BY", select.cluster_by.first().map(Located::place)),
        ("DISTRIBUTE BY", select.distribute_by.first().map(Located::place)),
        ("SORT BY", select.sort_by.first().map(Located::place)),
        ("WINDOW", select.named_window.first().map(Located::place)),
        ("FROM without SELECT", select.projection.is_empty().then(|| select.place())),
    ];
    let found = clauses.into_iter().find_map(|(name, place)| Some((name, place?)));
    found.map_or(Ok(()), |(name, place)| {
        At(place).lacks(name).map_err(|it: refusal::Refusal| it.within(&here))
    })
}
