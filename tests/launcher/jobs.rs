//! Jobs that work. That their files equal Hadoop's is for the conformance suite to show.

use std::os::unix::fs::PermissionsExt;

use crate::support::Run;
use crate::{assert_nothing_is_left, run, shuffled_lines, workdir};

#[test]
fn part_files_follow_hadoops_hash() {
    let dir = workdir("hello\né\nhello\n");
    run(&dir, "-input in -output a/b -mapper cat -reducer uniq -numReduceTasks 7").bytes();
    let parts = dir.parts("a/b");
    assert_eq!(parts[0], ("part-00000".into(), "é\t\n".into()));
    assert_eq!(parts[5], ("part-00005".into(), "hello\t\n".into()));
    assert_eq!(dir.list("a/b").len(), 8);
    assert_eq!(dir.read("a/b/_SUCCESS"), b"");
    assert_eq!(dir.list("tmp"), [""; 0]);
}

#[test]
fn a_printed_result_is_in_key_order_whatever_the_reducers() {
    let dir = workdir("");
    let flags = ["run", "--input", "-", "--mapper=cat", "-numReduceTasks", "4"];
    let printed = dir.command("tabmill").args(flags).feed("b\t1\r\na b\t2\ra\t3");
    assert_eq!(printed.text(), "a\t3\na b\t2\nb\t1\n");
}

#[test]
fn a_printed_map_only_result_is_in_input_order() {
    let input = shuffled_lines(20_000);
    let flags = "-D fs.local.block.size=50001 -input in -mapper cat -reducer NONE --threads 3";
    assert!(run(&workdir(&input), flags).text() == input);
}

#[test]
fn input_beyond_memory_is_sorted_on_disk() {
    let input = shuffled_lines(150_000);
    let dir = workdir(&input);
    let mut expected: Vec<_> = input.split_inclusive('\n').collect();
    expected.sort_unstable();
    for combiner in ["", "-combiner cat"] {
        let sorted =
            run(&dir, &format!("-input in -mapper cat {combiner} -reducer cat --memory 400K"));
        assert!(sorted.text() == expected.concat());
        assert!(sorted.stderr.contains("Spilled Records"), "{}", sorted.stderr);
    }
    assert_eq!(dir.list("tmp"), [""; 0]);
}

#[test]
fn a_printed_result_comes_from_the_reducers_that_were_asked_for() {
    let dir = workdir("a\t1\na\t2\nb\t1\nb\t2\n");
    let job = "-input in -mapper cat -numReduceTasks 2 -D stream.num.map.output.key.fields=2";
    assert_eq!(run(&dir, job).text(), "a\t1\t\na\t2\t\nb\t1\t\nb\t2\t\n");
    // Without a partitioner each group is scattered, as it would be on a cluster.
    dir.write("groups", "cut -f1 | uniq");
    assert_eq!(run(&dir, &format!("{job} -reducer 'sh groups'")).text().lines().count(), 4);
    assert_nothing_is_left(&dir);
}

#[test]
fn a_combiner_must_keep_keys_and_their_order() {
    let dir = workdir("a\t1\nb\t2\nc\t3\n");
    let combined = |combiner| run(&dir, &format!("-input in -mapper cat -combiner '{combiner}'"));
    assert_eq!(combined("grep -v b").text(), "a\t1\nc\t3\n");
    combined("tr b B").fails(1, &["combiner 0 `tr b B`", "the key \"B\""]);
    combined("sort -r").fails(1, &["combiner 0 `sort -r`", "the key \"b\""]);
}

#[test]
fn counters_are_added_up_and_other_stderr_is_shown() {
    let dir = workdir("a\nb\n");
    dir.write(
        "task",
        "cat; echo reporter:counter:Mine,Calls,617 >&2; echo hello from the task >&2",
    );
    let outcome = run(&dir, "-input in -files task -mapper task -reducer ./task");
    assert_eq!(outcome.text(), "a\t\nb\t\n");
    assert!(outcome.stderr.replace(',', "").contains("1234"), "{}", outcome.stderr);
    assert!(outcome.stderr.contains("hello from the task"));
    assert!(!outcome.stderr.contains("reporter:"));
}

#[test]
fn shipped_files_win_and_leave_the_current_folder_alone() {
    let dir = workdir("local\n");
    dir.write("side/data", "shipped\n");
    dir.write("forgotten", "unshipped\n");
    let outcome =
        run(&dir, "-input in -files side/data#in -mapper 'cat - in forgotten' -reducer NONE");
    assert_eq!(outcome.text(), "local\t\nshipped\t\nunshipped\t\n");
    assert!(outcome.stderr.contains("forgotten, which a cluster would lack"));
    assert_eq!(dir.read("in"), b"local\n");
    assert_eq!(dir.path("side/data").metadata().unwrap().permissions().mode() & 0o111, 0);
}

#[test]
fn awkward_file_names_stay_text() {
    let dir = workdir("");
    let names = ["a b", "it's \"q\"", "$(touch gotcha)", "-dash", "c:d", "e,{f}[*]", "new\nline"];
    for name in names {
        dir.write(format!("odd/{name}"), "x\n");
    }
    let flags = ["run", "-input", "odd", "-input", r"odd/e\,\{f\}\[\*\]", "-output", "$(o) 'ut"];
    dir.tabmill(&[&flags[..], &["-mapper", "cat", "-reducer", "grep -c x"]].concat()).bytes();
    assert_eq!(dir.read("$(o) 'ut/part-00000"), b"8\t\n");
    assert!(!dir.path("gotcha").exists());
}

#[test]
fn temporary_files_are_private_and_the_output_is_not() {
    let dir = workdir("");
    dir.write(
        "modes",
        r#"ls -ld "$TMPDIR/.." "${mapreduce_task_output_dir#file:}/.." | cut -c1-10"#,
    );
    dir.sh("umask 022; tabmill run -input in -output out -mapper 'sh modes' -reducer NONE").bytes();
    assert_eq!(dir.read("out/part-00000"), b"drwx------\t\n".repeat(2));
    assert_eq!(dir.path("out").metadata().unwrap().permissions().mode() & 0o777, 0o755);
}

#[test]
fn a_named_pipe_is_an_input() {
    let script = "mkfifo pipe; echo piped >pipe & tabmill run -input pipe -mapper cat";
    assert_eq!(workdir("").sh(script).text(), "piped\t\n");
}

#[test]
fn an_empty_folder_gives_an_empty_result() {
    let dir = workdir("");
    dir.write("empty/_SUCCESS", "");
    run(&dir, "-input empty -output sorted -mapper false").bytes();
    assert_eq!(dir.parts("sorted"), [("part-00000".into(), vec![])]);
    run(&dir, "-input empty -output mapped -mapper false -reducer NONE").bytes();
    assert_eq!(dir.list("mapped"), ["_SUCCESS"]);
    assert_eq!(run(&dir, "-input empty -mapper false -reducer NONE").text(), "");
}

#[test]
fn a_task_in_a_script_may_leave_the_key_to_the_next_program() {
    let dir = workdir("b a b\n");
    let script = "wordcount-mapper | awk -v OFS='\t' '{ print \"in\", $1, $2 }'";
    let flags = "-D stream.num.map.output.key.fields=2 -input in -mapper 'sh map.sh' -reducer count-reducer";
    dir.write("map.sh", "exec wordcount-mapper");
    run(&dir, flags).fails(1, &["key.fields=1", "TABMILL_PIPED=1"]);
    dir.write("map.sh", format!("TABMILL_PIPED=1 {script}"));
    assert_eq!(run(&dir, flags).text(), "in\ta\t1\nin\tb\t2\n");
}
