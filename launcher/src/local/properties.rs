//! A job's `-D` properties: their old names, their `${…}`, and which ones can be honoured here.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::{Error, Result};

pub const FRAMEWORK: &str = "mapreduce.framework.name";
pub const REDUCES: &str = "mapreduce.job.reduces";
pub const MAPS: &str = "mapreduce.job.maps";
pub const BLOCK_SIZE: &str = "fs.local.block.size";
pub const MIN_SPLIT: &str = "mapreduce.input.fileinputformat.split.minsize";
pub const RECURSIVE: &str = "mapreduce.input.fileinputformat.input.dir.recursive";
pub const SKIP_FOLDERS: &str =
    "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs";
pub const LINES_PER_MAP: &str = "mapreduce.input.lineinputformat.linespermap";
pub const INPUT_SEPARATOR: &str = "mapreduce.input.keyvaluelinerecordreader.key.value.separator";
pub const IGNORE_KEY: &str = "stream.map.input.ignoreKey";
pub const KEY_FIELD_SEPARATOR: &str = "mapreduce.map.output.key.field.separator";
pub const PARTITIONER_OPTIONS: &str = "mapreduce.partition.keypartitioner.options";
pub const PARTITION_FIELDS: &str = "num.key.fields.for.partition";
pub const COMPARATOR: &str = "mapreduce.job.output.key.comparator.class";
pub const COMPARATOR_OPTIONS: &str = "mapreduce.partition.keycomparator.options";
pub const OUTPUT_SEPARATOR: &str = "mapreduce.output.textoutputformat.separator";
pub const COMPRESS: &str = "mapreduce.output.fileoutputformat.compress";
pub const CODEC: &str = "mapreduce.output.fileoutputformat.compress.codec";
pub const EXIT_IS_FAILURE: &str = "stream.non.zero.exit.is.failure";
pub const REPORTER_PREFIX: &str = "stream.stderr.reporter.prefix";
pub const TRUNCATE_LIMIT: &str = "stream.jobconf.truncate.limit";

/// What the engine acts on. In all these lists, `*` stands for any text.
const HONOURED: &[&str] = &[
    REDUCES,
    MAPS,
    BLOCK_SIZE,
    MIN_SPLIT,
    RECURSIVE,
    SKIP_FOLDERS,
    LINES_PER_MAP,
    INPUT_SEPARATOR,
    IGNORE_KEY,
    KEY_FIELD_SEPARATOR,
    PARTITIONER_OPTIONS,
    PARTITION_FIELDS,
    COMPARATOR,
    COMPARATOR_OPTIONS,
    OUTPUT_SEPARATOR,
    COMPRESS,
    CODEC,
    EXIT_IS_FAILURE,
    REPORTER_PREFIX,
    TRUNCATE_LIMIT,
    "stream.map.input",
    "stream.map.output",
    "stream.reduce.input",
    "stream.reduce.output",
    "stream.map.input.field.separator",
    "stream.map.output.field.separator",
    "stream.reduce.input.field.separator",
    "stream.reduce.output.field.separator",
    "stream.num.map.output.key.fields",
    "stream.num.reduce.output.key.fields",
];

/// What only tunes a cluster or labels a job, and cannot change a result.
const HARMLESS: &[&str] = &[
    FRAMEWORK,
    "*.job.name",
    "*.job.priority",
    "*.job.tags",
    "*.job.queuename",
    "*.job.queue.name",
    "*.memory.mb",
    "*.cpu.vcores",
    "*.java.opts",
    "*.log.level",
    "*.tasks.maximum",
    "*.speculative",
    "*.speculative.execution",
    "*.maxattempts",
    "*.max.attempts",
    "*.task.timeout",
    "*.slowstart.completed.maps",
    "mapreduce.job.running.*",
    "mapreduce.job.ubertask.*",
    "*.split.maxsize",
    "mapred.max.split.size",
    "mapreduce.job.counters.*",
    "mapreduce.task.io.sort.*",
    "mapreduce.map.sort.*",
    "io.sort.*",
    "io.file.buffer.size",
    "mapreduce.reduce.shuffle.*",
    "mapreduce.client.*",
    "mapreduce.fileoutputcommitter.algorithm.version",
    "mapreduce.map.output.compress*",
    "mapred.compress.map.output",
    "mapred.map.output.compression.codec",
    "*.fileoutputformat.compress.type",
    "mapred.output.compression.type",
];

/// Hadoop's own names. Any other name is the user's, and only goes to the tasks.
const RESERVED: &[&str] =
    &["mapreduce.*", "mapred.*", "stream.*", "textinputformat.*", "aggregate.*", "io.*", "fs.*"];

