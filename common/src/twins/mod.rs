//! Checks each fast path against a slow, obvious twin or a reference crate.
//!
//! A check turns any bytes into a case, through [`Dice`], and panics if the two disagree. The tests
//! feed it seeded random bytes. `fuzz/` compiles the same files and lets libFuzzer choose, so they
//! use only the crate's public API.

mod dice;
mod harness;
mod pipeline;

pub mod arguments;
pub mod csv;
pub mod groups;
pub mod json;
pub mod lines;
pub mod numbers;
pub mod partials;
pub mod patterns;
pub mod schemas;
pub mod stats;
pub mod tally;
pub mod words;

pub use dice::Dice;
