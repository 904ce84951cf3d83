//! Runs on disk, in files that have no name and so vanish however the process ends.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::Arc;

use super::merge::{Merge, divide};
use super::record::{self, Record};
use super::run::{Index, Keys, Run};
use super::{Sorted, on_disk};
use crate::Result;

/// How many runs make one of the next tier.
const FAN_IN: usize = 32;

/// How many bytes are written at a time.
const CHUNK: usize = 128 << 10;

/// Runs on disk, in tiers by size, so that the last merge has few to read whatever the input.
#[derive(Default)]
pub struct Spills {
    tiers: Vec<RunWriter>,
}

impl Spills {
    /// Merges `runs` into one on disk, with `memory` bytes of buffers.
    pub fn add(&mut self, mut runs: Vec<Run>, memory: usize) -> io::Result<()> {
        for level in 0.. {
            if level == self.tiers.len() {
                self.tiers.push(RunWriter::create()?);
            }
            let tier = &mut self.tiers[level];
            tier.write_merged(&runs, memory)?;
            if tier.runs.len() < FAN_IN {
                break;
            }
            runs = std::mem::replace(tier, RunWriter::create()?).runs;
        }
        Ok(())
    }

    pub fn into_runs(self) -> impl Iterator<Item = Run> {
        self.tiers.into_iter().flat_map(|tier| tier.runs)
    }
}

/// Writes runs that are in order already to one file, one after another.
pub struct RunWriter {
    file: Arc<File>,
    runs: Vec<Run>,
    /// Where the current run starts, and how far it has been written.
    start: u64,
    written: u64,
    pending: Vec<u8>,
}

impl RunWriter {
    /// Makes the file.
    pub fn new() -> Result<Self> {
        Self::create().map_err(on_disk)
    }

    fn create() -> io::Result<Self> {
        let file = Arc::new(tempfile::tempfile()?);
        Ok(Self { file, runs: Vec::new(), start: 0, written: 0, pending: Vec::new() })
    }

    /// Adds a record to the current run. Its first `key_len` bytes are its key.
    pub fn push(&mut self, body: &[u8], key_len: usize) -> Result<()> {
        record::write_header(&mut self.pending, key_len, body.len());
        self.pending.extend_from_slice(body);
        self.write_if(CHUNK).map_err(on_disk)
    }

    /// Ends the current run.
    pub fn end_run(&mut self) -> Result<()> {
        self.end_run_with(Index::new(0, 0)).map_err(on_disk)
    }

    /// The runs, which have no index and so can be merged only whole.
    pub fn finish(self) -> Sorted {
        Sorted { runs: self.runs, ..Sorted::default() }
    }

    fn write_merged(&mut self, runs: &[Run], memory: usize) -> io::Result<()> {
        let mut index = Index::new(runs.iter().map(Run::size).sum(), memory / FAN_IN);
        for keys in divide(runs, Keys::default()) {
            let mut merge = Merge::new(runs, &keys, memory)?;
            while let Some(record) = merge.record() {
                self.copy(record, &mut index)?;
                merge.step()?;
            }
        }
        self.end_run_with(index)?;
        self.pending = Vec::new();
        Ok(())
    }

    #[inline]
    fn copy(&mut self, record: Record<'_>, index: &mut Index) -> io::Result<()> {
        index.note(record, self.written + self.pending.len() as u64);
        record.copy_to(&mut self.pending);
        self.write_if(CHUNK)
    }

    #[inline]
    fn write_if(&mut self, least: usize) -> io::Result<()> {
        if self.pending.len() >= least {
            // Where reading at an offset moves the position, as on Windows, it must be set again.
            (&*self.file).seek(SeekFrom::Start(self.written))?;
            (&*self.file).write_all(&self.pending)?;
            self.written += self.pending.len() as u64;
            self.pending.clear();
        }
        Ok(())
    }

    fn end_run_with(&mut self, index: Index) -> io::Result<()> {
        self.write_if(1)?;
        let span = std::mem::replace(&mut self.start, self.written)..self.written;
        self.runs.push(Run::on_disk(self.file.clone(), span, index));
        Ok(())
    }
}
