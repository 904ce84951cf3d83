//! The harness passes sound jobs, and blames the right thing in unsound ones.

use std::cell::Cell;

use tabmill::testing::{Factor, TestJob};
use tabmill::{Input, Joined, Output, Result, Task, Values, combiner, mapper, reducer};

use crate::assert_fails;

const PAIRS: [&str; 6] = ["a\t1", "b\t5", "a\t2", "a\t9", "b\t5", "a\t4"];

fn add() -> impl Task + Clone {
    combiner(|values| values.sum())
}

fn numbers(values: &mut Values) -> Result<Vec<f64>> {
    values.parse().collect()
}

fn mean() -> impl Task + Clone {
    combiner(|values| numbers(values).map(|all| all.iter().sum::<f64>() / all.len() as f64))
}

/// Passes on the first line that each mapper sees, and no other.
fn first_line() -> impl Task + Clone {
    let mut is_first = true;
    mapper(move |line, out| if std::mem::take(&mut is_first) { out.line(line) } else { Ok(()) })
}

#[track_caller]
fn assert_depends(job: TestJob, lines: &[&str], factor: Factor, words: &str) {
    let failure = job.run(lines).unwrap_err();
    assert_eq!(failure.depends_on(), Some(factor), "{failure}");
    assert!(failure.to_string().contains(words), "{failure}");
}

#[test]
fn a_sound_job_passes_and_reports_one_run() {
    let noisy = mapper(|line, out| {
        out.counter("lines", "seen", 1);
        out.status(format_args!("at {line}"));
        if line == "a\t9" {
            out.log("a nine\nreporter:status:forged");
        }
        out.line(line)
    });
    let outcome = TestJob::new().mapper(noisy).combiner(add()).reducer(add()).run(PAIRS).unwrap();
    assert_eq!(outcome.lines, ["a\t16", "b\t10"]);
    assert_eq!(outcome.counters.get("lines", "seen"), 6);
    assert_eq!(outcome.log, [r"a nine\nreporter:status:forged"]);
    assert_eq!(outcome.status.unwrap(), "at a\t4");
}

#[test]
fn a_map_only_job_keeps_its_order_and_bytes() {
    let outcome = TestJob::new().run([&b"z"[..], b"", b"\xff"]).unwrap();
    assert_eq!(outcome.lines, ["z", "", "\u{fffd}"]);
    assert_eq!(outcome.bytes, b"z\n\n\xff\n");
}

