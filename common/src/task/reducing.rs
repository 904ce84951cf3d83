//! Reducers and combiners as tasks.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use super::{Declaration, MEMORY_HELP, Task, run};
use crate::reduce::GroupOptions;
use crate::streaming::SortBy;
use crate::{Aggregate, Emit, Error, Input, JobContext, Key, Output, Result, Values};

/// A reducer with state of its own.
pub trait Reducer: Sized {
    /// Runs before the first key.
    fn setup(&mut self, _out: &mut Output<'_>) -> Result<()> {
        Ok(())
    }

    /// Handles one key. It need not read all the values.
    fn reduce(
        &mut self,
        key: Key<'_>,
        values: &mut Values<'_, '_>,
        out: &mut Output<'_>,
    ) -> Result<()>;

    /// Runs after the last key, unless the task has failed. Hadoop discards the output of a
    /// reducer that had no input.
    fn cleanup(&mut self, _out: &mut Output<'_>) -> Result<()> {
        Ok(())
    }

    /// The reducer as a task. It takes `--key-fields=N`, `--memory=SIZE` and `--trust-order`.
    fn into_task(self) -> Reduce<Self> {
        Reduce { reducer: self, group_by: None, sort_by: None }
    }
}

impl<F: FnMut(Key<'_>, &mut Values<'_, '_>, &mut Output<'_>) -> Result<()>> Reducer for F {
    #[inline(always)]
    fn reduce(
        &mut self,
        key: Key<'_>,
        values: &mut Values<'_, '_>,
        out: &mut Output<'_>,
    ) -> Result<()> {
        self(key, values, out)
    }
}

/// A [`Reducer`] as a [`Task`].
#[derive(Clone)]
pub struct Reduce<R> {
    reducer: R,
    group_by: Option<NonZeroUsize>,
    sort_by: Option<&'static str>,
}

impl<R> Reduce<R> {
    /// Declares that the key is the first `fields` of a line. Above 1, a job must be told too, as
    /// by `tabmill run --group-by`; the reducer fails in one that is not.
    ///
    /// # Panics
    ///
    /// If `fields` is 0.
    #[must_use]
    pub fn group_by(self, fields: usize) -> Self {
        Self { group_by: Some(NonZeroUsize::new(fields).expect("a key has a field")), ..self }
    }

    /// Declares the order of each key's values, as `tabmill run --sort-by` would: by these `fields`
    /// of the line, key included, each with `n` for a number or `r` for reverse. Ties go by the bytes
    /// of the whole value.
    ///
    /// The job needs no setting for it. The task sorts each group, on disk beyond its `--memory`.
    ///
    /// ```
    /// let latest = tabmill::reducer(|user, visits, out| out.pair(user, visits.next()?));
    /// let job = tabmill::testing::TestJob::new().reducer(latest.sort_by("2nr"));
    /// assert_eq!(job.run(["ann\t9\thome", "ann\t10\tcart"]).unwrap().lines, ["ann\t10\tcart"]);
    /// ```
    #[must_use]
    pub fn sort_by(self, fields: &'static str) -> Self {
        Self { sort_by: Some(fields), ..self }
    }
}

impl<R: Reducer> Task for Reduce<R> {
    fn run(self, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
        let (Self { mut reducer, group_by, sort_by }, job) = (self, out.job());
        let options = GroupOptions {
            key_fields: job.parsed_option("key-fields")?.or(group_by),
            trust_order: job.option("trust-order").is_some(),
            memory: job.memory()?,
        };
        let order = sort_by.map(|fields| order_of_values(fields, &options, job)).transpose()?;
        reducer.setup(out)?;
        match order {
            None => {
                input.groups(&options, out, |key, values, out| reducer.reduce(key, values, out))
            }
            Some((order, key_fields)) => input.groups(&options, out, |key, values, out| {
                values.sorted(&order, key_fields, |values| reducer.reduce(key, values, out))
            }),
        }?;
        reducer.cleanup(out)
    }

    fn declare(&self, declaration: &mut Declaration) {
        declaration.add("--key-fields N", "How many fields make the reducer's key");
        declaration.add("--trust-order", "Do not check that each key's lines are together");
        declaration.add("--memory SIZE", MEMORY_HELP);
        declaration.group_by = self.group_by.map(usize::from).or(declaration.group_by);
    }
}

/// Reads a reducer's `sort_by`, and finds how many fields come before its values.
fn order_of_values(
    fields: &str,
    options: &GroupOptions,
    job: &JobContext,
) -> Result<(SortBy, usize)> {
    let key_fields = job.input_cut(options.key_fields.map(usize::from))?.fields;
    let refusal = |cause: &dyn Display| Error::usage(format!("sort_by({fields:?}): {cause}"));
    let order: SortBy = fields.parse().map_err(|cause| refusal(&cause))?;
    order.require_after(key_fields).map_err(|cause| refusal(&cause))?;
    Ok((order, key_fields))
}

/// A task that calls `each` on every key.
pub fn reducer<F: FnMut(Key<'_>, &mut Values<'_, '_>, &mut Output<'_>) -> Result<()>>(
    each: F,
) -> Reduce<F> {
    each.into_task()
}

/// A task that writes every key with what `fold` makes of its values. It cannot change a key, so it
/// serves as a combiner as well as a reducer, if it can read what it writes.
pub fn combiner<V: Emit>(
    mut fold: impl FnMut(&mut Values<'_, '_>) -> Result<V> + Clone,
) -> impl Task + Clone {
    reducer(move |key, values, out| out.pair(key, fold(values)?))
}

/// The combiner for an [`aggregator`](crate::aggregator): it merges each key's partials into `empty`, and writes them
/// as a partial again.
pub fn merger<A: Aggregate>(empty: A) -> impl Task + Clone {
    reducer(move |key, values, out| out.partial(key, values.merge_into(empty.clone())?))
}

/// The `main` of a [`reducer`].
///
/// ```no_run
/// tabmill::reduce(|key, values, out| out.pair(key, values.count()?));
/// ```
pub fn reduce(
    each: impl FnMut(Key<'_>, &mut Values<'_, '_>, &mut Output<'_>) -> Result<()>,
) -> ExitCode {
    run(reducer(each))
}

/// The `main` of a [`combiner`].
///
/// ```no_run
/// tabmill::combine(|values| values.sum());
/// ```
pub fn combine<V: Emit>(fold: impl FnMut(&mut Values<'_, '_>) -> Result<V> + Clone) -> ExitCode {
    run(combiner(fold))
}
