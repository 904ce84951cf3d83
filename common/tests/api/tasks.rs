//! Closures, types and aggregates, and the context that they see.

use std::collections::BTreeSet;

use tabmill::testing::TestJob;
use tabmill::{
    Aggregate, Key, KeyBuf, Mapper, Output, Partials, Reducer, Result, Text, Top, Values,
    aggregator, combiner, mapper, merger, reducer,
};

use crate::assert_fails;

#[test]
fn an_error_names_the_file_and_line() {
    let job =
        TestJob::new().mapper(mapper(|line, out| out.pair(line, line.parse::<f64>()?.sqrt())));
    assert_eq!(job.run(["4", "2.25"]).unwrap().lines, ["4\t2", "2.25\t1.5"]);
    let files = [("good", ["1", "4"]), ("bad", ["9", "nine"])];
    assert_fails(job.run_files(files), r#"bad, line 2: cannot read "nine" as f64"#);
}

#[test]
fn a_panic_fails_the_task() {
    let job = TestJob::new().mapper(mapper(|line, _| panic!("no use for {line}")));
    assert_fails(job.run(["this"]), "panicked: no use for this");
}

#[test]
fn a_task_sees_its_settings_arguments_and_file() {
    let job = || {
        TestJob::new().set("my.unit", "km").mapper(mapper(|line, out| {
            let scale = out.job().parsed_option("scale")?.unwrap_or(1);
            out.pair(out.input_file(), (line.parse::<i32>()? * scale, out.job().setting("my.unit")))
        }))
    };
    let outcome = job().args(["--scale=3"]).run_files([("a", ["1"]), ("b", ["2"])]).unwrap();
    assert_eq!(outcome.lines, ["a\t3\tkm", "b\t6\tkm"]);
    assert_fails(job().args(["--scale=big"]).run(["1"]), "--scale=big: invalid digit");
}

#[test]
fn emitted_text_cannot_break_the_framing() {
    let hostile = mapper(|line, out| {
        out.pair("a\tb\n", b"c\r\\")?;
        out.pair(line, ('\n', format_args!("{}", "\t")))
    });
    let copy = reducer(|key, values, out| out.pair(key, values.next()?));
    let outcome = TestJob::new().mapper(hostile).reducer(copy).run(["x\ty"]).unwrap();
    assert_eq!(outcome.lines, ["a\\tb\\n\tc\\r\\\\", "x\\ty\t\\n\t\\t"]);
}

#[test]
fn a_sum_never_wraps() {
    let job = TestJob::new().reducer(combiner(|values| values.sum()));
    let big = format!("k\t{}", i64::MAX);
    assert_eq!(job.run([&big, &big]).unwrap().lines, ["k\t18446744073709551614"]);
    assert_fails(job.run(["k\t1", "k\t1.5"]), "line 2");
}

#[test]
fn counters_stay_within_hadoops_limits() {
    let job = TestJob::new().mapper(mapper(|_, out| {
        (0..150).for_each(|number| out.counter("many", &number.to_string(), 1));
        Ok(())
    }));
    let counters = job.run(["x"]).unwrap().counters;
    assert_eq!((counters.iter().count(), counters.get("tabmill", "Other counters")), (101, 50));
}

#[derive(Clone, Default)]
struct LongLines {
    least: usize,
    found: u64,
}

impl Mapper for LongLines {
    fn setup(&mut self, out: &mut Output) -> Result<()> {
        self.least = out.job().parsed_option("least")?.unwrap_or(0);
        Ok(())
    }

    fn map(&mut self, line: Text, _: &mut Output) -> Result<()> {
        self.found += u64::from(line.len() >= self.least);
        Ok(())
    }

    fn cleanup(&mut self, out: &mut Output) -> Result<()> {
        out.pair("long", self.found)
    }
}

#[test]
fn a_mapper_type_sets_up_and_cleans_up() {
    let job = TestJob::new().mapper(LongLines::default().into_task()).args(["--least=3"]);
    let outcome = job.reducer(combiner(|values| values.sum())).run(["a", "abc", "abcd"]);
    assert_eq!(outcome.unwrap().lines, ["long\t2"]);
}

/// Writes its keys last to first, and reads no value.
#[derive(Clone, Default)]
struct Backwards(Vec<KeyBuf>);

impl Reducer for Backwards {
    fn reduce(&mut self, key: Key, _: &mut Values, _: &mut Output) -> Result<()> {
        self.0.push(key.to_buf());
        Ok(())
    }

    fn cleanup(&mut self, out: &mut Output) -> Result<()> {
        self.0.iter().rev().try_for_each(|key| out.pair(key, "seen"))
    }
}

#[test]
fn kept_keys_and_text_are_written_as_they_were_read() {
    let job = TestJob::new().set("stream.num.map.output.key.fields", "2");
    let outcome = job.reducer(Backwards::default().into_task()).run(["a\\\t1\tx", "b\t2\ty"]);
    assert_eq!(outcome.unwrap().lines, ["b\t2\tseen", "a\\\t1\tseen"]);

    let distinct = combiner(|values| {
        let all: Result<BTreeSet<_>> = values.map(|value| Ok(value.to_buf())).collect();
        all.map(tabmill::Joined)
    });
    let outcome = TestJob::new().reducer(distinct).run(["k\tC:\\b", "k\tC:\\a", "k\tC:\\b"]);
    assert_eq!(outcome.unwrap().lines, ["k\tC:\\a\tC:\\b"]);
}

#[test]
fn top_breaks_ties_by_key() {
    let best = |input: tabmill::Input, out: &mut Output| {
        let mut top = Top::new(2);
        input.groups(&Default::default(), out, |key, values, _| {
            values.sum().map(|total| top.offer(key, total, total))
        })?;
        top.write(out)
    };
    let outcome = TestJob::new().reducer(best).run(["c\t2", "d\t5", "a\t1", "b\t2"]);
    assert_eq!(outcome.unwrap().lines, ["d\t5", "b\t2"]);
}

#[derive(Clone, Default)]
struct Mean {
    sum: i64,
    count: i64,
}

impl Aggregate for Mean {
    type Item<'a> = i64;

    fn add(&mut self, item: i64) -> Result<()> {
        self.merge(Self { sum: u32::try_from(item)?.into(), count: 1 })
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        (self.sum, self.count) = (self.sum + other.sum, self.count + other.count);
        Ok(())
    }

    fn write_partial(self, partials: &mut Partials) -> Result<()> {
        partials.write((self.sum, self.count))
    }

    fn read_partial(&self, partial: Text) -> Result<Self> {
        let [sum, count] = partial.fields()?;
        Ok(Self { sum: sum.parse()?, count: count.parse()? })
    }
}

#[test]
fn an_aggregate_serves_mapper_combiner_and_reducer() {
    let tally = aggregator(Mean::default(), |line, tally, out| {
        let [key, number] = line.fields()?;
        tally.add(key, number.parse()?, out)
    });
    let finish = combiner(|values| {
        values.merge_into(Mean::default()).map(|mean| mean.sum as f64 / mean.count as f64)
    });
    let job = TestJob::new().mapper(tally).combiner(merger(Mean::default())).reducer(finish);
    let lines = ["a\t1", "b\t7", "a\t2", "a\t9", "a\t1"];
    assert_eq!(job.run(lines).unwrap().lines, ["a\t3.25", "b\t7"]);
    assert_eq!(job.args(["--memory=1"]).run(lines).unwrap().lines, ["a\t3.25", "b\t7"]);
}

#[test]
fn a_key_is_not_kept_for_an_item_that_failed() {
    let tally = aggregator(Mean::default(), |line, tally, out| {
        let [key, number] = line.fields()?;
        _ = tally.add(key, number.parse()?, out);
        Ok(())
    });
    let count = combiner(|values| values.merge_into(Mean::default()).map(|mean| mean.count));
    let long = "x".repeat(20);
    let lines = ["a\t-1", "b\t1", "b\t-1", &format!("{long}\t-1"), "c\t-1", &format!("{long}\t1")];
    let counts = TestJob::new().mapper(tally).reducer(count).run(lines).unwrap().lines;
    assert_eq!(counts, ["b\t1", &format!("{long}\t1")]);
}

#[cfg(feature = "rows")]
#[test]
fn an_io_error_is_no_bad_record() {
    let job = || {
        TestJob::new().mapper(|input: tabmill::Input, out: &mut Output| {
            let options = tabmill::rows::RowOptions { max_bad: 9, ..Default::default() };
            input.rows(&options, &"1".parse().unwrap(), out, |row, out| {
                match row.get(0).parse::<u8>()? {
                    0 => Err(std::io::Error::from(std::io::ErrorKind::StorageFull))?,
                    number => out.line(number),
                }
            })
        })
    };
    assert_eq!(job().run(["1", "x", "2"]).unwrap().lines.len(), 2);
    assert_fails(job().run(["1", "0", "2"]), "line 2: no storage space");
}
