//! A plan's mapper and reducer, which are the ready-made tasks themselves.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Parser, ValueEnum};
use tabmill::{
    CountOptions, DEFAULT_MEMORY, Error, GroupOptions, Input, Output, Result, RowOptions, Task,
};
use tabmill_query::{Counted, Query, QueryPlan};

use crate::tasks::{
    CountReducer, FieldMapper, NamespaceMapper, RegexMapper, StatsMapper, StatsReducer,
    WordcountMapper,
};

/// The hidden command by which Hadoop starts `tabmill` as a task.
pub const SHIPPED: &str = "task";

#[derive(Clone, Copy, ValueEnum)]
pub enum Phase {
    Map,
    Reduce,
}

impl Phase {
    /// The arguments that make `tabmill` run this phase of the plan in `file`.
    pub fn arguments(self, file: &str) -> [&str; 3] {
        match self {
            Self::Map => [SHIPPED, "map", file],
            Self::Reduce => [SHIPPED, "reduce", file],
        }
    }
}

/// Run one phase of a plan that was shipped to Hadoop
#[derive(Parser)]
#[command(name = "tabmill")]
pub struct Shipped {
    #[arg(value_name = SHIPPED, value_parser = [SHIPPED])]
    _command: String,
    phase: Phase,
    plan: PathBuf,
}

impl Task for Shipped {
    fn run(self, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
        let json = fs::read_to_string(&self.plan).map_err(|cause| {
            Error::fatal(format!("cannot read the plan {}: {cause}", self.plan.display()))
        })?;
        let mut plan = QueryPlan::from_json(&json)?;
        if let Some((RowOptions { schemas: Some(schemas), .. }, _)) = plan.query.rows() {
            schemas.recognize_input(out.job());
        }
        Planned { plan: plan.into(), phase: self.phase }.run(input, out)
    }
}

/// One phase of a plan.
#[derive(Clone)]
pub struct Planned {
    pub plan: Arc<QueryPlan>,
    pub phase: Phase,
}

impl Task for Planned {
    fn run(self, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
        let QueryPlan { query, task_memory, trust_order } = Arc::unwrap_or_clone(self.plan);
        let memory = task_memory.unwrap_or(DEFAULT_MEMORY);
        out.limit_memory(memory);
        match self.phase {
            Phase::Map => map(query, memory, input, out),
            Phase::Reduce => {
                reduce(query, GroupOptions { key_fields: None, trust_order, memory }, input, out)
            }
        }
    }
}

fn map(query: Query, memory: usize, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
    match query {
        Query::Count { counted, no_combine, .. } => {
            let counting = CountOptions { memory, no_combine };
            match counted {
                Counted::Words(rules, terms) => {
                    WordcountMapper { rules, terms, counting }.run(input, out)
                }
                Counted::Matches(search) => RegexMapper { search, counting }.run(input, out),
                Counted::Namespaces => NamespaceMapper { counting }.run(input, out),
                Counted::Rows { rows, key } => {
                    FieldMapper { key: Some(key), value: None, select: None, counting, rows }
                        .run(input, out)
                }
            }
        }
        Query::Statistics { rows, mut wanted, figures } => {
            wanted.stats = wanted.stats.and(figures.by);
            StatsMapper { wanted, memory, rows }.run(input, out)
        }
        Query::Select { rows, columns } => {
            let counting = CountOptions { memory, no_combine: false };
            FieldMapper { key: None, value: None, select: Some(columns), counting, rows }
                .run(input, out)
        }
    }
}

fn reduce(
    query: Query,
    grouping: GroupOptions,
    input: Input<'_>,
    out: &mut Output<'_>,
) -> Result<()> {
    match query {
        Query::Count { top, .. } => CountReducer { top, grouping }.run(input, out),
        Query::Statistics { rows, wanted, figures } => {
            let (stats, numbers) = (Some(wanted.stats), rows.numbers);
            StatsReducer {
                stats,
                list: false,
                combiner: false,
                ignore_names: false,
                figures,
                numbers,
                grouping,
            }
            .run(input, out)
        }
        Query::Select { .. } => Err(Error::usage("a selection has no reducer")),
    }
}
