//! The statistics, from raw numbers and through partials.

use crate::support::Workdir;
use crate::{prints, refuses};

/// `values`, separated by `|`, have these statistics by every road to the reducer.
#[track_caller]
fn assert_stats(stats: &str, values: &str, expected: &str) {
    let lines: String = values.split('|').map(|value| format!("k\t{value}\n")).collect();
    let expected = format!("k\t{}\n", expected.replace(' ', "\t"));
    let mapper = format!("stats-mapper --format tsv --key 1 --value 2 --stats {stats}");
    for command in [
        format!("stats-reducer --stats {stats}"),
        format!("{mapper} | stats-reducer"),
        format!("{mapper} --memory 1 | sort -r | stats-reducer --combiner | stats-reducer"),
        format!("stats-reducer --combiner --stats {stats} | stats-reducer"),
    ] {
        prints(&[(&command, &lines, &expected)]);
    }
}

#[test]
fn sums_are_exact() {
    assert_stats("sum,mean", "0.1|0.2|0.3", "0.6 0.2");
    assert_stats("sum", "9223372036854775807|1", "9223372036854775808");
    assert_stats("sum", "1e30|1e-7|-1e30", "0.0000001");
    assert_stats("sum,min,max", "1.50|-0.0|2.500", "4 0 2.5");
    assert_stats("sum", &format!("{}|1", "9".repeat(1000)), &format!("1{}", "0".repeat(1000)));
}

#[test]
fn moments_are_rounded_once() {
    assert_stats("variance,stddev", "1000000001|1000000002|1000000003", "1 1");
    assert_stats(
        "mean,variance,stddev",
        "0|1|1",
        "0.666666666666667 0.333333333333333 0.577350269189626",
    );
    assert_stats("mean,variance,stddev", "7", r"7 \N \N");
}

#[test]
fn quantiles_interpolate() {
    assert_stats("p0,p25,median,p99.9,p100", "4|1|3|2", "1 1.75 2.5 3.997 4");
    assert_stats("median", "10|9|9|100|-5", "9");
}

#[test]
fn distinct_compares_by_value_among_numbers_and_by_spelling_among_texts() {
    let stats = "count,distinct,approx-distinct,missing";
    assert_stats(stats, "1|1.0|+1|NA|2|", "4 2 2 2");
    assert_stats(stats, "1|1.0|+1|a|A|a|NA|", "7 6 6 1");
    assert_stats(stats, "007.1|7.1|7.10|V01", "4 4 4 0");
    assert_stats(stats, "NA|EU", "2 2 2 0");
}

#[test]
fn a_column_of_codes_is_text_also_under_a_key_that_has_no_letter() {
    let job = "tabmill stats -q --key k --value c --stats count,distinct -";
    prints(&[(job, "k,c\na,NA\nb,7.1\nb,7.10\nc,V01\n", "a\t1\t1\nb\t2\t2\nc\t1\t1\n")]);
}

#[test]
fn numbers_as_people_write_them() {
    assert_stats("count,sum", "+2|010|1e3| 4 |.5|5.|25E-2", "7 1021.75");
    assert_stats("count,missing,sum", r"|-|NA|n/a|NaN|NULL|\N| |3", "1 8 3");
    assert_stats("count,sum,min,mean,median,approx-p50,distinct", "NA", r"0 \N \N \N \N \N 0");
    for bad in ["x", "1 2", "0x10", "inf", "1e", "--1", "1_000", "$1", "−1", "1.2.3"] {
        refuses(1, &[("stats-reducer", &format!("a\t1\na\t{bad}\n"), "line 2…not a number")]);
    }
    for long in ["1".repeat(1001), "1e1000".into(), "1e-99999999999".into()] {
        refuses(1, &[("stats-reducer", &format!("a\t{long}\n"), "line 1…limit of 1,000 digits")]);
    }
}

#[test]
fn reducer_options() {
    let scores = "a\t1\na\t9\nb\t6\nb\t6\nc\tNA\nd\t-1\n";
    prints(&[
        ("stats-reducer", "a\t1\na\t2\nb\n", "a\t2\t3\t1\t2\t1.5\nb\t0\t\\N\t\\N\t\\N\t\\N\n"),
        ("stats-reducer --stats min,max", "a\t1\t5\na\t2\tNA\n", "a\t1\t2\t5\t5\n"),
        ("stats-reducer --stats sum --key-fields 2", "a\t1\t5\na\t1\t6\n", "a\t1\t11\n"),
        ("stats-reducer --list --stats sum --decimals 2", "horse\t1.5,2.25,3\n", "horse\t6.75\n"),
        ("stats-reducer --list --stats count,missing", "a\t1,,3\na\t4\n", "a\t3\t1\n"),
        ("stats-reducer --decimals 2", "a\t-1.005\na\t3\n", "a\t2\t2.00\t-1.01\t3.00\t1.00\n"),
        ("stats-reducer --decimals 0 --stats sum", "a\t2.5\nb\t-0.4\n", "a\t3\nb\t0\n"),
        ("stats-reducer --decimals 1 --stats mean", "a\t0.04999999999999999999\n", "a\t0.0\n"),
        ("stats-reducer --decimal-comma --null 9 --stats sum", "a\t1,5\na\t9\n", "a\t1.5\n"),
        ("stats-reducer --stats sum,max --top 1", scores, "b\t12\t6\n"),
        ("stats-reducer --stats sum --top 4 --by max", scores, "a\t10\nb\t12\nd\t-1\nc\t\\N\n"),
        ("stats-reducer --stats count --top 1", scores, "a\t2\n"),
    ]);
    refuses(
        1,
        &[
            ("stats-reducer", "a\t1,5\n", "--decimal-comma…--list"),
            ("stats-reducer", "a\tx\t1\n", "not a number…--key-fields"),
            ("stats-reducer", "a\t1\nb\t1\t2\n", "line 2…2 value column(s)…--key-fields"),
        ],
    );
}

