//! Direct reads, packed blocks and direct part files give what Hadoop's own path gives.

use crate::support::{Outcome, Run, Workdir};

/// Leaves all reading, shuffling and writing to the JVM.
const PLAIN: &str = "--stream -D tabmill.packed=false";

/// Rows with many keys, some of them awkward.
fn table(rows: usize) -> String {
    let row = |row: usize| {
        let key = ["", "é", "\"a,\"\"b\"", "\"tab\there\""].get(row % 50).copied();
        format!(
            "{},{},{}.5\n",
            key.map_or(format!("k{}", row * 7 % 9973), Into::into),
            row % 3,
            row
        )
    };
    "k,g,n\n".to_owned() + &(0..rows).map(row).collect::<String>()
}

fn counter(outcome: &Outcome, name: &str) -> u64 {
    let total = outcome.stderr.lines().find_map(|line| line.trim().strip_suffix(name));
    let total = total.unwrap_or_else(|| panic!("no {name} in {}", outcome.stderr));
    total.trim().replace(',', "").parse().unwrap()
}

/// Runs `job` both ways, and returns how the direct and the plain one ended.
#[track_caller]
fn same_parts(job: &str) -> [Outcome; 2] {
    let dir = Workdir::new();
    dir.write("in.csv", table(20_000));
    let run = |options: &str| {
        let outcome = dir
            .sh(&format!("tabmill {job} --engine hadoop -D fs.local.block.size=100000 {options}"));
        outcome.text();
        outcome
    };
    let outcomes = [run("-o direct"), run(&format!("-o plain {PLAIN}"))];
    assert!(outcomes[0].stderr.contains("tabmill.writes.parts"), "{}", outcomes[0].stderr);
    assert!(!outcomes[1].stderr.contains("rawbytes") && !outcomes[1].stderr.contains("shares"));
    assert!(dir.parts("direct").len() > 1 && dir.parts("direct") == dir.parts("plain"));
    assert!(dir.path("direct/_SUCCESS").exists());
    outcomes
}

#[test]
#[ignore = "needs Hadoop"]
fn parts_and_counters_of_counts() {
    let [direct, plain] = same_parts("count --key k,g in.csv --reducers 3");
    assert!(direct.stderr.contains("stream.map.output=rawbytes"));
    for name in ["Map input records", "Map output records", "Reduce output records"] {
        let [direct, plain] = [&direct, &plain].map(|outcome| counter(outcome, name));
        assert_eq!(direct, plain, "{name}");
    }
}

#[test]
#[ignore = "needs Hadoop"]
fn parts_of_a_spreadsheet_of_which_some_are_empty() {
    let _ = same_parts("stats --key g --value n --stats median in.csv --reducers 5 --to excel");
}

#[test]
#[ignore = "needs Hadoop"]
fn parts_of_a_selection() {
    let [direct, _] = same_parts("select --select k in.csv");
    assert_eq!(counter(&direct, "Map output records"), 20_000);
}

#[test]
#[ignore = "needs Hadoop"]
fn small_files_share_a_mapper() {
    let dir = Workdir::new();
    (0..40).for_each(|number| drop(dir.write(format!("in/{number}"), "word\r\nword")));
    let outcome = dir.sh("tabmill wordcount --engine hadoop in");
    assert_eq!(outcome.text(), "word\t80\n");
    assert_eq!(counter(&outcome, "Map input records"), 80);
    assert_eq!(counter(&outcome, "Map output records"), 1);
    assert_eq!(counter(&outcome, "Bytes Read"), 400);
}

const COUNT: &str = "tabmill count --key g --engine hadoop -D fs.local.block.size=150000";
const AGAIN: &str = "runs again";

#[test]
#[ignore = "needs Hadoop"]
fn a_quoted_line_end_is_safe_wherever_it_is() {
    let dir = Workdir::new();
    let long_field = format!("\"{}\",9,1\n", "x,8,1\n".repeat(40_000));
    dir.write("late.csv", table(30_000) + &long_field);
    dir.write("early.csv", format!("k,g,n\n\"a\nb\",9,1\n{long_field}"));
    let late = dir.sh(&format!("{COUNT} late.csv"));
    assert_eq!(late.text(), "0\t10000\n1\t10000\n2\t10000\n9\t1\n");
    assert!(late.stderr.contains(AGAIN));
    let early = dir.sh(&format!("{COUNT} early.csv"));
    assert_eq!(early.text(), "9\t2\n");
    assert!(!early.stderr.contains(AGAIN));
}

