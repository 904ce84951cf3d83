//! Tests against real Hadoop, Hive and Spark, which `scripts/test --hadoop --hive` runs.
//!
//! Those with `yarn` in their path run while a cluster is up, the others in Hadoop's local mode.

#[path = "../support/mod.rs"]
mod support;

mod conformance;
mod recipes;
mod submission;
