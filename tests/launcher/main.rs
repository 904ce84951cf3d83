//! `tabmill run` on the local engine, through the real command and with POSIX tools as tasks.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod changing_input;
mod codecs;
mod faults;
mod grouping;
mod jobs;
mod memory;
mod parquet;
mod partitions;
mod ready_made;
mod refusals;
mod review;
mod signals;
mod streams;
#[cfg(target_os = "linux")]
mod terminal;

use support::{Outcome, Workdir};

/// A scratch folder with the input `in`, and the folder `tmp` for a job's temporary files.
fn workdir(input: impl AsRef<[u8]>) -> Workdir {
    let dir = Workdir::new();
    dir.write("in", input);
    std::fs::create_dir(dir.path("tmp")).unwrap();
    dir
}

/// Runs `tabmill run` with flags written as for a shell.
fn run(dir: &Workdir, flags: &str) -> Outcome {
    dir.sh(&format!("TMPDIR=$PWD/tmp exec tabmill run {flags}"))
}

/// Lines of 32 bytes, all different and in no order.
fn shuffled_lines(count: u64) -> String {
    let line = |n: u64| format!("{:016x}\t{n:014}\n", n.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    (0..count).map(line).collect()
}

#[track_caller]
fn assert_nothing_is_left(dir: &Workdir) {
    let mut left = dir.list(".");
    left.retain(|name| name == "out" || name.starts_with('.'));
    left.extend(dir.list("tmp"));
    assert_eq!(left, [""; 0]);
}
