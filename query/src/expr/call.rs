//! One call of a function for a frame of rows, and the loops that functions share.

use std::any::Any;

use tabmill::rows::{Decimal, NumberFormat, Small};
use tabmill::{Error, Result, Text};

use super::frame::Frame;
use super::graph::{Expr, Op};
use crate::value::arithmetic::Computed;
use crate::value::{NULL, Numbers, Strings, StringsBuilder, Vector};

/// The most bytes of text that one call may make of a few rows.
const MOST_TEXT: usize = 1 << 30;

pub struct Call<'c, 'a> {
    frame: &'c Frame<'c, 'a>,
    expr: Expr,
    args: &'c [Expr],
}

impl<'c, 'a> Call<'c, 'a> {
    pub fn new(frame: &'c Frame<'c, 'a>, expr: Expr) -> Self {
        Self { frame, expr, args: &frame.evaluator.graph[expr].args }
    }

    pub fn len(&self) -> usize {
        self.frame.len()
    }

    pub fn has(&self, arg: usize) -> bool {
        arg < self.args.len()
    }

    pub fn value(&self, arg: usize) -> &'c Vector<'a> {
        self.frame.value(self.args[arg])
    }

    pub fn numbers(&self, arg: usize) -> &'c Numbers {
        self.value(arg).numbers()
    }

    pub fn strings(&self, arg: usize) -> &'c Strings<'a> {
        self.value(arg).strings()
    }

    pub fn format(&self) -> &'c NumberFormat {
        &self.frame.evaluator.numbers
    }

    /// What messages call an argument.
    pub fn label(&self, arg: usize) -> String {
        self.frame.evaluator.graph.label(self.args[arg])
    }

    /// An argument that is a constant, as text. One that was left out is empty.
    pub fn constant(&self, arg: usize) -> String {
        self.args
            .get(arg)
            .and_then(|&arg| self.frame.evaluator.graph.as_text(arg))
            .unwrap_or_default()
    }

    /// What `prepare` makes of the call's constants, once for the whole task.
    pub fn prepared<T: Any>(&self, prepare: impl FnOnce() -> Result<T>) -> Result<&'c T> {
        let cell = &self.frame.evaluator.prepared[self.expr.index()];
        if cell.get().is_none() {
            _ = cell.set(Box::new(prepare()?));
        }
        Ok(cell.get().and_then(|it| it.downcast_ref()).expect("a call prepares one thing"))
    }

    /// The arguments from `first` on, if they are constants, each as a record.
    pub fn records(&self, first: usize) -> impl Iterator<Item = &'c [u8]> {
        let graph = self.frame.evaluator.graph;
        self.args[first..].iter().filter_map(|&arg| match &graph[arg].op {
            Op::Constant(record) => Some(&record[..]),
            _ => None,
        })
    }

    /// For each row, whether any argument is NULL.
    fn nulls(&self) -> Vec<bool> {
        let mut marks = vec![false; self.len()];
        for (index, &arg) in self.args.iter().enumerate() {
            if !self.frame.evaluator.graph.is_present(arg) {
                self.value(index).mark_nulls(&mut marks);
            }
        }
        marks
    }

    #[inline]
    fn or_null<T>(&self, row: usize, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.frame.fail(row, error)).ok()
    }

    /// The whole number that `each` gives for every row that has no NULL.
    #[inline]
    pub fn wholes<T: Into<i64>>(
        &self,
        mut each: impl FnMut(usize) -> Result<T>,
    ) -> Result<Vector<'a>> {
        let nulls = self.nulls();
        let whole = |row| if nulls[row] { None } else { self.or_null(row, each(row)).map(T::into) };
        Ok(Numbers::of_wholes(self.len(), whole).into())
    }

    /// The text that `each` appends for every row that has no NULL.
    #[inline]
    pub fn texts(
        &self,
        mut each: impl FnMut(usize, &mut Vec<u8>) -> Result<()>,
    ) -> Result<Vector<'a>> {
        let mut texts = StringsBuilder::with_capacity(self.len());
        for (row, is_null) in self.nulls().into_iter().enumerate() {
            texts.push_with(|bytes| {
                let start = bytes.len();
                if is_null || self.or_null(row, each(row, bytes)).is_none() {
                    bytes.truncate(start);
                    bytes.extend(NULL);
                }
            });
            within_limit(&texts.bytes)?;
        }
        Ok(texts.finish().into())
    }

    /// Two numbers' sum, difference or product by [`Numbers::zip_units`], or else by `otherwise`.
    #[inline]
    pub fn by_units(
        &self,
        multiplies: bool,
        each: impl Fn(i64, i64) -> i64,
        otherwise: impl FnOnce() -> Result<Vector<'a>>,
    ) -> Result<Vector<'a>> {
        let results = self.numbers(0).zip_units(self.numbers(1), multiplies, each);
        results.map_or_else(otherwise, |results| Ok(results.into()))
    }

    /// What `quick` makes of each row's first two numbers or, where it gives up, what `exact` does.
    /// A second that is left out is 0.
    #[inline]
    pub fn arithmetic(
        &self,
        quick: impl Fn(Small, Small) -> Option<Small>,
        exact: impl Fn(&Decimal, &Decimal) -> Computed,
    ) -> Result<Vector<'a>> {
        let zeros = (!self.has(1)).then(|| Numbers::of_wholes(self.len(), |_| Some(0)));
        let (a, b) = (self.numbers(0), zeros.as_ref().unwrap_or_else(|| self.numbers(1)));
        let mut results = a.zip(b, quick);
        results.mend_gaps(|row| {
            let (a, b) = (a.get(row)?, b.get(row)?);
            self.or_null(row, exact(&(&a).into(), &(&b).into()))?
        });
        Ok(results.into())
    }
}

/// Fails if a function's text has grown beyond all use.
#[inline]
pub fn within_limit(bytes: &[u8]) -> Result<()> {
    match bytes.len() {
        ..=MOST_TEXT => Ok(()),
        _ => Err(Error::fatal(
            "the text that a function makes of a few rows passes the limit of 1 GiB",
        )),
    }
}

/// Text whose characters matter.
#[inline]
pub fn utf8(text: Text<'_>) -> Result<&str> {
    str::from_utf8(text.as_bytes()).map_err(|_| {
        Error::new(format!(
            "{text:?} is not UTF-8, so the result depends on its encoding; name that, as in \
             --encoding windows-1252, or add --encoding utf-8 if only a few bytes are broken"
        ))
    })
}
