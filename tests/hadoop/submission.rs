//! `tabmill run --engine hadoop`, with shell programs as tasks.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::{fs, thread};

use crate::support::{Outcome, Run, Workdir};

/// Text that a shell, Hadoop's splitter, XML or a C locale would each like to change.
const AWKWARD: &str = "$(touch pwned) `x` é\x01\\";

fn tabmill_run(dir: &Workdir) -> Command {
    let mut command = dir.command("tabmill");
    command.args(["run", "--engine", "hadoop"]).env("LC_ALL", "C").env("TMPDIR", dir.root());
    command
}

fn run(dir: &Workdir, flags: &[&str]) -> Outcome {
    tabmill_run(dir).args(flags).run()
}

fn script(dir: &Workdir, name: &str, body: &str) {
    dir.write(name, format!("#!/bin/sh\n{body}\n"));
    dir.command("chmod").args(["+x", "--", name]).run().text();
}

#[test]
fn a_missing_hadoop_is_explained() {
    let dir = Workdir::new();
    let tabmill = || {
        let mut command = dir.command("tabmill");
        command.args([
            "run",
            "--engine=hadoop",
            "-input",
            "in",
            "-output",
            "out",
            "-mapper",
            "cat",
        ]);
        command.env("HADOOP_HOME", dir.root()).env_remove("HADOOP_STREAMING_JAR");
        command
    };
    tabmill().run().fails(1, &["cannot find Hadoop", "HADOOP_HOME", "--engine local"]);

    script(&dir, "bin/hadoop", "exec no-such-java");
    let jar = dir.write("streaming.jar", "");
    tabmill().env("HADOOP_STREAMING_JAR", jar).run().fails(1, &["exit code 127", "JAVA_HOME"]);
}

#[test]
fn what_hadoop_would_mangle_is_refused() {
    let dir = Workdir::new();
    for name in ["a/x", "b/x", "two words"] {
        dir.write(name, "");
    }
    let refused = |flags: &[&str], needle| {
        run(&dir, &[&["--dry-run", "-input", "in"], flags].concat()).fails(2, &[needle]);
    };
    refused(&["-D", "separator=\x01"], "control character");
    refused(&["-D", "stream.map.output.field.separator=\x01"], "choose another separator");
    refused(&["-inputformat", "NLineInputFormat"], "mapred.lib.NLineInputFormat");
    refused(&["-files", "a/x,b/x"], "both be called x");
    refused(&["-files", "two words"], "#NAME");
    run(&dir, &["-input", "in", "-background"]).fails(2, &["-background"]);
}

