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
//! | a mapper that adds up before the shuffle | [`Counts`], or an [`Aggregate`] of your own |
//! | anything else | a [`Task`], given to [`run`] |

#![forbid(unsafe_code)]

pub mod command;
mod error;
mod input;
mod job;
#[cfg(feature = "rows")]
mod number;
mod output;
#[cfg(feature = "patterns")]
mod pattern;
mod reduce;
#[cfg(feature = "rows")]
mod rows;
mod simd;
mod size;
pub mod split;
#[cfg(feature = "stats")]
pub mod stats;
mod tally;
mod task;
mod text;
#[cfg(all(test, feature = "stats", feature = "unicode"))]
mod twins;

pub use error::{Error, Result};
pub use input::{Extent, Input, Source};
pub use job::{Counters, Job, Report, Settings};
#[cfg(feature = "rows")]
pub use number::{Decimal, Number, NumberFormat, Small};
pub use output::{Emit, Fields, Joined, Output};
#[cfg(feature = "patterns")]
pub use pattern::{Match, Pattern};
pub use reduce::{GroupOptions, Top, Values};
#[cfg(feature = "rows")]
pub use rows::{Cells, Columns, Condition, Format, RowOptions, Rows, SKIPPED_RECORDS};
#[cfg(any(test, fuzzing))]
pub use simd::testing::on_every_level;
pub use size::{DEFAULT_MEMORY, parse_size};
pub use tally::{Aggregate, Count, CountOptions, Counts, Partials, Tally, WordCounts};
#[cfg(feature = "options")]
pub use task::options::{command_line, main, parse_escapes};
pub use task::{Map, Mapper, Reduce, Reducer, Task, combine, embed, map_lines, reduce, run};
pub use task::{aggregator, combiner, mapper, reducer};
pub use text::{Key, Text, Texts};

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
