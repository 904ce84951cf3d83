//! The shapes that a task can take: closures, types with set-up and clean-up, or any loop at all.

mod declaration;
#[cfg(feature = "options")]
pub(crate) mod options;
mod packed;
mod process;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::Write;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::str::FromStr;

pub(crate) use declaration::Declaration;
use declaration::WithOption;
pub use process::{run, run_into};

use crate::job::Report;
use crate::reduce::GroupOptions;
use crate::size::DEFAULT_MEMORY;
use crate::streaming::{Settings, SortBy};
use crate::{Aggregate, Emit, Error, Input, JobContext, Key, Output, Result, Tally, Text, Values};

/// A mapper, combiner or reducer as a whole: it reads all its input, and writes its output.
///
/// The same value can be a process ([`run`]), part of one ([`embed`]), or the subject of a test.
pub trait Task {
    /// Does the work.
    fn run(self, input: Input<'_>, out: &mut Output<'_>) -> Result<()>;

    /// Declares an option, spelt `--name VALUE` or `--name`, that the task reads with
    /// [`JobContext::option`] or [`JobContext::parsed_option`]. `--help` then lists it, its value may follow
    /// after a space, and any option that is not declared is refused at the start.
    ///
    /// ```no_run
    /// use tabmill::Task;
    ///
    /// let long_lines = tabmill::mapper(|line, out| {
    ///     let least = out.job().parsed_option("least")?.unwrap_or(80);
    ///     if line.len() < least { Ok(()) } else { out.line(line) }
    /// });
    /// tabmill::run(long_lines.option("--least N", "Keep the lines of at least N bytes"));
    /// ```
    fn option(self, spelling: &'static str, help: &'static str) -> WithOption<Self>
    where
        Self: Sized,
    {
        WithOption::new(self, spelling, help)
    }

    /// Adds what the task has declared.
    #[doc(hidden)]
    fn declare(&self, _: &mut Declaration) {}
}

impl<F: FnOnce(Input<'_>, &mut Output<'_>) -> Result<()>> Task for F {
    fn run(self, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
        self(input, out)
    }
}

/// A mapper with state of its own.
///
/// ```no_run
/// use tabmill::{Mapper, Output, Result, Text};
///
/// /// Finds the length of the split's longest line.
/// struct Longest(usize);
///
/// impl Mapper for Longest {
///     fn map(&mut self, line: Text, _: &mut Output) -> Result<()> {
///         self.0 = self.0.max(line.len());
///         Ok(())
///     }
///
///     fn cleanup(&mut self, out: &mut Output) -> Result<()> {
///         out.pair("longest", self.0)
///     }
/// }
///
/// tabmill::run(Longest(0).into_task());
/// ```
pub trait Mapper: Sized {
    /// Runs before the first line, even of an empty split.
    fn setup(&mut self, _out: &mut Output<'_>) -> Result<()> {
        Ok(())
    }

    /// Handles one line.
    fn map(&mut self, line: Text<'_>, out: &mut Output<'_>) -> Result<()>;

    /// Runs after the last line, unless the task has failed.
    fn cleanup(&mut self, _out: &mut Output<'_>) -> Result<()> {
        Ok(())
    }

    /// The mapper as a task.
    fn into_task(self) -> Map<Self> {
        Map(self)
    }
}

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

