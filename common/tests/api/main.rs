//! The public API, as the author of a task uses it.

mod harness;
#[cfg(feature = "json")]
mod json;
mod tasks;

/// Asserts that a job failed without anything being varied, and what it said.
#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T, tabmill::testing::Failure>, words: &str) {
    let failure = result.unwrap_err();
    assert!(failure.depends_on().is_none() && failure.to_string().contains(words), "{failure}");
}
