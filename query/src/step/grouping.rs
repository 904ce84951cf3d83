//! What is kept for each key of a grouping or a ranking.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use tabmill::stats::{Stat, StatList};

use super::{Layout, Slot};
use crate::expr::{AggregateFunction, Boundary, Expr, Graph, Op};
use crate::relation::{Group, Rank, SortKey};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grouping {
    pub boundary: Boundary,
    pub keys: Layout,
    /// The values that have statistics. The first also counts the rows.
    pub columns: Vec<(Expr, StatList)>,
    pub contests: Vec<Contest>,
    pub yields: Yield,
}

/// Keeps the rows whose records come first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contest {
    /// Which rows take part, if not all.
    pub when: Option<Expr>,
    pub record: Layout,
    pub most: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Yield {
    /// One row for each key: the winner of each contest, and these. Each is a statistic of a column,
    /// or else the number of rows.
    Figures(Vec<(Expr, Option<(usize, Stat)>)>),
    /// The rows at some places in the one contest, and their numbers.
    Places(Range<u64>, Option<Expr>),
}

/// Each of `keys` once, carried over `boundary`.
pub fn carried(
    keys: impl IntoIterator<Item = SortKey>,
    boundary: Boundary,
    graph: &mut Graph,
) -> Layout {
    let mut seen = HashSet::new();
    let slot = |SortKey { value, direction }| Slot {
        value,
        direction,
        output: Some(graph.wrap(Op::Carried(boundary), value)),
    };
    keys.into_iter().filter(|key| seen.insert(key.value)).map(slot).collect()
}

impl Grouping {
    /// Computes the aggregates that `needed` leads to.
    pub fn of_group(group: &Group, needed: &[Expr], graph: &mut Graph) -> Self {
        let (mut columns, mut contests, mut figures) =
            (Vec::<(Expr, StatList)>::new(), Vec::new(), Vec::new());
        let mut positions = HashMap::new();
        for output in graph.inputs_from(group.boundary, needed) {
            let (Op::Aggregate(_, aggregate), args) = (&graph[output].op, &graph[output].args)
            else {
                continue;
            };
            match aggregate {
                AggregateFunction::Rows => figures.push((output, None)),
                AggregateFunction::Stat(stat) => {
                    let position = *positions.entry(args[0]).or_insert(columns.len());
                    match columns.get_mut(position) {
                        Some((_, stats)) => *stats = stats.clone().and(Some(stat.clone())),
                        None => columns.push((args[0], stat.clone().into())),
                    }
                    figures.push((output, Some((position, stat.clone()))));
                }
                &AggregateFunction::First(direction) => {
                    let mut record: Layout =
                        args[1..].iter().map(|&arg| Slot::new(arg, None)).collect();
                    record[0].direction = direction;
                    record[args.len() - 2].output = Some(output);
                    contests.push(Contest { when: Some(args[0]), record, most: 1 });
                }
            }
        }
        if columns.is_empty() {
            columns.push((graph.number(0), "count".parse().expect("it is a statistic")));
        }
        let keys = carried(group.keys.iter().copied(), group.boundary, graph);
        Self { boundary: group.boundary, keys, columns, contests, yields: Yield::Figures(figures) }
    }

    /// Carries the values that `needed` leads to.
    pub fn of_rank(rank: &Rank, needed: &[Expr], graph: &mut Graph) -> Self {
        let (numbers, values): (Vec<_>, Vec<_>) = graph
            .inputs_from(rank.boundary, needed)
            .into_iter()
            .partition(|&it| graph[it].args.is_empty());
        let values: Vec<_> =
            values.into_iter().map(|it| SortKey::from(graph[it].args[0])).collect();
        let keys = carried(rank.partition.iter().map(|&key| key.into()), rank.boundary, graph);
        let varying = rank
            .order
            .iter()
            .copied()
            .chain(values)
            .filter(|it| !rank.partition.contains(&it.value));
        let contest = Contest {
            when: None,
            record: carried(varying, rank.boundary, graph),
            most: rank.places.end,
        };
        let yields = Yield::Places(rank.places.clone(), numbers.first().copied());
        Self { boundary: rank.boundary, keys, columns: Vec::new(), contests: vec![contest], yields }
    }

    /// All that is computed from each row.
    pub fn inputs(&self) -> Vec<Expr> {
        let slots =
            self.keys.iter().chain(self.contests.iter().flat_map(|contest| &contest.record));
        let conditions = self.contests.iter().filter_map(|contest| contest.when);
        slots
            .map(|slot| slot.value)
            .chain(self.columns.iter().map(|&(value, _)| value))
            .chain(conditions)
            .collect()
    }

    pub fn stats(&self) -> Vec<StatList> {
        self.columns.iter().map(|(_, stats)| stats.clone()).collect()
    }

    /// What its partials look like.
    pub fn shape(&self) -> (usize, Vec<StatList>, usize) {
        (self.keys.len(), self.stats(), self.contests.len())
    }
}