#[test]
#[ignore = "needs Hadoop"]
fn a_bad_record_in_a_later_share_is_named_at_once() {
    let dir = Workdir::new();
    dir.write("in.csv", table(30_000) + "short\nk,1,1\n");
    let outcome = dir.sh(&format!("{COUNT} in.csv"));
    outcome.fails(1, &["in.csv, line 30002"]);
    assert!(!outcome.stderr.contains(AGAIN));
}

#[test]
#[ignore = "needs Hadoop"]
fn bzip2_is_cut_and_what_cannot_be_cut_is_read_once() {
    let dir = Workdir::new();
    let text = table(60_000);
    let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
    dir.write("in/utf-16.csv", units.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    dir.write("plain", text);
    dir.sh("bzip2 -1 <plain >in/a.csv.bz2; gzip -1 <plain >in/b.csv.gz; cp in/b.csv.gz in/c")
        .text();
    let outcome = dir.sh(&format!("{COUNT} in"));
    assert_eq!(outcome.text(), "0\t80000\n1\t80000\n2\t80000\n");
    assert!(counter(&outcome, "Map output records") > 4 * 3);
}

#[test]
#[ignore = "needs Hadoop"]
fn shipped_tasks_are_packed_only_if_both_can_be() {
    let dir = Workdir::new();
    dir.write("in", "b a\na\n");
    dir.sh("mkdir bin; cp \"$(command -v wordcount-mapper)\" bin/mine").text();
    let job = "tabmill run --engine hadoop -input in -files bin/mine -mapper ./mine -reducer";
    for (reducer, is_packed) in [("count-reducer", true), ("cat", false)] {
        let outcome = dir.sh(&format!("{job} {reducer}"));
        assert_eq!(outcome.text(), "a\t2\nb\t1\n");
        assert_eq!(outcome.stderr.contains("rawbytes"), is_packed);
    }
}

/// As is one whose mapper is a task, and whose reducer is a loop over stdin.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Hadoop"]
fn a_reducer_that_only_seems_to_know_blocks_is_given_text() {
    let dir = Workdir::new();
    dir.write("in", "b a\na\n");
    dir.sh("mkdir bin; cp /bin/cat bin/cat").text();
    let program = std::fs::read(dir.path("bin/cat")).unwrap();
    dir.write("bin/cat", [&program[..], &tabmill::engine::exchange::MARK].concat());
    let outcome = dir.sh(
        "tabmill run --engine hadoop -input in -files bin/cat -mapper wordcount-mapper -reducer ./cat",
    );
    assert_eq!(outcome.text(), "a\t2\nb\t1\n");
    assert!(outcome.stderr.contains(AGAIN));
}

#[cfg(unix)]
#[test]
#[ignore = "needs Hadoop"]
fn part_files_follow_hadoops_umask() {
    let dir = Workdir::new();
    dir.write("in.csv", table(30));
    dir.sh(&format!("umask 022; {COUNT} in.csv -o out -D fs.permissions.umask-mode=027")).text();
    assert!(dir.sh("ls -l out/part-00000").text().starts_with("-rw-r-----"));
}

/// The same path in the default file system holds other rows.
#[cfg(unix)]
#[test]
#[ignore = "needs Hadoop"]
fn a_file_uri_stays_on_the_disk_when_folders_are_left_out() {
    let dir = Workdir::new();
    for (folder, key) in [("in", "meant"), ("other", "decoy")] {
        dir.write(format!("{folder}/day=1/a.csv"), format!("g,n\n{key},1\n"));
        dir.write(format!("{folder}/day=2/a.csv"), "g,n\nlate,1\n");
    }
    let link = "-D fs.viewfs.mounttable.only.link.$PWD/in=file://$PWD/other";
    dir.sh(&format!(
        "{COUNT} -fs viewfs://only/ {link} --where day=1 file://$PWD/in -o file://$PWD/out"
    ))
    .text();
    assert_eq!(dir.sh("cat out/part-*").text(), "meant\t1\n");
}

/// The default file system has no `/tmp`, and its root is read-only.
#[cfg(unix)]
#[test]
#[ignore = "needs Hadoop"]
fn a_job_that_may_write_only_its_output_is_read_for() {
    let dir = Workdir::new();
    dir.write("in.csv", table(30_000));
    let view = "-fs viewfs://only/ -D fs.viewfs.mounttable.only.link./data=file://$PWD";
    let outcome = dir.sh(&format!("{COUNT} {view} file://$PWD/in.csv -o file://$PWD/out"));
    outcome.fails(0, &["--stream asks"]);
    assert_eq!(dir.sh("cat out/part-*").text(), "0\t10000\n1\t10000\n2\t10000\n");
}

#[cfg(target_os = "linux")]
mod yarn {
    use std::fs;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::time::Duration;

    use super::*;

    /// Kills the first attempt at the first mapper and reducer, each when it has read a good part.
    fn kill_first_attempts(has_ended: &AtomicBool) {
        let has = |bytes: &[u8], part: &str| memchr::memmem::find(bytes, part.as_bytes()).is_some();
        let mut victims = vec![("_m_000000_0", "task\0map"), ("_r_000000_0", "task\0reduce")];
        while !has_ended.load(Relaxed) {
            for process in fs::read_dir("/proc").unwrap().flatten() {
                let read = |name| fs::read(process.path().join(name)).unwrap_or_default();
                let has_read_much = || {
                    let io = String::from_utf8(read("io")).unwrap();
                    let mut amounts = io.lines().filter_map(|line| line.strip_prefix("rchar: "));
                    amounts.any(|bytes| bytes.parse::<u64>().unwrap() > 300_000)
                };
                let is_due = |(attempt, command): &(&str, &str)| {
                    has(&read("cmdline"), command)
                        && has(&read("environ"), attempt)
                        && (command.ends_with("map") || has_read_much())
                };
                if let Some(due) = victims.iter().position(is_due) {
                    victims.remove(due);
                    let mut kill = std::process::Command::new("sh");
                    kill.args(["-c", "kill -9 $0"]).arg(process.file_name()).run().text();
                }
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn killed_attempts_change_no_part_file_on_small_blocks() {
        crate::assert_cluster_is_up();
        let dir = Workdir::new();
        dir.write("rows.csv", table(300_000));
        dir.hadoop().args(["fs", "-D", "dfs.blocksize=1m", "-put", "rows.csv"]).run().text();
        let job = "tabmill stats --key k,n --value g --reducers 2 rows.csv -o summed";
        let has_ended = AtomicBool::new(false);
        let outcome = std::thread::scope(|scope| {
            scope.spawn(|| kill_first_attempts(&has_ended));
            let split = "-D mapreduce.input.fileinputformat.split.maxsize=3000000";
            let outcome = dir.sh(&format!("{job} --engine hadoop {split}"));
            has_ended.store(true, Relaxed);
            outcome
        });
        outcome
            .fails(0, &["tabmill.writes.parts", " 1  Failed map tasks", " 1  Failed reduce tasks"]);
        assert_eq!(counter(&outcome, "Map input records"), 300_001);
        assert_eq!(counter(&outcome, "Reduce output records"), 300_000);

        dir.hadoop().args(["fs", "-get", "summed", "fetched"]).run().text();
        dir.sh(job).text();
        assert_eq!(dir.list("fetched"), dir.list("summed"));
        assert!(dir.parts("fetched") == dir.parts("summed"));
    }

    /// The tasks are not told the name service, which only this job's settings define.
    #[test]
    #[ignore = "needs Hadoop"]
    fn tasks_that_cannot_reach_their_files_are_given_them() {
        crate::assert_cluster_is_up();
        let dir = Workdir::new();
        dir.hadoop().args(["fs", "-put", "-", "/far.csv"]).feed(table(30)).text();
        let service = "-D dfs.nameservices=far -D dfs.ha.namenodes.far=one \
            -D dfs.namenode.rpc-address.far.one=127.0.0.1:19000 \
            -D dfs.client.failover.proxy.provider.far=\
            org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider";
        let outcome = dir.sh(&format!("{COUNT} -jt local {service} hdfs://far/far.csv"));
        assert_eq!(outcome.text(), "0\t10\n1\t10\n2\t10\n");
        assert!(outcome.stderr.contains("--stream asks"), "{}", outcome.stderr);
    }
}
