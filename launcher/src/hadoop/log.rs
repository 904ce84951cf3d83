//! Reads what the Hadoop client prints: progress, counters, and in local mode the tasks' stderr.

use std::collections::VecDeque;
use std::mem;
use std::process::ExitStatus;

use crate::{Counters, Event, Observer, Progress};

/// How many of a task's last lines, or of Hadoop's complaints, are kept for an error.
pub const LINES_KEPT: usize = 20;

/// What Hadoop says when a task exits with a code, which follows.
pub const TASK_EXIT: &str = "subprocess failed with code ";

/// What the client says just before it hands over a job, whose id follows.
const ANNOUNCEMENT: &str = "Submitting tokens for job: ";

/// The ends of complaints that only wrap their cause, which follows.
const WRAPPERS: [&str; 3] =
    ["configuration exception", "Error in configuring object", "InvocationTargetException"];

/// How the client is made to log, whatever level and layout its installation prefers.
pub const LOG_SETTINGS: &str = "\
log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{2}: %m%n
";

/// What the client told of a job.
#[derive(Default)]
pub struct ClientReport {
    pub ending: Ending,
    /// Set once the job has been accepted.
    pub job_id: Option<String>,
    /// Whether the tasks run inside the job's master.
    pub is_uber: bool,
    pub counters: Counters,
    /// The last words of the first task that failed. On YARN they never reach the client.
    pub task_message: Option<String>,
    /// Hadoop's errors and exceptions, without their stack traces.
    pub complaints: Vec<String>,
}

/// How a job ended.
#[derive(Default, PartialEq)]
pub enum Ending {
    #[default]
    Succeeded,
    /// Hadoop said that the job failed or was killed.
    Failed,
    Cancelled,
    /// It was stopped because tasks would have got the wrong file of this name.
    Shadowed(String),
    /// The client gave up: it refused the job, or lost sight of it.
    Unknown(ExitStatus),
}

impl ClientReport {
    /// What the tasks that failed exited with.
    pub fn exit_codes(&self) -> Vec<i32> {
        let codes = self.complaints.iter().filter_map(|line| line.split_once(TASK_EXIT));
        codes.filter_map(|(_, code)| code.trim().parse().ok()).collect()
    }

    /// The job's id on YARN.
    pub fn application(&self) -> Option<String> {
        let number = self.job_id.as_ref()?.strip_prefix("job_")?;
        (!number.starts_with("local")).then(|| format!("application_{number}"))
    }
}

/// The client's output so far.
pub struct Log<'a> {
    observer: Observer<'a>,
    verbose: bool,
    report: ClientReport,
    /// The id, from just before the job is handed over.
    announced_id: Option<String>,
    /// Set while the lines are the job's counters.
    counter_group: Option<String>,
    /// Set while the lines are a single task's counters, as in local mode.
    in_tasks_counters: bool,
    /// Lines that a task printed, held back until it is known whether it failed.
    task_lines: VecDeque<String>,
}

impl<'a> Log<'a> {
    pub fn new(observer: Observer<'a>, verbose: bool) -> Self {
        Self {
            observer,
            verbose,
            report: ClientReport::default(),
            announced_id: None,
            counter_group: None,
            in_tasks_counters: false,
            task_lines: VecDeque::new(),
        }
    }

    pub fn is_local_mode(&self) -> bool {
        self.report.job_id.is_some() && self.report.application().is_none()
    }

    /// Whether a job might start without our hearing of it, if the client were ended now.
    pub fn is_being_submitted(&self) -> bool {
        self.announced_id.is_some() && self.report.job_id.is_none()
    }

    pub fn read(&mut self, line: &str) {
        if self.verbose {
            (self.observer)(Event::Log(line));
        }
        if let Some((level, message)) = log_entry(line) {
            self.counter_group = None;
            self.in_tasks_counters = message.contains("Final Counters for ");
            self.read_entry(level, message.trim());
        } else if self.counter_group.is_some() && line.starts_with('\t') {
            self.read_counter(line);
        } else if self.in_tasks_counters && line.starts_with('\t') {
            // The job's totals will follow.
        } else if is_exception(line) {
            self.complain(line);
        } else if is_noise(line) {
            // Nobody needs it.
        } else if self.report.application().is_some() {
            // On YARN these are the diagnostics of containers.
            self.complain(line);
        } else {
            self.task_lines.push_back(line.to_owned());
            self.release_task_lines(LINES_KEPT);
        }
    }

    /// Reads a line from a client that is ending, in case it has handed over a job.
    pub fn read_job_id(&mut self, line: &str) {
        if let Some((_, id)) = line.split_once(ANNOUNCEMENT) {
            self.report.job_id = Some(id.trim().to_owned());
        }
    }

    pub fn finish(mut self, status: ExitStatus, interruption: Option<Ending>) -> ClientReport {
        match interruption {
            Some(ending) => self.report.ending = ending,
            None if status.success() => {
                self.report.ending = Ending::Succeeded;
                self.release_task_lines(0);
            }
            None if self.report.ending == Ending::Failed => self.keep_task_message(),
            None => {
                self.report.ending = Ending::Unknown(status);
                self.report.complaints.extend(self.task_lines);
            }
        }
        self.report
    }

