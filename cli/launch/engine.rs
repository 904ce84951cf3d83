//! The engine that the options choose.

use std::num::NonZeroUsize;
use std::sync::Arc;

use tabmill::engine::{DEFAULT_MEMORY, Schema};
use tabmill::rows::{Columns, RowOptions};
use tabmill_launcher::{Engine, Hadoop, Interim, Job, ListedFile, Local, Result};
use tabmill_query::Setting;

use super::Launch;

/// A join may hold input of this share of the memory, which takes several times its own size.
const JOIN_SHARE: u64 = 8;

/// A job on Hadoop is not stopped when its result grows too large. Over this much input it takes
/// little longer than its start.
const MOST_AT_RISK_ON_HADOOP: u64 = 1 << 30;

impl Launch {
    /// See [`Engine::settle`].
    pub fn settle(
        &self,
        job: &mut Job,
        rows: &RowOptions,
        wanted: &Columns,
    ) -> Result<Option<Arc<Schema>>> {
        if self.dry_run {
            // By the time that the command is run, the files may be others.
            job.whole_files = true;
            Ok(None)
        } else if self.on_hadoop() {
            self.hadoop().settle(job, rows, wanted)
        } else {
            self.local().settle(job, rows, wanted)
        }
    }

    /// See [`Engine::list`]. A dry run without Hadoop looks at this machine's files.
    pub fn list(&self, job: &mut Job) -> Result<Vec<ListedFile>> {
        match self.on_hadoop() && (!self.dry_run || self.hadoop().is_installed()) {
            true => self.hadoop().list(job),
            false => self.local().list(job),
        }
    }

    /// A place between jobs that have the settings of `job`.
    pub fn interim(&self, job: &Job) -> Result<Interim> {
        if self.on_hadoop() {
            return Interim::on_hadoop(&self.cancellable_hadoop()?, job);
        }
        tabmill_launcher::clean_up_on_signals()?;
        Interim::local()
    }

    /// What a query's plan must know of `job` and its engine.
    pub fn setting(&self, job: &Job) -> Result<Setting> {
        let given = self.memory.unwrap_or(DEFAULT_MEMORY);
        let memory = if self.on_hadoop() { given } else { self.local().memory() };
        Ok(Setting {
            prints: self.prints(job),
            stores_partials: self.partial,
            has_one_reducer: job.reducer_count()? == 1,
            most_at_risk: match (self.dry_run, self.on_hadoop()) {
                (true, _) => 0,
                (_, true) => MOST_AT_RISK_ON_HADOOP,
                _ => u64::MAX,
            },
            outgrown: Vec::new(),
            small: memory as u64 / JOIN_SHARE,
            small_on_any_engine: given.min(DEFAULT_MEMORY) as u64 / JOIN_SHARE,
        })
    }

    /// Whether the result of `job` is printed. A dry run's script leaves it in part files.
    pub fn prints(&self, job: &Job) -> bool {
        job.output.is_none() && !self.dry_run
    }

    pub fn local(&self) -> Local {
        Local { threads: self.threads.map(NonZeroUsize::get), memory: self.memory }
    }

    pub fn hadoop(&self) -> Hadoop {
        let fresh = || Hadoop { streaming_jar: self.streaming_jar.clone(), ..Hadoop::default() };
        self.cancellable.get().cloned().unwrap_or_else(fresh)
    }

    /// Hadoop, whose jobs Ctrl-C cancels from now on.
    pub(super) fn cancellable_hadoop(&self) -> Result<Hadoop> {
        let hadoop = self.hadoop();
        if self.cancellable.set(hadoop.clone()).is_ok() {
            hadoop.cancel_on_signals()?;
        }
        Ok(hadoop)
    }
}
