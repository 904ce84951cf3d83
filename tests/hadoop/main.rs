//! Tests against real Hadoop, Hive and Spark, which `scripts/test --hadoop --hive` runs.
//!
//! Those with `yarn` in their path run while a cluster is up, the others in Hadoop's local mode.

#[path = "../query/generator.rs"]
mod generator;
#[path = "../docs/page.rs"]
mod page;
#[path = "../support/mod.rs"]
mod support;

mod conformance;
mod cookbook;
mod direct;
mod examples;
mod formats;
mod java_word_count;
mod queries;
mod ready_made;
mod recipes;
mod review;
mod sources;
mod submission;
mod tasks;

/// Keeps a test that is meant for YARN from passing in local mode.
fn assert_cluster_is_up() {
    use support::Run;

    let dir = support::Workdir::new();
    let file_system = dir.hadoop().args(["fs", "-df"]).run().text();
    assert!(file_system.contains("hdfs://"), "run this test under `scripts/test-hadoop cluster`");
}
