//! The names of Hadoop's properties.

/// `local` or `yarn`.
pub const FRAMEWORK: &str = "mapreduce.framework.name";
/// The number of reducers.
pub const REDUCES: &str = "mapreduce.job.reduces";
/// A hint at the number of splits.
pub const MAPS: &str = "mapreduce.job.maps";
/// The largest split of a local file.
pub const BLOCK_SIZE: &str = "fs.local.block.size";
/// The smallest split.
pub const MIN_SPLIT: &str = "mapreduce.input.fileinputformat.split.minsize";
/// The largest split, for input formats that heed it.
pub const MAX_SPLIT: &str = "mapreduce.input.fileinputformat.split.maxsize";
/// The milliseconds for which a task may be silent.
pub const TIMEOUT: &str = "mapreduce.task.timeout";
/// Whether a task's exit code counts.
pub const EXIT_IS_FAILURE: &str = "stream.non.zero.exit.is.failure";
/// What starts a counter or a status on a task's stderr.
pub const REPORTER_PREFIX: &str = "stream.stderr.reporter.prefix";
/// How much of each property reaches a task's environment.
pub const TRUNCATE_LIMIT: &str = "stream.jobconf.truncate.limit";

/// The class that `-inputformat` names.
pub const INPUT_FORMAT: &str = "mapred.input.format.class";
/// Whether folders inside input folders are read.
pub const RECURSIVE: &str = "mapreduce.input.fileinputformat.input.dir.recursive";
/// Whether they are otherwise skipped, rather than refused.
pub const SKIP_FOLDERS: &str =
    "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs";
/// The lines in a split of NLineInputFormat.
pub const LINES_PER_MAP: &str = "mapreduce.input.lineinputformat.linespermap";
/// What ends a key for KeyValueTextInputFormat.
pub const INPUT_SEPARATOR: &str = "mapreduce.input.keyvaluelinerecordreader.key.value.separator";
/// Whether mappers get lines without the input format's keys.
pub const IGNORE_KEY: &str = "stream.map.input.ignoreKey";

/// The class that `-partitioner` names.
pub const PARTITIONER: &str = "mapred.partitioner.class";
/// The `-k` options of KeyFieldBasedPartitioner.
pub const PARTITIONER_OPTIONS: &str = "mapreduce.partition.keypartitioner.options";
/// Short for the options `-k1,N`.
pub const PARTITION_FIELDS: &str = "num.key.fields.for.partition";
/// The class that orders keys.
pub const COMPARATOR: &str = "mapreduce.job.output.key.comparator.class";
/// The `-k` options of KeyFieldBasedComparator.
pub const COMPARATOR_OPTIONS: &str = "mapreduce.partition.keycomparator.options";
/// The class that says which keys make one group.
pub const GROUPING_COMPARATOR: &str = "mapreduce.job.output.group.comparator.class";
/// What stands between the fields that `-k` options count.
pub const KEY_FIELD_SEPARATOR: &str = "mapreduce.map.output.key.field.separator";
/// Not Hadoop's: says that the shuffle sorts whole lines for `--sort-by`, and keeps groups together.
pub const SORTS_LINES: &str = "tabmill.sorts.lines";

/// Not Hadoop's: `true` has tasks that are built on tabmill exchange packed blocks.
pub const PACKED: &str = "tabmill.packed";
/// Not Hadoop's: says that the reducer also reads partials as machine words.
pub const PACKS_PARTIALS: &str = "tabmill.packed.partials";
/// The properties under which the shuffle is not the one that packed blocks rely on.
pub const AGAINST_PACKING: [&str; 7] = [
    COMBINER_CLASS,
    COMPARATOR,
    GROUPING_COMPARATOR,
    PARTITIONER,
    SORTS_LINES,
    MAP.output.separator,
    REDUCE.input.separator,
];

/// The class that `-outputformat` names.
pub const OUTPUT_FORMAT: &str = "mapred.output.format.class";
/// What stands between key and value in part files.
pub const OUTPUT_SEPARATOR: &str = "mapreduce.output.textoutputformat.separator";
/// Whether part files are compressed.
pub const COMPRESS: &str = "mapreduce.output.fileoutputformat.compress";
/// The class that compresses them.
pub const CODEC: &str = "mapreduce.output.fileoutputformat.compress.codec";

