//! A task's side: runs it on its share and into its part file, and tells Hadoop's counters of both.

use std::cell::Cell;
use std::io::{self, BufWriter, Read, Write};

use tabmill::engine::streaming::{counter, property, uri};
use tabmill::engine::{self, add_to_hadoops_counter, exchange};
use tabmill::rows::{Columns, RowOptions};
use tabmill::{Input, JobContext, Output, Task, split};

use super::reading::ShareReader;
use super::shares::{self, Stretch};
use super::{HADOOPS_SPLITS, READS_SHARES, Setback, WRITES_PARTS};
use crate::error::IoContext;
use crate::hadoop::sites::DEFAULT_FILE_SYSTEM;
use crate::local::input::{Decoding, Finder, InputFile};
use crate::task::RecordKind;
use crate::{Error, OpenColumns, Result};

/// What a mapper's decoders may take unless the job says otherwise.
const DECODING_MEMORY: usize = 512 << 20;
/// Each write to HDFS passes between threads.
const PART_BUFFER: usize = 1 << 20;

/// The job's settings that overrule the node's own for HDFS. The environment spells names in a way
/// that cannot be undone, so they must be known.
const HDFS_SETTINGS: [&str; 8] = [
    DEFAULT_FILE_SYSTEM,
    "dfs.blocksize",
    "dfs.client.use.datanode.hostname",
    "dfs.data.transfer.protection",
    "dfs.replication",
    "fs.permissions.umask-mode",
    "hadoop.rpc.protection",
    AUTHENTICATION,
];
const AUTHENTICATION: &str = "hadoop.security.authentication";

/// How a task on one of Hadoop's nodes keeps the promise of [`Job::open_columns`](crate::Job).
pub struct OnNode {
    /// The mapper's own options and columns, if it reads rows.
    pub rows: Option<(RowOptions, Columns)>,
    /// Opens Parquet.
    pub open_columns: OpenColumns,
    /// What its decoders may take.
    pub memory: Option<usize>,
}

impl OnNode {
    /// Runs `task` on `input` and into `out`, or on the files that the job has in their place.
    pub fn run(
        self,
        task: impl Task,
        input: Input<'_>,
        out: &mut Output<'_>,
    ) -> tabmill::Result<()> {
        let job = out.job();
        let is_mapper = job.on_map_side();
        let is_last = !is_mapper || job.reducers()? == 0;
        let writes_part = is_last && job.setting(WRITES_PARTS).is_some();
        let reads_share = job.setting(READS_SHARES).filter(|_| is_mapper);
        let node = NodeFiles::new(job, &self);
        let run = |input: Input<'_>, out: &mut Output<'_>| match writes_part {
            true => node.write_part(out.job(), |part| {
                // Hadoop drops what the reducer of an empty partition says.
                match is_mapper || exchange::has_records(&input) {
                    true => engine::run_into(task, input, part),
                    false => engine::run_into(task, input, &mut io::sink()),
                }
            }),
            false => task.run(input, out),
        };
        let ended = match reads_share {
            Some(kind) => {
                let reader = ShareReader {
                    records: self.rows.map_or(RecordKind::Lines, |(rows, wanted)| {
                        RecordKind::Rows(rows.into(), wanted)
                    }),
                    encoding: input.encoding(),
                    keeps_cuts: kind == HADOOPS_SPLITS,
                    rows: Default::default(),
                    doubtful_cut: Cell::default(),
                };
                node.read_share(&reader, |input| run(input, out))
            }
            None => run(input, out),
        };
        ended.map_err(|error| match node.setback.get() {
            Some(setback) => engine::with_exit_code(error, setback as u8),
            None => error,
        })
    }
}

struct NodeFiles {
    finder: Finder,
    /// The folder that a relative path in HDFS starts from, as a URI.
    working_folder: String,
    setback: Cell<Option<Setback>>,
}

impl NodeFiles {
    fn new(job: &JobContext, options: &OnNode) -> Self {
        let memory = options.memory.unwrap_or(DECODING_MEMORY);
        let mut finder = Finder::new(Decoding::new(memory, 1, Some(options.open_columns)));
        let setting = |name: &str| Some((name.to_owned(), job.setting(name)?));
        finder.settings.extend(HDFS_SETTINGS.into_iter().filter_map(setting));
        // As Hadoop's own tasks do, it acts as the job's user. With Kerberos, its token says who.
        if job.setting(AUTHENTICATION).is_none_or(|kind| kind == "simple") {
            finder.user = job.setting("mapreduce.job.user.name");
        }
        let working_folder = job.setting(property::WORKING_FOLDER).unwrap_or_default();
        Self { finder, working_folder, setback: Cell::default() }
    }

