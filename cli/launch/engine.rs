//! Runs a job on the chosen engine, and shows it.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::sync::Arc;

use tabmill::{Columns, Review, RowOptions, Schema};
use tabmill_launcher::{
    Counters, Engine, Error, Event, Hadoop, Input, Job, Local, Observer, Outcome, Result,
};
use tabmill_query::Labels;

use super::Launch;
use super::held_back::hold_back;
use crate::view::{Monitor, Printer};

impl Launch {
    /// See [`Engine::settle`].
    pub fn settle(
        &self,
        job: &mut Job,
        rows: &RowOptions,
        wanted: &Columns,
    ) -> Result<Option<Arc<Schema>>> {
        if self.dry_run {
            // By the time that the command is run, the files may be others.
            job.whole_files = true;
            Ok(None)
        } else if self.on_hadoop() {
            self.hadoop().settle(job, rows, wanted)
        } else {
            self.local().settle(job, rows, wanted)
        }
    }

    /// Runs the job, showing how it goes, its result and its counters. Its tasks may skip
    /// `max_bad` records between them; at 0, whatever their own options say.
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

    /// Runs the job on the chosen engine, made to tidy up after Ctrl-C, and reviews what its tasks
    /// found in their rows.
    fn run(
        &self,
        job: &Job,
        max_bad: u64,
        out: &mut dyn Write,
        show: Observer<'_>,
    ) -> Result<Outcome> {
        let review = Review::new((max_bad > 0).then_some(max_bad));
        let observer: Observer<'_> = &|event| match event {
            Event::Log(line) if review.takes(line) => {}
            event => show(event),
        };
        let check = |counters: &Counters| Ok(review.verdict(counters).map(drop)?);
        let outcome = if self.on_hadoop() {
            let hadoop = self.hadoop();
            hadoop.cancel_on_signals()?;
            hadoop.run_checked(job, out, observer, &check)?
        } else {
            tabmill_launcher::clean_up_on_signals()?;
            let run = |out: &mut dyn Write| self.local().run_checked(job, out, observer, &check);
            if max_bad > 0 { hold_back(out, run)? } else { run(out)? }
        };
        // As a task's log, so that --quiet does not hide them.
        review.verdict(&outcome.counters)?.iter().for_each(|note| show(Event::Log(note)));
        Ok(outcome)
    }

    pub fn local(&self) -> Local {
        Local { threads: self.threads.map(NonZeroUsize::get), memory: self.memory }
    }

    fn hadoop(&self) -> Hadoop {
        Hadoop { streaming_jar: self.streaming_jar.clone(), ..Hadoop::default() }
    }
}
