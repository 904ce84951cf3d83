//! One run of a job under one schedule, with Hadoop's shuffle in memory.

use std::ffi::OsString;

use bstr::{BStr, ByteSlice};

use super::schedule::{Combining, Schedule};
use super::{Failure, Restartable, TestJob, TestOutcome};
use crate::input::Source;
use crate::job::Report;
use crate::split;
use crate::streaming::{KeyCut, Settings, property};

/// An input file.
pub(super) struct TestFile {
    name: String,
    bytes: Vec<u8>,
}

impl TestFile {
    pub fn new(name: impl Into<String>, lines: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        let mut bytes = Vec::new();
        for line in lines {
            bytes.extend(line.as_ref());
            bytes.push(b'\n');
        }
        Self { name: name.into(), bytes }
    }

    /// The offset and the bytes of each of up to `count` splits. An empty file has one.
    fn splits(&self, count: usize) -> Vec<(usize, &[u8])> {
        let lines: Vec<_> = self.bytes.lines_with_terminator().map(<[u8]>::len).collect();
        if lines.is_empty() {
            return vec![(0, &[])];
        }
        let mut end = 0;
        let splits = lines.chunks(lines.len().div_ceil(count)).map(|lengths| {
            let start = end;
            end += lengths.iter().sum::<usize>();
            (start, &self.bytes[start..end])
        });
        splits.collect()
    }
}

#[derive(Clone)]
struct TestRecord {
    key: Vec<u8>,
    value: Vec<u8>,
}

pub(super) struct Trial<'j> {
    job: &'j TestJob<'j>,
    schedule: Schedule,
    /// The job's own, and those that its reducer's declaration stands for.
    settings: Vec<(&'j str, String)>,
    args: Vec<OsString>,
    map_cut: KeyCut,
    /// Hadoop cuts a combiner's output by the reducer's settings.
    combine_cut: KeyCut,
    reducer_separator: String,
    outcome: TestOutcome,
}

impl<'j> Trial<'j> {
    pub fn new(job: &'j TestJob<'j>, schedule: Schedule) -> Result<Self, Failure> {
        let mut given = Vec::new();
        if let Some(fields) = job.declaration.group_by {
            given.push((property::MAP.key_fields, fields.to_string()));
            given.extend(
                job.combiner.as_ref().map(|_| (property::REDUCE.key_fields, fields.to_string())),
            );
        }
        given.extend(job.settings.iter().map(|(name, value)| (&**name, value.clone())));
        let settings: Settings = given.iter().cloned().collect();
        if job.combiner.is_some() && job.reducer.is_none() {
            return Err(Failure::new("a map-only job never runs its combiner; add a reducer"));
        }
        if settings.get(property::COMPARATOR).is_some() {
            return Err(Failure::new(
                "a TestJob sorts keys only by bytes; declare `sort_by` on the reducer, or test the comparator with `tabmill run`",
            ));
        }
        let output_cut = |side| KeyCut::of_output(side, &settings).map_err(Failure::new);
        Ok(Self {
            job,
            schedule,
            settings: given,
            args: job.declaration.read(&job.args).map_err(Failure::new)?.joined,
            map_cut: output_cut(&property::MAP)?,
            combine_cut: output_cut(&property::REDUCE)?,
            reducer_separator: settings.separator(property::REDUCE.input.separator),
            outcome: TestOutcome::default(),
        })
    }

    pub fn run(mut self, files: &[TestFile]) -> Result<TestOutcome, Failure> {
        let mapped = self.map(files)?;
        let bytes = match &self.job.reducer {
            Some(reducer) => {
                let mut records = Vec::new();
                for output in mapped {
                    records.extend(self.combine(cut(&output, &self.map_cut))?);
                }
                self.reduce(reducer, records)?
            }
            None => mapped.concat(),
        };
        let lines = split::lines(&bytes).map(|line| line.to_string()).collect();
        Ok(TestOutcome { lines, bytes, ..self.outcome })
    }

    /// The output of each mapper.
    fn map(&mut self, files: &[TestFile]) -> Result<Vec<Vec<u8>>, Failure> {
        let mut splits = Vec::new();
        for file in files {
            splits.extend(file.splits(self.schedule.splits).into_iter().map(|split| (file, split)));
        }
        if self.schedule.empty_split {
            splits.extend(files.last().map(|file| (file, (file.bytes.len(), &[][..]))));
        }
        let mut outputs = Vec::new();
        for (number, (file, (start, bytes))) in splits.into_iter().enumerate() {
            let settings = [
                (property::IS_MAP, "true"),
                (property::PARTITION, &number.to_string()),
                (property::INPUT_FILE, &file.name),
                (property::INPUT_START, &start.to_string()),
                (property::INPUT_LENGTH, &bytes.len().to_string()),
            ];
            let source = Source::new(&file.name, bytes).starting_at(start as u64);
            let (output, report) = self.start("mapper", &self.job.mapper, &settings, source)?;
            self.note(report);
            outputs.push(output);
        }
        Ok(outputs)
    }

