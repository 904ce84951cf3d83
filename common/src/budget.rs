//! The one memory budget that tables, lookups, rankings and sorters draw from.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A task's or a whole job's memory, or a part of it.
///
/// What cannot spill, such as a lookup table, takes a [`Hold`] on the whole. All else keeps within
/// its [`share`](Self::share) of the rest, and spills beyond that.
#[derive(Clone, Debug)]
pub struct Budget {
    pool: Arc<Pool>,
    /// This is one of so many equal parts.
    parts: usize,
}

#[derive(Debug)]
struct Pool {
    limit: usize,
    held: AtomicUsize,
}

impl Budget {
    /// A budget of `limit` bytes.
    pub fn new(limit: usize) -> Self {
        Self { pool: Arc::new(Pool { limit, held: AtomicUsize::new(0) }), parts: 1 }
    }

    /// One of `parts` equal parts of this budget.
    #[must_use]
    pub fn divide(&self, parts: usize) -> Self {
        Self { pool: self.pool.clone(), parts: self.parts * parts.max(1) }
    }

    /// The bytes that this part may use now.
    pub fn share(&self) -> usize {
        (self.pool.limit - self.pool.held.load(Relaxed)) / self.parts
    }

    /// The bytes for a table whose task asks for `asked`. Where an engine has divided a job's
    /// budget among its tasks, the engine's word counts instead.
    pub fn allow(&self, asked: usize) -> usize {
        if self.is_whole() {
            asked.saturating_sub(self.pool.held.load(Relaxed))
        } else {
            self.share()
        }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.parts == 1
    }

    /// The most that all holds together may take. The rest is kept for the work itself.
    pub fn most_held(&self) -> usize {
        self.pool.limit / 4 * 3
    }

    /// A hold on no memory yet.
    pub fn hold(&self) -> Hold {
        Hold { budget: self.clone(), bytes: 0 }
    }
}

/// Memory that is taken out of a [`Budget`] until this is dropped.
#[derive(Debug)]
pub struct Hold {
    budget: Budget,
    bytes: usize,
}

impl Hold {
    /// Raises the hold to `bytes`, and says whether the budget had room.
    #[must_use]
    pub fn grow_to(&mut self, bytes: usize) -> bool {
        let (more, most) = (bytes.saturating_sub(self.bytes), self.budget.most_held());
        let take = |held: usize| held.checked_add(more).filter(|&held| held <= most);
        self.budget.pool.held.try_update(Relaxed, Relaxed, take).map(|_| self.bytes += more).is_ok()
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.budget.pool.held.fetch_sub(self.bytes, Relaxed);
    }
}

/// Hands about `bytes` that were just freed back to the system. The allocator would wait, and what
/// comes next may not fit the same holes.
#[cfg_attr(not(feature = "mimalloc"), expect(unused_variables))]
pub(crate) fn release_freed(bytes: usize) {
    #[cfg(feature = "mimalloc")]
    if bytes >= 1 << 20 {
        mimalloc::collect(true);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hold_shrinks_every_share_while_it_lasts() {
        let whole = Budget::new(1000);
        let quarter = whole.divide(2).divide(2);
        let mut hold = quarter.hold();
        assert!(hold.grow_to(600) && !hold.grow_to(800));
        assert_eq!((whole.allow(1000), quarter.allow(1000)), (400, 100));
        drop(hold);
        assert_eq!((whole.allow(64), quarter.share()), (64, 250));
    }
}
