//! A hot key and a long ranking give their result in less memory than they fill.

use std::fmt::Write;

use crate::support::{Run, Workdir};

const ROWS: u64 = 100_000;

/// The numbers below [`ROWS`] in no order, all but the first under one key.
fn workdir() -> Workdir {
    let (dir, mut rows) = (Workdir::new(), String::from("k,n,note\n"));
    for row in 0..ROWS {
        let key = if row == 0 { "cold" } else { "hot" };
        writeln!(rows, "{key},{},{:x<30}", row * 7919 % ROWS, "").unwrap();
    }
    dir.write("big.csv", rows);
    std::fs::create_dir(dir.path("tmp")).unwrap();
    dir
}

#[track_caller]
fn spilled(dir: &Workdir, sql: &str) -> String {
    let mut command = dir.command("tabmill");
    let outcome =
        command.args(["query", sql, "--memory", "2M"]).env("TMPDIR", dir.path("tmp")).run();
    assert!(outcome.stderr.contains("Spilled Records"), "{}", outcome.stderr);
    assert_eq!(dir.list("tmp"), [""; 0]);
    outcome.text()
}

#[test]
fn a_hot_key_is_joined_on_either_side() {
    let dir = workdir();
    let (big, few) = ("'big.csv' a", "(SELECT k, n FROM 'big.csv' WHERE n < 3) b");
    let (count, sum) = (2 * (ROWS - 1) + 1, ROWS * (ROWS - 1));
    for (left, right) in [(big, few), (few, big)] {
        let figures = "count(*), sum(a.n), count(DISTINCT a.note)";
        let sql = format!("SELECT {figures} FROM {left} LEFT JOIN {right} USING (k)");
        assert_eq!(spilled(&dir, &sql), format!("{count}\t{sum}\t1\n"));
    }
}

#[test]
fn a_long_ranking_is_cut_at_the_right_row() {
    let dir = workdir();
    let note = "x".repeat(30);
    let expected: String = (10_000..ROWS - 5).rev().map(|n| format!("{n}\t{note}\n")).collect();
    let first = "SELECT n, note FROM 'big.csv' ORDER BY n DESC LIMIT 89995 OFFSET 5";
    assert!(spilled(&dir, first) == expected);
    let of_each_key = "SELECT n, note FROM 'big.csv' WHERE k = 'hot'
        QUALIFY row_number() OVER (PARTITION BY k ORDER BY n DESC) BETWEEN 6 AND 90000";
    assert!(spilled(&dir, of_each_key) == expected);
}

#[test]
fn a_small_file_of_many_short_rows_is_not_held() {
    let dir = Workdir::new();
    let ids = String::from_iter((0..40_000).map(|id| format!("{id}\n")));
    dir.write("ids.csv", format!("id\n{ids}"));
    let sql = "SELECT count(*) FROM 'ids.csv' a JOIN 'ids.csv' b USING (id)";
    assert_eq!(dir.tabmill(&["query", sql, "--memory", "2M"]).text(), "40000\n");
}
