//! Runs a job on the chosen engine, and shows it.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;

use tabmill_launcher::{Engine, Error, Hadoop, Input, Job, Local, Observer, Outcome, Result};
use tabmill_query::Labels;

use super::Launch;
use super::max_bad::run_within_limit;
use crate::view::{Monitor, Printer};

impl Launch {
    /// The start of the job's first input, if it can be had.
    pub fn head(&self, job: &Job) -> Result<Option<Vec<u8>>> {
        match self.hadoop() {
            // The command is for another machine, which may be the only one with the input.
            hadoop if self.dry_run && !hadoop.is_installed() => {
                Ok(self.local().head(job).unwrap_or_default())
            }
            hadoop if self.on_hadoop() => hadoop.head(job),
            _ => self.local().head(job),
        }
    }

    /// Runs the job, showing how it goes, its result and its counters.
    pub fn execute(&self, job: &Job, labels: Labels, max_bad: u64) -> Result<()> {
        if self.print_header && labels.names.is_empty() {
            return Err(Error::Usage(
                "--print-header needs a ready-made job, whose columns have names".into(),
            ));
        }
        if self.dry_run {
            let command = self.hadoop().command(job)?;
            return writeln!(io::stdout(), "{command}").map_err(Error::Write);
        }
        let monitor = Monitor::start(self.quiet);
        if job.inputs.contains(&Input::Stdin) && io::stdin().is_terminal() {
            // The bar would overwrite what is being typed.
            monitor.clear();
        }
        let mut printer = Printer::new(labels, self.print_header, &monitor);
        let outcome = self.run(job, max_bad, &mut printer, &|event| monitor.show(event))?;
        if job.output.is_none() {
            printer.finish().map_err(Error::Write)?;
        }
        monitor.summarize(&outcome);
        Ok(())
    }

    /// Runs the job on the chosen engine, made to tidy up after Ctrl-C.
    fn run(
        &self,
        job: &Job,
        max_bad: u64,
        out: &mut dyn Write,
        observer: Observer<'_>,
    ) -> Result<Outcome> {
        if self.on_hadoop() {
            let hadoop = self.hadoop();
            hadoop.cancel_on_signals()?;
            return hadoop.run_with(job, out, observer);
        }
        tabmill_launcher::clean_up_on_signals()?;
        match max_bad {
            0 => self.local().run_with(job, out, observer),
            limit => run_within_limit(self.local(), job, limit, out, observer),
        }
    }

    pub fn local(&self) -> Local {
        Local { threads: self.threads.map(NonZeroUsize::get), memory: self.memory }
    }

    fn hadoop(&self) -> Hadoop {
        Hadoop { streaming_jar: self.streaming_jar.clone(), ..Hadoop::default() }
    }
}
