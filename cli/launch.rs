//! The options that every job takes, and the running of a job under them.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Seek, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::{env, fs};

use clap::{Args, ValueEnum, ValueHint};
use tabmill::SKIPPED_RECORDS;
use tabmill_launcher::{
    Counters, Engine, Error, Hadoop, Input, Job, Local, Observer, Outcome, Program, Result,
};

use crate::view::{Labels, Monitor, Printer};

const HADOOP: &str = "Hadoop options";

// Where a job runs, and where its result goes.
#[derive(Args)]
#[command(next_help_heading = "Job options")]
pub struct Launch {
    /// Write part files to this new folder instead of printing the result
    #[arg(long, short, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output: Option<PathBuf>,
    /// Start the printed result with a line of column names
    #[arg(long, conflicts_with = "output")]
    print_header: bool,
    /// The number of reducers, and so of part files [default: 1]
    #[arg(long, value_name = "N")]
    reducers: Option<usize>,
    /// Set a Hadoop property
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = assignment)]
    settings: Vec<(String, String)>,
    /// Files and folders to put in each task's working directory
    #[arg(long, value_name = "PATH[#NAME],...", value_delimiter = ',')]
    files: Vec<String>,
    /// Run on this machine, with no Java, or through the `hadoop` command
    #[arg(long, value_enum, default_value_t = Place::Local)]
    engine: Place,
    /// How many tasks run at once on this machine [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Memory for the whole job, such as 2G [default: a quarter of RAM]; on Hadoop, for each task of a ready-made job
    #[arg(long, value_name = "SIZE", value_parser = tabmill::parse_size)]
    pub memory: Option<usize>,
    /// Print no progress, notes or counters
    #[arg(long, short)]
    quiet: bool,
    /// How many bad records the tasks of a local job may skip between them.
    #[arg(skip)]
    pub max_bad: u64,

    /// Print the `hadoop jar` command and run nothing
    #[arg(long, help_heading = HADOOP)]
    dry_run: bool,
    /// Ship the ready-made tasks from this unpacked bundle [default: the folder of tabmill]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = HADOOP)]
    bundle: Option<PathBuf>,
    /// The Hadoop Streaming jar [default: $HADOOP_STREAMING_JAR, or else it is looked for]
    #[arg(long, value_name = "JAR", help_heading = HADOOP)]
    streaming_jar: Option<PathBuf>,
    /// A configuration file
    #[arg(long, value_name = "FILE", help_heading = HADOOP)]
    conf: Vec<String>,
    /// The default file system
    #[arg(long, value_name = "URI", help_heading = HADOOP)]
    fs: Option<String>,
    /// The resource manager, or `local`
    #[arg(long, value_name = "HOST:PORT", help_heading = HADOOP)]
    jt: Option<String>,
    /// Jars for the tasks' class path, such as a codec or a file system
    #[arg(long, value_name = "JAR,...", help_heading = HADOOP)]
    libjars: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Place {
    Local,
    Hadoop,
}

impl Launch {
    pub fn on_hadoop(&self) -> bool {
        self.engine == Place::Hadoop || self.dry_run
    }

    /// Adds these options to a job.
    pub fn configure(&self, mut job: Job) -> Result<Job> {
        if job.output.is_some() && self.output.is_some() {
            return Err(Error::Usage("-output is given twice".into()));
        }
        if self.on_hadoop() && self.threads.is_some() {
            return Err(Error::Usage("--threads is only for --engine local".into()));
        }
        job.output = job.output.or(self.output.clone());
        job.reducers = self.reducers.or(job.reducers);
        job.settings.extend(self.settings.iter().cloned());
        job.files.extend(self.files.iter().cloned());
        let generic = [
            ("-conf", self.conf.as_slice()),
            ("-fs", self.fs.as_slice()),
            ("-jt", self.jt.as_slice()),
            ("-libjars", self.libjars.as_slice()),
        ];
        for (flag, values) in generic {
            let pairs = values.iter().flat_map(|value| [flag.into(), value.clone()]);
            job.generic_args.extend(pairs);
        }
        Ok(job)
    }

    /// The executable of a ready-made task. Only Hadoop needs it to exist.
    pub fn task(&self, name: &str) -> Result<Program> {
        let path = match &self.bundle {
            Some(bundle) if bundle.join("bin").is_dir() => bundle.join("bin").join(name),
            Some(folder) => folder.join(name),
            None => {
                let tabmill = env::current_exe().and_then(fs::canonicalize).unwrap_or_default();
                tabmill.with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX))
            }
        };
        if self.on_hadoop() && !path.is_file() {
            return Err(Error::Failed(format!(
                "cannot find {} to ship; name the folder of the ready-made tasks with --bundle",
                path.display()
            )));
        }
        Ok(Program::tabmill(path))
    }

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
    pub fn execute(&self, job: &Job, labels: Labels) -> Result<()> {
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
        let outcome = self.run(job, &mut printer, &|event| monitor.show(event))?;
        if job.output.is_none() {
            printer.finish().map_err(Error::Write)?;
        }
        monitor.summarize(&outcome);
        Ok(())
    }

    /// Runs the job on the chosen engine, made to tidy up after Ctrl-C.
    fn run(&self, job: &Job, out: &mut dyn Write, observer: Observer<'_>) -> Result<Outcome> {
        if self.on_hadoop() {
            let hadoop = self.hadoop();
            hadoop.cancel_on_signals()?;
            return hadoop.run_with(job, out, observer);
        }
        tabmill_launcher::clean_up_on_signals()?;
        match self.max_bad {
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

/// Runs a job, and gives its result only if its tasks skip at most `limit` records in all. They
/// share out the input by chance, so a limit for each would pass on one run and fail on the next.
fn run_within_limit(
    engine: Local,
    job: &Job,
    limit: u64,
    out: &mut dyn Write,
    observer: Observer<'_>,
) -> Result<Outcome> {
    let check = |counters: &Counters| {
        let skipped = counters.get(SKIPPED_RECORDS.0, SKIPPED_RECORDS.1);
        if skipped.unsigned_abs() > limit {
            return Err(Error::Failed(format!(
                "the input has {skipped} bad records; that is more than --max-bad {limit}"
            )));
        }
        Ok(())
    };
    let mut held_back = tempfile::spooled_tempfile(1 << 20);
    let outcome =
        engine.run_checked(job, &mut held_back, observer, &check).map_err(|error| match error {
            Error::Write(cause) => Error::Io {
                action:
                    "cannot hold the result back for --max-bad (set TMPDIR to use another folder)"
                        .into(),
                cause,
            },
            other => other,
        })?;
    held_back.rewind().and_then(|()| io::copy(&mut held_back, out)).map_err(Error::Write)?;
    Ok(outcome)
}

/// Turns `-conf` into `--conf`, and so on, for people used to Hadoop's spelling.
pub fn lengthen_hadoop_flags(arguments: &mut [OsString]) {
    const FLAGS: [&str; 6] = ["-conf", "-fs", "-jt", "-libjars", "-files", "-output"];
    for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
        if let Some(flag) = FLAGS.iter().find(|&&flag| argument == flag) {
            *argument = format!("-{flag}").into();
        }
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.into(), value.into())),
        _ => Err("expected NAME=VALUE"),
    }
}
