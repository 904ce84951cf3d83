//! A query at a stated limit runs, and one beyond it is refused. None hangs or overflows a stack.

use crate::support::{Outcome, Workdir};

fn run(sql: &str) -> Outcome {
    let dir = Workdir::new();
    dir.write("t.csv", "id,w\n1,x\n");
    dir.write("query.sql", sql);
    // CPU time, so that a busy machine fails nothing. Work that doubles at each level takes days.
    dir.sh("ulimit -t 20; exec tabmill query -q -f query.sql")
}

fn select(value: &str) -> Outcome {
    run(&format!("SELECT {value} FROM 't.csv'"))
}

fn nested(before: &str, core: &str, after: &str, depth: usize) -> String {
    format!("{}{core}{}", before.repeat(depth), after.repeat(depth))
}

#[test]
fn nesting() {
    for (before, after, result) in [
        ("(", ")", "1\n"),
        ("abs(", ")", "1\n"),
        ("1 * (", ")", "1\n"),
        ("CASE WHEN id > 0 THEN ", " END", "1\n"),
        ("CASE ", " WHEN 3 THEN 3 WHEN 2 THEN 2 WHEN 1 THEN 1 END", "1\n"),
        ("(", " BETWEEN 0 AND 1)", "true\n"),
    ] {
        assert_eq!(select(&nested(before, "id", after, 40)).text(), result, "{before}");
        select(&nested(before, "id", after, 41)).fails(2, &["limit of 40", "^"]);
    }
    let subqueries = |depth| run(&nested("SELECT id FROM (", "SELECT id FROM 't.csv'", ")", depth));
    assert_eq!(subqueries(40).text(), "1\n");
    subqueries(41).fails(2, &["limit of 40"]);
    for prefix in ["NOT ", "- ", "NOT id = ", "INTERVAL "] {
        select(&nested(prefix, "id", "", 190)).fails(2, &["^"]);
    }
}

#[test]
fn chains() {
    // `id` is one of the parser's keywords, and no operator.
    assert_eq!(select(&nested("", "id", " OR id", 390)).text(), "true\n");
    assert_eq!(select(&nested("", "id", " + id", 245)).text(), "246\n");
    select(&nested("", "id", " + id", 260)).fails(2, &["limit of 250 levels"]);
    for link in [" OR id", " IS NULL", " NOTNULL", "::INT", "[1]"] {
        select(&nested("", "id", link, 20_000)).fails(2, &["limit of 400 operators"]);
    }
}

#[test]
fn aliases_that_build_on_one_another() {
    let chain = |first: &str, operator: &str, count: usize| {
        let link = |n| format!(", a{n} {operator} a{n} AS a{}", n + 1);
        select(&format!("{first} AS a0{}", String::from_iter((0..count).map(link))))
    };
    assert!(chain("id", "+", 100).text().ends_with(&format!("\t{}\n", 1_u128 << 100)));
    chain("id", "*", 300).fails(2, &["limit of 250 levels"]);
    chain("'x'", "||", 100).fails(2, &["limit of 1 MiB"]);
    chain("9", "*", 100).fails(2, &["limit of 1,000 digits"]);
}

#[test]
fn tables() {
    let doubled = |n| format!(", t{} AS (SELECT id FROM t{n} a JOIN t{n} b USING (id))", n + 1);
    let with = |count| {
        let tables = String::from_iter((0..count).map(doubled));
        run(&format!("WITH t0 AS (SELECT id FROM 't.csv'){tables} SELECT * FROM t{count}"))
    };
    assert_eq!(with(4).text(), "1\n");
    with(60).fails(2, &["limit of 64 tables"]);
}

#[test]
fn length() {
    let among = |count: u32| {
        let values = Vec::from_iter((0..count).map(|n| n.to_string())).join(",");
        select(&format!("id IN ({values})"))
    };
    assert_eq!(among(45_000).text(), "true\n");
    let aliases = Vec::from_iter((0..20_000).map(|n| format!("id a{n}")));
    assert_eq!(select(&aliases.join(",")).text().len(), 2 * aliases.len());
    among(46_000).fails(2, &["limit of 256 KiB"]);
    select("regexp_matches(w, '((a{100}){100}){100}')").fails(2, &["limit of 10 MiB"]);
}