#[test]
#[ignore = "needs Hadoop"]
fn awkward_text_arrives_whole_and_the_printed_command_does_the_same() {
    let dir = Workdir::new();
    dir.write("-in, [1] $(touch pwned) é", "line\n");
    dir.write("one dir/side", "first");
    dir.write("two/side", "second");
    script(&dir, "tools/show", r#"printf '%s|' "$(cat)" "$1" "$GREETING" "$my_word" "$(cat a b)""#);
    let mapper = format!("show '{AWKWARD}'");
    let flags = |output| {
        let mut flags = vec!["--input=-in{\\,} \\[1\\] $(touch pwned) é", "-output", output];
        flags.extend(["-files", "one dir/side#a,two/side#b,tools/show", "-mapper", &mapper]);
        flags.extend(["-cmdenv", "GREETING=hello there", "-D", "my.word=süß", "-reducer", "NONE"]);
        flags
    };
    let expected = format!("line|{AWKWARD}|hello there|süß|firstsecond|\t\n");

    run(&dir, &flags("-direct")).text();
    assert_eq!(dir.read("-direct/part-00000"), expected.as_bytes());

    let printed = run(&dir, &[flags("it's printed"), vec!["--dry-run"]].concat()).text();
    assert!(!dir.path("it's printed").exists());
    dir.sh(&printed).text();
    assert_eq!(dir.read("it's printed/part-00000"), expected.as_bytes());
    assert!(!dir.path("pwned").exists());
}

#[test]
#[ignore = "needs Hadoop"]
fn a_printed_result_is_in_key_order_and_counters_follow() {
    let dir = Workdir::new();
    script(&dir, "map", "cat; echo reporter:counter:Mine,Runs,1 >&2; echo just saying >&2");
    let mut command = dir.command("tabmill");
    command.args([
        "run",
        "--engine",
        "hadoop",
        "-input",
        "-",
        "-mapper",
        "./map",
        "--reducers",
        "3",
    ]);
    let outcome = command.feed("é\t5\na\x01\t2\nb\t3\na\t1\nc\t4\nB\t0\n");
    assert_eq!(outcome.text(), "B\t0\na\t1\na\x01\t2\nb\t3\nc\t4\né\t5\n");
    assert!(!outcome.stderr.contains("Reduce shuffle bytes"), "{}", outcome.stderr);
    outcome.fails(0, &["1  Mine: Runs", "6  Map input records", "\njust saying\n"]);

    let scratch = outcome.stderr.split_whitespace().find_map(|word| word.strip_suffix("/result"));
    assert!(!fs::exists(scratch.unwrap()).unwrap());
}

#[test]
#[ignore = "needs Hadoop"]
fn secrets_reach_the_task_but_not_the_log() {
    let dir = Workdir::new();
    dir.write("in", "");
    let secrets = ["-D", "db.password=hunter2", "-cmdenv", "API_KEY=hunter3"];
    let outcome = run(
        &dir,
        &[&["-input", "in", "-mapper", "printenv db_password API_KEY"], &secrets[..]].concat(),
    );
    assert_eq!(outcome.text(), "hunter2\t\nhunter3\t\n");
    assert!(
        outcome.stderr.contains("db.password=(hidden)") && !outcome.stderr.contains("hunter"),
        "{}",
        outcome.stderr
    );
}

#[test]
#[ignore = "needs Hadoop"]
fn a_printed_map_only_result_is_in_input_order() {
    let dir = Workdir::new();
    let files = [
        ("z", "1\n"),
        ("in/a", "2\n"),
        ("in/b", ""),
        ("in/c, d", "3\n4\n5\n"),
        ("in/e", "6\n"),
        ("in/_x", "0\n"),
    ];
    for (name, contents) in files {
        dir.write(name, contents);
    }
    let flags = [
        "-input",
        "z,in",
        "-input",
        "z",
        "-mapper",
        "cat",
        "-reducer",
        "NONE",
        "-D",
        "fs.local.block.size=2",
    ];
    assert_eq!(run(&dir, &flags).text(), "1\t\n2\t\n3\t\n4\t\n5\t\n6\t\n1\t\n");
}

#[test]
#[ignore = "needs Hadoop"]
fn a_printed_result_skips_hidden_folders_and_needs_no_long_command() {
    let dir = Workdir::new();
    // More files than `hadoop fs` sorts, under more bytes of names than the command line may hold.
    let table = vec!["t".repeat(250); 12].join("/");
    let rows: Vec<_> = (0..110).map(|row| format!("{row:03}\t\n")).collect();
    for row in &rows {
        dir.write(format!("{table}/day/{} <a,&[b]>", row.trim()), row);
    }
    for hidden in ["_temporary/0", ".hive-staging", "day/_temporary"] {
        dir.write(format!("{table}/{hidden}/part-00000"), "unfinished\n");
    }
    let flags = "-D mapreduce.input.fileinputformat.input.dir.recursive=true -reducer NONE";
    let job = format!("tabmill run --engine hadoop -input '{table}/*' -mapper cat {flags}");
    assert_eq!(dir.sh(&format!("ulimit -s 1024; {job}")).text(), rows.concat());
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Hadoop"]
fn no_file_is_skipped_for_a_name_that_java_cannot_decode() {
    let dir = Workdir::new();
    dir.write("in/a", "one\n");
    dir.write("in/é", "two\n");
    let flags = ["-input", "in", "-mapper", "cat", "-reducer", "cat"];
    assert_eq!(run(&dir, &flags).text(), "one\t\ntwo\t\n");

    let script = run(&dir, &[&flags[..], &["--dry-run"]].concat()).text();
    assert!(script.contains("LC_ALL=C.UTF-8 "), "{script}");

    dir.sh(r"echo three >in/$(printf 'caf\351')").text();
    let refusal = ["Hadoop would skip in/caf", "not UTF-8"];
    run(&dir, &flags).fails(1, &refusal);
    dir.sh("tabmill wordcount --engine hadoop in").fails(1, &refusal);
    assert_eq!(dir.sh("tabmill wordcount --engine local in").text(), "one\t1\nthree\t1\ntwo\t1\n");
}

#[test]
#[ignore = "needs Hadoop"]
fn an_input_that_only_hadoop_misses_is_explained() {
    let dir = Workdir::new();
    dir.write("_in", "a\n");
    dir.write("in", "a\n");
    run(&dir, &["-input", "_in", "-mapper", "cat"]).fails(1, &["rename that input"]);
    let elsewhere = "-fs viewfs://only/ -D fs.viewfs.mounttable.only.link./data=file://$PWD";
    dir.sh(&format!("tabmill count --engine hadoop {elsewhere} in")).fails(1, &["hadoop fs -put"]);
}

#[test]
#[ignore = "needs Hadoop"]
fn the_cluster_does_not_choose_the_reducers() {
    let dir = Workdir::new();
    dir.write("in", "b\na\n");
    dir.write("site.xml", configuration("mapreduce.job.reduces", "0"));
    let outcome = run(&dir, &["-conf", "site.xml", "-input", "in", "-mapper", "cat"]);
    assert_eq!(outcome.text(), "a\t\nb\t\n");
}

fn configuration(name: &str, value: &str) -> String {
    format!(
        "<configuration><property><name>{name}</name><value>{value}</value></property></configuration>"
    )
}

#[test]
#[ignore = "needs Hadoop"]
fn a_job_leaves_alone_the_output_that_another_finished_meanwhile() {
    for (code, words) in [(3, "exit code 3"), (0, "out already exists")] {
        let dir = Workdir::new();
        dir.write("in", "line\n");
        script(&dir, "rival", &format!("tabmill wordcount --output out in; exit {code}"));
        run(&dir, &["-input", "in", "-output", "out", "-mapper", "./rival"]).fails(1, &[words]);
        assert_eq!(dir.list("."), ["in", "out", "rival"]);
        assert_eq!(dir.list("out"), ["_SUCCESS", "part-00000"]);
        assert_eq!(dir.read("out/part-00000"), b"line\t1\n");
    }
}

/// Starts two jobs into one folder, and returns what the one that succeeded wrote.
fn race(dir: &Workdir, flags: &[&str]) -> &'static str {
    let [first, second] = thread::scope(|scope| {
        let start = |mapper| scope.spawn(move || run(dir, &[flags, &["-mapper", mapper]].concat()));
        ["echo first", "echo second"].map(start).map(|job| job.join().unwrap())
    });
    let (written, winner, loser) = match first.code {
        Some(0) => ("first\t\n", first, second),
        _ => ("second\t\n", second, first),
    };
    winner.text();
    loser.fails(1, &["choose another"]);
    written
}

#[test]
#[ignore = "needs Hadoop"]
fn of_two_jobs_on_a_store_one_writes_in_place() {
    let dir = Workdir::new();
    dir.write("in", "");
    dir.write("bucket/other", "");
    // A scheme that tabmill does not know, over a folder of this machine.
    let store = "fs.store.impl=org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme";
    let mount = format!("fs.viewfs.mounttable.b.link./data=file:{}", dir.path("bucket").display());
    let flags = ["-D", store, "-D", &mount, "-input", "in", "-output", "store://b/data/out"];
    let written = race(&dir, &flags);
    assert_eq!(dir.read("bucket/out/part-00000"), written.as_bytes());
    assert_eq!(dir.list("bucket"), ["other", "out"]);
}

#[test]
#[ignore = "needs Hadoop"]
fn a_failed_task_speaks_first_and_leaves_no_output() {
    let dir = Workdir::new();
    dir.write("in", "line\n".repeat(200_000));
    script(&dir, "fail", r"printf 'no \033good\n' >&2; exit 3");
    let outcome = run(&dir, &["--quiet", "-input", "in", "-output", "out", "-mapper", "./fail"]);
    outcome.fails(1, &["exit code 3"]);
    assert!(outcome.stderr.starts_with("no \\x1bgood\ntabmill: "), "{}", outcome.stderr);
    assert_eq!(dir.list("."), ["fail", "in"]);
}

#[test]
#[ignore = "needs Hadoop"]
fn an_existing_output_is_refused_and_kept() {
    let dir = Workdir::new();
    dir.write("in", "line\n");
    dir.write("out/precious", "");
    run(&dir, &["-input", "in", "-output", "out", "-mapper", "cat"]).fails(1, &["already exists"]);
    assert_eq!(dir.list("out"), ["precious"]);
}

#[test]
#[ignore = "needs Hadoop"]
fn programs_that_a_bare_node_cannot_run_are_named() {
    let dir = Workdir::new();
    dir.write("in", "line\n");
    dir.write("windows.sh", "#!/bin/sh\r\ncat\r\n");
    dir.write("map.py", "#!/usr/bin/env no-such-python\n");
    let flags = [
        "-input",
        "in",
        "-output",
        "out",
        "-files",
        "windows.sh,map.py,/bin/ls",
        "-mapper",
        "map.py",
    ];
    let warnings =
        ["Windows line endings", "needs no-such-python on every node", "ls: linked dynamically"];
    run(&dir, &flags)
        .fails(1, &[&warnings[..], &["exit code 127", "the task needs was not found"]].concat());
}

#[test]
#[ignore = "needs Hadoop"]
fn a_file_that_would_hide_a_shipped_one_stops_the_job() {
    let dir = Workdir::new();
    dir.write("in", "line\n");
    dir.write("side", "stale\n");
    dir.write("new/side", "fresh\n");
    let flags = ["-input", "in", "-output", "out", "-files", "new/side", "-mapper", "cat - side"];
    // The job's id, which shows that it runs in local mode, is logged at INFO.
    dir.write("new/core-site.xml", "<configuration/>");
    dir.write("new/log4j.properties", "log4j.rootLogger=WARN\n");
    tabmill_run(&dir)
        .args(flags)
        .env("HADOOP_CONF_DIR", dir.path("new"))
        .run()
        .fails(1, &["./side instead of the shipped file"]);
    assert_eq!(dir.list("."), ["in", "new", "side"]);
}

/// Starts a job that never ends, interrupts it once it has said `cue`, and returns all it said.
fn interrupt(dir: &Workdir, mut command: Command, input: &str, output: &str, cue: &str) -> String {
    script(dir, "tools/hang", "seq 100 >&2; exec sleep 600");
    command.args(["-input", input, "-output", output]);
    command.args(["-files", "tools/hang", "-mapper", "hang", "-D", "any=thing", "-verbose"]);
    let java_files = format!("-Djava.io.tmpdir={}", dir.path("tools").display());
    let mut child = command.env("HADOOP_OPTS", java_files).stderr(Stdio::piped()).spawn().unwrap();
    let mut stderr = BufReader::new(child.stderr.take().unwrap());
    let mut said = String::new();
    while !said.contains(cue) {
        assert!(stderr.read_line(&mut said).unwrap() > 0, "{said}");
    }
    // Twice at once, as `timeout` does.
    dir.sh(&format!("kill -INT {0}; sleep 0.01; kill -INT {0}", child.id())).text();
    stderr.read_to_string(&mut said).unwrap();
    assert!(!child.wait().unwrap().success());
    assert!(said.ends_with("the job was cancelled\n"), "{said}");
    assert_eq!(dir.list("tools"), ["hang"]);
    said
}

#[test]
#[ignore = "needs Hadoop"]
fn ctrl_c_leaves_nothing() {
    let dir = Workdir::new();
    dir.write("in", "line\n");
    interrupt(&dir, tabmill_run(&dir), "in", "out", "\n100\n");
    assert_eq!(dir.list("."), ["in", "tools"]);
}

mod yarn {
    use super::*;

    fn put(dir: &Workdir, name: &str) {
        dir.hadoop().args(["fs", "-put", "-", name]).feed("line\n").text();
    }

    /// A command that knows of the cluster only through `-conf`.
    fn through_conf(dir: &Workdir) -> Command {
        let folder = std::env::var("HADOOP_CONF_DIR").unwrap();
        let mut command = tabmill_run(dir);
        for site in ["core", "hdfs", "mapred", "yarn"] {
            command.arg("-conf").arg(format!("{folder}/{site}-site.xml"));
        }
        command.env_remove("HADOOP_CONF_DIR");
        command
    }

    /// Whether the job left its output, or the hidden folder that it was filling.
    fn is_left(dir: &Workdir, output: &str) -> bool {
        let home = dir.hadoop().args(["fs", "-ls"]).run().text();
        home.contains(output) || home.contains(".tabmill-")
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn of_two_jobs_on_hdfs_one_wins() {
        let dir = Workdir::new();
        put(&dir, "raced");
        let written = race(&dir, &["-jt", "local", "-input", "raced", "-output", "race/[1], é"]);
        let all = ["fs", "-cat", r"race/\[1\], é/*"];
        assert_eq!(dir.hadoop().args(all).env("LC_ALL", "C.UTF-8").run().text(), written);
        assert!(!dir.hadoop().args(["fs", "-ls", "race"]).run().text().contains(".tabmill-"));
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn a_failed_task_speaks_first_from_its_container() {
        let dir = Workdir::new();
        put(&dir, "failing");
        dir.write("one dir/side", "first");
        dir.write("two/side", "second");
        script(&dir, "fail", r#"echo "$(cat a b) $my_word $1" >&2; exit 3"#);
        let mut flags =
            vec!["--quiet", "-input", "failing", "-output", "failed", "-mapper", "fail é"];
        flags.extend(["-files", "fail,one dir/side#a,two/side#b", "-D", "my.word=süß"]);
        flags.extend(["-D", "mapreduce.map.maxattempts=1", "-D", "mapreduce.job.maps=1"]);
        let outcome = through_conf(&dir).args(flags).run();
        outcome.fails(1, &["yarn logs -applicationId application_"]);
        assert!(outcome.stderr.starts_with("firstsecond süß é\ntabmill: "), "{}", outcome.stderr);
        assert!(!is_left(&dir, "failed"));
    }

    /// The tasks also idle for long enough to meet the cluster's check of virtual memory.
    #[test]
    #[ignore = "needs Hadoop"]
    fn killed_and_speculative_attempts_change_no_part_file() {
        let dir = Workdir::new();
        let words: String = (0..200_000).map(|word| format!("w{}\n", word * 7 % 150_001)).collect();
        dir.write("words", words);
        dir.hadoop().args(["fs", "-put", "words", "words"]).run().text();
        // The first attempt at the first task of each kind prints part of its result, and kills its JVM.
        // That at the second prints a part too, and then stalls until another attempt overtakes it.
        let attempt = r#"case $mapreduce_task_attempt_id in
            *_000000_0) head -n 20000 | "$@"; kill -9 $PPID ;;
            *_000001_0) head -n 5000 | "$@"
                for _ in $(seq 120); do echo reporter:status:stalled >&2; sleep 1; done; exit 1 ;;
            *_000001_1) echo reporter:counter:Attempts,Speculative,1 >&2; exec "$@" ;;
            *) { cat; sleep 2; } | "$@" ;;
            esac"#;
        script(&dir, "attempt", attempt);
        let [mapper, reducer] = ["wordcount-mapper", "count-reducer"].map(crate::support::bin);
        let files = format!("attempt,{},{}", mapper.display(), reducer.display());
        let mut flags = vec!["-input", "words", "-output", "retried", "-files", &files];
        flags.extend([
            "-mapper",
            "attempt ./wordcount-mapper",
            "-reducer",
            "attempt ./count-reducer",
        ]);
        flags.extend(["--reducers", "2", "-D", "mapreduce.job.reduce.slowstart.completedmaps=1"]);
        flags.extend(["-D", "mapreduce.task.progress-report.interval=300"]);
        flags.extend(["-D", "mapreduce.job.speculative.retry-after-speculate=1000"]);
        let attempts =
            [" 1  Failed map tasks", " 1  Failed reduce tasks", " 2  Attempts: Speculative"];
        run(&dir, &flags).fails(0, &attempts);

        dir.hadoop().args(["fs", "-get", "retried", "retried"]).run().text();
        dir.tabmill(&["wordcount", "--reducers", "2", "--output", "local", "words"]).text();
        assert_eq!(dir.list("retried"), dir.list("local"));
        assert!(dir.parts("retried") == dir.parts("local"));
    }

    #[test]
    #[ignore = "needs Hadoop"]
    fn ctrl_c_kills_the_application() {
        let dir = Workdir::new();
        put(&dir, "endless");
        let said = interrupt(&dir, through_conf(&dir), "endless", "cancelled", "map 0% reduce 0%");
        let application = said.split_once("Killing ").unwrap().1.lines().next().unwrap();
        let status = dir.hadoop().args(["application", "-status", application]).run().text();
        assert!(status.contains("State : KILLED"), "{status}");
        assert!(!is_left(&dir, "cancelled"));
    }
}
