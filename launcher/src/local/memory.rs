//! How a job's one memory budget is shared out.
//!
//! | Part | While mapping | While reducing |
//! |---|---|---|
//! | 1/2 | sorted records | the same |
//! | 1/4 | the tables of mappers in this process | the values and rankings of reducers in it |
//! | 1/8 | blocks of input that wait | results that wait for their turn |
//! | 1/16 | buffers for runs on disk | the same |
//!
//! Lookups come off the whole first. The rest is slack for the allocator.

use std::sync::LazyLock;

use tabmill::engine::Budget;

/// The program's code and its first thread.
const FOR_THE_PROCESS: usize = 12 << 20;

/// A thread's stack, buffers and pages of the allocator, with and without a task in this process.
const FOR_A_WORKING_THREAD: usize = 6 << 20;
const FOR_A_PIPING_THREAD: usize = 2 << 20;

/// Huge pages round up every one of the allocator's pieces. With less than this for each thread, that
/// would break the limit.
#[cfg(target_os = "linux")]
const FOR_HUGE_PAGES: usize = 128 << 20;

/// A quarter of the memory that this process may have. Finding it takes several files.
pub static DEFAULT: LazyLock<Option<usize>> = LazyLock::new(|| {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let ram = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    let most = [Some(ram).filter(|&ram| ram > 0), address_space()].into_iter().flatten().min()?;
    usize::try_from(most / 4).ok()
});

/// What `ulimit -v` allows.
fn address_space() -> Option<u64> {
    cfg_select! {
        unix => rustix::process::getrlimit(rustix::process::Resource::As).current,
        _ => None,
    }
}

pub struct Memory {
    budget: Budget,
    /// How many tasks run at once: no more than the memory can keep busy.
    pub threads: usize,
}

impl Memory {
    pub fn new(limit: usize, threads: usize, runs_tasks_itself: bool) -> Self {
        let per_thread = if runs_tasks_itself { FOR_A_WORKING_THREAD } else { FOR_A_PIPING_THREAD };
        let spare = limit.saturating_sub(FOR_THE_PROCESS);
        let threads = threads.min(spare / (2 * per_thread)).max(1);
        let data = spare.saturating_sub(threads * per_thread).max(limit / 4);
        #[cfg(target_os = "linux")]
        if limit / threads < FOR_HUGE_PAGES {
            // A kernel that refuses has no such pages.
            let _ = rustix::thread::disable_transparent_huge_pages(true);
        }
        Self { budget: Budget::new(data), threads }
    }

    /// The budget of each of so many sorters.
    pub fn for_sorting(&self, sorters: usize) -> Budget {
        self.budget.divide(2 * sorters)
    }

    /// The budget of each of so many tasks that run at once in this process.
    pub fn for_task(&self, tasks: usize) -> Budget {
        self.budget.divide(4 * tasks)
    }

    /// The bytes that may wait between threads.
    pub fn for_waiting(&self) -> usize {
        self.budget.divide(8).share()
    }

    /// What one merge may use for reading runs from disk.
    pub fn for_merging(&self) -> usize {
        self.budget.divide(16 * self.threads).share()
    }
}
