//! Everything on stderr: the progress bar while a job runs, and its counters afterwards.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use console::style;
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};
use tabmill::engine::Review;
use tabmill_launcher::{Event, Outcome, Progress};

use super::{harmless, harmless_lines};

const BAR_STEPS: u64 = 1000;

/// Hadoop's own groups hold some fifty counters, of which the summary shows [`SHOWN`].
const BUILT_IN_GROUPS: [&str; 6] = [
    "File Input Format Counters",
    "File Output Format Counters",
    "File System Counters",
    "Job Counters",
    "Map-Reduce Framework",
    "Shuffle Errors",
];
const SHOWN: [&str; 7] = [
    "Bytes Read",
    "Map input records",
    "Map output records",
    "Spilled Records",
    "Reduce output records",
    "Failed map tasks",
    "Failed reduce tasks",
];

/// Shows a running job.
pub struct ProgressView {
    bar: ProgressBar,
    started: Instant,
    quiet: bool,
}

impl ProgressView {
    pub fn start(quiet: bool) -> Self {
        let bar = ProgressBar::with_draw_target(Some(BAR_STEPS), ProgressDrawTarget::hidden());
        if !quiet && io::stderr().is_terminal() {
            let template = "{prefix:>6} {bar:30.cyan/dim} {percent:>3}% {elapsed:>3} {wide_msg}";
            let look = ProgressStyle::with_template(template).expect("the template is valid");
            bar.set_style(look.progress_chars("━╸─"));
            bar.set_prefix("start");
            // A quick job should not flash a bar.
            let bar = bar.clone();
            std::thread::spawn(move || {
                std::thread::sleep(Duration::from_millis(300));
                if !bar.is_finished() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(200));
                }
            });
        }
        let started = Instant::now();
        Self { bar, started, quiet }
    }

    pub fn show(&self, event: Event<'_>) {
        match event {
            Event::Progress(Progress { map, reduce }) => {
                let (phase, done) =
                    if map < 1.0 || reduce == 0.0 { ("map", map) } else { ("reduce", reduce) };
                self.bar.set_prefix(phase);
                self.bar.set_position((done * BAR_STEPS as f64) as u64);
            }
            Event::Status(status) => self.bar.set_message(harmless(status.as_bytes())),
            Event::Log(line) => self.say(&harmless_lines(line)),
            Event::Note(_) if self.quiet => {}
            Event::Note(note) => self.say(&harmless_lines(note)),
        }
    }

    /// Takes the bar away for good.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    /// Reports a finished job: its time, the main counters, and all that its tasks counted.
    pub fn summarize(&self, outcome: &Outcome) {
        self.clear();
        if self.quiet {
            return;
        }
        let mut summary = format!("Done in {:.2} s", self.started.elapsed().as_secs_f64());
        if let Some(folder) = &outcome.output {
            summary += &format!(", output in {}", harmless(folder.as_os_str().as_encoded_bytes()));
        }
        // These lines would push a short result off the screen.
        let follows_result = outcome.output.is_none() && io::stderr().is_terminal();
        let mut rows = Vec::new();
        for (group, name, total) in outcome.counters.iter() {
            if group == Review::COUNTERS || (name, total) == ("Spilled Records", 0) {
                continue;
            }
            if !BUILT_IN_GROUPS.contains(&group) {
                rows.push((SHOWN.len(), format!("{group}: {name}"), total));
            } else if follows_result && !name.starts_with("Failed") {
                if name == "Bytes Read" {
                    summary += &format!(", {} read", HumanBytes(total.unsigned_abs()));
                }
            } else if let Some(rank) = SHOWN.iter().position(|&shown| shown == name) {
                rows.push((rank, name.to_owned(), total));
            }
        }
        rows.sort();
        for (_, name, total) in rows {
            let sign = if total < 0 { "-" } else { "" };
            let total = format!("{sign}{}", HumanCount(total.unsigned_abs()));
            summary += &format!("\n{total:>15}  {}", harmless(name.as_bytes()));
        }
        self.say(&style(summary).for_stderr().dim().to_string());
    }

    fn say(&self, text: &str) {
        // A job is not worth failing over a closed stderr.
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{text}"));
    }
}

impl Drop for ProgressView {
    fn drop(&mut self) {
        self.clear();
    }
}
