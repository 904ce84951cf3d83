//! Describes a streaming job and runs it on this machine or on Hadoop.
//!
//! This counts words, and then ranks them in a second step that reads the first one's output:
//!
//! ```no_run
//! use tabmill_launcher::{Engine, Job, Local, Program};
//!
//! let engine = Local::default();
//! let count = Job::new()
//!     .input("books")
//!     .mapper("python3 words.py")
//!     .file("words.py")
//!     .reducer(Program::tabmill("bin/count-reducer"))
//!     .reducers(4)
//!     .output("counts");
//! let counted = engine.run(&count)?;
//! for (group, name, total) in counted.counters.iter() {
//!     eprintln!("{group}: {name} = {total}");
//! }
//!
//! let rank = Job::new()
//!     .input("counts")
//!     .mapper("cat")
//!     .reducer(Program::tabmill("bin/count-reducer").args(["--top", "10"]));
//! engine.run(&rank)?; // With no output folder, the result is printed.
//! # Ok::<(), tabmill_launcher::Error>(())
//! ```
//!
//! A [`Job`] says what to run, and an [`Engine`] where: [`Local`] needs no Java, and [`Hadoop`]
//! submits the same job to a cluster. A program that runs jobs should call
//! [`clean_up_on_signals`] first.

mod cleanup;
mod engine;
mod error;
mod flags;
mod grouping;
mod hadoop;
mod interim;
mod job;
mod listed;
mod local;
mod parts;
mod preview;
mod pruning;
mod remedy;
mod task;

pub use cleanup::clean_up_on_signals;
pub use engine::{Engine, Event, ListedFile, Observer, Outcome, Progress};
pub use error::{Error, Result};
pub use hadoop::{Hadoop, OnNode};
pub use interim::Interim;
pub use job::{Job, JobInput, OpenColumns};
pub use listed::ListedInputs;
pub use local::Local;
pub use tabmill::testing::Counters;
pub use task::{Program, Runnable};

/// This crate's own files, which `tabmill new` copies into a project.
#[cfg(feature = "source")]
#[doc(hidden)]
pub static FILES: tabmill::engine::CrateFiles = tabmill::engine::CrateFiles {
    manifest: include_str!("../Cargo.toml"),
    src: include_dir::include_dir!("$CARGO_MANIFEST_DIR/src"),
};
