//! The stages of a statistics job, each from lines to lines.

use bstr::{BString, ByteSlice};

use super::harness::Pipe;
use super::lines::{ended, plain_lines};
use crate::engine::exchange::{Inbox, Outbox, Wiring};
use crate::engine::sort::{Keys, Sorter};
use crate::engine::streaming::Settings;
use crate::engine::{Budget, Source};
use crate::options::GroupOptions;
use crate::rows::{Columns, Format, NumberFormat, RowOptions};
use crate::stats::{Summaries, Summarizer};
use crate::{Input, Output, Result, Task, Text, Values};

/// The mapper for `rows`, each a key and its values, tab-separated.
fn mapper(rows: &[BString], stats: &str, memory: usize) -> impl Task + Clone {
    let width = rows.first().map_or(1, |row| row.split_str("\t").count());
    let columns = Columns((1..=width).map(|column| column.to_string()).collect());
    let options = RowOptions { format: Format::Tsv, ..RowOptions::default() };
    let stats = stats.parse().unwrap();
    move |input: Input<'_>, out: &mut Output<'_>| {
        let wanted = columns[1..].iter().map(|column| (column, &stats));
        let mut summaries = Summaries::new(wanted, &NumberFormat::default(), memory);
        input.row_batches(&options, &columns, out, |rows, out| summaries.add_all(rows, out))?;
        summaries.flush(out)
    }
}

/// The partials of `rows`.
pub fn map(rows: &[BString], stats: &str, memory: usize) -> Vec<BString> {
    let mapper = mapper(rows, stats, memory);
    plain_lines(&Pipe::whole(ended(rows)).through(|input, out| mapper.run(input, out)).unwrap())
}

/// Each key with its statistics, by way of packed partials.
pub fn in_one_process(
    rows: &[BString],
    stats: &str,
    decimals: Option<u16>,
    memory: usize,
) -> Vec<BString> {
    let (budget, settings) = (Budget::new(memory).divide(2), Settings::default());
    let (mut sorter, mut printed) = (Sorter::new(budget.clone()), Vec::new());
    let send = &mut |line: Text<'_>, key_len| sorter.push_tagged(&[], line, key_len);
    let outbox = Some(Outbox { send, packed: true });
    let wiring =
        Wiring { settings: settings.clone(), budget: budget.clone(), outbox, sink: &mut printed };
    wiring.run(mapper(rows, stats, memory), Source::new("rows", &ended(rows)[..]).into()).unwrap();

    let sorted = sorter.finish();
    let inbox = Inbox::new(sorted.merge(&Keys::default(), 0).unwrap(), 0);
    let mut summarizer = Summarizer::new(stats.parse().ok(), false, NumberFormat::default());
    let reducer = crate::reducer(|key, values, out| {
        out.pair(key, summarizer.summarize(values)?.figures(decimals))
    });
    Wiring { settings, budget, outbox: None, sink: &mut printed }
        .run(reducer, inbox.into())
        .unwrap();
    plain_lines(&printed)
}

/// Fewer partials that say the same.
pub fn combine(lines: &[BString], stats: Option<&str>) -> Result<Vec<BString>> {
    summarize(lines, stats, |summarizer, values, out| summarizer.combine(values, out))
}

/// Each key with its statistics.
pub fn reduce(
    lines: &[BString],
    stats: Option<&str>,
    decimals: Option<u16>,
) -> Result<Vec<BString>> {
    summarize(lines, stats, |summarizer, values, out| {
        out.pair(values.key(), summarizer.summarize(values)?.figures(decimals))
    })
}

fn summarize(
    lines: &[BString],
    stats: Option<&str>,
    write: impl Fn(&mut Summarizer, &mut Values<'_, '_>, &mut Output<'_>) -> Result<()>,
) -> Result<Vec<BString>> {
    let mut shuffled: Vec<_> = lines.iter().collect();
    shuffled.sort_by_key(|line| line.split_str("\t").next());
    let stats = stats.map(|stats| stats.parse().unwrap());
    let mut summarizer = Summarizer::new(stats, false, NumberFormat::default());
    let printed = Pipe::whole(ended(shuffled)).through(|input, out| {
        input.groups(&GroupOptions::default(), out, |_, values, out| {
            write(&mut summarizer, values, out)
        })
    });
    Ok(plain_lines(&printed?))
}
