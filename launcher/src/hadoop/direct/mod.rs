//! Tasks that read their input and write their part files themselves, past the JVM.
//!
//! Such a job's input is a list of [`shares`], one line for each mapper. This file decides on the
//! client, and [`node`] follows its decisions in each task.

mod node;
mod reading;
mod shares;

use std::collections::HashSet;

use tabmill::engine::Binary;
use tabmill::engine::streaming::property::{self, MAP, REDUCE};

pub use self::node::OnNode;
use super::fs::{FileSystem, Scratch};
use super::sites::Sites;
use crate::local::input::InputFile;
use crate::task::RecordKind;
use crate::{Job, Program, Result, Runnable};

/// Says that the input lists shares. It is [`HADOOPS_SPLITS`] if each must stay as it is.
const READS_SHARES: &str = "tabmill.reads.shares";
const HADOOPS_SPLITS: &str = "splits";
/// Says that the last tasks make their own part files.
const WRITES_PARTS: &str = "tabmill.writes.parts";

/// The properties that change what Hadoop reads, and how it writes.
const READING: [&str; 5] = [
    property::INPUT_FORMAT,
    "textinputformat.record.delimiter",
    "mapreduce.input.pathFilter.class",
    "mapred.input.pathFilter.class",
    "mapreduce.input.linerecordreader.line.maxlength",
];
const WRITING: [&str; 4] = [
    property::OUTPUT_FORMAT,
    property::OUTPUT_SEPARATOR,
    REDUCE.output.separator,
    "mapred.output.committer.class",
];

/// How many files are looked at for their kind: the first few, and the first of so many folders.
const SAMPLE: usize = 16;

/// A task's failure that another try of the job avoids. The number is its exit code.
#[derive(Clone, Copy, PartialEq)]
pub enum Setback {
    /// A share starts or ends inside a quoted field.
    CutRecord = 3,
    /// A file is not within its reach as it was within the client's.
    OutOfReach = 4,
}

/// The job's files, if its mappers are to read them themselves. Those that
/// [`FileSystem::list_once`] has noted are within reach, and are not looked for again.
pub fn survey(job: &Job, file_system: &FileSystem<'_>) -> Option<Vec<InputFile>> {
    job.open_columns.filter(|_| job.input_format.is_none())?;
    let files = file_system.list_directly(&job.inputs).filter(|files| !files.is_empty())?;
    let gains = job.is_listed() && !job.streams && file_system.sites.leaves_alone(&READING);
    (gains || is_beyond_streaming(&files)).then_some(files)
}

/// Whether Hadoop could not hand the files to a mapper. One that is overlooked is refused by that.
fn is_beyond_streaming(files: &[InputFile]) -> bool {
    let mut folders = HashSet::new();
    let mut sample =
        files.iter().filter(|file| file.size() > Some(0)).enumerate().filter(|(at, file)| {
            let folder = file.name.rsplit_once('/').unwrap_or_default().0;
            *at < SAMPLE || folders.len() < SAMPLE && folders.insert(folder)
        });
    let is_named_so = |file: &InputFile| {
        // Whether Hadoop has zstd and lz4 depends on how it was installed.
        matches!(Binary::by_suffix(&file.name), Some(Binary::Xz | Binary::Zstd | Binary::Lz4))
            || file.is_named_parquet()
            || file.name.ends_with(".seq")
    };
    let is_signed_so = |file: &InputFile| {
        use Binary::{Lz4, Parquet, SequenceFile, Snappy, Xz};
        matches!(file.signature(), Ok(Some(Parquet | SequenceFile | Xz | Lz4 | Snappy)))
    };
    files.iter().any(is_named_so) || sample.any(|(_, file)| is_signed_so(file))
}

