//! Has a job's tasks exchange packed blocks, where both can and the result stays the same.

use std::fs;
use std::path::Path;

use tabmill::engine::command;
use tabmill::engine::exchange::{MARK, UNPACKED};
use tabmill::engine::streaming::counter::REDUCE_INPUT_RECORDS;
use tabmill::engine::streaming::property::{self, MAP, REDUCE};

use super::quoting::is_printable_ascii;
use super::sites::Sites;
use crate::job::path_and_name;
use crate::{Counters, Job, Result, Runnable};

const FRAMINGS: [&str; 2] = [MAP.output.framing, REDUCE.input.framing];

/// Returns whether they will.
pub fn arrange(job: &mut Job, sites: &Sites) -> Result<bool> {
    let is_harmless = |word: &String| !matches!(word.as_str(), "-io" | "-jobconf");
    let packs = job.reducer_count()? > 0
        && job.combiner.is_none()
        && job.partitioner.is_none()
        && job.streaming_args.iter().all(is_harmless)
        && sites.leaves_alone(&[&property::AGAINST_PACKING[..], &FRAMINGS].concat())
        && job
            .setting(property::PACKED)
            .or(sites.get(property::PACKED))
            .is_none_or(|it| it == "true")
        && [&job.mapper, &job.reducer].into_iter().all(|task| knows_blocks(job, task.as_ref()));
    if packs {
        job.settings.extend(FRAMINGS.map(|name| (name.into(), "rawbytes".into())));
        job.settings.insert(property::PACKED.into(), "true".into());
        if matches!(&job.reducer, Some(Runnable::Program(reducer)) if reducer.unpacks) {
            job.settings.insert(property::PACKS_PARTIALS.into(), "true".into());
        }
    }
    Ok(packs)
}

/// The counters that a packed job shows, or `None` if its reducers took the blocks for text.
pub fn confirm(counters: &Counters) -> Option<Counters> {
    let total = |(group, name)| counters.get(group, name);
    if total(REDUCE_INPUT_RECORDS.shown) > 0 && total(UNPACKED) == 0 {
        return None;
    }
    let mut shown = Counters::default();
    let others = counters.iter().filter(|&(group, name, _)| (group, name) != UNPACKED);
    others.for_each(|(group, name, total)| shown.add(group, name, total));
    Some(shown)
}

/// Changes `job` to send text. Returns a note on that.
pub fn give_up(job: &mut Job) -> &'static str {
    job.settings.insert(property::PACKED.into(), "false".into());
    "The reducer does not read packed blocks. The job runs again with text; \
     -D tabmill.packed=false asks for that at once."
}

/// The executable is searched rather than asked, as it may be for another kind of machine.
fn knows_blocks(job: &Job, task: Option<&Runnable>) -> bool {
    let executable = match task {
        Some(Runnable::Program(program)) if program.built_on_tabmill => Some(&*program.path),
        Some(Runnable::Command(line)) if is_printable_ascii(line) => {
            command::split(line).first().and_then(|program| shipped_as(job, program))
        }
        _ => None,
    };
    let bytes = executable.and_then(|path| fs::read(path).ok()).unwrap_or_default();
    !bytes.starts_with(b"#!") && memchr::memmem::find(&bytes, &MARK).is_some()
}

/// The file of this machine that tasks call `program`.
fn shipped_as<'j>(job: &'j Job, program: &str) -> Option<&'j Path> {
    let called = program.trim_prefix("./");
    job.files.iter().find_map(|entry| {
        let (path, name) = path_and_name(entry);
        let path = Path::new(path);
        (name.map_or(path.file_name()?, AsRef::as_ref) == called).then_some(path)
    })
}
