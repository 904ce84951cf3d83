//! What the threads of a running job share: its progress, its counters and its first failure.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tabmill::engine::streaming::counter::HadoopCounter;

use super::flow::{Halt, OrHalt};
use crate::cleanup::ProcessGroup;
use crate::{Counters, Event, Observer, Progress};

/// How often the observer hears of each meter.
const PROGRESS_STEPS: u64 = 500;

pub struct Monitor<'a> {
    pub observer: Observer<'a>,
    /// The stored bytes of the input.
    pub mapped: Meter,
    /// The bytes of the map output.
    pub reduced: Meter,
    alarm: Alarm,
    state: Mutex<MonitorState>,
}

#[derive(Default)]
struct MonitorState {
    counters: Counters,
    failure: Option<Halt>,
    processes: Vec<Weak<ProcessGroup>>,
}

/// Of several failures, the one of the lowest rank is reported, and work of a lower rank goes on
/// in case it fails too. Ranks follow the input, so a bad file gives the same error in every run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Precedence(u64);

impl Precedence {
    /// A failure that ends the job at once.
    pub const URGENT: Self = Self(0);
    /// A stream may never end, so no other failure waits for it.
    pub const STREAM: Self = Self(u64::MAX - 1);

    pub fn of_split(position: usize) -> Self {
        Self((position as u64 + 1) << u32::BITS)
    }

    /// The blocks of a split that is dealt rank between it and the next.
    pub fn next_block(self) -> Self {
        Self((self.0 + 1).min(self.last_block().0))
    }

    pub fn last_block(self) -> Self {
        Self(self.0 | u64::from(u32::MAX))
    }
}

/// The lowest rank that has failed.
#[derive(Clone)]
pub struct Alarm(Arc<AtomicU64>);

impl Alarm {
    /// Whether work of this rank is still wanted.
    pub fn check(&self, rank: Precedence) -> OrHalt {
        if self.0.load(Relaxed) <= rank.0 { Err(Halt::Stopped) } else { Ok(()) }
    }
}

impl<'a> Monitor<'a> {
    pub fn new(observer: Observer<'a>) -> Self {
        Self {
            observer,
            mapped: Meter::default(),
            reduced: Meter::default(),
            alarm: Alarm(Arc::new(u64::MAX.into())),
            state: Mutex::default(),
        }
    }

    /// Adds to one of the meters, and tells the observer if the change would show.
    pub fn advance(&self, meter: &Meter, bytes: usize) {
        let (bytes, step) = (bytes as u64, meter.total.load(Relaxed) / PROGRESS_STEPS + 1);
        let before = meter.done.fetch_add(bytes, Relaxed);
        if before / step != (before + bytes) / step {
            let (map, reduce) = (self.mapped.share(), self.reduced.share());
            (self.observer)(Event::Progress(Progress { map, reduce }));
        }
    }

    /// Adds to one of the engine's own counters, which have Hadoop's names.
    pub fn count(&self, counter: HadoopCounter, amount: u64) {
        let (group, name) = counter.shown;
        self.state().counters.add(group, name, amount.cast_signed());
    }

    pub fn counters(&self) -> Counters {
        self.state().counters.clone()
    }

    pub fn add_counters(&self, counters: &Counters) {
        self.state().counters.merge(counters);
    }

    /// Has `group` killed when the job fails.
    pub fn supervise(&self, group: &Arc<ProcessGroup>) {
        let mut state = self.state();
        state.processes.retain(|process| process.strong_count() > 0);
        state.processes.push(Arc::downgrade(group));
        if self.check(Precedence::URGENT).is_err() {
            group.kill();
        }
    }

    /// Whether work of this rank is still wanted.
    pub fn check(&self, rank: Precedence) -> OrHalt {
        self.alarm.check(rank)
    }

    /// The same check, for what cannot borrow the monitor.
    pub fn alarm(&self) -> Alarm {
        self.alarm.clone()
    }

    /// Keeps a failure for [`finish`](Self::finish), and stops the work that it makes pointless.
    pub fn record<T>(&self, rank: Precedence, flow: OrHalt<T>) -> OrHalt<T> {
        flow.map_err(|halt| {
            let mut state = self.state();
            if !matches!(halt, Halt::Stopped) && rank.0 < self.alarm.0.fetch_min(rank.0, Relaxed) {
                state.failure = Some(halt);
                if rank == Precedence::URGENT {
                    state.processes.iter().filter_map(Weak::upgrade).for_each(|group| group.kill());
                }
            }
            Halt::Stopped
        })
    }

    /// The job's counters or its failure, given how its last step ended.
    pub fn finish(self, last: OrHalt) -> OrHalt<Counters> {
        let state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        state.failure.map_or(last, Err).map(|()| state.counters)
    }

    fn state(&self) -> MutexGuard<'_, MonitorState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How many bytes of a phase are done.
#[derive(Default)]
pub struct Meter {
    done: AtomicU64,
    total: AtomicU64,
}

impl Meter {
    pub fn expect(&self, total: u64) {
        self.total.store(total, Relaxed);
    }

    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    fn share(&self) -> f64 {
        match self.total.load(Relaxed) {
            0 => 0.0,
            total => self.done().min(total) as f64 / total as f64,
        }
    }
}
