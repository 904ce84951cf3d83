//! Cuts a relation into steps, and chooses how to join.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use tabmill::rows::{Columns, NumberFormat, RowOptions};

use super::grouping::{Grouping, Yield};
use super::hints::hints;
use super::{
    HeldSide, Layout, Operation, Pairs, Scan, Setting, Shuffle, Sink, Slot, SmallJoin, Step,
    StepSource, Workflow,
};
use crate::Labels;
use crate::expr::{Expr, Graph, Node, Op};
use crate::relation::{Join, JoinSide, Relation};
use crate::table::{Names, Table};

/// What a row is taken to weigh, where only the number of rows is known.
const ROW_SIZE: u64 = 256;
/// A side may take so many times the bytes of input that it is allowed, and always this much.
const GROWTH: u64 = 5;
const LEAST_ROOM: u64 = 1 << 20;
/// Holding a byte costs about as much as reading so many.
const COST_OF_HOLDING: u64 = 8;

/// Cuts a relation into steps, and chooses how to join.
pub struct Planner<'p> {
    graph: Graph,
    tables: &'p [Table<'p>],
    numbers: NumberFormat,
    setting: Setting,
    /// The bytes of the sides that are joined in memory so far.
    held: u64,
    held_sides: Vec<HeldSide>,
    steps: Vec<Step>,
}

