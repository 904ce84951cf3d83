//! Computes expressions for a batch of rows.
//!
//! A filter, a join or a branch of `CASE` makes a frame of some rows of another. What the outer
//! one knows is gathered, and all else is computed for those rows alone. So a row never fails on a
//! branch that it does not take.

use std::any::Any;
use std::cell::{OnceCell, RefCell};

use tabmill::engine::NumberColumn;
use tabmill::rows::NumberFormat;
use tabmill::{Error, Result};

use super::call::Call;
use super::cast::cast;
use super::functions::{Body, FUNCTIONS};
use super::graph::{Expr, Graph, Node, Op};
use crate::value::record::{RecordColumn, repeated};
use crate::value::{Numbers, Type, Vector};

/// What the frames of one task share.
pub struct Evaluator<'g> {
    pub graph: &'g Graph,
    pub numbers: NumberFormat,
    /// Each constant number, and what each call has made of its constants, such as a compiled pattern.
    pub(super) prepared: Vec<OnceCell<Box<dyn Any>>>,
    /// The errors of the batch at hand, each with its row in the outermost frame.
    faults: RefCell<Vec<(usize, Error)>>,
}

impl<'g> Evaluator<'g> {
    pub fn new(graph: &'g Graph, numbers: NumberFormat) -> Self {
        Self { graph, numbers, prepared: cells(graph.len()), faults: RefCell::default() }
    }

    /// A frame of `len` rows that come with these values.
    pub fn frame<'a>(
        &self,
        len: usize,
        inputs: impl IntoIterator<Item = (Expr, Vector<'a>)>,
    ) -> Frame<'_, 'a> {
        Frame { evaluator: self, outer: None, len, known: Known::new(self.graph) }.with(inputs)
    }

    /// The first error of each row that has failed since this was last asked.
    pub fn take_faults(&self) -> Vec<(usize, Error)> {
        let mut faults = self.faults.take();
        faults.sort_by_key(|&(row, _)| row);
        faults.dedup_by_key(|&mut (row, _)| row);
        faults
    }
}

fn cells<T>(count: usize) -> Vec<OnceCell<T>> {
    Vec::from_fn(count, |_| OnceCell::new())
}

/// A place for the values of each expression. They are made a page at a time, as a long `CASE` has
/// many frames and each needs few.
struct Known<'a>(Vec<OnceCell<Page<'a>>>);

type Page<'a> = Vec<OnceCell<Box<Vector<'a>>>>;

impl<'a> Known<'a> {
    const PAGE: usize = 32;

    fn new(graph: &Graph) -> Self {
        Self(cells(graph.len().div_ceil(Self::PAGE)))
    }

    fn has(&self, expr: Expr) -> bool {
        let page = self.0[expr.index() / Self::PAGE].get();
        page.is_some_and(|page| page[expr.index() % Self::PAGE].get().is_some())
    }

    fn of(&self, expr: Expr) -> &OnceCell<Box<Vector<'a>>> {
        &self.0[expr.index() / Self::PAGE].get_or_init(|| cells(Self::PAGE))
            [expr.index() % Self::PAGE]
    }
}

/// Some rows, and the values that have been computed for them.
pub struct Frame<'f, 'a> {
    pub(super) evaluator: &'f Evaluator<'f>,
    /// The frame that these rows are from, and where each stands in it.
    outer: Option<(&'f Frame<'f, 'a>, &'f [u32])>,
    len: usize,
    known: Known<'a>,
}

