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
    let (big, few) = ("'big.csv' a", "(SELECT CASE WHEN n < 3 THEN k END AS k FROM 'big.csv') b");
    let (count, sum) = (2 * (ROWS - 1) + 1, ROWS * (ROWS - 1));
    for (left, right) in [(big, few), (few, big)] {
        let figures = "count(a.n), sum(a.n), count(DISTINCT a.note)";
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

#[test]
fn a_filtered_side_is_held_if_it_turns_out_small() {
    let dir = workdir();
    let join = |least: u64| {
        let sql = format!(
            "SELECT count(*), sum(b.n), max(a.note) FROM 'big.csv' a JOIN 'big.csv' b USING (n) WHERE a.n >= {least}"
        );
        let outcome = dir.tabmill(&["query", &sql, "--memory", "2M"]);
        let (count, sum) = (ROWS - least, (least..ROWS).sum::<u64>());
        let has_spilled = outcome.stderr.contains("Spilled Records");
        assert_eq!(outcome.text(), format!("{count}\t{sum}\t{:x<30}\n", ""));
        has_spilled
    };
    assert!(!join(ROWS - 50));
    assert!(join(50));
}

#[test]
fn a_side_that_outgrows_its_estimate_is_shuffled_after_all() {
    let dir = Workdir::new();
    let rows = String::from_iter((0..400).map(|id| format!("k,{id}\n")));
    dir.write("ids.csv", format!("k,id\n{rows}bad,row,here\n"));
    dir.write("more.csv", format!("k,id\n{}", rows.repeat(4)));
    let pairs = "SELECT a.id, b.id AS other FROM 'ids.csv' a JOIN 'ids.csv' b USING (k)";
    let sql = format!("SELECT count(*), sum(other) FROM 'more.csv' LEFT JOIN ({pairs}) USING (id)");
    // The bad record is read twice by each plan, and counts for the last alone.
    let outcome = dir.tabmill(&["query", &sql, "--memory", "2M", "--max-bad", "2"]);
    assert_eq!(outcome.text(), format!("{}\t{}\n", 1600 * 400, 1600 * 399 * 200));
}

#[test]
fn small_keys_keep_their_groups_while_their_codes_change_and_run_out() {
    // The numbers grow past every power of two, and at last past all codes.
    let key = |row: u64| (["a", "b", "c"][(row % 3) as usize], (row / 7).pow(2) / 50 + row % 2);
    let (mut rows, mut sums) = (String::from("t,k,n\n"), std::collections::BTreeMap::new());
    for row in 0..60_000 {
        let (text, number) = key(row);
        let number = (row % 11 > 0).then_some(number);
        writeln!(rows, "{text},{},{row}", number.map_or(String::new(), |it| it.to_string()))
            .unwrap();
        *sums.entry((text, number.is_none(), number)).or_insert(0) += row;
    }
    let line = |(&(text, _, number), sum): (&(&str, bool, Option<u64>), &u64)| {
        format!("{text}\t{}\t{sum}\n", number.map_or("\\N".into(), |it| it.to_string()))
    };
    let (dir, expected) = (Workdir::new(), sums.iter().map(line).collect::<String>());
    dir.write("t.csv", rows);
    for memory in ["200K", "1G"] {
        let sql = "SELECT t, k, sum(n) FROM 't.csv' GROUP BY t, k";
        assert!(dir.tabmill(&["query", sql, "--memory", memory]).text() == expected);
    }
}
