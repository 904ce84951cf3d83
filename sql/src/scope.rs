//! What the names in one `SELECT` stand for.

use std::collections::{BTreeMap, BTreeSet};

use sqlparser::tokenizer::Span;
use tabmill::rows::RowOptions;
use tabmill_query::Storage;
use tabmill_query::algebra::{Boundary, Expr, Graph, Names, Op, Reading, Table, folded};

use crate::refusal::{At, Located, Result, did_you_mean};

/// A name, and its value.
pub type NamedValue = (String, Expr);

/// The expressions and the tables of a whole query.
pub struct Catalog<'s> {
    pub graph: Graph,
    pub tables: Vec<Table<'s>>,
    pub storage: &'s dyn Storage,
    pub rows: &'s RowOptions,
    pub words: BTreeSet<String>,
}

impl Catalog<'_> {
    pub fn open(&mut self, path: &str) -> Result<usize> {
        if let Some(known) = self.tables.iter().position(|table| table.path == path) {
            return Ok(known);
        }
        let table = Table::open(self.storage, path, self.rows, &self.words)?;
        if let Some(first_row) = &table.possible_header {
            return At(Span::empty()).refuse(format!(
                "the first row of {path}, {first_row:?}, may be a header or data; say --header or --no-header"
            ));
        }
        self.tables.push(table);
        Ok(self.tables.len() - 1)
    }

    /// A column that the table lists. All that the query may name are settled in the same pass.
    fn listed_field(&mut self, table: usize, column: &str) -> Result<Expr> {
        if !self.tables[table].is_settled(column) {
            let named = self.tables[table]
                .columns
                .iter()
                .filter(|(name, _)| self.words.contains(&folded(name)));
            let named: Vec<_> = named.map(|(_, column)| column.clone()).collect();
            // Any error that is the wanted column's comes again.
            _ = self.tables[table].readings(&named);
        }
        Ok(self.field(table, column)?.0)
    }

    fn field(&mut self, table: usize, column: &str) -> tabmill::Result<(Expr, Reading)> {
        let reading = self.tables[table].readings(&[column.to_owned()])?[0];
        let field = Op::Field { table, column: column.to_owned(), order: reading.order };
        Ok((self.graph.add(field, [], reading.ty), reading))
    }
}

/// A table or a subquery in `FROM`.
pub struct FromItem {
    pub name: String,
    pub origin: Origin,
    /// The joins that it has been through, the first first.
    pub sides: Vec<Boundary>,
    /// The columns that `USING` has merged with an earlier source's, [`folded`].
    pub merged: Vec<String>,
}

pub enum Origin {
    Table(usize),
    Query(Names<Expr>),
}

impl FromItem {
    fn joined(&self, expr: Expr, graph: &mut Graph) -> Expr {
        self.sides.iter().fold(expr, |expr, &side| graph.wrap(Op::Joined(side), expr))
    }

    fn names<'c>(&'c self, catalog: &'c Catalog<'_>) -> Vec<&'c str> {
        match &self.origin {
            Origin::Table(table) => {
                catalog.tables[*table].columns.iter().map(|(name, _)| &**name).collect()
            }
            Origin::Query(columns) => columns.iter().map(|(name, _)| &**name).collect(),
        }
    }

    fn listed(&self, name: &str, catalog: &mut Catalog<'_>) -> Result<Option<NamedValue>> {
        let found = match &self.origin {
            Origin::Query(columns) => columns.get(name).cloned().map(|(name, value)| {
                // Seen from outside, a constant is a column like any other.
                let is_constant = catalog.graph.is_constant(value);
                (name, if is_constant { catalog.graph.wrap(Op::Same, value) } else { value })
            }),
            &Origin::Table(table) => match catalog.tables[table].columns.get(name).cloned() {
                Some((name, column)) => Some((name, catalog.listed_field(table, &column)?)),
                None => None,
            },
        };
        Ok(found.map(|(name, expr)| (name, self.joined(expr, &mut catalog.graph))))
    }

    /// A column that only the reader of rows knows, such as a lookup's or a JSON path, and whether
    /// it has been seen to have values.
    fn unlisted(&self, path: &[String], catalog: &mut Catalog<'_>) -> Option<(NamedValue, bool)> {
        let Origin::Table(table) = self.origin else { return None };
        // The reader would take it for a position.
        if path[0].trim().parse::<usize>().is_ok() && !catalog.tables[table].is_json() {
            return None;
        }
        let first = catalog.tables[table].columns.get(&path[0]).map_or(&path[0], |(name, _)| name);
        let column = [std::slice::from_ref(first), &path[1..]].concat().join(".");
        let (field, reading) = catalog.field(table, &column).ok()?;
        let is_sure = reading.has_values || catalog.tables[table].has_fixed_columns();
        Some(((column, self.joined(field, &mut catalog.graph)), is_sure))
    }
}

#[derive(Default)]
pub struct Scope {
    pub sources: Vec<FromItem>,
    /// What has been looked up, by how it was written. A merge of partials has only this.
    pub mentions: BTreeMap<String, Vec<NamedValue>>,
}

