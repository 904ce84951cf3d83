//! Hadoop's own counters.

/// One of them.
#[derive(Clone, Copy, Debug)]
pub struct HadoopCounter {
    /// Its group and its name, as Hadoop shows them.
    pub shown: (&'static str, &'static str),
    /// The same, as a task that adds to it must spell them.
    pub spelt: (&'static str, &'static str),
}

const fn of_tasks(shown: &'static str, spelt: &'static str) -> HadoopCounter {
    let group = "org.apache.hadoop.mapreduce.TaskCounter";
    HadoopCounter { shown: ("Map-Reduce Framework", shown), spelt: (group, spelt) }
}

/// The lines or rows that mappers have read.
pub const MAP_INPUT_RECORDS: HadoopCounter = of_tasks("Map input records", "MAP_INPUT_RECORDS");
/// The records that they have written.
pub const MAP_OUTPUT_RECORDS: HadoopCounter = of_tasks("Map output records", "MAP_OUTPUT_RECORDS");
/// The records that reducers have read.
pub const REDUCE_INPUT_RECORDS: HadoopCounter =
    of_tasks("Reduce input records", "REDUCE_INPUT_RECORDS");
/// The lines that they have written.
pub const REDUCE_OUTPUT_RECORDS: HadoopCounter =
    of_tasks("Reduce output records", "REDUCE_OUTPUT_RECORDS");
/// The records that were sorted on disk.
pub const SPILLED_RECORDS: HadoopCounter = of_tasks("Spilled Records", "SPILLED_RECORDS");

/// The stored bytes of the input.
pub const BYTES_READ: HadoopCounter = HadoopCounter {
    shown: ("File Input Format Counters", "Bytes Read"),
    spelt: ("org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter", "BYTES_READ"),
};
/// The stored bytes of the part files.
pub const BYTES_WRITTEN: HadoopCounter = HadoopCounter {
    shown: ("File Output Format Counters", "Bytes Written"),
    spelt: ("org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter", "BYTES_WRITTEN"),
};
