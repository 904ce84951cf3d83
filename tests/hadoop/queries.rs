//! Queries, merges and descriptions give the same bytes on both engines.

use crate::generator::{self, Dialect};
use crate::support::{Run, Workdir};

const SMALL_SPLITS: [&str; 2] = ["-D", "fs.local.block.size=3000"];
/// So little that every join is shuffled.
const LEAST_MEMORY: [&str; 2] = ["--memory", "1K"];
const ON_HADOOP: [&str; 2] = ["--engine", "hadoop"];

const JOIN: &str = "SELECT k, name, raw, n FROM 'facts.csv' LEFT JOIN 'names.csv' USING (k)";

/// `k` has the bytes that Hadoop or a record gives a meaning. `raw` has some that are not UTF-8.
fn inputs() -> Workdir {
    let keys = ["a", "a\0", "a\tb", "\x01", "\x0e\x0f", "a\\", "", "é", " "];
    let raw: [&[u8]; 4] = [b"\xff", b"K\xf6ln", b"\xfe\x00", b"\xef\xbb\xbf"];
    let row = |n: usize| {
        [format!("\"{}\",{},", keys[n % 9], n as i32 % 50 - 9).as_bytes(), raw[n % 4], b"\n"]
            .concat()
    };
    let names =
        keys.iter().skip(1).zip(1..).map(|(key, n)| format!("\"{key}\",\"name, {n}\",{n}\n"));
    let dir = Workdir::new();
    dir.write(
        "facts.csv",
        [b"k,n,raw\n".into(), (0..600).flat_map(row).collect::<Vec<_>>()].concat(),
    );
    dir.write("names.csv", format!("k,name,id\n{}é,again,0\n", String::from_iter(names)));
    dir.write("empty.csv", "");
    dir
}

/// Returns how many lines both print.
#[track_caller]
fn same_print(dir: &Workdir, job: &[&str], stdin: &[u8]) -> usize {
    let [local, hadoop] = [&[][..], &ON_HADOOP].map(|engine| {
        dir.command("tabmill").args(job).args(SMALL_SPLITS).args(engine).feed(stdin).bytes()
    });
    assert_eq!(local.escape_ascii().to_string(), hadoop.escape_ascii().to_string(), "{job:?}");
    local.iter().filter(|&&byte| byte == b'\n').count()
}

#[test]
#[ignore = "needs Hadoop"]
fn random_queries() {
    let dir = Workdir::new();
    generator::write_tables(0, &dir);
    let queries = (0..).map(|seed| generator::query(seed, Dialect::Tabmill).sql);
    // Each join and subquery costs a job or more.
    let mut queries =
        queries.filter(|sql| sql.matches(" FROM ").count() + sql.matches("JOIN").count() < 3);
    for clause in ["QUALIFY", "OFFSET"] {
        let has_rows = |sql: &str| !dir.tabmill(&["query", sql]).bytes().is_empty();
        let sql = queries.find(|sql| sql.contains(clause) && has_rows(sql)).unwrap();
        same_print(&dir, &["query", &sql, "--reducers", "2"], b"");
    }
}

#[test]
#[ignore = "needs Hadoop"]
fn a_shipped_join_keeps_the_order_of_the_input() {
    assert_eq!(same_print(&inputs(), &["query", JOIN], b""), 666);
}

#[test]
#[ignore = "needs Hadoop"]
fn a_shuffled_join_writes_the_same_parts_of_csv() {
    let dir = inputs();
    let job =
        [&["query", JOIN, "--to", "csv", "--reducers", "3"][..], &SMALL_SPLITS, &LEAST_MEMORY]
            .concat();
    dir.tabmill(&[&job[..], &["-o", "local"]].concat()).text();
    dir.tabmill(&[&job[..], &["-o", "hadoop"], &ON_HADOOP].concat()).text();
    let parts = dir.parts("local");
    assert!(parts.iter().filter(|(_, part)| part.starts_with(b"k,name,raw,n\n")).count() > 1);
    assert_eq!(parts, dir.parts("hadoop"));
}

#[test]
#[ignore = "needs Hadoop"]
fn stdin_is_grouped_by_any_bytes() {
    let dir = inputs();
    let sql = "SELECT raw, k, sum(n), max(raw), count(DISTINCT raw) FROM '-' GROUP BY ALL ORDER BY 1 DESC, 2";
    assert_eq!(same_print(&dir, &["query", sql], &dir.read("facts.csv")), 36);
}

#[test]
#[ignore = "needs Hadoop"]
fn no_rows_are_counted_through_several_jobs() {
    let sql = "SELECT count(*), max(k) FROM (SELECT DISTINCT k FROM 'empty.csv')";
    assert_eq!(same_print(&inputs(), &["query", sql], b""), 1);
}

#[test]
#[ignore = "needs Hadoop"]
fn the_partials_of_both_engines_merge_on_either() {
    let dir = inputs();
    let sql = "SELECT raw, k, median(n), count(DISTINCT n), arg_max(raw, n) FROM 'facts.csv' GROUP BY ALL";
    let store = ["query", sql, "--partial", "--reducers", "2", "-o"];
    dir.tabmill(&[&store[..], &["days/1"]].concat()).text();
    dir.tabmill(&[&store[..], &["days/2"], &SMALL_SPLITS, &ON_HADOOP].concat()).text();
    assert_eq!(same_print(&dir, &["merge", "days"], b""), 36);
    assert_eq!(dir.tabmill(&["merge", "days"]).bytes(), dir.tabmill(&["query", sql]).bytes());

    dir.write("days/3/part-00000", "a\t1\n");
    dir.tabmill(&[&["merge", "days"][..], &ON_HADOOP].concat())
        .fails(1, &["not a file of partials"]);
}

#[test]
#[ignore = "needs Hadoop"]
fn describe() {
    assert_eq!(same_print(&inputs(), &["describe", "facts.csv"], b""), 3);
}

#[test]
#[ignore = "needs Hadoop"]
fn the_script_of_a_dry_run_gives_the_result() {
    let dir = inputs();
    let job = ["query", &format!("{JOIN} ORDER BY n DESC LIMIT 30"), "--to", "csv"];
    dir.sh(&dir.tabmill(&[&job[..], &["--dry-run", "-o", "out"]].concat()).text()).bytes();
    assert_eq!(dir.read("out/part-00000"), dir.tabmill(&job).bytes());
}

#[test]
#[ignore = "needs a Hadoop cluster"]
fn a_shipped_side_and_two_shuffles_on_yarn() {
    crate::assert_cluster_is_up();
    let dir = inputs();
    dir.hadoop().args(["fs", "-put", "facts.csv", "names.csv", "."]).run().text();
    let sql = "SELECT name, raw, sum(n) AS total FROM 'facts.csv' JOIN 'names.csv' USING (k)
        GROUP BY ALL QUALIFY row_number() OVER (PARTITION BY raw ORDER BY total DESC) <= 2";
    assert_eq!(same_print(&dir, &["query", sql], b""), 8);
}
