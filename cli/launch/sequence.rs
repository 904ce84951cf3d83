//! Runs one job or several in turn on the chosen engine, and shows the last one's result.

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::ops::Range;

use tabmill::engine::{Review, SKIPPED_RECORDS};
use tabmill_launcher::{Counters, Error, Event, Job, JobInput, Observer, Outcome, Result};
use tabmill_query::{Labels, Recoder, ResultFormat};

use super::Launch;
use super::held_back::hold_back;
use crate::view::{LineWindow, Printer, ProgressView};

pub struct Sequence<'l> {
    launch: &'l Launch,
    monitor: ProgressView,
    /// The counters of all the jobs so far, and the last one's output.
    outcome: RefCell<Outcome>,
    /// How many bad records all tasks may skip between them; at 0, whatever their own options say.
    max_bad: u64,
}

impl<'l> Sequence<'l> {
    pub fn start(launch: &'l Launch, max_bad: u64) -> Self {
        Self {
            launch,
            monitor: ProgressView::start(launch.quiet || launch.dry_run),
            outcome: RefCell::default(),
            max_bad,
        }
    }

    /// Runs the last job, and shows its result or only the lines at `head`.
    pub fn finish(self, job: &Job, labels: Labels, head: Option<Range<u64>>) -> Result<()> {
        if self.launch.dry_run || job.output.is_some() {
            return self.run(job, &mut io::sink()).map(|()| self.summarize());
        }
        // Only a local job gains by stopping, and its review needs it to end.
        let stops_early = !self.launch.on_hadoop() && self.max_bad == 0;
        let mut printer =
            LineWindow::new(self.launch.printer(labels, &self.monitor), head, stops_early);
        match self.run(job, &mut printer) {
            Err(error) if error.is_closed_pipe() && printer.is_full() => {}
            ended => ended?,
        }
        printer.into_inner().finish().map_err(Error::Write)?;
        self.summarize();
        Ok(())
    }

    /// Shows a result that has been made of the last job's.
    pub fn finish_with(self, heading: &str, lines: &[u8], labels: Labels) -> Result<()> {
        self.monitor.show(Event::Log(heading));
        let mut printer = self.launch.printer(labels, &self.monitor);
        printer.write_all(lines).and_then(|()| printer.finish()).map_err(Error::Write)?;
        self.summarize();
        Ok(())
    }

    fn summarize(&self) {
        self.monitor.summarize(&self.outcome.borrow());
    }

    /// Runs a job, made to tidy up after Ctrl-C, and reviews what its tasks found in their rows.
    pub fn run(&self, job: &Job, out: &mut dyn Write) -> Result<()> {
        let (Self { launch, monitor, max_bad, .. }, mut so_far) = (self, self.outcome.borrow_mut());
        if launch.dry_run {
            return writeln!(io::stdout(), "{}", launch.hadoop().command(job)?)
                .map_err(Error::Write);
        }
        if job.inputs.contains(&JobInput::Stdin) && io::stdin().is_terminal() {
            // The bar would overwrite what is being typed.
            monitor.clear();
        }
        let skipped = so_far.counters.get(SKIPPED_RECORDS.0, SKIPPED_RECORDS.1).unsigned_abs();
        let review = Review::new((*max_bad > 0).then_some(*max_bad)).after_skipping(skipped);
        let observer: Observer<'_> = &|event| match event {
            Event::Log(line) if review.takes(line) => {}
            event => monitor.show(event),
        };
        let check = |counters: &Counters| Ok(review.verdict(counters).map(drop)?);
        let outcome = if launch.on_hadoop() {
            launch.cancellable_hadoop()?.run_checked(job, out, observer, &check)?
        } else {
            tabmill_launcher::clean_up_on_signals()?;
            let run = |out: &mut dyn Write| launch.local().run_checked(job, out, observer, &check);
            if *max_bad > 0 { hold_back(out, run)? } else { run(out)? }
        };
        // As a task's log, so that --quiet does not hide them.
        review.verdict(&outcome.counters)?.iter().for_each(|note| monitor.show(Event::Log(note)));
        so_far.counters.merge(&outcome.counters);
        so_far.output = outcome.output;
        Ok(())
    }
}

impl Launch {
    fn printer<'m>(&self, labels: Labels, monitor: &'m ProgressView) -> Printer<'m> {
        match Recoder::new(self.to, &labels, false) {
            Some(recoder) => Printer::recoding(recoder, labels, monitor),
            None => Printer::new(labels, self.print_header, monitor),
        }
    }

    /// Fails for the options that only a ready-made job can honour, as its columns have names.
    pub fn refuse_ready_made_options(&self) -> Result<()> {
        let given = [
            ("--print-header", self.print_header),
            ("--to", self.to != ResultFormat::Tsv),
            ("--partial", self.partial),
        ];
        match given.iter().find(|(_, is_given)| *is_given) {
            Some((option, _)) => Err(Error::Usage(format!(
                "{option} needs a ready-made job, whose columns have names"
            ))),
            None => Ok(()),
        }
    }
}
