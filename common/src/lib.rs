//! Hadoop Streaming mappers and reducers in a few lines, at native speed.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     tabmill::map_lines(|line, out| out.pair(line, line.parse::<f64>()?.sqrt()))
//! }
//! ```
//!
//! Data flows one way. An [`Input`] reads blocks of whole lines into one buffer, [`split`] cuts
//! them into borrowed [`Text`], the task's logic runs, a [`Tally`] or a group of [`Values`] adds
//! things up, and an [`Output`] buffers the result.
//!
//! | To write | Use |
//! |---|---|
//! | a mapper | [`map_lines`], or a type that is a [`Mapper`] |
//! | a reducer | [`reduce`], or a type that is a [`Reducer`] |
//! | a reducer that is also a combiner | [`combine`] |
//! | both in one executable | [`map_reduce`] |
//! | a mapper that adds up before the shuffle | [`Counts`], or an [`aggregator`] of your own [`Aggregate`] |
//! | anything else | a [`Task`], given to [`run`] |
//! | a test of the whole job | [`testing`] |
//!
//! The [`Output`] is also the task's context: it has the counters, status and log, and the [`JobContext`]
//! with its settings, arguments and side files. `?` fails the task, and adds the input's file and
//! line to the error. Whatever is [emitted](Emit) stays one record.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `mimalloc` (default) | mimalloc as the global allocator |
//! | `json` | typed JSON through serde: `Json`, `json_mapper`, `Text::json`, `Values::json` |
//! | `options` | options through clap: `main`, `testing::with_options` |
//! | `unicode` | Unicode word boundaries in [`split::WordRules`] |
//! | `patterns` | regular expressions: `Input::matches` |
//! | `rows` | CSV, TSV, JSON lines and logs by column, and exact numbers: `Input::rows` |
//! | `stats` | mergeable statistics: `stats` |
//! | `serde` | `Serialize` and `Deserialize` for the options, such as `RowOptions` |

#[cfg(feature = "mimalloc")]
mod allocator;
#[cfg(feature = "serde")]
mod as_text;
mod budget;
#[cfg(feature = "rows")]
mod columnar;
mod command;
pub mod engine;
mod error;
mod exchange;
mod input;
mod job;
#[cfg(feature = "json")]
mod json;
#[cfg(feature = "rows")]
mod number;
pub mod options;
mod output;
mod owned;
#[cfg(feature = "patterns")]
pub mod pattern;
mod reduce;
#[cfg(feature = "rows")]
pub mod rows;
mod score;
mod simd;
mod size;
mod sort;
#[cfg(feature = "source")]
mod source;
pub mod split;
#[cfg(feature = "stats")]
pub mod stats;
mod streaming;
mod tally;
mod task;
mod terms;
pub mod testing;
mod text;
#[cfg(all(test, feature = "stats", feature = "unicode"))]
mod twins;

pub use error::{Error, Result};
pub use input::Input;
pub use job::JobContext;
#[cfg(feature = "json")]
pub use json::{Json, json_mapper};
pub use output::{Emit, Fields, Joined, Output};
pub use owned::{KeyBuf, TextBuf};
pub use reduce::{Top, Values};
pub use score::Score;
pub use tally::{Aggregate, Count, Counts, Partials, Tally, WordCounts};
#[cfg(feature = "options")]
pub use task::options::main;
pub use task::{Mapper, Reduce, Reducer, Task, run};
pub use task::{aggregator, combiner, mapper, merger, reducer};
pub use task::{combine, map_lines, map_reduce, reduce};
pub use text::{Key, Text};

// The examples and templates of 0.1.0 import these from here.
#[cfg(feature = "options")]
#[doc(hidden)]
pub use options::parse_escapes;
#[doc(hidden)]
pub use options::{CountOptions, GroupOptions, parse_size};
#[cfg(feature = "patterns")]
#[doc(hidden)]
pub use pattern::Pattern;
#[cfg(feature = "rows")]
#[doc(hidden)]
pub use rows::{Columns, NumberFormat, RowOptions};

#[cfg(all(doctest, feature = "json"))]
#[doc = include_str!("../../docs/writing-a-task.md")]
mod guide {}
