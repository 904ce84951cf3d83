//! Runs on disk, in files that have no name and so vanish however the process ends.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::Arc;

use super::CHUNK;
use super::merge::{Merge, divide};
use super::run::{Index, Keys, Run};

/// How many runs make one of the next tier.
const FAN_IN: usize = 32;

/// Runs on disk, in tiers by size, so that the last merge has few to read whatever the input.
#[derive(Default)]
pub struct Spills {
    tiers: Vec<Tier>,
}

struct Tier {
    file: Arc<File>,
    runs: Vec<Run>,
}

impl Spills {
    /// Merges `runs` into one on disk, with `memory` bytes of buffers.
    pub fn add(&mut self, mut runs: Vec<Run>, memory: usize) -> io::Result<()> {
        for level in 0.. {
            if level == self.tiers.len() {
                self.tiers.push(Tier::new()?);
            }
            let tier = &mut self.tiers[level];
            tier.runs.push(write_merged(&runs, &tier.file, memory)?);
            if tier.runs.len() < FAN_IN {
                break;
            }
            runs = std::mem::replace(tier, Tier::new()?).runs;
        }
        Ok(())
    }

    pub fn into_runs(self) -> impl Iterator<Item = Run> {
        self.tiers.into_iter().flat_map(|tier| tier.runs)
    }
}

impl Tier {
    fn new() -> io::Result<Self> {
        Ok(Self { file: Arc::new(tempfile::tempfile()?), runs: Vec::new() })
    }
}

fn write_merged(runs: &[Run], file: &Arc<File>, memory: usize) -> io::Result<Run> {
    let mut writer = &**file;
    let start = writer.seek(SeekFrom::End(0))?;
    let mut end = start;
    let mut index = Index::new(runs.iter().map(Run::size).sum(), memory / FAN_IN);
    let mut chunk = Vec::with_capacity(2 * CHUNK);
    for keys in divide(runs, Keys::default()) {
        let mut merge = Merge::new(runs, &keys, memory)?;
        while !merge.is_done() {
            merge.take_while(|record| {
                index.note(record, end + chunk.len() as u64);
                record.copy_to(&mut chunk);
                chunk.len() < CHUNK
            })?;
            writer.write_all(&chunk)?;
            end += chunk.len() as u64;
            chunk.clear();
        }
    }
    Ok(Run::on_disk(Arc::clone(file), start..end, index))
}
