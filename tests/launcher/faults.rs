//! Jobs that fail, or nearly: each gives the right answer, or a clear error and leaves nothing.

use crate::{assert_nothing_is_left, run, shuffled_lines, workdir};

#[test]
fn a_failed_tasks_own_message_comes_first() {
    let dir = workdir(shuffled_lines(10_000));
    dir.write("fail", "touch \"$TMPDIR/litter\"; echo the moon is full >&2; exit 3");
    for (flags, task) in [
        ("-mapper 'sh fail'", "mapper 0"),
        ("-mapper 'sh fail' -reducer NONE", "mapper 0"),
        ("-mapper cat -combiner 'sh fail'", "combiner 0"),
        ("-mapper cat -reducer 'sh fail' -numReduceTasks 3", "reducer "),
    ] {
        let outcome = run(&dir, &format!("-input in -output out {flags}"));
        outcome.fails(1, &[task, "exit code 3"]);
        assert!(
            outcome.stderr.lines().next().unwrap().ends_with("the moon is full"),
            "{}",
            outcome.stderr
        );
        assert_nothing_is_left(&dir);
    }
}

#[test]
fn one_failure_ends_the_other_tasks_and_their_children() {
    let dir = workdir("a\nb\nc\nd\n");
    dir.write("task", "sleep 1000 & [ $mapreduce_task_partition = 0 ] && wait; kill -9 $$");
    for rest in ["-output out", "-reducer NONE"] {
        let flags =
            format!("-D fs.local.block.size=4 -input in -mapper 'sh task' --threads 2 {rest}");
        run(&dir, &flags).fails(1, &["mapper 1", "signal", "bytes 4 to 8 of in"]);
        assert_nothing_is_left(&dir);
    }
}

#[test]
fn a_failure_does_not_wait_for_an_idle_stdin() {
    let dir = workdir("x\n");
    dir.sh("mkfifo idle").bytes();
    // Open for writing too, the pipe never ends.
    run(&dir, "-input - -output out -mapper false <>idle").fails(1, &["exit code 1"]);
    dir.sh("tabmill stats --format words --value 1 --threads 2 - in <>idle")
        .fails(1, &["in, line 1"]);
    assert_nothing_is_left(&dir);
}

#[test]
fn a_task_may_hang_up_only_on_a_small_input() {
    let tasks = ["-mapper 'head -n 1'", "-mapper cat -reducer 'head -n 1'"];
    let (small, large) = (workdir(shuffled_lines(100)), workdir(shuffled_lines(50_000)));
    for task in tasks {
        assert_eq!(run(&small, &format!("-input in {task}")).text(), shuffled_lines(1));
        run(&large, &format!("-input in -output out {task}"))
            .fails(1, &["before it had read all of its input"]);
        assert_nothing_is_left(&large);
    }
}

#[test]
fn a_flood_on_stderr_blocks_nothing() {
    let input = shuffled_lines(20_000);
    let dir = workdir(&input);
    dir.write("flood", "cat in >&2; tr -d '\\n' <in >&2; cat");
    let outcome = run(&dir, "-input in -mapper 'sh flood' -reducer NONE");
    assert!(outcome.text() == input);
    assert!(outcome.stderr.contains(&input[..16]));
}

#[test]
#[cfg(target_os = "linux")]
fn children_in_other_process_groups_neither_hold_up_a_job_nor_outlive_it() {
    let dir = workdir(shuffled_lines(20_000));
    // The task goes on once its child has left the group.
    let escape = "setsid sh -c 'echo $$ >child; exec sleep 1000'";
    let wait = "until [ -s child ]; do sleep 0.01; done";
    for (task, code, words) in [
        (format!("exec 3<&0; {escape} <&3 & {wait}; exit 3"), 1, "exit code 3"),
        (format!("{escape} >/dev/null & {wait}; cat"), 0, "Done"),
        (format!("{escape} & {wait}; cat"), 1, "still holds its stdout"),
    ] {
        dir.write("child", "");
        dir.write("task", task);
        run(&dir, "-input in -mapper 'sh task' --threads 1").fails(code, &[words]);
        assert_eq!(dir.sh("cat /proc/$(cat child)/cmdline").stdout, b"");
        assert_nothing_is_left(&dir);
    }
}

#[test]
fn a_child_may_print_after_its_task_has_exited() {
    let dir = workdir("a\n");
    dir.write("task", "cat; (sleep 0.3; echo late) &");
    assert_eq!(run(&dir, "-input in -mapper 'sh task'").text(), "a\t\nlate\t\n");
}

#[test]
fn a_folder_made_while_the_job_runs_is_left_alone() {
    let dir = workdir("a\n");
    dir.write("task", "mkdir out; cat");
    run(&dir, "-input in -output out -mapper 'sh task'").fails(1, &["out already exists"]);
    assert_eq!(dir.list("."), ["in", "out", "task", "tmp"]);
    assert_eq!(dir.list("out"), [""; 0]);
}

