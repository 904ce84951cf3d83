//! Runs tasks in memory, on input that arrives as a pipe might dole it out.

use std::io::{self, Read};

use bstr::{BString, ByteSlice};

use super::Dice;
use crate::engine::streaming::Settings;
use crate::engine::{SKIPPED_RECORDS, Source};
use crate::rows::{Columns, RowOptions};
use crate::{Input, Output, Result, Task};

/// Some input, and the size of each read in turn. A size of 0 is an interrupted call.
#[derive(Clone, Debug)]
pub struct Pipe {
    pub bytes: BString,
    sizes: Vec<usize>,
}

impl Pipe {
    pub fn new(dice: &mut Dice<'_>, bytes: impl Into<BString>) -> Self {
        let bytes = bytes.into();
        let mut sizes = dice.several(3, |dice| dice.pick(&[1, 0, 2, 3, 7, 63, 64, 65, 4096]));
        let least = 1 + bytes.len() / 32;
        sizes.push(dice.pick(&[usize::MAX, least, usize::MAX, 4 * least]));
        Self { bytes, sizes }
    }

    pub fn whole(bytes: impl Into<BString>) -> Self {
        Self { bytes: bytes.into(), sizes: vec![usize::MAX] }
    }

    /// The bytes as a file, which may start with a byte-order mark.
    pub fn file(&self) -> Source<'_> {
        Source::new("pipe", ShortReads(&self.bytes, self.sizes.iter().copied().cycle()))
    }

    /// The bytes as they are.
    pub fn input(&self) -> Input<'_> {
        self.file().shuffled().into()
    }

    /// What `task` prints.
    pub fn through(
        &self,
        task: impl FnOnce(Input<'_>, &mut Output<'_>) -> Result<()>,
    ) -> Result<BString> {
        run(task, self.input()).map(|(printed, _)| printed)
    }

    pub fn table(&self, options: &RowOptions, columns: &[String]) -> Result<Table> {
        table_of(self.input(), options, &Columns(columns.to_vec()))
    }
}

/// The rows of `input`, with any number of bad records.
pub fn table_of(input: Input<'_>, options: &RowOptions, columns: &Columns) -> Result<Table> {
    let (mut rows, options) = (Vec::new(), RowOptions { max_bad: u64::MAX, ..options.clone() });
    let task = |input: Input<'_>, out: &mut Output<'_>| {
        input.rows(&options, columns, out, |row, _| {
            rows.push(row.iter().map(|cell| cell.as_bytes().into()).collect());
            Ok(())
        })
    };
    let (_, bad) = run(task, input)?;
    Ok(Table { rows, bad })
}

/// The rows that were read, and the number of bad records.
#[derive(Debug, Default, PartialEq)]
pub struct Table {
    pub rows: Vec<Vec<BString>>,
    pub bad: i64,
}

/// What `task` prints, and the number of records that it skips. A panic stays a panic.
fn run(task: impl Task, input: Input<'_>) -> Result<(BString, i64)> {
    let mut printed = Vec::new();
    let report = crate::engine::embed(task, Settings::default(), input, &mut printed)
        .inspect_err(|error| assert!(!error.to_string().contains("task panicked"), "{error}"))?;
    let skipped = report.counters.get(SKIPPED_RECORDS.0, SKIPPED_RECORDS.1);
    Ok((printed.into(), skipped))
}

struct ShortReads<'a, I>(&'a [u8], I);

impl<I: Iterator<Item = usize>> Read for ShortReads<'_, I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.1.next() {
            None | Some(0) => Err(io::ErrorKind::Interrupted.into()),
            Some(size) => {
                let size = size.min(buffer.len());
                self.0.read(&mut buffer[..size])
            }
        }
    }
}

/// `text` as a cell of a row.
pub fn cell(text: &[u8]) -> BString {
    if text == br"\N" {
        return text.into();
    }
    text.replace("\\", r"\\").replace("\t", r"\t").replace("\r", r"\r").replace("\n", r"\n").into()
}