    fn combine(&mut self, records: Vec<TestRecord>) -> Result<Vec<TestRecord>, Failure> {
        match self.schedule.combining {
            Combining::Passes(passes) => {
                (0..passes).try_fold(records, |records, _| self.combine_once(records))
            }
            Combining::Spills(count) => {
                let mut spills = records.chunks(records.len().div_ceil(count).max(1));
                let last = spills.next_back().unwrap_or_default();
                let mut combined = Vec::new();
                for spill in spills {
                    combined.extend(self.combine_once(spill.to_vec())?);
                }
                Ok([&combined, last].concat())
            }
        }
    }

    fn combine_once(&mut self, mut records: Vec<TestRecord>) -> Result<Vec<TestRecord>, Failure> {
        let Some(combiner) = self.job.combiner.as_ref().filter(|_| !records.is_empty()) else {
            return Ok(records);
        };
        let settings = [(property::IS_MAP, "true"), (property::COMBINER, "combiner")];
        let input = self.shuffle(&mut records);
        let source = Source::new("its input", &input[..]).shuffled();
        let (output, report) = self.start("combiner", combiner, &settings, source)?;
        self.note(report);

        let combined = cut(&output, &self.combine_cut);
        let mut keys = records.iter().map(|record| &record.key).peekable();
        for TestRecord { key, .. } in &combined {
            while keys.next_if(|given| *given < key).is_some() {}
            if keys.peek() != Some(&key) {
                return Err(Failure::new(format!(
                    "the combiner wrote the key {:?}, which it was not given, or not in that order; \
                     change keys only in the reducer",
                    BStr::new(key)
                )));
            }
        }
        Ok(combined)
    }

    fn reduce(
        &mut self,
        reducer: &Restartable<'_>,
        mut records: Vec<TestRecord>,
    ) -> Result<Vec<u8>, Failure> {
        let settings = [(property::IS_MAP, "false"), (property::PARTITION, "0")];
        let input = self.shuffle(&mut records);
        let source = Source::new("its input", &input[..]).shuffled();
        let (output, report) = self.start("reducer", reducer, &settings, source)?;
        if records.is_empty() {
            // Hadoop drops the output and the counters of a reducer that had no input.
            self.outcome.log.extend(report.log);
            return Ok(Vec::new());
        }
        self.note(report);
        Ok(output)
    }

    /// Sorts `records`, and writes them as a reducer reads them.
    fn shuffle(&self, records: &mut [TestRecord]) -> Vec<u8> {
        self.schedule.order.apply(records);
        records.sort_by(|a, b| a.key.cmp(&b.key));
        let separator = self.reducer_separator.as_bytes();
        bstr::concat(
            records.iter().flat_map(|record| [&record.key, separator, &record.value, b"\n"]),
        )
    }

    fn start(
        &self,
        role: &str,
        stage: &Restartable<'_>,
        task_settings: &[(&str, &str)],
        source: Source<'_>,
    ) -> Result<(Vec<u8>, Report), Failure> {
        let reducers = (property::REDUCES, if self.job.reducer.is_some() { "1" } else { "0" });
        let given = self.settings.iter().map(|(name, value)| (*name, &**value));
        let settings: Settings =
            [reducers].into_iter().chain(given).chain(task_settings.iter().copied()).collect();
        let mut output = Vec::new();
        match stage(settings, &self.args, source.into(), &mut output) {
            Ok(report) => Ok((output, report)),
            Err(error) => Err(Failure::new(format!("the {role} failed: {error}"))),
        }
    }

    fn note(&mut self, report: Report) {
        self.outcome.counters.merge(&report.counters);
        self.outcome.log.extend(report.log);
        self.outcome.status = report.status.or(self.outcome.status.take());
    }
}

fn cut(output: &[u8], at: &KeyCut) -> Vec<TestRecord> {
    let records = split::lines(output).map(|line| {
        let (key, value) = split::key_value(line, &at.separator, at.fields);
        TestRecord { key: key.to_vec(), value: value.to_vec() }
    });
    records.collect()
}