/// The job's id.
pub const JOB_ID: &str = "mapreduce.job.id";
/// The task's id.
pub const TASK_ID: &str = "mapreduce.task.id";
/// The id of this try at the task.
pub const ATTEMPT_ID: &str = "mapreduce.task.attempt.id";
/// Whether the task runs on the map side.
pub const IS_MAP: &str = "mapreduce.task.ismap";
/// The task's number among the mappers or the reducers.
pub const PARTITION: &str = "mapreduce.task.partition";
/// The folder that relative paths start from.
pub const WORKING_FOLDER: &str = "mapreduce.job.working.dir";
/// The URI of the file that a mapper reads.
pub const INPUT_FILE: &str = "mapreduce.map.input.file";
/// The offset of its split.
pub const INPUT_START: &str = "mapreduce.map.input.start";
/// The bytes in its split.
pub const INPUT_LENGTH: &str = "mapreduce.map.input.length";
/// The job's output folder.
pub const OUTPUT_FOLDER: &str = "mapreduce.output.fileoutputformat.outputdir";
/// The folder whose files join the output if the task succeeds.
pub const TASK_OUTPUT: &str = "mapreduce.task.output.dir";
/// The mapper's command, URL-encoded.
pub const MAPPER: &str = "stream.map.streamprocessor";
/// The combiner's command, URL-encoded.
pub const COMBINER: &str = "stream.combine.streamprocessor";
/// The class of any combiner, even of a command.
pub const COMBINER_CLASS: &str = "mapred.combiner.class";
/// The reducer's command, URL-encoded.
pub const REDUCER: &str = "stream.reduce.streamprocessor";

/// The properties that frame what one side's programs read and write.
#[derive(Debug)]
pub struct Side {
    /// Their stdin.
    pub input: PipeProperties,
    /// Their stdout.
    pub output: PipeProperties,
    /// How many fields of their output make the key.
    pub key_fields: &'static str,
}

/// The properties of one pipe between Hadoop and a program.
#[derive(Debug)]
pub struct PipeProperties {
    /// `text`, `keyonlytext`, `rawbytes` or `typedbytes`.
    pub framing: &'static str,
    /// What stands between fields.
    pub separator: &'static str,
}

/// The [framing](PipeProperties::framing) under which a line is all key, and so stays as it is.
pub const WHOLE_LINES: &str = "keyonlytext";

/// The mappers' side.
pub const MAP: Side = Side {
    input: PipeProperties {
        framing: "stream.map.input",
        separator: "stream.map.input.field.separator",
    },
    output: PipeProperties {
        framing: "stream.map.output",
        separator: "stream.map.output.field.separator",
    },
    key_fields: "stream.num.map.output.key.fields",
};

/// The reducers' side, whose properties also frame a combiner.
pub const REDUCE: Side = Side {
    input: PipeProperties {
        framing: "stream.reduce.input",
        separator: "stream.reduce.input.field.separator",
    },
    output: PipeProperties {
        framing: "stream.reduce.output",
        separator: "stream.reduce.output.field.separator",
    },
    key_fields: "stream.num.reduce.output.key.fields",
};

/// Names from Hadoop 1 that still work, each with its present name.
pub const RENAMED: &[(&str, &str)] = &[
    ("mapred.reduce.tasks", REDUCES),
    ("mapred.map.tasks", MAPS),
    ("mapred.min.split.size", MIN_SPLIT),
    ("mapred.input.dir.recursive", RECURSIVE),
    ("mapred.line.input.format.linespermap", LINES_PER_MAP),
    ("key.value.separator.in.input.line", INPUT_SEPARATOR),
    ("map.output.key.field.separator", KEY_FIELD_SEPARATOR),
    ("mapred.text.key.partitioner.options", PARTITIONER_OPTIONS),
    ("mapred.output.key.comparator.class", COMPARATOR),
    ("mapred.output.value.groupfn.class", GROUPING_COMPARATOR),
    ("mapred.text.key.comparator.options", COMPARATOR_OPTIONS),
    ("mapred.textoutputformat.separator", OUTPUT_SEPARATOR),
    ("mapred.output.compress", COMPRESS),
    ("mapred.output.compression.codec", CODEC),
    ("map.input.file", INPUT_FILE),
    ("map.input.start", INPUT_START),
    ("map.input.length", INPUT_LENGTH),
    ("mapred.job.id", JOB_ID),
    ("mapred.tip.id", TASK_ID),
    ("mapred.task.id", ATTEMPT_ID),
    ("mapred.task.is.map", IS_MAP),
    ("mapred.task.partition", PARTITION),
    ("mapred.work.output.dir", TASK_OUTPUT),
];

/// The name by which Hadoop knows a property today.
pub fn present_name(name: &str) -> &str {
    RENAMED.iter().find(|(old, _)| *old == name).map_or(name, |(_, present)| present)
}
