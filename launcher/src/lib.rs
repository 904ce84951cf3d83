//! Describes a streaming job and runs it on this machine or on Hadoop.

#[allow(dead_code)]
mod cleanup;
mod counters;
mod engine;
mod error;
mod flags;
mod hadoop;
mod job;
mod local;
mod task;

pub use cleanup::clean_up_on_signals;
pub use counters::Counters;
pub use engine::{Engine, Event, HEAD_SIZE, Observer, Outcome, Progress};
pub use error::{Error, Result};
pub use hadoop::Hadoop;
pub use job::{Input, Job};
pub use local::Local;
pub use task::{Program, Task};
