//! The options that every job takes. A [`Sequence`] runs jobs under them.

mod bundle;
mod engine;
mod held_back;
mod sequence;

use std::cell::OnceCell;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, ValueEnum, ValueHint};
pub use sequence::Sequence;
use tabmill_launcher::{Error, Hadoop, Job, Result};
use tabmill_query::ResultFormat;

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
    /// The result's format. csv has a header; excel is csv that a spreadsheet opens safely
    #[arg(long, value_name = "FORMAT", default_value = "tsv")]
    #[arg(value_parser = PossibleValuesParser::new(ResultFormat::NAMES).try_map(|name| name.parse::<ResultFormat>()))]
    pub to: ResultFormat,
    /// Store the job's partials in --output, for `tabmill merge` to finish
    #[arg(long, requires = "output", conflicts_with = "to")]
    pub partial: bool,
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
    #[arg(long, value_enum, default_value_t = EngineName::Local)]
    engine: EngineName,
    /// How many tasks run at once on this machine [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Memory for the whole job, such as 2G [default: a quarter of RAM]; on Hadoop, for each task of a ready-made job
    #[arg(long, value_name = "SIZE", value_parser = tabmill::options::parse_size)]
    pub memory: Option<usize>,
    /// Print no progress, notes or counters
    #[arg(long, short)]
    quiet: bool,

    /// Print the `hadoop jar` command and run nothing
    #[arg(long, help_heading = HADOOP)]
    pub dry_run: bool,
    /// Have Hadoop read and write a ready-made job's files. It is slower, but keeps data locality
    #[arg(long, help_heading = HADOOP)]
    stream: bool,
    /// Ship tabmill and its tasks from this unpacked bundle [default: the folder of tabmill]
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

    /// The one engine that hears of Ctrl-C.
    #[arg(skip)]
    cancellable: OnceCell<Hadoop>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum EngineName {
    Local,
    Hadoop,
}

impl Launch {
    pub fn on_hadoop(&self) -> bool {
        self.engine == EngineName::Hadoop || self.dry_run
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
        job.streams = self.stream;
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
}

/// Keeps these options out of the help of a command that has no use for them.
pub fn hiding(ids: &'static [&str]) -> impl Fn(Arg) -> Arg {
    |option| if ids.contains(&option.get_id().as_str()) { option.hide(true) } else { option }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.into(), value.into())),
        _ => Err("expected NAME=VALUE"),
    }
}
