//! Random queries give DuckDB's rows, at any split size, thread count and memory.
//!
//! `QUERY_SEEDS=FROM..TO` tries other tables and queries than CI does.

use std::cmp::Ordering;
use std::env;

use fastrand::Rng;
use serde_json::{Map, Value};

use crate::generator::{Dialect, query, write_tables};
use crate::support::{Run, Workdir};

const QUERIES_OF_A_SEED: u64 = 100;

type Row = Vec<Value>;

fn rows(json_lines: &[u8]) -> Vec<Row> {
    let objects = serde_json::Deserializer::from_slice(json_lines).into_iter::<Map<_, _>>();
    objects.map(|object| object.unwrap().into_values().collect()).collect()
}

/// Numbers are equal if they differ by no more than DuckDB's floats can.
fn compare(a: &Row, b: &Row) -> Ordering {
    let values = a.iter().zip(b).map(|(a, b)| match (a.as_f64(), b.as_f64()) {
        (Some(a), Some(b)) if (a - b).abs() <= 1e-11 * a.abs().max(1.0) => Ordering::Equal,
        (Some(a), Some(b)) => a.total_cmp(&b),
        (x, y) => (x.is_some(), a.to_string()).cmp(&(y.is_some(), b.to_string())),
    });
    values.fold(a.len().cmp(&b.len()), Ordering::then)
}

/// The least memory has all joins shuffled.
fn options(seed: u64) -> String {
    let mut rng = Rng::with_seed(!seed);
    format!(
        "-q --to jsonl -D fs.local.block.size={} --threads {} --memory {}",
        rng.u32(300..9000),
        rng.u8(1..5),
        ["8K", "40K", "1G"][rng.usize(..3)]
    )
}

/// Returns how many of the queries had rows.
fn check(seed: u64) -> u64 {
    let (dir, mut with_rows) = (Workdir::new(), 0);
    let numbers = seed * QUERIES_OF_A_SEED..(seed + 1) * QUERIES_OF_A_SEED;
    let copy =
        |number| format!("COPY ({}) TO '{number}.json';\n", query(number, Dialect::DuckDb).sql);
    let script = write_tables(seed, &dir) + &String::from_iter(numbers.clone().map(copy));
    dir.command("duckdb").arg("-bail").feed(script).text();
    for number in numbers {
        let (query, options) = (query(number, Dialect::Tabmill), options(number));
        let printed =
            dir.command("tabmill").args(["query", &query.sql]).args(options.split(' ')).run();
        let (mut ours, mut theirs) =
            (rows(&printed.bytes()), rows(&dir.read(format!("{number}.json"))));
        if !query.is_ordered {
            ours.sort_by(compare);
            theirs.sort_by(compare);
        }
        let unlike = ours.iter().zip(&theirs).find(|(ours, theirs)| compare(ours, theirs).is_ne());
        let found = (unlike, ours.len());
        assert_eq!(found, (None, theirs.len()), "seed {seed}, {options}:\n{}", query.sql);
        with_rows += u64::from(!ours.is_empty());
    }
    with_rows
}

#[test]
#[ignore = "needs DuckDB"]
fn random_queries_give_duckdbs_rows() {
    let seeds = env::var("QUERY_SEEDS").unwrap_or("0..5".into());
    let (from, to) = seeds.split_once("..").expect("QUERY_SEEDS is FROM..TO");
    for seed in from.parse().unwrap()..to.parse().unwrap() {
        assert!(check(seed) > QUERIES_OF_A_SEED / 2, "most queries should have rows");
    }
}
