//! A query as Streaming jobs. Each step reads, filters and joins rows, may shuffle them once, and
//! may then filter and join again.

mod grouping;
mod hints;
mod partners;
mod planner;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use grouping::{Contest, Grouping, Yield};
pub use partners::Partners;
pub use planner::Planner;
use serde::{Deserialize, Serialize};
use tabmill::rows::{Columns, NumberFormat, RowOptions};

use crate::Labels;
use crate::expr::{Boundary, Expr, Graph};
use crate::recipe::Recipe;
use crate::value::record::Direction;

/// What a plan depends on, besides the query and its tables.
#[derive(Clone, Debug)]
pub struct Setting {
    /// Whether the result is printed, rather than written to part files.
    pub prints: bool,
    /// Whether the job ends with its partials.
    pub stores_partials: bool,
    /// Whether one reducer sees all keys, and so gives them in order.
    pub has_one_reducer: bool,
    /// The bytes of input that joins may keep in memory.
    pub small: u64,
    /// The same where the way of joining shows in the order of the result, which is why this must
    /// not depend on the engine.
    pub small_on_any_engine: u64,
    /// The most input bytes of a side that a join may try to hold, in the hope that it shrinks.
    pub most_at_risk: u64,
    /// The sides that earlier plans of the query have tried to hold in vain.
    pub outgrown: Vec<HeldSide>,
}

/// A side of a join that is to be held in memory.
#[derive(Clone, Copy, Debug)]
pub struct HeldSide {
    /// The step that writes it.
    pub step: usize,
    boundary: Boundary,
    /// The most bytes that it may take there.
    room: u64,
}

impl HeldSide {
    /// Whether the plan has room for so many `bytes` of its step's output, in so many `lines`.
    pub fn fits(&self, bytes: u64, lines: u64) -> bool {
        /// What finds a row in memory. A long key is also kept a second time.
        const INDEX: u64 = 56;
        bytes + bytes / 2 + lines * INDEX <= self.room
    }
}

/// The steps of a query, each after those that it needs.
pub struct Workflow {
    /// The last one gives the result.
    pub steps: Vec<Step>,
    /// If one of these does not fit, the query must be planned again.
    pub held: Vec<HeldSide>,
    /// What the result's columns are.
    pub labels: Labels,
    /// Which of the lines that the last step prints are the result, if not all.
    pub head: Option<Range<u64>>,
    /// Set if the last step writes partials.
    pub recipe: Option<Recipe>,
    /// Whether a table has no bytes, so that some step may have no input at all.
    pub has_empty_table: bool,
}

impl Workflow {
    fn grouping(step: &Step) -> Option<&Grouping> {
        if let Some(Shuffle::Group(grouping)) = &step.shuffle { Some(grouping) } else { None }
    }

    /// Stops at the partials of one grouping. Panics if no step has it.
    pub fn end_at(&mut self, boundary: Boundary) {
        while self
            .steps
            .pop_if(|step| Self::grouping(step).is_none_or(|it| it.boundary != boundary))
            .is_some()
        {}
        let last = self.steps.last_mut().expect("every grouping has a step");
        (last.reduce, last.sink) = (Vec::new(), Sink::Partials);
    }

    /// Whether this starts from partials such as `other` ends with.
    pub fn finishes(&self, other: &Self) -> bool {
        let [ours, theirs] = [self.steps.first(), other.steps.last()]
            .map(|step| step.and_then(Self::grouping).map(Grouping::shape));
        ours == theirs
    }
}

/// One job of a query.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub(crate) graph: Arc<Graph>,
    pub(crate) numbers: NumberFormat,
    pub(crate) source: StepSource,
    pub(crate) map: Vec<Operation>,
    pub(crate) shuffle: Option<Shuffle>,
    pub(crate) reduce: Vec<Operation>,
    pub(crate) sink: Sink,
}

/// What a step reads.
pub enum StepInput<'s> {
    /// A table, by its path.
    Table(&'s str),
    /// The output of earlier steps.
    Steps(&'s [usize]),
    /// The partials that are being merged.
    Stored,
}

impl Step {
    /// What its mappers read.
    pub fn input(&self) -> StepInput<'_> {
        match &self.source {
            StepSource::Table(scan) => StepInput::Table(&scan.path),
            StepSource::Records(step, _) => StepInput::Steps(std::slice::from_ref(step)),
            StepSource::Pairs(steps) => StepInput::Steps(steps),
            StepSource::Stored => StepInput::Stored,
        }
    }

    /// Each earlier step whose output its tasks hold in memory, and where they find that as one file.
    pub fn side_files(&mut self) -> impl Iterator<Item = (usize, &mut PathBuf)> {
        self.map.iter_mut().chain(&mut self.reduce).filter_map(|operation| match operation {
            Operation::Join(join) => Some((join.step, &mut join.file)),
            Operation::Filter(_) => None,
        })
    }

    pub(crate) fn rows(&mut self) -> Option<(&mut RowOptions, Columns)> {
        if let StepSource::Table(scan) = &mut self.source {
            Some((&mut scan.rows, scan.columns.clone()))
        } else {
            None
        }
    }

    /// Whether it has one key, or an order across keys.
    pub(crate) fn needs_one_reducer(&self) -> bool {
        match &self.shuffle {
            Some(Shuffle::Group(grouping)) => grouping.keys.is_empty(),
            other => matches!(other, Some(Shuffle::Sort(_))),
        }
    }
}

/// One field of a record.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Slot {
    /// What is written.
    pub value: Expr,
    pub direction: Direction,
    /// What that is to the reader, if anything.
    pub output: Option<Expr>,
}

impl Slot {
    /// A field in ascending order.
    fn new(value: Expr, output: Option<Expr>) -> Self {
        Self { value, direction: Direction::default(), output }
    }
}

pub type Layout = Vec<Slot>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum StepSource {
    Table(Box<Scan>),
    /// Lines with no key, and a record as their value.
    Records(usize, Layout),
    /// Lines that are ready to be shuffled.
    Pairs(Vec<usize>),
    Stored,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scan {
    pub path: String,
    pub rows: RowOptions,
    pub columns: Columns,
    /// What each of the columns is.
    pub fields: Vec<Expr>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Operation {
    Filter(Expr),
    Join(SmallJoin),
}

/// A join with rows that fit in memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SmallJoin {
    pub step: usize,
    pub file: PathBuf,
    pub keys: Layout,
    pub partner: Layout,
    pub is_outer: bool,
    /// The tasks of one process share them.
    #[serde(skip)]
    pub partners: Arc<OnceLock<tabmill::Result<Partners>>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Shuffle {
    Group(Grouping),
    /// The key is the whole row.
    Sort(Layout),
    /// A value is the digit of its side, and that side's record.
    Join {
        sides: [Layout; 2],
        is_outer: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Sink {
    /// The result, of which each task prints `most` lines at most.
    Lines {
        columns: Vec<Expr>,
        most: u64,
    },
    Pairs(Pairs),
    Partials,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pairs {
    pub key: Layout,
    /// What the value starts with.
    pub side: Option<u8>,
    pub value: Layout,
}
