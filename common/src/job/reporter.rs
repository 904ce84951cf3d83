//! Counters, status and log lines, in the form and within the limits that Hadoop takes.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use super::{Counters, JobContext};
use crate::error::Printable;
use crate::streaming::counter::HadoopCounter;
use crate::streaming::{Settings, property};

/// Hadoop allows a job 112 counters of its own and 50 groups. Some are left for other stages.
const MOST_COUNTERS: usize = 100;
const MOST_GROUPS: usize = 40;

/// Hadoop cuts longer names, which would merge those that begin alike.
const LONGEST_NAME: usize = 63;

/// Hadoop kills a task that is silent for this long, unless the job says otherwise.
const DEFAULT_TIMEOUT_MILLIS: u64 = 600_000;
const REPORTS_PER_TIMEOUT: u32 = 4;

/// What an embedded task reported.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Its counters.
    pub counters: Counters,
    /// The lines that it logged.
    pub log: Vec<String>,
    /// The last status that it set.
    pub status: Option<String>,
}

pub(crate) struct Reporter {
    report: Report,
    counter_count: usize,
    embedded: bool,
    /// Inside Hadoop only.
    hadoop: Option<Arc<Channel>>,
}

/// The task's stderr, which Hadoop reads.
struct Channel {
    prefix: String,
    status: Mutex<String>,
}

impl Reporter {
    pub fn start(job: &JobContext) -> Self {
        let hadoop = (job.in_hadoop() && !job.embedded).then(|| {
            let channel = Arc::new(Channel { prefix: prefix(), status: Mutex::default() });
            let timeout = job.setting(property::TIMEOUT).and_then(|millis| millis.parse().ok());
            let timeout = Duration::from_millis(
                timeout.filter(|&millis| millis > 0).unwrap_or(DEFAULT_TIMEOUT_MILLIS),
            );
            let weak = Arc::downgrade(&channel);
            thread::spawn(move || keep_alive(&weak, timeout / REPORTS_PER_TIMEOUT));
            channel
        });
        Self { report: Report::default(), counter_count: 0, embedded: job.embedded, hadoop }
    }

    pub fn count(&mut self, group: &str, name: &str, amount: i64) {
        let counters = &mut self.report.counters;
        if counters.add_to_existing(group, name, amount) {
            return;
        }
        if self.counter_count < MOST_COUNTERS && counters.groups_with(group) <= MOST_GROUPS {
            self.counter_count += 1;
            counters.add(group, name, amount);
        } else {
            counters.add("tabmill", "Other counters", amount);
        }
    }

    pub fn status(&mut self, status: impl Display) {
        if let Some(channel) = &self.hadoop {
            *channel.status.lock().unwrap_or_else(PoisonError::into_inner) = status.to_string();
        } else if self.embedded {
            self.report.status = Some(status.to_string());
        }
    }

    pub fn log(&mut self, message: impl Display) {
        let message = Printable(&message.to_string()).to_string();
        if self.embedded {
            return self.report.log.push(message);
        }
        let looks_like_report =
            self.hadoop.as_ref().is_some_and(|channel| message.starts_with(&channel.prefix));
        say(format!("{}{message}\n", if looks_like_report { " " } else { "" }));
    }

    pub fn finish(self) -> Report {
        if let Some(channel) = &self.hadoop {
            let counters = self.report.counters.iter();
            say(counters.map(|(group, name, total)| counter_line((group, name), total)).collect());
            if !channel.status().is_empty() {
                channel.say_status(&channel.status());
            }
        }
        self.report
    }
}

impl Channel {
    fn status(&self) -> String {
        self.status.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn say_status(&self, status: &str) {
        say(format!(
            "{}status:{}\n",
            self.prefix,
            Printable(if status.is_empty() { "running" } else { status })
        ));
    }
}

/// Sends each new status, and repeats it after a silence: Hadoop does not count CPU use as progress.
fn keep_alive(channel: &Weak<Channel>, longest_silence: Duration) {
    let tick = longest_silence.min(Duration::from_secs(1));
    let (mut said, mut silence) = (String::new(), Duration::ZERO);
    loop {
        thread::sleep(tick);
        let Some(channel) = channel.upgrade() else { return };
        let status = channel.status();
        silence += tick;
        if status != said || silence >= longest_silence {
            channel.say_status(&status);
            (said, silence) = (status, Duration::ZERO);
        }
    }
}

/// Corrects one of Hadoop's own counters for what the JVM has not seen.
pub fn add_to_hadoops_counter(counter: HadoopCounter, amount: i64) {
    say(counter_line(counter.spelt, amount));
}

fn counter_line((group, name): (&str, &str), amount: i64) -> String {
    format!("{}counter:{},{},{amount}\n", prefix(), counter_name(group), counter_name(name))
}

fn prefix() -> String {
    Settings::ENVIRONMENT.get(property::REPORTER_PREFIX).unwrap_or("reporter:".into())
}

/// Spells `name` so that Hadoop neither drops it nor merges it with another.
fn counter_name(name: &str) -> String {
    let name = Printable(name).to_string().replace(',', ";");
    if name.trim().is_empty() {
        return "(unnamed)".into();
    }
    if name.len() <= LONGEST_NAME {
        return name;
    }
    let digest =
        name.bytes().fold(0u32, |digest, byte| digest.wrapping_mul(31).wrapping_add(byte.into()));
    let ending = format!("~{digest:08x}");
    format!("{}{ending}", &name[..name.floor_char_boundary(LONGEST_NAME - ending.len())])
}

/// Writes to stderr in one piece. A log that cannot be written is no reason to lose the task's work.
pub(crate) fn say(lines: String) {
    let _ = io::stderr().write_all(lines.as_bytes());
}
