//! A plan's mapper and reducer, which are the ready-made tasks themselves.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Parser, ValueEnum};
use tabmill::engine::DEFAULT_MEMORY;
use tabmill::options::{CountOptions, GroupOptions};
use tabmill::rows::RowOptions;
use tabmill::{Error, Input, Output, Result, Task};
use tabmill_launcher::OnNode;
use tabmill_query::formats::parquet;
use tabmill_query::{Counted, Query, QueryPlan, StoredJob, Writing};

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
        let rows = plan.query.rows().map(|(rows, columns)| (rows.clone(), columns));
        let memory = plan.task_memory;
        let planned = Planned { plan: plan.into(), phase: self.phase, starts_part: true };
        OnNode { rows, open_columns: parquet::open, memory }.run(planned, input, out)
    }
}

/// One phase of a plan.
#[derive(Clone)]
pub struct Planned {
    pub plan: Arc<QueryPlan>,
    pub phase: Phase,
    /// Whether this run writes a whole part file, and so its header. The local engine writes that
    /// itself, as it fills one part from many runs.
    pub starts_part: bool,
}

impl Task for Planned {
    fn run(self, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
        let QueryPlan { query, task_memory, trust_order, writes } = Arc::unwrap_or_clone(self.plan);
        let memory = task_memory.unwrap_or(DEFAULT_MEMORY);
        tabmill::engine::limit_memory(memory, out);
        let stores_partials = matches!(writes, Writing::Partials(_));
        if matches!(self.phase, Phase::Reduce) || query.key_fields().is_none() {
            write_as(writes, self.starts_part, out);
        }
        match self.phase {
            Phase::Map => map(query, memory, input, out),
            Phase::Reduce => {
                let grouping = GroupOptions { key_fields: None, trust_order, memory };
                reduce(query, grouping, stores_partials, input, out)
            }
        }
    }
}

fn write_as(writes: Writing, starts_part: bool, out: &mut Output<'_>) {
    if matches!(writes, Writing::Lines) {
        return;
    }
    let mut header = if starts_part { writes.header() } else { Vec::new() };
    let recode = move |lines: &[u8], into: &mut Vec<u8>| {
        if !lines.is_empty() {
            into.append(&mut header);
        }
        match &writes {
            Writing::Recoded(recoder) => recoder.recode(lines, into)?,
            _ => into.extend(lines),
        }
        Ok(())
    };
    tabmill::engine::recode_lines(Box::new(recode), out);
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
        Query::Step(step) => tabmill_query::run::map(&step, memory, input, out),
        Query::Merge { header, .. } => StoredJob::pass_on(&header, input, out),
    }
}

fn reduce(
    query: Query,
    grouping: GroupOptions,
    stores_partials: bool,
    input: Input<'_>,
    out: &mut Output<'_>,
) -> Result<()> {
    match query {
        Query::Count { top, .. } => {
            CountReducer { top: top.filter(|_| !stores_partials), grouping }.run(input, out)
        }
        Query::Statistics { rows, wanted, figures } => {
            // Stored partials keep all that the mappers' have.
            let (stats, numbers) = ((!stores_partials).then_some(wanted.stats), rows.numbers);
            StatsReducer {
                stats,
                list: false,
                combiner: stores_partials,
                ignore_names: false,
                figures,
                numbers,
                grouping,
            }
            .run(input, out)
        }
        Query::Step(step) => tabmill_query::run::reduce(&step, &grouping, input, out),
        Query::Merge { job, .. } => reduce(*job, grouping, stores_partials, input, out),
        Query::Select { .. } => Err(Error::usage("a selection has no reducer")),
    }
}
