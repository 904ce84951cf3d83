//! Input that changes while a job reads it, or that never comes.

use crate::support::Outcome;
use crate::{run, workdir};

/// Counts the lines of `first` and `in`, one small split at a time, after the first mapper has
/// run `change`.
fn count_after(change: &str) -> Outcome {
    let dir = workdir("old\n".repeat(25));
    dir.write("first", "old\n".repeat(10));
    dir.write("longer", "new\n".repeat(50));
    dir.write("same-size", "new\n".repeat(25));
    dir.write("map.sh", format!("cat; [ -e done ] || {{ touch done; {change}; }}"));
    dir.sh("touch -t 202001010000 in").text();
    let splits = "-D fs.local.block.size=40 --threads 1";
    run(&dir, &format!("{splits} -input first,in -mapper 'sh map.sh' -reducer count-reducer"))
}

#[test]
fn two_versions_of_a_file_are_never_mixed() {
    let changes = [
        ("mv same-size in", "replaced"),
        ("mv longer in", "replaced"),
        (": >in", "truncated"),
        ("head -c 96 same-size >in", "truncated"),
        ("cat same-size >in", "rewritten"),
        ("cat longer >in", "rewritten"),
    ];
    for (change, cause) in changes {
        count_after(change).fails(1, &["cannot read in", cause]);
    }
}

#[test]
fn a_small_file_is_not_read_while_it_is_written_over() {
    let dir = workdir("old\n");
    dir.write("first", "old\nold\n");
    dir.write("map.sh", "cat; printf 'new\\nunfini' >in");
    run(&dir, "--threads 1 -input first,in -mapper 'sh map.sh'")
        .fails(1, &["cannot read in", "rewritten"]);
}

#[test]
fn a_file_may_grow() {
    assert_eq!(count_after("cat longer >>in").text(), "old\t35\n");
}

/// The mapper takes one line, and changes the file while the engine waits to send it more.
#[test]
fn a_file_that_changes_under_its_only_reader_fails_the_job() {
    for (change, cause) in [("echo >in", "truncated"), ("cat longer 1<>in", "rewritten")] {
        let dir = workdir("old\n".repeat(900_000));
        dir.write("longer", "new\n".repeat(900_001));
        dir.write("map.sh", format!("read -r line; {change}; wc -l"));
        run(&dir, "-input in -mapper 'sh map.sh'").fails(1, &["cannot read in", cause]);
    }
}

#[test]
fn a_job_may_have_more_files_than_can_be_open() {
    let dir = workdir("");
    (0..200).for_each(|number| drop(dir.write(format!("many/{number}"), "a\n")));
    assert_eq!(dir.sh("ulimit -n 40; tabmill wordcount --threads 2 many").text(), "a\t200\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_fifo_is_waited_for_until_the_job_fails() {
    let dir = workdir("n\nx\n");
    dir.sh("mkfifo fifo").text();
    run(&dir, "-input fifo -mapper false").fails(1, &["exit code 1"]);
    dir.sh("tabmill stats --value n --threads 2 fifo in").fails(1, &["in, line 2"]);
    let late = dir.sh("{ sleep 0.2; echo late >fifo; } & tabmill wordcount fifo");
    assert_eq!(late.text(), "late\t1\n");
}
