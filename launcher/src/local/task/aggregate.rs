//! `-reducer aggregate`: Hadoop's built-in reducer for keys of the form `Type:id`.

use std::collections::HashMap;

use memchr::memchr_iter;

use crate::Error;
use crate::local::flow::{ByteSink, Chunks, OrHalt};
use crate::local::java::format_float;

/// Reduces records that come as two lines each, key and value, since either may hold tabs.
pub fn reduce(records: Chunks<'_>, joiner: Option<&[u8]>, output: ByteSink<'_>) -> OrHalt {
    let mut group: Option<OpenAggregate> = None;
    let mut out = Vec::new();
    let report = |group: Option<OpenAggregate>, out: &mut Vec<u8>| {
        if let Some(OpenAggregate { id, state, .. }) = group {
            out.extend(
                [id.as_bytes(), joiner.unwrap_or(b"\t"), state.report().as_bytes(), b"\n"].concat(),
            );
        }
    };
    for chunk in records {
        let (chunk, mut start) = (chunk?, 0);
        let mut lines = memchr_iter(b'\n', &chunk)
            .map(|end| &chunk[std::mem::replace(&mut start, end + 1)..end]);
        while let (Some(key), Some(value)) = (lines.next(), lines.next()) {
            let group = match &mut group {
                Some(group) if group.key == key => group,
                ended => {
                    report(ended.take(), &mut out);
                    ended.insert(OpenAggregate::new(key)?)
                }
            };
            let value = String::from_utf8_lossy(value);
            let bad_number = || {
                failure(key, &format!("has the value {value:?}, which is no number of its type"))
            };
            group.state.add(&value).ok_or_else(bad_number)?;
        }
        output(&out)?;
        out.clear();
    }
    report(group, &mut out);
    output(&out)
}

struct OpenAggregate {
    key: Vec<u8>,
    id: String,
    state: AggregateState,
}

enum AggregateState {
    Long(i64, fn(i64, i64) -> i64),
    Double(f64),
    /// The text so far, and how a better one compares with it.
    Text(Option<String>, std::cmp::Ordering),
    Distinct(HashMap<String, i64>),
    Histogram(HashMap<String, i64>),
}

impl OpenAggregate {
    fn new(key: &[u8]) -> Result<Self, Error> {
        let text = String::from_utf8_lossy(key);
        let (kind, id) =
            text.split_once(':').ok_or_else(|| failure(key, "is not of the form Type:id"))?;
        let state = match &*kind.to_ascii_lowercase() {
            "longvaluesum" => AggregateState::Long(0, i64::wrapping_add),
            "longvaluemax" => AggregateState::Long(i64::MIN, i64::max),
            "longvaluemin" => AggregateState::Long(i64::MAX, i64::min),
            "doublevaluesum" => AggregateState::Double(0.0),
            "stringvaluemax" => AggregateState::Text(None, std::cmp::Ordering::Greater),
            "stringvaluemin" => AggregateState::Text(None, std::cmp::Ordering::Less),
            "uniqvaluecount" => AggregateState::Distinct(HashMap::new()),
            "valuehistogram" => AggregateState::Histogram(HashMap::new()),
            _ => {
                return Err(failure(key, "has an unknown type; LongValueSum is one that is known"));
            }
        };
        Ok(Self { key: key.to_vec(), id: id.to_owned(), state })
    }
}

impl AggregateState {
    fn add(&mut self, value: &str) -> Option<()> {
        match self {
            Self::Long(total, step) => *total = step(*total, value.parse().ok()?),
            Self::Double(sum) => *sum += parse_double(value)?,
            Self::Text(best, better) => {
                if best
                    .as_ref()
                    .is_none_or(|best| value.encode_utf16().cmp(best.encode_utf16()) == *better)
                {
                    *best = Some(value.to_owned());
                }
            }
            Self::Distinct(counts) => count(counts, value, 1),
            Self::Histogram(counts) => match value.rsplit_once('\t') {
                Some((item, times)) => count(counts, item, times.parse().ok()?),
                None => count(counts, value, 1),
            },
        }
        Some(())
    }

    fn report(self) -> String {
        match self {
            Self::Long(total, _) => total.to_string(),
            Self::Double(sum) => format_float(sum),
            Self::Text(best, _) => best.unwrap_or_default(),
            Self::Distinct(counts) => counts.len().to_string(),
            Self::Histogram(counts) => {
                let mut counts: Vec<i64> = counts.into_values().collect();
                counts.sort_unstable();
                let items = counts.len();
                let mean = counts.iter().copied().fold(0, i64::wrapping_add) as f64 / items as f64;
                let squares: f64 = counts.iter().map(|&count| (count as f64 - mean).powi(2)).sum();
                let (min, median, max) = (counts[0], counts[items / 2], counts[items - 1]);
                let [mean, deviation] = [mean, (squares / items as f64).sqrt()].map(format_float);
                format!("{items}\t{min}\t{median}\t{max}\t{mean}\t{deviation}")
            }
        }
    }
}

fn count(counts: &mut HashMap<String, i64>, item: &str, times: i64) {
    match counts.get_mut(item) {
        Some(count) => *count = count.wrapping_add(times),
        None => drop(counts.insert(item.to_owned(), times)),
    }
}

/// Java's syntax, but for its hexadecimal form.
fn parse_double(text: &str) -> Option<f64> {
    let text = text.trim_matches(|character| character <= ' ');
    let number = text.trim_suffix(['d', 'D', 'f', 'F']);
    let named = matches!(text.trim_start_matches(['+', '-']), "NaN" | "Infinity");
    number
        .parse()
        .ok()
        .filter(|_| named || number.contains(|character: char| character.is_ascii_digit()))
}

fn failure(key: &[u8], problem: &str) -> Error {
    Error::Failed(format!(
        "-reducer aggregate: the key {:?} {problem}",
        String::from_utf8_lossy(key)
    ))
}