/// Has the mappers read their files themselves, if they can. Returns how many there are then. In a
/// job without reducers they are numbered as their parts must be.
pub fn arrange_reading(
    job: &mut Job,
    file_system: &FileSystem<'_>,
    scratch: &mut Scratch<'_>,
) -> Result<Option<usize>> {
    let Some(files) = survey(job, file_system) else { return Ok(None) };
    let is_map_only = job.reducer_count()? == 0;
    let shows_splits = is_map_only && job.output.is_some() && !job.is_interim;
    let shares = match shows_splits {
        true => shares::hadoops_splits(&files, job.whole_files, &file_system.sites),
        false => shares::even(&files, job.whole_files, &file_system.sites),
    };
    let list = shares::list(&shares, is_map_only);
    job.inputs = vec![scratch.write("shares", list.as_bytes())?];
    job.input_format = Some("org.apache.hadoop.mapred.lib.NLineInputFormat".into());
    job.adds_empty_file = false;
    let settings = [
        (property::LINES_PER_MAP, "1"),
        (property::IGNORE_KEY, "true"),
        (READS_SHARES, if shows_splits { HADOOPS_SPLITS } else { "true" }),
    ];
    job.settings.extend(settings.map(|(name, value)| (name.into(), value.into())));
    // The client of HDFS would start a thread for each of a node's cores, and YARN counts their stacks.
    job.env.entry("TOKIO_WORKER_THREADS".into()).or_insert("2".into());
    Ok(Some(shares.len()))
}

/// Has the last tasks write their part files, if Hadoop would only copy their lines there. The job
/// has its output folder by now.
pub fn arrange_writing(job: &mut Job, file_system: &FileSystem<'_>, packs: bool) -> Result<()> {
    let sites = &file_system.sites;
    let is_compressed = match job.setting(property::COMPRESS) {
        Some(value) => value != "false",
        None => sites.is_on(property::COMPRESS),
    };
    let keeps_lines = match job.reducer_count()? {
        0 => has_whole_lines(sites, MAP.output.framing),
        _ => packs && keeps_reducers_lines(sites),
    };
    let folder = job.output.as_ref().and_then(|folder| folder.to_str());
    if job.open_columns.is_some()
        && !job.streams
        && job.streaming_args.is_empty()
        && keeps_lines
        && !is_compressed
        && sites.leaves_alone(&WRITING)
        && folder.is_some_and(|folder| {
            file_system.directly(folder, |volume, path| volume.exists(path)).is_some()
        })
    {
        // Given no record, Hadoop then makes no part file of its own.
        job.streaming_args.push("-lazyOutput".into());
        job.settings.insert(WRITES_PARTS.into(), "true".into());
    }
    Ok(())
}

fn has_whole_lines(sites: &Sites, framing: &str) -> bool {
    sites.get(framing) == Some(property::WHOLE_LINES)
}

/// Hadoop adds a tab to a line with no more fields than a key has.
fn keeps_reducers_lines(sites: &Sites) -> bool {
    has_whole_lines(sites, REDUCE.output.framing)
        || sites.leaves_alone(&[REDUCE.output.framing])
            && sites.number(REDUCE.key_fields) <= sites.number(MAP.key_fields)
}

/// Whether the job has been arranged so that no line passes through the JVM.
pub fn spares_jvm(job: &Job) -> bool {
    [READS_SHARES, WRITES_PARTS].iter().all(|name| job.setting(name).is_some())
}

/// Changes `job` to avoid what made a task of it, as `submitted`, exit with one of these codes.
/// Returns a note on that, or `None` if another try is of no use.
pub fn avoid_setback(job: &mut Job, submitted: &Job, exit_codes: &[i32]) -> Option<&'static str> {
    let has = |setback| exit_codes.contains(&(setback as i32));
    let reads = submitted.setting(READS_SHARES).is_some();
    if reads && has(Setback::CutRecord) && !job.whole_files {
        job.whole_files = true;
        return Some("A file was cut inside a quoted field. The job runs again with whole files.");
    }
    let is_direct = reads || submitted.setting(WRITES_PARTS).is_some();
    if is_direct && has(Setback::OutOfReach) && !job.streams {
        give_up(job);
        return Some(
            "A task could not reach its files by itself. The job runs again, with Hadoop reading \
             and writing for the tasks; --stream asks for that at once.",
        );
    }
    None
}

/// Changes `job`, which was planned for direct reads, to have Hadoop read and write for its tasks.
pub fn give_up(job: &mut Job) {
    job.streams = true;
    // The plan has not been told the header of any file.
    job.whole_files |= matches!(
        &job.mapper,
        Some(Runnable::Program(Program { records: Some(RecordKind::Rows(..)), .. }))
    );
}
