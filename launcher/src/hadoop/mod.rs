//! The Hadoop engine: assembles the `hadoop jar` command, runs it, and explains how it went.

mod client;
mod configuration;
mod container_logs;
mod diagnosis;
mod direct;
mod files;
mod fs;
mod listing;
mod log;
mod output;
mod packing;
mod portability;
mod printing;
mod quoting;
mod reading;
mod remote;
mod schemas;
mod sites;
mod submission;
mod submitter;
mod watch;
mod yarn;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use tabmill::engine::Schema;
use tabmill::rows::{Columns, RowOptions};

use self::client::Client;
pub use self::direct::OnNode;
use self::fs::FileSystem;
use self::quoting::shell_line;
pub(crate) use self::remote::RemoteFolder;
use self::submission::Submission;
use self::submitter::Submitter;
use crate::error::IoContext;
use crate::{Counters, Engine, Error, Job, JobInput, ListedFile, Observer, Outcome, Result};

/// A signal that follows another within this time is taken for the same.
const SIGNAL_ECHO: Duration = Duration::from_millis(200);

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
        if job.inputs.contains(&JobInput::Stdin) {
            return Err(Error::Usage("a printed command cannot read stdin; name the input".into()));
        }
        let (client, mut submission) = (self.client_of_script(), Submission::spelt_out(&job)?);
        submission.has_non_ascii_names =
            FileSystem::new(&client, &job).has_non_ascii_names(&job.inputs)?;
        Ok(submission.script(&client))
    }

    /// A shell command that joins the part files of `job` in a `file` on this machine.
    pub fn fetch_command(&self, job: &Job, file: &Path) -> String {
        let parts = job.output.clone().unwrap_or_default().join("part-*");
        let words = [self.client_of_script().name().to_string(), "fs".into()]
            .into_iter()
            .chain(quoting::generic_arguments(&job.generic_args, &job.settings))
            .chain(["-cat".into(), parts.display().to_string()]);
        format!("{} >{}", shell_line(words), shell_line([file.display().to_string()]))
    }

    fn client_of_script(&self) -> Client {
        self.client().unwrap_or_else(|_| Client::assumed(self.streaming_jar.clone()))
    }

    /// Whether the `hadoop` command and the Streaming jar can be found.
    pub fn is_installed(&self) -> bool {
        self.client().is_ok()
    }

    /// Makes Ctrl-C and SIGTERM [cancel](Self::cancel) the job; a second one ends this process.
    /// A closed terminal leaves this process running, to put the job's output in place.
    ///
    /// Use it instead of [`clean_up_on_signals`](crate::clean_up_on_signals), which ends only
    /// the client and so leaves the job running on its cluster.
    pub fn cancel_on_signals(&self) -> Result<()> {
        use signal_hook::consts::{SIGINT, SIGTERM};
        use signal_hook::flag;

        // `timeout` signals its command and then their group, which is not a second request.
        let (cancel, may_insist) = (self.cancel.clone(), Arc::new(AtomicBool::new(false)));
        let arms = may_insist.clone();
        thread::spawn(move || {
            while !cancel.load(Relaxed) {
                thread::sleep(SIGNAL_ECHO);
            }
            thread::sleep(SIGNAL_ECHO);
            arms.store(true, Relaxed);
        });
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, may_insist.clone())
                .and_then(|_| flag::register(signal, self.cancel.clone()))
                .cannot("watch for", "signals")?;
        }
        #[cfg(unix)]
        flag::register(signal_hook::consts::SIGHUP, Arc::default())
            .cannot("watch for", "signals")?;
        Ok(())
    }

    /// Like [`Engine::run_with`], but `check` sees the counters before the output folder appears
    /// or the result is printed, and can still fail the job.
    pub fn run_checked(
        &self,
        job: &Job,
        out: &mut dyn Write,
        observer: Observer<'_>,
        check: &dyn Fn(&Counters) -> Result<()>,
    ) -> Result<Outcome> {
        let returns_early = |flag: &&String| matches!(flag.as_str(), "-background" | "-info");
        if let Some(flag) = job.streaming_args.iter().find(returns_early) {
            return Err(Error::Usage(format!(
                "with {flag} Hadoop would return before the job is done; drop it, or run the command that --dry-run prints"
            )));
        }
        job.refuse_repeated_stdin()?;
        let client = self.client()?;
        let file_system = FileSystem::new(&client, job);
        let (mut job, mut upload) = (job.clone(), file_system.scratch());
        for input in job.inputs.iter_mut().filter(|input| **input == JobInput::Stdin) {
            *input = upload.upload("stdin", Stdio::inherit())?;
        }
        file_system.list_once(&mut job);
        let submitter = Submitter { client: &client, file_system: &file_system, observer, check };
        loop {
            if let Some(outcome) = submitter.try_once(&mut job, out)? {
                return Ok(outcome);
            }
        }
    }

    pub(crate) fn private_folder(&self, job: &Job) -> Result<RemoteFolder> {
        RemoteFolder::new(self.client()?, job)
    }

    fn client(&self) -> Result<Client> {
        Client::find(self.home.clone(), self.streaming_jar.clone(), self.cancel.clone())
    }
}

impl Engine for Hadoop {
    fn run_with(&self, job: &Job, out: &mut dyn Write, observer: Observer<'_>) -> Result<Outcome> {
        self.run_checked(job, out, observer, &|_| Ok(()))
    }

    fn list(&self, job: &mut Job) -> Result<Vec<ListedFile>> {
        remote::list(self.client()?, job)
    }

    fn settle(
        &self,
        job: &mut Job,
        rows: &RowOptions,
        wanted: &Columns,
    ) -> Result<Option<Arc<Schema>>> {
        let client = self.client()?;
        schemas::settle(&FileSystem::new(&client, job), job, rows, wanted)
    }
}