    /// Has `map` read the share that stdin names.
    fn read_share(
        &self,
        reader: &ShareReader,
        map: impl FnOnce(Input<'_>) -> tabmill::Result<()>,
    ) -> tabmill::Result<()> {
        let mut line = String::new();
        io::stdin().read_to_string(&mut line)?;
        let no_share = || tabmill::Error::fatal("the input is not a list of shares");
        let share = shares::parse(&line).ok_or_else(no_share)?;
        let open = |(number, stretch): (usize, &Stretch)| {
            let file = self.within_reach(self.find(stretch))?;
            if number == 0 {
                self.within_reach(file.signature().cannot("read", &file.name))?;
            }
            reader.open(file, stretch.range.clone())
        };
        let sources = share.iter().enumerate().filter_map(|stretch| open(stretch).transpose());
        let sources = sources.map(|source| source.map_err(tabmill::Error::fatal));
        map(Input::new(sources).encoded(reader.encoding)).inspect_err(|error| {
            let is_cut = share.iter().any(|Stretch { range, size, .. }| range.end < *size);
            if is_cut && error.ends_inside_record() || reader.may_have_cut_record() {
                self.setback.set(Some(Setback::CutRecord));
            }
        })?;
        // Hadoop has counted the line of the list instead.
        let bytes: u64 = share.iter().map(|Stretch { range, .. }| range.end - range.start).sum();
        add_to_hadoops_counter(counter::BYTES_READ, bytes as i64 - line.len() as i64);
        add_to_hadoops_counter(counter::MAP_INPUT_RECORDS, reader.rows.get() as i64 - 1);
        Ok(())
    }

    /// A file, under the name that Hadoop would give it.
    fn find(&self, Stretch { uri, size, .. }: &Stretch) -> Result<InputFile> {
        let origin = match uri::split(uri).0 {
            "" | "hdfs:" | "hdfs://" => uri::split(&self.working_folder).0,
            origin => origin,
        };
        let path = uri.strip_prefix("hdfs:").filter(|path| !path.starts_with('/')).unwrap_or(uri);
        let mut file = self.finder.file(uri)?;
        file.name = format!("{origin}/{}", uri::steps(path, &self.working_folder).join("/"));
        if file.size() != Some(*size) {
            return Err(Error::Failed(format!(
                "{uri} changed while the job ran; run the job again"
            )));
        }
        Ok(file)
    }

    /// Has `write` fill the task's part file, in the folder that Hadoop commits if it succeeds.
    fn write_part(
        &self,
        job: &JobContext,
        write: impl FnOnce(&mut dyn Write) -> tabmill::Result<()>,
    ) -> tabmill::Result<()> {
        let number: usize = job.parsed_setting(property::PARTITION)?.unwrap_or(0);
        let folder = job.setting(property::TASK_OUTPUT).unwrap_or_default();
        let name = format!("{folder}/part-{number:05}");
        let create = || {
            let is_compressed = job.setting(property::COMPRESS).is_some_and(|it| it == "true");
            if folder.is_empty() || is_compressed {
                return Err(Error::Failed("this cluster must write the part files itself".into()));
            }
            let (volume, path) = self.finder.locate(&name)?;
            let file = volume.create(path.as_ref()).cannot("make", &name)?;
            #[cfg(unix)]
            follow_hadoops_umask(job, &name).cannot("set the permissions of", &name)?;
            Ok(file)
        };
        let file = self.within_reach(create()).map_err(tabmill::Error::fatal)?;
        let mut part =
            CountedPart { file: BufWriter::with_capacity(PART_BUFFER, file), lines: 0, bytes: 0 };
        write(&mut part)?;
        let closed = part.file.into_inner().map_err(Into::into).and_then(|file| file.close());
        closed.cannot("write", &name).map_err(tabmill::Error::fatal)?;

        let lines = match job.on_map_side() {
            true => counter::MAP_OUTPUT_RECORDS,
            false => counter::REDUCE_OUTPUT_RECORDS,
        };
        add_to_hadoops_counter(lines, part.lines as i64);
        add_to_hadoops_counter(counter::BYTES_WRITTEN, part.bytes as i64);
        Ok(())
    }

    /// Notes a failure to get at a file, which Hadoop may manage.
    fn within_reach<T>(&self, reached: Result<T>) -> Result<T> {
        reached.inspect_err(|_| self.setback.set(Some(Setback::OutOfReach)))
    }
}

/// A part file on a disk has been made under this process's umask. Hadoop's own shows in the output
/// folder, which Hadoop has made.
#[cfg(unix)]
fn follow_hadoops_umask(job: &JobContext, part: &str) -> io::Result<()> {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    use crate::hadoop::fs::local_path;

    const READ_AND_WRITE: u32 = 0o666;
    let output = job.setting(property::OUTPUT_FOLDER).unwrap_or_default();
    let (Some(part), Some(output)) = (local_path(part), local_path(&output)) else { return Ok(()) };
    let mode = output.metadata()?.permissions().mode() & READ_AND_WRITE;
    fs::set_permissions(part, Permissions::from_mode(mode))
}

struct CountedPart<W> {
    file: W,
    lines: u64,
    bytes: usize,
}

impl<W: Write> Write for CountedPart<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write_all(bytes)?;
        self.lines += split::count_lines(bytes);
        self.bytes += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