impl<'p> Planner<'p> {
    /// `graph` and `tables` are those that the relation refers to.
    pub fn new(
        mut graph: Graph,
        tables: &'p [Table<'p>],
        rows: &RowOptions,
        setting: Setting,
    ) -> Self {
        graph.cast_from_text();
        let numbers = rows.numbers.clone();
        Self { graph, tables, numbers, setting, held: 0, held_sides: Vec::new(), steps: Vec::new() }
    }

    /// The steps that print `columns` for the rows of `relation`, or for those at the places `head`.
    pub fn plan(
        mut self,
        relation: Relation,
        columns: &Names<Expr>,
        head: Option<Range<u64>>,
    ) -> Workflow {
        let (names, columns): (_, Vec<_>) = columns.iter().cloned().unzip();
        let types = columns.iter().map(|&column| self.graph[column].ty).collect();
        let last = self.open(&relation, &columns, true);
        self.close(
            last,
            Sink::Lines { columns, most: head.as_ref().map_or(u64::MAX, |it| it.end) },
        );
        let graph = Arc::new(self.graph);
        self.steps.iter_mut().for_each(|step| step.graph = graph.clone());
        let has_empty_table = self.tables.iter().any(|table| table.size == 0);
        Workflow {
            steps: self.steps,
            held: self.held_sides,
            labels: Labels { names, types, ..Labels::default() },
            head,
            recipe: None,
            has_empty_table,
        }
    }

    /// A step that has no sink yet, at whose end `needed` can be computed for the rows of `relation`.
    fn open(&mut self, relation: &Relation, needed: &[Expr], order_shows: bool) -> Step {
        match relation {
            &Relation::Table(table) => {
                self.begin(StepSource::Table(self.scan(table, needed).into()))
            }
            Relation::Stored => self.begin(StepSource::Stored),
            &Relation::Filter(ref input, condition) => {
                let mut step = self.open(input, &[needed, &[condition]].concat(), order_shows);
                if let (Relation::Table(_), StepSource::Table(scan)) = (&**input, &mut step.source)
                {
                    scan.rows.hints.extend(hints(condition, &self.graph));
                }
                then(step, Operation::Filter(condition))
            }
            Relation::Join(join) => self.join(join, needed, order_shows),
            Relation::Group(group) => {
                let grouping = Grouping::of_group(group, needed, &mut self.graph);
                self.group(&group.input, grouping)
            }
            Relation::Rank(rank) => match Grouping::of_rank(rank, needed, &mut self.graph) {
                Grouping { keys, mut contests, yields: Yield::Places(places, None), .. }
                    if keys.is_empty() && places == (0..u64::MAX) =>
                {
                    self.sort(&rank.input, contests.remove(0).record)
                }
                grouping => self.group(&rank.input, grouping),
            },
        }
    }

    fn begin(&self, source: StepSource) -> Step {
        let (graph, numbers, sink) = (Arc::default(), self.numbers.clone(), Sink::Partials);
        Step { graph, numbers, source, map: Vec::new(), shuffle: None, reduce: Vec::new(), sink }
    }

    /// Ends a step, and returns its number.
    fn close(&mut self, step: Step, sink: Sink) -> usize {
        self.steps.push(Step { sink, ..step });
        self.steps.len() - 1
    }

    fn scan(&self, table: usize, needed: &[Expr]) -> Scan {
        let column = |field: Expr| match &self.graph[field].op {
            Op::Field { table: its, column, .. } if *its == table => Some((column.clone(), field)),
            _ => None,
        };
        let (mut columns, fields): (Vec<_>, Vec<_>) =
            self.graph.inputs(needed).into_iter().filter_map(column).unzip();
        columns.extend(self.tables[table].sign_of_header(&columns));
        let Table { path, rows, .. } = &self.tables[table];
        Scan { path: path.clone(), rows: rows.clone(), columns: Columns(columns), fields }
    }

    fn group(&mut self, input: &Relation, grouping: Grouping) -> Step {
        let inputs = grouping.inputs();
        let mut step = self.open(input, &inputs, false);
        if step.shuffle.is_some() {
            let different: BTreeSet<_> =
                inputs.into_iter().filter(|&it| !self.graph.is_constant(it)).collect();
            let value: Layout =
                different.into_iter().map(|value| Slot::new(value, Some(value))).collect();
            let earlier =
                self.close(step, Sink::Pairs(Pairs { value: value.clone(), ..Pairs::default() }));
            step = self.begin(StepSource::Records(earlier, value));
        }
        Step { shuffle: Some(Shuffle::Group(grouping)), ..step }
    }

    fn sort(&mut self, input: &Relation, record: Layout) -> Step {
        let mut step = self.open(input, &values(&record), false);
        if step.shuffle.is_some() {
            let earlier =
                self.close(step, Sink::Pairs(Pairs { key: record.clone(), ..Pairs::default() }));
            step = self.begin(StepSource::Pairs(vec![earlier]));
        }
        Step { shuffle: Some(Shuffle::Sort(record)), ..step }
    }

    fn join(&mut self, join: &Join, needed: &[Expr], order_shows: bool) -> Step {
        let ([left, right], is_outer) = (&join.sides, join.is_outer);
        let Some(Holding { small, large, size, room }) = self.holding(join, order_shows) else {
            let [(left, first), (right, second)] = [(left, b'0'), (right, b'1')]
                .map(|(side, digit)| self.write_side(side, Some(digit), needed));
            let shuffle = Some(Shuffle::Join { sides: [first, second], is_outer });
            return Step { shuffle, ..self.begin(StepSource::Pairs(vec![left, right])) };
        };
        let held = self.held + size;
        // The small side's steps have ended before any other starts, and hold nothing then.
        self.held = 0;
        let (step, partner) = self.write_side(small, None, needed);
        self.held = held;
        self.held_sides.push(HeldSide { step, boundary: small.boundary, room });
        // The rows of the large side go on as they are.
        self.graph.alter(|graph, expr| {
            (graph[expr].op == Op::Joined(large.boundary))
                .then(|| Node { op: Op::Same, ..graph[expr].clone() })
        });
        let rows = self.open(&large.input, &[needed, &large.keys].concat(), order_shows);
        let ((file, partners), keys) = (Default::default(), keys(large));
        then(rows, Operation::Join(SmallJoin { step, file, keys, partner, is_outer, partners }))
    }

    /// Which side to hold in memory, if any.
    fn holding<'j>(&self, join: &'j Join, order_shows: bool) -> Option<Holding<'j>> {
        let Setting { small, small_on_any_engine, most_at_risk, ref outgrown, .. } = self.setting;
        let free = if order_shows { small_on_any_engine } else { small }.checked_sub(self.held)?;
        let room = GROWTH.saturating_mul(free).max(LEAST_ROOM);
        let [left, right] = &join.sides;
        let mut ways: Vec<_> = [(right, left), (left, right)][..if join.is_outer { 1 } else { 2 }]
            .iter()
            .filter(|(side, _)| outgrown.iter().all(|it| it.boundary != side.boundary))
            .map(|&(small, large)| Holding { small, large, size: self.size(&small.input), room })
            .collect();
        ways.sort_by_key(|way| way.size);
        let may_shrink = |way: &&Holding<'_>| {
            way.size <= most_at_risk && !order_shows && self.may_shrink(&way.small.input)
        };
        let (smaller, chance) = (*ways.first()?, ways.iter().find(may_shrink));
        if smaller.size > free {
            // Half, so that a later join has some too.
            return chance.map(|&way| Holding { size: free / 2, room: room / 2, ..way });
        }
        // A chance that fails costs one more reading of its side at most.
        let is_worth = |way: &&Holding<'_>| {
            way.size > smaller.size && smaller.size >= LEAST_ROOM.max(way.size / COST_OF_HOLDING)
        };
        let as_smaller = |&way| Holding { size: smaller.size, room: smaller.size, ..way };
        Some(chance.filter(is_worth).map_or(smaller, as_smaller))
    }

    /// Whether `relation` may have far fewer rows than its [`size`](Self::size) says.
    fn may_shrink(&self, relation: &Relation) -> bool {
        // Every join drops the rows that have no key, which are seldom many.
        let is_selective = |part: Expr| match self.graph.called(part) {
            Some(("NOT", &[test])) => !matches!(self.graph.called(test), Some(("IS NULL", _))),
            _ => !self.graph.is_constant(part),
        };
        match relation {
            Relation::Table(_) | Relation::Stored => false,
            &Relation::Filter(ref input, condition) => {
                self.graph.conjuncts(condition).into_iter().any(is_selective)
                    || self.may_shrink(input)
            }
            Relation::Join(join) => join.sides.iter().any(|side| self.may_shrink(&side.input)),
            Relation::Group(_) => true,
            Relation::Rank(rank) => self.may_shrink(&rank.input),
        }
    }

    /// Has a step write one side of a join under its keys. Returns that step and its record.
    fn write_side(
        &mut self,
        side: &JoinSide,
        digit: Option<u8>,
        needed: &[Expr],
    ) -> (usize, Layout) {
        let outputs = self.graph.inputs_from(side.boundary, needed);
        let value: Layout = outputs
            .into_iter()
            .map(|output| Slot::new(self.graph[output].args[0], Some(output)))
            .collect();
        let step = self.open(&side.input, &[values(&value), side.keys.clone()].concat(), false);
        (
            self.close(
                step,
                Sink::Pairs(Pairs { key: keys(side), side: digit, value: value.clone() }),
            ),
            value,
        )
    }

    /// About the most bytes that the rows of `relation` can have.
    fn size(&self, relation: &Relation) -> u64 {
        match relation {
            Relation::Table(table) => self.tables[*table].weight(),
            Relation::Stored => u64::MAX,
            Relation::Filter(input, _) => self.size(input),
            Relation::Join(join) => {
                self.size(&join.sides[0].input).saturating_add(self.size(&join.sides[1].input))
            }
            Relation::Group(group) if group.keys.is_empty() => ROW_SIZE,
            Relation::Group(group) => self.size(&group.input),
            Relation::Rank(rank) if rank.partition.is_empty() => {
                self.size(&rank.input).min(rank.places.end.saturating_mul(ROW_SIZE))
            }
            Relation::Rank(rank) => self.size(&rank.input),
        }
    }
}

/// A way to join in memory.
#[derive(Clone, Copy)]
struct Holding<'j> {
    small: &'j JoinSide,
    large: &'j JoinSide,
    /// The bytes of input that the small side counts for, and those that it may take in memory.
    size: u64,
    room: u64,
}

fn then(mut step: Step, operation: Operation) -> Step {
    if step.shuffle.is_some() { &mut step.reduce } else { &mut step.map }.push(operation);
    step
}

fn keys(side: &JoinSide) -> Layout {
    side.keys.iter().map(|&key| Slot::new(key, None)).collect()
}

fn values(layout: &Layout) -> Vec<Expr> {
    layout.iter().map(|slot| slot.value).collect()
}
