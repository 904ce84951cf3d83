//! A task's stderr: counters, status and log lines.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

use crate::{Counters, Event, Observer};

/// Longer lines are passed on in pieces.
const MAX_LINE: u64 = 64 << 10;
/// How many log lines are held back, to go in the error if the task fails.
const HELD_LINES: usize = 40;

pub struct Stderr<'a> {
    observer: Observer<'a>,
    counters: Counters,
    held: VecDeque<String>,
}

impl<'a> Stderr<'a> {
    /// Reads to the end. Lines that start with `prefix` are reports.
    pub fn read(pipe: impl Read, prefix: &str, observer: Observer<'a>) -> Self {
        let mut stderr = Self { observer, counters: Counters::default(), held: VecDeque::new() };
        let (mut pipe, mut bytes) = (BufReader::new(pipe), Vec::new());
        while let Ok(1..) = pipe.by_ref().take(MAX_LINE).read_until(b'\n', &mut bytes) {
            let text = String::from_utf8_lossy(&bytes);
            for line in text.trim_end_matches(['\r', '\n']).split('\r') {
                match line.strip_prefix(prefix).map(|report| stderr.report(report)) {
                    Some(Some(())) => {}
                    Some(None) => {
                        stderr.log(format!("{line} (not a report that Hadoop could read)"))
                    }
                    None => stderr.log(line.to_owned()),
                }
            }
            bytes.clear();
        }
        stderr
    }

    /// For a task that succeeded: passes on the rest of its log.
    pub fn finish(self) -> Counters {
        self.held.iter().for_each(|line| (self.observer)(Event::Log(line)));
        self.counters
    }

    /// For a task that failed: the end of its log.
    pub fn last_words(self) -> String {
        Vec::from(self.held).join("\n")
    }

    fn report(&mut self, report: &str) -> Option<()> {
        if let Some(status) = report.strip_prefix("status:") {
            (self.observer)(Event::Status(status.trim()));
            return Some(());
        }
        let (group, rest) = report.strip_prefix("counter:")?.trim().split_once(',')?;
        let (name, amount) = rest.split_once(',')?;
        self.counters.add(group, name, amount.parse().ok()?);
        Some(())
    }

    fn log(&mut self, line: String) {
        self.held.push_back(line);
        if self.held.len() > HELD_LINES
            && let Some(oldest) = self.held.pop_front()
        {
            (self.observer)(Event::Log(&oldest));
        }
    }
}
