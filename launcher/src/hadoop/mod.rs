//! The Hadoop engine: assembles the `hadoop jar` command, runs it, and explains how it went.

mod client;
mod diagnosis;
mod files;
mod fs;
mod log;
mod portability;
mod printing;
mod quoting;
mod submission;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use self::client::Client;
use self::fs::FileSystem;
use self::log::{Ending, Report};
use self::printing::Order;
use self::submission::Submission;
use crate::error::Context;
use crate::{Engine, Error, Event, Input, Job, Observer, Outcome, Result};

/// Runs jobs through the `hadoop` command, on whatever that is set up for.
///
/// Inputs and the output are paths in Hadoop's default file system, or URIs.
#[derive(Clone, Debug, Default)]
pub struct Hadoop {
    /// Where Hadoop is installed. By default `$HADOOP_HOME`, or else `hadoop` is sought on `PATH`.
    pub home: Option<PathBuf>,
    /// The Streaming jar. By default `$HADOOP_STREAMING_JAR`, or else it is sought near `hadoop`.
    pub streaming_jar: Option<PathBuf>,
    /// Setting this kills the running job and removes its unfinished output.
    pub cancel: Arc<AtomicBool>,
}

impl Hadoop {
    /// The shell command that would run the job. Hadoop need not be installed.
    pub fn command(&self, job: &Job) -> Result<String> {
        let mut job = job.clone();
        job.output.get_or_insert_with(|| format!("{}/result", fs::scratch_name()).into());
        if job.inputs.contains(&Input::Stdin) {
            return Err(Error::Usage("a printed command cannot read stdin; name the input".into()));
        }
        let client = Client::find(self).unwrap_or_else(|_| Client::assumed(self));
        Ok(Submission::new(&job)?.script(&client))
    }

    /// Whether the `hadoop` command and the Streaming jar can be found.
    pub fn is_installed(&self) -> bool {
        Client::find(self).is_ok()
    }

    /// Makes Ctrl-C and SIGTERM [cancel](Self::cancel) the job; a second one ends this process.
    ///
    /// Use it instead of [`clean_up_on_signals`](crate::clean_up_on_signals), which ends only
    /// the client and so leaves the job running on its cluster.
    pub fn cancel_on_signals(&self) -> Result<()> {
        use signal_hook::consts::{SIGINT, SIGTERM};
        use signal_hook::flag;

        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, self.cancel.clone())
                .and_then(|_| flag::register(signal, self.cancel.clone()))
                .cannot("watch for", "signals")?;
        }
        Ok(())
    }
}

impl Engine for Hadoop {
    fn run_with(&self, job: &Job, out: &mut dyn Write, observer: Observer<'_>) -> Result<Outcome> {
        let returns_early = |flag: &&String| matches!(flag.as_str(), "-background" | "-info");
        if let Some(flag) = job.streaming_args.iter().find(returns_early) {
            return Err(Error::Usage(format!(
                "with {flag} Hadoop would return before the job is done; drop it, or run the command that --dry-run prints"
            )));
        }
        let client = Client::find(self)?;
        let file_system = FileSystem::new(&client, job);
        let mut scratch = file_system.scratch();

        let mut submitted = job.clone();
        for input in submitted.inputs.iter_mut().filter(|input| **input == Input::Stdin) {
            *input = scratch.upload_stdin()?;
        }
        let order = match job.output {
            Some(_) => None,
            None => Some(Order::arrange(&mut submitted, &file_system, scratch.result())?),
        };

        let submission = Submission::new(&submitted)?;
        for warning in portability::warnings(submission.files.local_paths()) {
            observer(Event::Note(&warning));
        }
        observer(Event::Note(&submission.without_secrets().script(&client)));
        scratch.mark_used(order.is_some());
        let report = client.run_job(&submission, observer)?;
        if report.ending != Ending::Succeeded {
            return Err(abandon(job, &report, &client, &file_system, observer));
        }
        if let Some(order) = order {
            order.print(&scratch.fetch_result()?, &mut UntilCancelled(out, &client))?;
        }
        Ok(Outcome { counters: report.counters, output: job.output.clone() })
    }

    fn head(&self, job: &Job) -> Result<Option<Vec<u8>>> {
        FileSystem::new(&Client::find(self)?, job).head(&job.inputs)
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

/// Clears away a job that did not succeed, so that it can simply be run again, and says why.
fn abandon(
    job: &Job,
    report: &Report,
    client: &Client,
    file_system: &FileSystem<'_>,
    observer: Observer<'_>,
) -> Error {
    let stopped = match report.ending {
        Ending::Cancelled | Ending::Shadowed(_) => client.kill(job, report, observer),
        Ending::Failed => true,
        // The job may be running still, or the folder may be another job's.
        Ending::Succeeded | Ending::Unknown(_) => false,
    };
    // Hadoop starts no job whose output exists, unless an output format of the user's allows it.
    let names_format =
        |text: &String| text.contains("outputformat.class") || text.contains("output.format.class");
    let own_format = job.streaming_args.iter().any(|flag| flag == "-outputformat")
        || job.settings.keys().any(names_format);
    if let Some(output) =
        job.output.as_ref().filter(|_| stopped && report.job_id.is_some() && !own_format)
        && let Err(error) = file_system.remove(&output.to_string_lossy())
    {
        observer(Event::Note(&format!("The unfinished output is still there: {error}")));
    }
    diagnosis::explain(job, report, client, observer)
}