#[test]
fn a_script_that_cannot_run_is_explained() {
    let dir = workdir("a\n");
    for (script, mapper, words) in [
        ("#!/bin/sh\r\ncat\r\n", "task", "task has Windows line endings"),
        ("#!/usr/bin/env sh\r\ncat\r\n", "task", "task has Windows line endings"),
        ("#!/bin/sh\r\ncat\r\n", "'sh task'", "task has Windows line endings"),
        ("#!/no/such/shell\ncat\n", "task", "the interpreter in its #! line"),
        ("#!/bin/sh\nno-such-program\n", "task", "the task needs was not found"),
    ] {
        dir.write("task", script);
        run(&dir, &format!("-input in -files task -mapper {mapper}")).fails(1, &[words]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn tasks_and_jobs_fit_a_small_address_space() {
    let dir = workdir(shuffled_lines(20_000));
    // A task that has taken in more than a pipe holds is well under way.
    for task in ["wordcount-mapper", "tabmill wordcount -q --threads 8 --memory 200M -"] {
        let idle = format!(
            "rm -f pipe; mkfifo pipe; {task} <pipe >/dev/null & exec 3>pipe; cat in in in >&3
            grep VmPeak /proc/$!/status | tr -dc 0-9"
        );
        let kibibytes: usize = dir.sh(&idle).text().parse().unwrap();
        assert!(kibibytes < 300_000, "{task}: {kibibytes}");
    }
    let limited = dir.sh("ulimit -v 300000; tabmill wordcount --threads 2 in");
    assert_eq!(limited.text().lines().count(), 40_000);
}

#[test]
fn archives_are_read_whole_or_not_at_all() {
    let input = shuffled_lines(3_000);
    for (codec, suffix) in
        [("Gzip", "gz"), ("Default", "deflate"), ("BZip2", "bz2"), ("ZStandard", "zst")]
    {
        let dir = workdir(&input);
        let compress = "-D mapred.output.compress=true -D mapred.output.compression.codec=org.apache.hadoop.io.compress";
        run(
            &dir,
            &format!("{compress}.{codec}Codec -input in -output packed -mapper cat -reducer NONE"),
        )
        .bytes();
        assert!(run(&dir, "-input packed -mapper cat -reducer NONE").text() == input);

        let whole = dir.read(format!("packed/part-00000.{suffix}"));
        let mut corrupt = whole.clone();
        corrupt[whole.len() / 2] ^= 0x10;
        let name = format!("bad.{suffix}");
        for bad in [&whole[..whole.len() / 2], &whole[..whole.len() - 1], &[], &corrupt] {
            dir.write(&name, bad);
            run(&dir, &format!("-input {name} -output out -mapper cat"))
                .fails(1, &["cannot read", &name]);
            assert_nothing_is_left(&dir);
        }
    }
}

#[test]
fn an_unreadable_file_fails_the_job() {
    // Unlike a missing permission, these stop even root.
    let dir = workdir("a\n");
    dir.write("logs/fine", "a\n");
    let _socket = std::os::unix::net::UnixListener::bind(dir.path("logs/socket")).unwrap();
    run(&dir, "-input logs -output out -mapper cat").fails(1, &["cannot read logs/socket"]);
    std::os::unix::fs::symlink("gone", dir.path("logs/link")).unwrap();
    run(&dir, "-input logs -output out -mapper cat").fails(1, &["cannot read logs/link"]);
    assert_nothing_is_left(&dir);
}

#[test]
fn a_full_disk_fails_the_job() {
    // A limit on the size of files makes writes fail as a full disk does.
    let dir = workdir(shuffled_lines(50_000));
    let limited = "ulimit -f 200; trap '' XFSZ; TMPDIR=$PWD/tmp tabmill run -input in -output out -mapper cat";
    for (flags, words) in [
        ("-reducer cat", "cannot write out/part-00000"),
        ("-reducer NONE", "cannot write out/part-00000"),
        ("--memory 1M", "set TMPDIR"),
    ] {
        dir.sh(&format!("{limited} {flags}")).fails(1, &[words]);
        assert_nothing_is_left(&dir);
    }
    #[cfg(target_os = "linux")]
    run(&dir, "-input in -mapper cat >/dev/full").fails(1, &["No space left"]);
}

#[test]
fn a_closed_pipe_ends_the_job_quietly() {
    let dir = workdir(shuffled_lines(50_000));
    for reducer in ["NONE", "cat"] {
        let flags = format!(
            "-D fs.local.block.size=400000 -input in -mapper cat -reducer {reducer} | head -n 1"
        );
        let outcome = run(&dir, &flags);
        assert_eq!((outcome.text(), outcome.stderr), (shuffled_lines(1), String::new()));
        assert_nothing_is_left(&dir);
    }
}

#[test]
fn an_endless_line_is_refused_at_the_limit() {
    run(&workdir(""), "-input in -mapper 'cat /dev/zero'").fails(1, &["256 MiB"]);
}

#[test]
fn aggregate_names_the_key_that_it_cannot_use() {
    for (line, words) in [
        ("apples\t1", "Type:id"),
        ("Sum:apples\t1", "unknown type"),
        ("LongValueSum:apples\t1.5", "1.5"),
    ] {
        run(&workdir(line), "-input in -mapper cat -reducer aggregate")
            .fails(1, &["apples", words]);
    }
}