#[test]
fn partials_carry_their_statistics() {
    let table = "k,l,x,y\na,p,1,10\na,p,3,NA\n";
    let pipe = |mapper: &str, reducer: &str| {
        format!("stats-mapper {mapper} | sort | stats-reducer {reducer}")
    };
    let mixed = "{ printf 'total\\t5\\n'; stats-mapper --value x; } | stats-reducer --stats sum";
    prints(&[
        (&pipe("--value x", ""), table, "total\t2\t4\t1\t3\t2\n"),
        (&pipe("--key k --value y,x --stats count,max", ""), table, "a\t1\t10\t2\t3\n"),
        (&pipe("--key k,l --value x", "--key-fields 2 --stats max"), table, "a\tp\t3\n"),
        (mixed, table, "total\t9\n"),
    ]);
    let unlike = "cat >t; for s in sum max; do stats-mapper --value x --stats $s t; done";
    refuses(
        1,
        &[
            (&pipe("--value x", "--stats median"), table, "not enough for median…--stats"),
            (&pipe("--key k,l --value x", ""), table, "1 more field(s)…--key-fields"),
            (&format!("{unlike} | stats-reducer"), table, "line 2…add --stats"),
        ],
    );
}

#[test]
fn values_beyond_memory_are_sorted_on_disk() {
    let numbers: String = (1..=50_000).map(|n| format!("a\t{}\n", n * 7919 % 50_021 / 2)).collect();
    let texts = format!("{numbers}a\t01\na\tx\na\tx\n");
    let dir = Workdir::new();
    for (stats, values) in [("median,p99.9,distinct", &numbers), ("distinct", &texts)] {
        let in_memory = dir.pipe(&format!("stats-reducer --stats {stats}"), values).text();
        let tight = format!("stats-reducer --memory 128K --stats {stats}");
        dir.prints(&[(&tight, values, &in_memory)]);
        dir.refuses(
            1,
            &[(&format!("TMPDIR=absent {tight}"), values, "cannot sort on disk…TMPDIR")],
        );
    }
}

#[test]
#[cfg(unix)]
fn the_columns_of_a_key_share_their_files_on_disk() {
    let value = |row: usize, column: usize| match (row, column % 3) {
        (0, 1) => "\tx".into(),
        (1, _) => "\t01".into(),
        _ => format!("\t{}", row % (column + 2)),
    };
    let line = |row| format!("k{}\n", (0..300).map(|at| value(row, at)).collect::<String>());
    let dir = Workdir::new();
    dir.write("in", (0..200).map(line).collect::<String>());
    let in_memory = dir.sh("stats-reducer --stats distinct in").text();
    let tight = "stats-reducer --stats distinct --memory 128K in";
    assert_eq!(dir.sh(&format!("ulimit -n 30; {tight}")).text(), in_memory);
    dir.refuses(1, &[(&format!("TMPDIR=absent {tight}"), "", "cannot sort on disk")]);
}

#[test]
fn stored_partials_protect_themselves() {
    let dir = Workdir::new();
    let rows: String = (0..20_000).map(|n| format!("k,{},{n}\n", n * 7919)).collect();
    dir.write("rows.csv", format!("key,delay,distance\n{rows}"));
    let map = |value| format!("stats-mapper --key key --value {value} --stats median rows.csv");
    dir.pipe(&format!("{} >delay; {} >distance", map("delay"), map("distance")), "").text();
    let combined = "head -n 2 delay | stats-reducer --combiner";
    dir.prints(&[
        ("stats-reducer delay", "", "k\t79186040.5\n"),
        (&format!("({combined}; tail -n +3 delay) | stats-reducer"), "", "k\t79186040.5\n"),
        ("stats-reducer --ignore-names --stats count delay distance", "", "k\t40000\n"),
    ]);
    dir.refuses(
        1,
        &[
            ("sed 1d delay | stats-reducer", "", "missing or doubled"),
            ("sed '$d' delay | stats-reducer --stats count", "", "missing or doubled"),
            ("sed 2p delay | stats-reducer", "", "missing or doubled"),
            (&format!("({combined}; cat delay) | stats-reducer"), "", "missing or doubled"),
            ("sed s/^k/l/ delay | stats-reducer", "", "line 1…not of the key \"l\""),
            ("stats-reducer delay distance", "", "\"distance\"…\"delay\"…--ignore-names"),
        ],
    );
}

#[test]
fn sketches_take_little_memory() {
    let dir = Workdir::new();
    let values: String = (1..=50_000).map(|n| format!("a\t{n}\n")).collect();
    let stats = "--stats approx-p99,approx-distinct";
    let estimates = dir.pipe(&format!("stats-reducer --memory 128K {stats}"), &values).text();
    let figures: Vec<f64> =
        estimates.split_whitespace().skip(1).map(|figure| figure.parse().unwrap()).collect();
    assert!((figures[0] / 49_500.0 - 1.0).abs() <= 0.01, "{estimates}");
    assert!((figures[1] / 50_000.0 - 1.0).abs() <= 3.0 * 0.008, "{estimates}");

    let mapper = format!("stats-mapper --format tsv --key 1 --value 2 {stats}");
    let in_parts =
        format!("split -l 7000; for part in x*; do {mapper} $part; done | stats-reducer");
    dir.prints(&[(&in_parts, &values, &estimates)]);
}