#[test]
fn value_order_is_caught() {
    let depends =
        |job, lines: &[&str], words| assert_depends(job, lines, Factor::ValueOrder, words);
    let first = reducer(|key, values, out| out.pair(key, values.next()?));
    depends(TestJob::new().reducer(first), &PAIRS, r#"found "a\t4" in place of "a\t1""#);

    let middle = combiner(|values| numbers(values).map(|all| all[all.len() / 2]));
    depends(TestJob::new().reducer(middle), &["k\t1", "k\t2", "k\t3"], "shuffled");

    let floats = combiner(|values| values.parse::<f64>().sum::<Result<f64>>());
    let job = TestJob::new().combiner(floats.clone()).reducer(floats);
    depends(job, &["k\t0.1", "k\t0.2", "k\t0.3"], "order of a key's values");
}

#[test]
fn splits_are_caught() {
    let depends = |job, words| assert_depends(job, &PAIRS, Factor::Splits, words);
    depends(TestJob::new().mapper(first_line()), "where the input is split");
    depends(TestJob::new().mapper(first_line()).combiner(add()).reducer(add()), "up to 2 splits");

    let fails_when_empty = |input: Input, out: &mut Output| {
        let lines = input.measure()?.lines;
        out.pair("lines", lines * lines / lines)
    };
    depends(TestJob::new().mapper(fails_when_empty).reducer(add()), "empty split");
}

#[test]
fn combiner_passes_are_caught() {
    let depends = |job, words| assert_depends(job, &PAIRS, Factor::CombinerPasses, words);
    // One pass over all the values gives the right mean; only passes over some of them do not.
    depends(TestJob::new().combiner(mean()).reducer(mean()), "how often the combiner runs");

    let count = combiner(|values| values.count());
    depends(TestJob::new().combiner(count.clone()).reducer(count.clone()), "one combiner pass");

    let ones = mapper(|line, out| out.pair(line.fields::<2>()?[0], 1));
    let job = TestJob::new().mapper(ones.clone()).combiner(count.clone()).reducer(add());
    depends(job, "2 combiner passes");

    let words = mapper(|line, out| out.pair(line.fields::<2>()?[0], "word"));
    depends(TestJob::new().mapper(words).combiner(count).reducer(add()), "no combiner pass");
}

#[test]
fn chance_is_caught() {
    let calls = Cell::new(0);
    let job = || {
        TestJob::new().reducer(combiner(|_| {
            calls.update(|calls| calls + 1);
            Ok(calls.get())
        }))
    };
    assert_depends(job(), &PAIRS, Factor::Chance, "two identical runs differ");
    assert_eq!(job().may_depend_on(Factor::Chance).run(PAIRS).unwrap().lines.len(), 2);
}

#[test]
fn a_combiner_must_keep_its_keys() {
    let run = |job: TestJob| job.reducer(add()).run(PAIRS);
    let renames = reducer(|key, values, out| out.pair(key.to_ascii_uppercase(), values.sum()?));
    assert_fails(run(TestJob::new().combiner(renames)), r#"turned the key "a" into "A""#);

    let drops_keys = reducer(|_, values, out| out.line(values.sum()?));
    assert_fails(run(TestJob::new().combiner(drops_keys)), r#"wrote the key "16""#);

    let backwards = |_: Input, out: &mut Output| out.pair("b", 10).and(out.pair("a", 16));
    assert_fails(run(TestJob::new().combiner(backwards)), "not in that order");
}

#[test]
fn allowing_one_factor_leaves_the_others_checked() {
    let job = || TestJob::new().mapper(first_line()).may_depend_on(Factor::Splits);
    assert_eq!(job().reducer(add()).run(PAIRS).unwrap().lines, ["a\t1"]);

    let list = combiner(|values| numbers(values).map(Joined));
    let job = TestJob::new().reducer(list).may_depend_on(Factor::Splits);
    assert_depends(job, &PAIRS, Factor::ValueOrder, "reversed");
}

#[test]
fn the_shuffle_obeys_the_settings() {
    let job = || TestJob::new().mapper(mapper(|line, out| out.pair((line, "x"), 1))).reducer(add());
    assert_fails(job().run(["a"]), "-D stream.num.map.output.key.fields=2");

    let wide = || job().set("stream.num.map.output.key.fields", "2");
    assert_eq!(wide().run(["b", "a", "b"]).unwrap().lines, ["a\tx\t1", "b\tx\t2"]);
    assert_fails(wide().combiner(add()).run(["a"]), "-D stream.num.reduce.output.key.fields=2");

    let commas = TestJob::new().set("stream.map.output.field.separator", ",").reducer(add());
    assert_eq!(commas.run(["a,1", "a,2"]).unwrap().lines, ["a\t3"]);
}

#[test]
fn what_the_harness_cannot_honour_is_refused() {
    assert_fails(TestJob::new().combiner(add()).run(PAIRS), "add a reducer");
    let job = TestJob::new().set("mapreduce.job.output.key.comparator.class", "Mine");
    assert_fails(job.reducer(add()).run(PAIRS), "only by bytes");
}

#[test]
fn a_reducer_without_input_writes_nothing() {
    let total = |input: Input, out: &mut Output| out.line(input.measure()?.lines);
    let job = TestJob::new().reducer(total);
    assert_eq!(job.run(PAIRS).unwrap().lines, ["6"]);
    assert_eq!(job.run([""; 0]).unwrap().lines, [""; 0]);
}

#[test]
fn a_declared_grouping_and_order_are_honoured() {
    let list = reducer(|key, values, out| {
        let all: Result<Vec<_>> = values.map(|value| Ok(value.to_buf())).collect();
        out.pair(key, Joined(all?))
    });
    let lines = ["a\tx\t10\tp", "a\ty\t1\tp", "a\tx\t9\tp", "a\tx\t10\tq"];
    let job = |order| TestJob::new().reducer(list.clone().group_by(2).sort_by(order));
    assert_eq!(job("3n,4r").run(lines).unwrap().lines, ["a\tx\t9\tp\t10\tq\t10\tp", "a\ty\t1\tp"]);
    assert_eq!(job("3").run(lines).unwrap().lines[0], "a\tx\t10\tp\t10\tq\t9\tp");
    assert_fails(job("2").run(lines), "the first to sort by is 3");
    assert_fails(job("5").run(lines), "no field 5");
    assert_fails(job("4n").run(lines), "plain decimal");
    assert_depends(TestJob::new().reducer(list.group_by(2)), &lines, Factor::ValueOrder, "sort_by");
}