    fn read_entry(&mut self, level: &str, message: &str) {
        if let Some(progress) = progress(message) {
            (self.observer)(Event::Progress(progress));
        } else if let Some(id) = message.strip_prefix(ANNOUNCEMENT) {
            self.announced_id = Some(id.to_owned());
        } else if let Some(id) = message.strip_prefix("Running job: ") {
            self.report.job_id = Some(id.to_owned());
        } else if let Some(url) = message.strip_prefix("The url to track the job: ") {
            // Local mode makes up an address at which nothing listens.
            if !self.announced_id.as_ref().is_some_and(|id| id.starts_with("job_local")) {
                (self.observer)(Event::Note(&format!("Track the job at {url}")));
            }
        } else if message.ends_with("running in uber mode : true") {
            self.report.is_uber = true;
        } else if message.starts_with("Counters: ") {
            self.counter_group = Some(String::new());
        } else if message == "mapRedFinished" {
            self.release_task_lines(0);
        } else if message.contains(" failed with state ") {
            self.report.ending = Ending::Failed;
            if let Some((_, reason)) = message.split_once("due to: ")
                && reason != "NA"
            {
                self.complain(reason);
            }
        } else if matches!(level, "ERROR" | "FATAL") && message != "Job not successful!" {
            self.complain(message);
        }
    }

    fn read_counter(&mut self, line: &str) {
        let Some(counter) = line.strip_prefix("\t\t") else {
            self.counter_group = Some(line.trim().to_owned());
            return;
        };
        if let (Some(group), Some((name, total))) = (&self.counter_group, counter.rsplit_once('='))
            && let Ok(total) = total.parse()
        {
            self.report.counters.add(group, name.trim(), total);
        }
    }

    fn complain(&mut self, complaint: &str) {
        if complaint.contains(TASK_EXIT) {
            self.keep_task_message();
        }
        let complaints = &mut self.report.complaints;
        let complaint = complaint.trim_start_matches("Caused by: ");
        let is_news = !WRAPPERS.iter().any(|wrapper| complaint.ends_with(wrapper))
            && !complaints.iter().any(|known| known == complaint);
        if is_news && complaints.len() < LINES_KEPT {
            complaints.push(complaint.to_owned());
        }
    }

    fn keep_task_message(&mut self) {
        let lines = Vec::from(mem::take(&mut self.task_lines));
        self.report.task_message.get_or_insert_with(|| lines.join("\n"));
    }

    fn release_task_lines(&mut self, keep: usize) {
        let surplus = self.task_lines.len().saturating_sub(keep);
        for line in self.task_lines.drain(..surplus) {
            // After one failure, the other tasks would only bury its message.
            if !self.verbose && self.report.task_message.is_none() {
                (self.observer)(Event::Log(&line));
            }
        }
    }
}

/// The level and message of `DATE TIME LEVEL LOGGER: MESSAGE`.
fn log_entry(line: &str) -> Option<(&str, &str)> {
    let mut words = line.splitn(4, ' ');
    let (date, level, rest) = (words.next()?, words.nth(1)?, words.next()?);
    let is_entry = date.starts_with(|first: char| first.is_ascii_digit())
        && matches!(level, "DEBUG" | "INFO" | "WARN" | "ERROR" | "FATAL");
    let (logger, message) = rest.split_once(':').filter(|_| is_entry)?;
    logger.contains('.').then_some((level, message))
}

/// Reads `map 50% reduce 0%`.
fn progress(message: &str) -> Option<Progress> {
    let (map, reduce) = message.strip_circumfix("map ", '%')?.split_once("% reduce ")?;
    let share = |percent: &str| percent.parse::<f64>().ok().map(|percent| percent / 100.0);
    Some(Progress { map: share(map)?, reduce: share(reduce)? })
}

fn is_exception(line: &str) -> bool {
    let line = ["Caused by: ", "Error: ", "Exception in thread \"main\" "]
        .iter()
        .fold(line, |line, prefix| line.trim_prefix(prefix));
    line.starts_with("java.") || line.starts_with("org.apache.") || line.starts_with("AttemptID:")
}

/// Whether Java or Hadoop printed this line, outside its log and to no purpose.
pub fn is_noise(line: &str) -> bool {
    const PREFIXES: &[&str] = &[
        "\tat ",
        "\t... ",
        "\tSuppressed: ",
        "\t|- ",
        "Date: ",
        "Dump of the process-tree ",
        "HADOOP_USER=",
        "HOST=",
        "Job failed as tasks failed",
        "OpenJDK ",
        "Picked up ",
        "SLF4J:",
        "Streaming Command Failed!",
        "Try -help ",
        "USER=",
        "WARNING: A restricted method ",
        "WARNING: A terminally deprecated method ",
        "WARNING: All illegal ",
        "WARNING: HADOOP_",
        "WARNING: Please consider reporting this ",
        "WARNING: Restricted methods ",
        "WARNING: Use \"yarn jar\"",
        "WARNING: Use --enable-native-access",
        "WARNING: java.lang.System::",
        "WARNING: sun.misc.Unsafe::",
        "last tool output: ",
        "log4j:",
        "minRecWrittenToEnableSkip_=",
        "packageJobJar: ",
    ];
    line.trim().is_empty() || PREFIXES.iter().any(|prefix| line.starts_with(prefix))
}
