//! Input that Hadoop Streaming cannot hand to a mapper, such as Parquet. The job then reads a list
//! of shares instead, one line for each mapper, and the mapper opens its file itself.

use std::collections::HashSet;
use std::fmt::Write as _;
use std::io::{self, Seek, Write};
use std::ops::Range;

use tabmill::engine::streaming::property;
use tabmill::engine::{Binary, Encoding, Source};
use tabmill::rows::{Columns, RowOptions};

use super::fs::{FileSystem, Scratch};
use crate::error::IoContext;
use crate::local::input::{Decoding, Finder, InputFile, Split, ValueLines};
use crate::task::RecordKind;
use crate::{Error, Job, OpenColumns, Result, Runnable};

/// The argument by which a mapper learns that its input is a list of shares.
pub const SHARES: &str = "--shares";

/// The usual size of a block of HDFS, and so of a row group.
const SHARE: u64 = 128 << 20;
/// A mapper may be silent over a larger share for longer than Hadoop would wait.
const SLOW_SHARE: u64 = 1 << 30;
/// How many files are looked at for their kind: the first few, and the first of so many folders.
const SAMPLE: usize = 16;
/// What a mapper's decoders may take unless the job says otherwise.
const MEMORY: usize = 512 << 20;

/// The job's files, if its mappers can and must read them themselves. A file that is overlooked
/// here is refused by its mapper.
pub fn survey(job: &Job, file_system: &FileSystem<'_>) -> Option<Vec<InputFile>> {
    job.open_columns.filter(|_| job.input_format.is_none())?;
    let files = file_system.list_directly(&job.inputs)?;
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
    let is_needed = files.iter().any(is_named_so) || sample.any(|(_, file)| is_signed_so(file));
    is_needed.then_some(files)
}

/// Has the mappers read their files themselves, if they must. Returns how many there are then,
/// numbered in the order of the input.
pub fn arrange(
    job: &mut Job,
    file_system: &FileSystem<'_>,
    scratch: &mut Scratch<'_>,
) -> Result<Option<usize>> {
    let Some(files) = survey(job, file_system) else { return Ok(None) };
    let number = |name| job.setting(name).and_then(|value| value.trim().parse::<u64>().ok());
    let least = number(property::MIN_SPLIT).unwrap_or(1).max(1);
    let step = number(property::BLOCK_SIZE).unwrap_or(SHARE).max(least);
    let mut lines = Vec::new();
    for file in &files {
        let size = file.size().unwrap_or(0);
        let can_be_cut = !job.whole_files
            && Split::is_cut(size, step)
            && matches!(file.signature(), Ok(Some(Binary::Parquet | Binary::SequenceFile)));
        let splits =
            if can_be_cut { Split::by_size(file, step, 0) } else { vec![Split::whole(file, 0)] };
        if splits[0].size() > SLOW_SHARE {
            job.settings.entry("mapreduce.task.timeout".into()).or_insert("0".into());
        }
        let uri: String = form_urlencoded::byte_serialize(file.uri().as_bytes()).collect();
        let line =
            |Split { range, .. }: &Split<'_>| format!("{} {} {size} {uri}", range.start, range.end);
        lines.extend(splits.iter().map(line));
    }
    let upload = tempfile::tempfile().and_then(|mut list| {
        list.write_all(in_equal_splits(&lines).as_bytes())?;
        list.rewind().map(|()| list)
    });
    job.inputs =
        vec![scratch.upload("shares", upload.cannot("write", "the list of shares")?.into())?];
    job.input_format = Some("org.apache.hadoop.mapred.lib.NLineInputFormat".into());
    job.settings.insert(property::LINES_PER_MAP.into(), "1".into());
    job.settings.insert(property::IGNORE_KEY.into(), "true".into());
    job.adds_empty_file = false;
    if let Some(Runnable::Program(mapper)) = &mut job.mapper {
        mapper.args.push(SHARES.into());
    }
    Ok(Some(lines.len()))
}

/// Hadoop numbers its mappers by size, ties as given. Its first split is a byte short of its line.
fn in_equal_splits(lines: &[String]) -> String {
    let width = lines.iter().map(String::len).max().unwrap_or(0);
    lines.iter().fold(" ".to_owned(), |mut text, line| {
        writeln!(text, "{line:width$}").expect("a string takes all text");
        text
    })
}

/// What a mapper reads in place of its `input` when it is given [`SHARES`]. If it reads `rows`,
/// these are its own options and columns.
pub fn read_shares(
    input: &tabmill::Input<'_>,
    job: &tabmill::JobContext,
    rows: Option<(RowOptions, Columns)>,
    open_columns: OpenColumns,
    memory: Option<usize>,
) -> tabmill::Input<'static> {
    let mut finder = Finder::new(Decoding::new(memory.unwrap_or(MEMORY), 1, Some(open_columns)));
    finder.settings.extend(job.setting("fs.defaultFS").map(|uri| ("fs.defaultFS".into(), uri)));
    // As Hadoop's own tasks do, it reads as the job's user. With Kerberos, its token says who that is.
    if job.setting("hadoop.security.authentication").is_none_or(|kind| kind == "simple") {
        finder.user = job.setting("mapreduce.job.user.name");
    }
    let records =
        rows.map_or(RecordKind::Lines, |(rows, wanted)| RecordKind::Rows(rows.into(), wanted));
    let encoding = input.encoding();
    let sources = io::stdin().lines().map(move |line| {
        let source = line.cannot("read", "stdin").and_then(|line| {
            let (file, range) = find_share(&finder, &line)?;
            open_share(&file, range, &records, encoding)
        });
        source.map_err(tabmill::Error::fatal)
    });
    tabmill::Input::new(sources).encoded(encoding)
}

fn find_share(finder: &Finder, line: &str) -> Result<(InputFile, Range<u64>)> {
    let parse = || {
        let mut words = line.split_whitespace();
        let mut number = || words.next()?.parse::<u64>().ok();
        let (range, size) = (number()?..number()?, number()?);
        Some((range, size, form_urlencoded::parse(words.next()?.as_bytes()).next()?.0))
    };
    let (range, size, uri) = parse().ok_or_else(|| Error::Failed(format!("no share: {line:?}")))?;
    let file = finder.file(&uri)?;
    if file.size() != Some(size) {
        return Err(Error::Failed(format!("{uri} changed while the job ran; run the job again")));
    }
    Ok((file, range))
}

fn open_share(
    file: &InputFile,
    range: Range<u64>,
    records: &RecordKind,
    encoding: Option<Encoding>,
) -> Result<Source<'static>> {
    if Some(range.end - range.start) == file.size() {
        return file.source(encoding);
    }
    if file.signature().cannot("read", &file.name)? == Some(Binary::Parquet) {
        return Ok(file.row_groups(range)?.into_source(&file.name));
    }
    if let RecordKind::Rows(rows, wanted) = records {
        let schema = rows.settle(wanted, file.source(encoding)?, None)?;
        if (1..=schema.data_offset()).contains(&range.start) {
            return Err(Error::Failed(format!(
                "{} is cut above its first row; raise -D {}",
                file.name,
                property::MIN_SPLIT
            )));
        }
    }
    let values = file.sequence(range.clone(), |stored| stored);
    let lines = values.and_then(|(header, records)| ValueLines::new(&header, records));
    Ok(Source::new(&*file.name, lines.cannot("read", &file.name)?).in_split_at(range.start))
}