impl Scope {
    /// The sources that `path` may mean, and the path within them.
    fn candidates<'p>(&self, path: &'p [String]) -> (Vec<&FromItem>, &'p [String]) {
        let is_named =
            |source: &&FromItem| path.len() > 1 && folded(&source.name) == folded(&path[0]);
        match self.sources.iter().find(is_named) {
            Some(source) => (vec![source], &path[1..]),
            None => (
                self.sources
                    .iter()
                    .filter(|source| !source.merged.contains(&folded(&path[0])))
                    .collect(),
                path,
            ),
        }
    }

    fn only(
        &mut self,
        mut found: Vec<NamedValue>,
        path: &[String],
        at: At,
    ) -> Result<Option<NamedValue>> {
        let written = path.join(".");
        if found.len() > 1 {
            return at.refuse(format!(
                "several tables have `{written}`; put a table's name before it, as in t.{written}"
            ));
        }
        if !found.is_empty() {
            self.mentions.insert(written, found.clone());
        }
        Ok(found.pop())
    }

    /// The column that a source lists under `path`.
    pub fn listed(
        &mut self,
        path: &[String],
        at: At,
        catalog: &mut Catalog<'_>,
    ) -> Result<Option<NamedValue>> {
        let written = path.join(".");
        // `t.id` and `"t.id"` are written alike here, but only a merge cannot look again.
        if let Some([known]) = self.mentions.get(&written).map(Vec::as_slice)
            && (self.sources.is_empty() || !written.contains('.'))
        {
            return Ok(Some(known.clone()));
        }
        let (sources, own) = self.candidates(path);
        let found =
            sources.iter().filter_map(|source| source.listed(&own.join("."), catalog).transpose());
        self.only(found.collect::<Result<_>>()?, path, at)
    }

    /// A column that no source lists.
    pub fn unlisted(
        &mut self,
        path: &[String],
        at: At,
        catalog: &mut Catalog<'_>,
    ) -> Result<Option<NamedValue>> {
        let (sources, own) = self.candidates(path);
        let is_alone = |source: &FromItem| {
            sources.len() == 1 || own.len() > 1 && source.names(catalog).contains(&&*own[0])
        };
        let alone: Vec<_> = sources.iter().map(|source| is_alone(source)).collect();
        let found = sources.iter().zip(alone).filter_map(|(source, is_alone)| {
            source
                .unlisted(own, catalog)
                .filter(|&(_, is_sure)| is_sure || is_alone)
                .map(|(column, _)| column)
        });
        self.only(found.collect(), path, at)
    }

    pub fn no_column<T>(
        &self,
        path: &[String],
        aliases: &[NamedValue],
        at: At,
        catalog: &Catalog<'_>,
    ) -> Result<T> {
        let (sources, own) = self.candidates(path);
        let names: Vec<_> = sources.iter().flat_map(|source| source.names(catalog)).collect();
        let near = did_you_mean(
            &own.join("."),
            names.iter().copied().chain(aliases.iter().map(|(name, _)| &**name)),
        );
        let more = if names.len() > 20 { ", …" } else { "" };
        let remedy = if near.is_empty() {
            format!("; there are {}{more}", names[..names.len().min(20)].join(", "))
        } else {
            near
        };
        at.refuse(format!("no column `{}`{remedy}", path.join(".")))
    }

    pub fn require_listed(&self, name: &str, at: At, catalog: &Catalog<'_>) -> Result<()> {
        let mut names = self.sources.iter().flat_map(|source| source.names(catalog));
        if names.any(|it| folded(it) == folded(name)) {
            Ok(())
        } else {
            self.no_column(&[name.into()], &[], at, catalog)
        }
    }

    /// What `*` stands for, or with a `table`'s name, `table.*`.
    pub fn star(
        &mut self,
        table: Option<&str>,
        left_out: &[String],
        at: At,
        catalog: &mut Catalog<'_>,
    ) -> Result<Vec<NamedValue>> {
        let written = format!("{}.* {}", table.unwrap_or_default(), left_out.join(","));
        if let Some(known) = self.mentions.get(&written) {
            return Ok(known.clone());
        }
        let mut columns = Vec::new();
        for source in self
            .sources
            .iter()
            .filter(|source| table.is_none_or(|name| folded(name) == folded(&source.name)))
        {
            let mut names: Vec<_> = source.names(catalog).into_iter().map(str::to_owned).collect();
            names.retain(|name| {
                !left_out.contains(&folded(name))
                    && (table.is_some() || !source.merged.contains(&folded(name)))
            });
            if let Origin::Table(table) = source.origin {
                let table = &mut catalog.tables[table];
                let wanted: Vec<_> = names
                    .iter()
                    .filter_map(|name| Some(table.columns.get(name)?.1.clone()))
                    .collect();
                table.readings(&wanted)?;
            }
            for name in names {
                columns.extend(source.listed(&name, catalog)?);
            }
        }
        if columns.is_empty() {
            let cause = match left_out {
                [] => "there is no such table, or it has no rows to show any",
                _ => "all are excluded",
            };
            return at.refuse(format!("this stands for no column: {cause}"));
        }
        self.mentions.insert(written, columns.clone());
        Ok(columns)
    }
}