/// Names from Hadoop 1 that still work, each with its present name.
const RENAMED: &[(&str, &str)] = &[
    ("mapred.reduce.tasks", REDUCES),
    ("mapred.map.tasks", MAPS),
    ("mapred.min.split.size", MIN_SPLIT),
    ("mapred.input.dir.recursive", RECURSIVE),
    ("mapred.line.input.format.linespermap", LINES_PER_MAP),
    ("key.value.separator.in.input.line", INPUT_SEPARATOR),
    ("map.output.key.field.separator", KEY_FIELD_SEPARATOR),
    ("mapred.text.key.partitioner.options", PARTITIONER_OPTIONS),
    ("mapred.output.key.comparator.class", COMPARATOR),
    ("mapred.text.key.comparator.options", COMPARATOR_OPTIONS),
    ("mapred.textoutputformat.separator", OUTPUT_SEPARATOR),
    ("mapred.output.compress", COMPRESS),
    ("mapred.output.compression.codec", CODEC),
    ("map.input.file", "mapreduce.map.input.file"),
    ("map.input.start", "mapreduce.map.input.start"),
    ("map.input.length", "mapreduce.map.input.length"),
    ("mapred.job.id", "mapreduce.job.id"),
    ("mapred.tip.id", "mapreduce.task.id"),
    ("mapred.task.id", "mapreduce.task.attempt.id"),
    ("mapred.task.is.map", "mapreduce.task.ismap"),
    ("mapred.task.partition", "mapreduce.task.partition"),
    ("mapred.work.output.dir", "mapreduce.task.output.dir"),
];

/// Properties under their present names.
#[derive(Clone, Debug, Default)]
pub struct Properties(BTreeMap<String, String>);

impl Properties {
    /// Takes a job's settings, unless one of them cannot be honoured.
    pub fn new(settings: &BTreeMap<String, String>) -> Result<Self> {
        let mut raw = Self::default();
        // Hadoop drops an empty value, so that the default applies.
        for (given, value) in settings.iter().filter(|(_, value)| !value.is_empty()) {
            let renamed = RENAMED.iter().find(|(old, _)| old == given);
            let name = renamed.map_or(given.as_str(), |(_, new)| new);
            if listed(RESERVED, name) && !listed(HONOURED, name) && !listed(HARMLESS, name) {
                return Err(unsupported(format!("-D {given}")));
            }
            raw.set(name, value);
        }
        let expanded = raw.0.iter().map(|(name, value)| (name.clone(), raw.expand(value)));
        Ok(Self(expanded.collect()))
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.insert(name.to_owned(), value.to_string());
    }

    pub fn set_default(&mut self, name: &str, value: &str) {
        self.0.entry(name.to_owned()).or_insert_with(|| value.to_owned());
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn separator(&self, name: &str) -> &str {
        self.get(name).unwrap_or("\t")
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.parse(name, "a whole number in range")
    }

    pub fn switch(&self, name: &str) -> Result<Option<bool>> {
        self.parse(name, "true or false")
    }

    fn parse<T: FromStr>(&self, name: &str, wanted: &str) -> Result<Option<T>> {
        let parse = |value: &str| {
            let parsed = value.trim().to_ascii_lowercase().parse();
            parsed.map_err(|_| Error::Usage(format!("-D {name} needs {wanted}, not {value:?}")))
        };
        self.get(name).map(parse).transpose()
    }

    /// Every name and value, with the old names too.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let old = RENAMED.iter().filter_map(|&(old, new)| Some((old, self.get(new)?)));
        self.0.iter().map(|(name, value)| (&**name, &**value)).chain(old)
    }

    /// Replaces `${property}` and `${env.NAME}`. Like Hadoop, it stops at an unknown name.
    pub fn expand(&self, value: &str) -> String {
        let replace_first = |value: &str| {
            let (before, rest) = value.split_once("${")?;
            let (name, after) = rest.split_once('}')?;
            let found = match name.strip_prefix("env.") {
                Some(variable) => std::env::var(variable).ok()?,
                None => self.get(name)?.to_owned(),
            };
            Some([before, &found, after].concat())
        };
        let steps = std::iter::successors(Some(value.to_owned()), |value| replace_first(value));
        steps.take(20).last().unwrap_or_default()
    }
}

fn listed(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == *pattern,
    })
}

/// Refuses something by name.
pub fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::Usage(format!(
        "the local engine does not support {what}; leave it out, or use --engine hadoop"
    ))
}
