//! Jobs that are interrupted while a task is running.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::support::Workdir;
use crate::{assert_nothing_is_left, run, workdir};

/// Sends a signal to a job once `task` has started. Returns when the task and its children are gone.
fn interrupt(dir: &Workdir, signal: i32, task: &str) {
    dir.write("task", format!("exec 3>alive; {task}"));
    dir.sh("mkfifo alive").bytes();
    // The tests may themselves be running under `nohup`.
    let mut job = dir
        .command("env")
        .args(cfg!(target_os = "linux").then_some("--default-signal=HUP"))
        .arg("tabmill")
        .args(["run", "-input", "in", "-output", "out", "-mapper", "cat", "-reducer", "sh task"])
        .env("TMPDIR", dir.path("tmp"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut alive = File::open(dir.path("alive")).unwrap();
    dir.sh(&format!("kill -{signal} {}", job.id())).bytes();
    assert_eq!(job.wait().unwrap().signal(), Some(signal));
    // The pipe ends when the last process that holds it does.
    alive.read_to_end(&mut Vec::new()).unwrap();
    fs::remove_file(dir.path("alive")).unwrap();
}

#[test]
fn ctrl_c_sigterm_and_a_hang_up_leave_no_file_and_no_process() {
    let dir = workdir("a\n");
    for signal in [1, 2, 15] {
        interrupt(&dir, signal, "trap '' HUP INT TERM; sleep 1000 & timeout 1000 sleep 1000");
        assert_nothing_is_left(&dir);
    }
}

#[test]
fn after_a_kill_the_job_can_be_run_again() {
    let dir = workdir("a\n");
    interrupt(&dir, 9, "while echo partial; do sleep 1; done");
    assert!(!dir.path("out").exists());
    run(&dir, "-input in -output out -mapper cat").bytes();
    assert_eq!(dir.list("out"), ["_SUCCESS", "part-00000"]);
}

#[test]
fn under_nohup_a_hang_up_changes_nothing() {
    let dir = workdir("a\n");
    dir.write("task", "kill -HUP $PPID; sleep 0.2; cat");
    dir.sh("nohup tabmill run -input in -output out -mapper 'sh task'").bytes();
    assert_eq!(dir.read("out/part-00000"), b"a\t\n");
}
