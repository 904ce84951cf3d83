//! One try at a job: from arranging its input to its committed or printed result.

use std::io::{self, Write};

use tabmill::engine::streaming::counter::{HadoopCounter, MAP_INPUT_RECORDS, REDUCE_INPUT_RECORDS};

use super::client::Client;
use super::fs::FileSystem;
use super::log::{ClientReport, Ending};
use super::output::OutputRoute;
use super::printing::PartOrder;
use super::submission::Submission;
use super::yarn::Application;
use super::{diagnosis, direct, packing, portability, watch};
use crate::{Counters, Error, Event, Job, Observer, Outcome, Result};

pub struct Submitter<'a> {
    pub client: &'a Client,
    pub file_system: &'a FileSystem<'a>,
    pub observer: Observer<'a>,
    /// Can still fail a job that Hadoop has finished.
    pub check: &'a dyn Fn(&Counters) -> Result<()>,
}

impl Submitter<'_> {
    /// `None` if `job` has not worked, and has been changed so that it is worth another try.
    pub fn try_once(&self, job: &mut Job, out: &mut dyn Write) -> Result<Option<Outcome>> {
        let Self { client, file_system, observer, check } = *self;
        let (mut submitted, mut scratch) = (job.clone(), file_system.scratch());
        let shares = match direct::arrange_reading(&mut submitted, file_system, &mut scratch) {
            // A job with an output folder needs no right to write anywhere else.
            Err(error) if job.output.is_some() && !job.streams && !client.is_cancelled() => {
                observer(Event::Note(&format!(
                    "{error}\nSo Hadoop reads and writes for the tasks; --stream asks for that at once."
                )));
                direct::give_up(job);
                return Ok(None);
            }
            shares => shares?,
        };
        if submitted.adds_empty_file {
            submitted.inputs.push(scratch.write("empty", &[])?);
        }
        let output = OutputRoute::arrange(&mut submitted, file_system)?;
        let order = match job.output {
            Some(_) => None,
            None => {
                Some(PartOrder::arrange(&mut submitted, file_system, scratch.result(), shares)?)
            }
        };
        let packs = packing::arrange(&mut submitted, &file_system.sites)?;
        direct::arrange_writing(&mut submitted, file_system, packs)?;

        let mut submission = Submission::new(&submitted)?;
        submission.has_non_ascii_names =
            shares.is_none() && file_system.has_non_ascii_names(&job.inputs)?;
        for warning in portability::warnings(submission.files.local_paths()) {
            observer(Event::Note(&warning));
        }
        observer(Event::Note(&submission.without_secrets().script(client)));
        if order.is_some() {
            scratch.mark_used();
        }
        let mut report = watch::run_job(client, &submission, observer)?;
        if report.ending == Ending::Failed
            && let Some(note) = direct::avoid_setback(job, &submitted, &report.exit_codes())
        {
            abandon(&report, None, output, file_system, observer);
            observer(Event::Note(note));
            return Ok(None);
        }
        let application = report.application().map(|id| Application { id, job, client });
        if report.ending != Ending::Succeeded {
            abandon(&report, application.as_ref(), output, file_system, observer);
            return Err(diagnosis::explain(
                job,
                file_system,
                &report,
                application.as_ref(),
                observer,
            ));
        }
        if packs {
            let Some(counters) = packing::confirm(&report.counters) else {
                abandon(&report, None, output, file_system, observer);
                observer(Event::Note(packing::give_up(job)));
                return Ok(None);
            };
            report.counters = counters;
        }
        if let Err(error) =
            refuse_unreduced(job, &report.counters).and_then(|()| check(&report.counters))
        {
            abandon(&report, None, output, file_system, observer);
            return Err(error);
        }
        output.map_or(Ok(()), |output| output.commit(file_system))?;
        if let Some(order) = order {
            order.print(job, &scratch.fetch_result()?, &mut UntilCancelled(out, client))?;
        }
        Ok(Some(Outcome { counters: report.counters, output: job.output.clone() }))
    }
}

/// Lets a cancellation stop the printing of a long result.
struct UntilCancelled<'a>(&'a mut dyn Write, &'a Client);

impl Write for UntilCancelled<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1.is_cancelled() { Err(io::Error::other("cancelled")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A cluster that marks its reducer count `final` overrules the job's, without a word.
fn refuse_unreduced(job: &Job, counters: &Counters) -> Result<()> {
    let has = |wanted: HadoopCounter| counters.iter().any(|(_, name, _)| name == wanted.shown.1);
    if job.reducer_count()? > 0 && has(MAP_INPUT_RECORDS) && !has(REDUCE_INPUT_RECORDS) {
        return Err(Error::Failed(
            "Hadoop ran no reducer, so the result is not merged; mapreduce.job.reduces must not be final in the cluster's configuration".into(),
        ));
    }
    Ok(())
}

/// Stops a job whose result is not wanted, and clears it away so that it can simply be run again.
fn abandon(
    report: &ClientReport,
    application: Option<&Application<'_>>,
    output: Option<OutputRoute<'_>>,
    file_system: &FileSystem<'_>,
    observer: Observer<'_>,
) {
    let note = |text: &str| observer(Event::Note(text));
    let has_stopped = match (&report.ending, application) {
        (Ending::Cancelled | Ending::Shadowed(_), Some(application)) => {
            note(&format!("Killing {}", application.id));
            let killed = application.kill();
            if !killed {
                note(&format!("That failed; try `yarn application -kill {}`", application.id));
            }
            killed
        }
        (Ending::Unknown(_), Some(_)) => false,
        // In local mode the job ends with its client.
        _ => true,
    };
    let remains = match output.filter(|_| report.job_id.is_some()) {
        Some(output) if has_stopped => output.discard(file_system),
        output => output.map(OutputRoute::leave),
    };
    if let Some(remains) = remains {
        note(&remains);
    }
}
