//! How large a job's splits are.

use std::num::NonZeroU64;

use super::{Cutting, InputFile};
use crate::Result;
use crate::local::plan::Plan;
use crate::local::properties as property;

/// The size of a block of a local file, to Hadoop.
const BLOCK: u64 = 32 << 20;
/// Enough input to be worth a new process, or a new call of a task.
pub const SHARE: u64 = 4 << 20;

/// How a job's files are best cut.
pub fn cutting(plan: &Plan<'_>, files: &[InputFile], threads: usize) -> Result<Cutting> {
    let in_process = plan.maps_in_process();
    // A stream could not be read again if a cut turned out to be within a record.
    if plan.job.whole_files || in_process && files.iter().any(|file| file.size().is_none()) {
        return Ok(Cutting::Never);
    }
    if let Some(count) = plan.format.lines_per_split {
        return Ok(Cutting::Lines(count));
    }
    let setting = |name| Ok(plan.properties.number(name)?.map(NonZeroU64::get));
    let (block, maps): (Result<_>, Result<_>) =
        (setting(property::BLOCK_SIZE), setting(property::MAPS));
    let total: u64 = files.iter().filter_map(|file| file.size()).sum();
    let fair = total.div_ceil(threads as u64);
    let size = match (block?, maps?) {
        // Where splits become part files, they are Hadoop's. Elsewhere they keep all cores busy.
        (None, None) if plan.reducer.is_some() || plan.job.output.is_none() => match in_process {
            true => (fair / 8).clamp(SHARE / 8, SHARE),
            false => fair.div_ceil(fair.div_ceil(BLOCK).max(1)).max(SHARE),
        },
        (block, maps) => (total / maps.unwrap_or(1)).min(block.unwrap_or(BLOCK)),
    };
    let size = size.max(plan.properties.number(property::MIN_SPLIT)?.unwrap_or(0)).max(1);
    Ok(if in_process { Cutting::Text(size, plan.job.encoding) } else { Cutting::Bytes(size) })
}
