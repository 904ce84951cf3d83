//! The recipes of docs/hive-and-spark.md, run as they are printed.

use std::env;

use crate::support::{Run, Workdir};

const PAGE: &str = include_str!("../../docs/hive-and-spark.md");

/// Runs the page's shell commands, then each recipe in `language`, which must print the block
/// that follows it.
fn check(language: &str, expected_recipes: usize, run: impl Fn(&Workdir, &str) -> String) {
    let blocks = crate::page::blocks(PAGE);
    let dir = Workdir::new();
    let mut recipes = 0;
    for pair in blocks.windows(2) {
        match *pair {
            [("sh", script), _] => drop(dir.sh(script).text()),
            [(kind, recipe), ("text", result)] if kind == language => {
                assert_eq!(run(&dir, recipe), result);
                recipes += 1;
            }
            _ => {}
        }
    }
    assert_eq!(recipes, expected_recipes);
}

/// What Hive prints for these statements.
pub fn run_hive(dir: &Workdir, statements: &str) -> String {
    let home = env::var_os("HIVE_HOME").expect("run this test through `scripts/test --hive`");
    let mut hive = dir.command(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/test-hive"));
    hive.arg("run").arg(&home).arg(dir.write("recipe.sql", statements)).run().text()
}

/// What this program for Spark prints.
pub fn run_spark(dir: &Workdir, program: &str) -> String {
    let mut spark = dir.command("spark-submit");
    spark.env("SPARK_LOCAL_IP", "127.0.0.1").args(["--master", "local[2]"]);
    spark.args(["-c", "spark.driver.host=127.0.0.1", "-c", "spark.ui.enabled=false"]);
    spark.arg(dir.write("recipe.py", program)).run().text()
}

#[test]
#[ignore = "needs Hive"]
fn hive() {
    check("sql", 4, run_hive);
}

#[test]
#[ignore = "needs Spark"]
fn spark() {
    check("python", 2, run_spark);
}
