//! A job's `-D` properties: their old names, their `${…}`, and which ones can be honoured here.

use std::collections::BTreeMap;
use std::str::FromStr;

pub use tabmill::engine::streaming::property::*;

use crate::{Error, Result};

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
    MAP.input.framing,
    MAP.input.separator,
    MAP.output.framing,
    MAP.output.separator,
    REDUCE.input.framing,
    REDUCE.input.separator,
    REDUCE.output.framing,
    REDUCE.output.separator,
    MAP.key_fields,
    REDUCE.key_fields,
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

/// Properties under their present names.
#[derive(Clone, Debug, Default)]
pub struct Properties(BTreeMap<String, String>);

impl Properties {
    /// Takes a job's settings, unless one of them cannot be honoured.
    pub fn new(settings: &BTreeMap<String, String>) -> Result<Self> {
        let mut raw = Self::default();
        // Hadoop drops an empty value, so that the default applies.
        for (given, value) in settings.iter().filter(|(_, value)| !value.is_empty()) {
            let name = present_name(given);
            if listed(RESERVED, name) && !listed(HONOURED, name) && !listed(HARMLESS, name) {
                let refusal = unsupported(format!("-D {given}"));
                return Err(Error::Usage(format!(
                    "{refusal}, or leave it out if it only tunes a cluster"
                )));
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
        // As in Hadoop's `Configuration`.
        const MOST_SUBSTITUTIONS: usize = 20;
        let steps = std::iter::successors(Some(value.to_owned()), |value| replace_first(value));
        steps.take(MOST_SUBSTITUTIONS).last().unwrap_or_default()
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
    Error::Usage(format!("the local engine does not support {what}; use --engine hadoop"))
}
