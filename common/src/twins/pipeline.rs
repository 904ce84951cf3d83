//! The stages of a statistics job, each from lines to lines.

use bstr::{BString, ByteSlice};

use super::harness::Pipe;
use super::lines::{ended, plain_lines};
use crate::stats::{Summaries, Summarizer, Summary};
use crate::{Columns, Format, GroupOptions, Key, NumberFormat, Output, Result, RowOptions};

/// The partials of `rows`, each a key and its values, tab-separated.
pub fn map(rows: &[BString], stats: &str, memory: usize) -> Vec<BString> {
    let width = rows.first().map_or(1, |row| row.split_str("\t").count());
    let columns = Columns((1..=width).map(|column| column.to_string()).collect());
    let options = RowOptions { format: Format::Tsv, ..RowOptions::default() };
    let printed = Pipe::whole(ended(rows)).through(|input, out| {
        let format = NumberFormat::default();
        let mut summaries = Summaries::new(stats.parse().unwrap(), width - 1, &format, memory);
        input.row_batches(&options, &columns, out, |rows, out| summaries.add_all(rows, out))?;
        summaries.flush(out)
    });
    plain_lines(&printed.unwrap())
}

/// Fewer partials that say the same.
pub fn combine(lines: &[BString], stats: Option<&str>) -> Result<Vec<BString>> {
    summarize(lines, stats, |key, summary, out| out.partial(key, summary))
}

/// Each key with its statistics.
pub fn reduce(
    lines: &[BString],
    stats: Option<&str>,
    decimals: Option<u16>,
) -> Result<Vec<BString>> {
    summarize(lines, stats, |key, summary, out| out.pair(key, summary.figures(decimals)))
}

fn summarize(
    lines: &[BString],
    stats: Option<&str>,
    write: impl Fn(Key<'_>, Summary, &mut Output<'_>) -> Result<()>,
) -> Result<Vec<BString>> {
    let mut shuffled: Vec<_> = lines.iter().collect();
    shuffled.sort_by_key(|line| line.split_str("\t").next());
    let stats = stats.map(|stats| stats.parse().unwrap());
    let mut summarizer = Summarizer::new(stats, false, NumberFormat::default());
    let printed = Pipe::whole(ended(shuffled)).through(|input, out| {
        input.groups(&GroupOptions::default(), out, |key, values, out| {
            write(key, summarizer.summarize(values)?, out)
        })
    });
    Ok(plain_lines(&printed?))
}