impl<'a> Frame<'_, 'a> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// A frame of these rows, which may repeat.
    pub fn of_rows<'n>(&'n self, rows: &'n [u32]) -> Frame<'n, 'a> {
        let known = Known::new(self.evaluator.graph);
        Frame { evaluator: self.evaluator, outer: Some((self, rows)), len: rows.len(), known }
    }

    /// The same rows, with more values.
    pub fn with(self, inputs: impl IntoIterator<Item = (Expr, Vector<'a>)>) -> Self {
        for (expr, vector) in inputs {
            self.known.of(expr).get_or_init(|| vector.into());
        }
        self
    }

    /// Hands `each` the frame of `rows`, which ascend, unless there are none.
    pub fn narrowed<T>(&self, rows: &[u32], each: impl FnOnce(&Frame<'_, 'a>) -> T) -> Option<T> {
        match rows.len() {
            0 => None,
            len if len == self.len => Some(each(self)),
            _ => Some(each(&self.of_rows(rows))),
        }
    }

    /// The rows where `condition` is true. Each term of an `AND` sees only those that are left.
    pub fn rows_where(&self, condition: Expr) -> Vec<u32> {
        let holding = |frame: &Frame<'_, 'a>, term| {
            frame.value(term).numbers().rows_where(|truth, _| truth != 0)
        };
        let Node { op: Op::And, args: terms, .. } = &self.evaluator.graph[condition] else {
            return holding(self, condition);
        };
        terms[1..].iter().fold(holding(self, terms[0]), |rows, &term| {
            let mut kept = self.narrowed(&rows, |frame| holding(frame, term)).unwrap_or_default();
            kept.iter_mut().for_each(|row| *row = rows[*row as usize]);
            kept
        })
    }

    /// Computes `exprs`, and hands `each` the rows that have not failed.
    pub fn sound_rows(
        &self,
        exprs: &[Expr],
        each: impl FnOnce(&Frame<'_, 'a>) -> Result<()>,
    ) -> Result<()> {
        exprs.iter().for_each(|&expr| _ = self.value(expr));
        let mut failed: Vec<_> =
            self.evaluator.faults.borrow().iter().map(|&(row, _)| row).collect();
        if failed.is_empty() {
            return each(self);
        }
        failed.sort_unstable();
        let is_sound = |&row: &u32| failed.binary_search(&self.origin(row as usize)).is_err();
        let rows: Vec<_> = (0..self.len as u32).filter(is_sound).collect();
        self.narrowed(&rows, each).unwrap_or(Ok(()))
    }

    /// Notes that a row has failed.
    #[cold]
    pub fn fail(&self, row: usize, error: Error) {
        self.evaluator.faults.borrow_mut().push((self.origin(row), error));
    }

    /// Where each row stands in the outermost frame, unless this is that.
    pub fn origins(&self) -> Option<impl Iterator<Item = usize>> {
        self.outer.map(|_| (0..self.len).map(|row| self.origin(row)))
    }

    fn origin(&self, row: usize) -> usize {
        self.outer.map_or(row, |(outer, rows)| outer.origin(rows[row] as usize))
    }

    fn has(&self, expr: Expr) -> bool {
        self.known.has(expr) || self.outer.is_some_and(|(outer, _)| outer.has(expr))
    }

    /// The values of `expr`. That of a row which fails is NULL.
    pub fn value(&self, expr: Expr) -> &Vector<'a> {
        let node = &self.evaluator.graph[expr];
        if node.op == Op::Same && !self.has(expr) {
            return self.value(node.args[0]);
        }
        self.known.of(expr).get_or_init(|| match self.outer {
            Some((outer, rows)) if outer.has(expr) => outer.value(expr).gather(rows).into(),
            _ => self.compute(expr, node).into(),
        })
    }

    fn compute(&self, expr: Expr, Node { op, args, ty }: &Node) -> Vector<'a> {
        match op {
            Op::Constant(record) if !ty.is_text() => {
                let read = || Box::new(repeated(record, *ty, 1).numbers().get(0)) as Box<dyn Any>;
                let number = self.evaluator.prepared[expr.index()].get_or_init(read).downcast_ref();
                Numbers::repeat(number.cloned().expect("it was just read"), self.len).into()
            }
            Op::Constant(record) => repeated(record, *ty, self.len),
            &Op::Cast { order, lenient } => cast(self, args[0], *ty, order, lenient),
            &Op::Call(function) => self.call(function, expr).unwrap_or_else(|error| {
                self.fail(0, error);
                Vector::nulls(*ty, self.len)
            }),
            Op::Case => self.case(args, *ty),
            Op::And => self.junction(args, 0).into(),
            Op::Or => self.junction(args, 1).into(),
            _ => unreachable!("the plan brings every input with its rows"),
        }
    }

    fn call(&self, function: usize, expr: Expr) -> Result<Vector<'a>> {
        match FUNCTIONS[function].body {
            Body::Kernel(_, kernel) => kernel(&Call::new(self, expr)),
            Body::Expansion(_) => unreachable!("it was expanded when the query was planned"),
        }
    }

    fn case(&self, args: &[Expr], ty: Type) -> Vector<'a> {
        // The results of all branches in turn, and where each row's is.
        let (mut results, mut places, mut count) = (RecordColumn::new(ty), vec![0; self.len], 0..);
        let mut open: Vec<_> = (0..self.len as u32).collect();
        for branch in args.chunks(2) {
            let taken = match *branch {
                [condition, _] => {
                    let divided =
                        self.narrowed(&open, |frame| frame.value(condition).numbers().partition());
                    let Some(divided) = divided else { break };
                    let in_self =
                        |rows: Vec<u32>| rows.into_iter().map(|row| open[row as usize]).collect();
                    let taken;
                    (taken, open) = (in_self(divided.0), in_self(divided.1));
                    taken
                }
                _ => std::mem::take(&mut open),
            };
            let result = branch[branch.len() - 1];
            if taken.len() == self.len {
                return self.value(result).clone();
            }
            self.narrowed(&taken, |frame| results.append(frame.value(result)));
            taken.iter().zip(&mut count).for_each(|(&row, place)| places[row as usize] = place);
        }
        results.take().gather(&places)
    }

    /// `AND` or `OR`: each term is computed for the rows where no earlier one was `decisive`.
    fn junction(&self, terms: &[Expr], decisive: i64) -> Numbers {
        let mut truths = self.value(terms[0]).numbers().clone();
        for &term in &terms[1..] {
            let open = truths
                .rows_where(|units, scale| (units != decisive) | (scale == NumberColumn::NONE));
            self.narrowed(&open, |frame| {
                let next = &frame.value(term).numbers().plain;
                for ((&row, &units), &scale) in open.iter().zip(&next.units).zip(&next.scales) {
                    if (units == decisive) | (scale == NumberColumn::NONE) {
                        (truths.plain.units[row as usize], truths.plain.scales[row as usize]) =
                            (units, scale);
                    }
                }
            });
        }
        truths
    }
}