impl<F: FnMut(Text<'_>, &mut Output<'_>) -> Result<()>> Mapper for F {
    #[inline(always)]
    fn map(&mut self, line: Text<'_>, out: &mut Output<'_>) -> Result<()> {
        self(line, out)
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

/// A [`Mapper`] as a [`Task`].
#[derive(Clone)]
pub struct Map<M>(M);

impl<M: Mapper> Task for Map<M> {
    fn run(mut self, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
        self.0.setup(out)?;
        input.lines(out, |line, out| self.0.map(line, out))?;
        self.0.cleanup(out)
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
        let order = sort_by.map(|fields| job.order_of_values(fields, &options)).transpose()?;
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

const MEMORY_HELP: &str = "The memory for tables and sorting [default: 64M]";

/// A mapper and a reducer, of which an option chooses one.
struct Stages<M, R>(M, R);

impl<M: Task, R: Task> Task for Stages<M, R> {
    fn run(self, input: Input<'_>, out: &mut Output<'_>) -> Result<()> {
        match ["map", "reduce"].map(|stage| out.job().option(stage).is_some()) {
            [true, false] => self.0.run(input, out),
            [false, true] => self.1.run(input, out),
            _ => Err(Error::usage("name the stage to run: either --map or --reduce")),
        }
    }

    fn declare(&self, declaration: &mut Declaration) {
        declaration.add("--map", "Run as the mapper");
        declaration.add("--reduce", "Run as the reducer");
        self.0.declare(declaration);
        self.1.declare(declaration);
    }
}

impl JobContext {
    /// The value of the last argument `--NAME=VALUE`, parsed. A bad one is a usage error.
    pub fn parsed_option<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        self.option_with(name, str::parse)
    }

    fn option_with<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let parsed = self.option(name).map(|value| {
            parse(value).map_err(|cause| Error::usage(format!("--{name}={value}: {cause}")))
        });
        parsed.transpose()
    }

    /// Reads a reducer's `sort_by`, and finds how many fields come before its values.
    fn order_of_values(&self, fields: &str, options: &GroupOptions) -> Result<(SortBy, usize)> {
        let key_fields = self.input_cut(options.key_fields.map(usize::from))?.fields;
        let refusal = |cause: &dyn Display| Error::usage(format!("sort_by({fields:?}): {cause}"));
        let order: SortBy = fields.parse().map_err(|cause| refusal(&cause))?;
        order.require_after(key_fields).map_err(|cause| refusal(&cause))?;
        Ok((order, key_fields))
    }

    fn memory(&self) -> Result<usize> {
        Ok(self.option_with("memory", crate::size::parse_size)?.unwrap_or(DEFAULT_MEMORY))
    }
}

/// A task that calls `each` on every line.
pub fn mapper<F: FnMut(Text<'_>, &mut Output<'_>) -> Result<()>>(each: F) -> Map<F> {
    Map(each)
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

/// A mapper that lets `each` add every line to a [`Tally`] of aggregates like `empty`, and writes
/// their partials. It takes `--memory=SIZE`.
pub fn aggregator<A: Aggregate>(
    empty: A,
    mut each: impl FnMut(Text<'_>, &mut Tally<A>, &mut Output<'_>) -> Result<()> + Clone,
) -> impl Task + Clone {
    let task = move |input: Input<'_>, out: &mut Output<'_>| {
        let mut tally = Tally::new(empty, out.job().memory()?);
        let mut keys = Vec::new();
        input.lines_with_preview(out, |line, coming, out| {
            each(line, &mut tally, out)?;
            if let Some(coming) = coming {
                tally.prefetch(line, coming, &mut keys);
            }
            Ok(())
        })?;
        tally.flush(out)
    };
    task.option("--memory SIZE", MEMORY_HELP).built_in()
}

/// The combiner for an [`aggregator`]: it merges each key's partials into `empty`, and writes them
/// as a partial again.
pub fn merger<A: Aggregate>(empty: A) -> impl Task + Clone {
    reducer(move |key, values, out| out.partial(key, values.merge_into(empty.clone())?))
}

/// The `main` of a [`mapper`].
///
/// ```no_run
/// tabmill::map_lines(|line, out| line.words().try_for_each(|word| out.pair(word, 1)));
/// ```
pub fn map_lines(each: impl FnMut(Text<'_>, &mut Output<'_>) -> Result<()>) -> ExitCode {
    run(mapper(each))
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

/// The `main` of an executable that is the mapper when given `--map`, and the reducer when given
/// `--reduce`.
///
/// ```no_run
/// use tabmill::{combiner, mapper};
///
/// tabmill::map_reduce(
///     mapper(|line, out| out.pair(line.len(), 1)),
///     combiner(|values| values.sum()),
/// );
/// ```
pub fn map_reduce(mapper: impl Task, reducer: impl Task) -> ExitCode {
    run(Stages(mapper, reducer))
}

/// Runs `task` on this thread, as if Hadoop had started it with `settings`. A panic is an error.
pub fn embed(
    task: impl Task,
    settings: Settings,
    input: Input<'_>,
    sink: &mut dyn Write,
) -> Result<Report> {
    embed_with_args(task, settings, Vec::new(), input, sink)
}

pub(crate) fn embed_with_args(
    task: impl Task,
    settings: Settings,
    args: Vec<OsString>,
    input: Input<'_>,
    sink: &mut dyn Write,
) -> Result<Report> {
    execute(task, JobContext::embedded(settings, args), input, sink, |_| {})
}

pub(crate) fn execute<'a>(
    task: impl Task,
    job: JobContext,
    input: Input<'_>,
    sink: &'a mut dyn Write,
    prepare: impl FnOnce(&mut Output<'a>),
) -> Result<Report> {
    let mut out = Output::new(job, sink)?;
    prepare(&mut out);
    panic::catch_unwind(AssertUnwindSafe(|| task.run(input, &mut out))).unwrap_or_else(
        |panic| {
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref().copied());
            Err(Error::fatal(format!("the task panicked: {}", message.unwrap_or("no message"))))
        },
    )?;
    out.finish()
}
