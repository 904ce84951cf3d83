//! Holds each bench to a share of the speed at which the same machine scans the same bytes.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};

pub struct Targets {
    criterion: Criterion,
    missed: Vec<String>,
}

impl Targets {
    pub fn from_args() -> Self {
        let criterion = Criterion::default()
            .sample_size(10)
            .warm_up_time(Duration::from_millis(300))
            .measurement_time(Duration::from_secs(1));
        Self { criterion: criterion.configure_from_args(), missed: Vec::new() }
    }

    /// Measures `work` on `input`, which should reach `percent` of a plain scan's speed.
    pub fn bench<T>(
        &mut self,
        name: &str,
        percent: f64,
        input: &[u8],
        mut work: impl FnMut(&[u8]) -> T,
    ) {
        let mut times = Vec::new();
        let mut group = self.criterion.benchmark_group(name);
        group
            .throughput(Throughput::Bytes(input.len() as u64))
            .sampling_mode(criterion::SamplingMode::Flat);
        group.bench_function("bytes", |bencher| {
            bencher.iter_custom(|runs| {
                let first = times.len();
                times.extend((0..runs).map(|_| time(|| work(black_box(input)))));
                times[first..].iter().sum()
            });
        });
        group.finish();
        // One run or none means that criterion was testing, listing or filtering.
        if times.len() > 1 {
            let scan =
                median((0..100).map(|_| time(|| memchr::memchr(0xff, black_box(input)))).collect());
            let share = 100.0 * scan.div_duration_f64(median(times));
            println!("{name}: {share:.1}% of a memory scan; the target is {percent}%\n");
            if share < percent {
                self.missed.push(name.to_owned());
            }
        }
    }

    pub fn verdict(self) -> ExitCode {
        self.criterion.final_summary();
        if self.missed.is_empty() {
            return ExitCode::SUCCESS;
        }
        eprintln!("below target: {}", self.missed.join(", "));
        ExitCode::FAILURE
    }
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    let middle = times.len() / 2;
    *times.select_nth_unstable(middle).1
}
