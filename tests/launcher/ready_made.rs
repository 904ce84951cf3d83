//! The ready-made jobs on the local engine.

use crate::support::{Outcome, Workdir};
use crate::workdir;

const TRIPS: &str = "Trips of the year\nfrom;to;km\nOslo;Rome;2000.5\nOslo;Bern;1400\nRome;Bern;NA\nOslo;Rome;0.25\n";
const TINY_SPLITS: &str = "-D fs.local.block.size=20 --threads 3";

/// Runs a job, written as for a shell, on the file `in`.
fn job(input: impl AsRef<[u8]>, arguments: &str) -> Outcome {
    workdir(input).sh(&format!("exec tabmill {arguments}"))
}

#[test]
fn counting_jobs_print_in_key_order() {
    let words = job("b a\nB, a\n", "wordcount --lowercase --split-on , in");
    assert_eq!(words.text(), "a\t2\nb\t2\n");
    let matches = job("x -b -a -b\n", "regex --print-header -- '-[a-z]' in");
    assert_eq!(matches.text(), "match\tcount\n-a\t1\n-b\t2\n");
    let namespaces = job("using B.C;\nusing A;\n", "namespaces in in");
    assert_eq!(namespaces.text(), "A\t2\nB.C\t2\n");
}

#[test]
fn folders_are_read_to_any_depth_but_for_hidden_names() {
    let dir = Workdir::new();
    for name in ["src/a", "src/deep/er/b", "src/.git/c", "src/_SUCCESS"] {
        dir.write(name, "word\n");
    }
    assert_eq!(dir.tabmill(&["wordcount", "src"]).text(), "word\t2\n");
    let named = dir.sh("tabmill wordcount src/_SUCCESS file://$PWD/src/_SUCCESS");
    assert_eq!(named.text(), "word\t2\n");
    assert_eq!(dir.sh("tabmill wordcount -D my.recursive=1 src").text(), "word\t2\n");
    let switched_off = dir.sh("tabmill wordcount -D mapred.input.dir.recursive=false src");
    switched_off.fails(1, &["src/deep"]);
}

#[test]
fn a_value_that_looks_like_a_flag_of_hadoop_stays_a_value() {
    let dir = workdir("n\n-files\n2\n");
    dir.sh("tabmill stats --null -files --value n --stats sum,missing -output out in").text();
    assert_eq!(dir.read("out/part-00000"), b"total\t2\t1\n");
}

#[test]
fn the_shipped_task_runs_only_plans_of_its_own_release() {
    let dir = workdir("B a b\n");
    let script = dir.sh("HADOOP_HOME=/nowhere tabmill wordcount --lowercase --dry-run in").text();
    let plan = script.split('\'').find(|word| word.starts_with('{')).unwrap();
    dir.write("plan", plan);
    let counts = dir.sh("tabmill task map plan <in | sort | tabmill task reduce plan");
    assert_eq!(counts.text(), "a\t1\nb\t2\n");
    dir.write("plan", plan.replace(env!("CARGO_PKG_VERSION"), "9.9.9"));
    dir.sh("tabmill task map plan <in").fails(1, &["a bundle of 9.9.9"]);
}

#[test]
fn run_takes_the_shared_options_among_its_flags() {
    let dir = workdir("b\na\n");
    let outcome =
        dir.sh("tabmill run -input in -q -mapper cat -o out --reducers=2 -D a=b --threads 1");
    assert_eq!((outcome.text(), outcome.stderr), (String::new(), String::new()));
    assert_eq!(dir.parts("out").len(), 2);
}

#[test]
fn top_is_overall_whatever_the_reducers() {
    let dir = workdir("a b b c c c d d d d e e e\n");
    dir.tabmill(&["wordcount", "--top=3", "--reducers=4", "-output", "out", "in"]).text();
    assert_eq!(dir.parts("out"), [("part-00000".into(), b"d\t4\nc\t3\ne\t3\n".into())]);
}

#[test]
fn every_split_knows_the_columns() {
    let counts = job(TRIPS, &format!("count --key from,to --print-header {TINY_SPLITS} in"));
    assert_eq!(counts.text(), "from\tto\tcount\nOslo\tBern\t1\nOslo\tRome\t2\nRome\tBern\t1\n");
    let stats =
        job(TRIPS, &format!("stats --key from --value km --stats sum,missing {TINY_SPLITS} in"));
    assert_eq!(stats.text(), "Oslo\t3400.75\t0\nRome\t\\N\t1\n");
}

#[test]
fn a_blank_first_file_does_not_hide_the_header() {
    let dir = workdir(TRIPS);
    dir.write("blank", "\u{feff}\r\n");
    let counts = dir.sh(&format!("tabmill count --key to {TINY_SPLITS} blank in"));
    assert_eq!(counts.text(), "Bern\t2\nRome\t2\n");
}

#[test]
fn stdin_brings_its_own_header() {
    assert_eq!(job(TRIPS, "count --key to - <in").text(), "Bern\t2\nRome\t2\n");
}

#[test]
fn count_without_a_key_counts_rows() {
    assert_eq!(job(TRIPS, "count --where 'to = Rome' in").text(), "total\t2\n");
    assert_eq!(job("a,b\n1,2\n", "count --header in").text(), "total\t1\n");
}

#[test]
fn numbered_columns_are_labelled_from_the_header() {
    let stats = job(
        "k,a,b\nx,1,2\n",
        "stats --header --key 1 --value 2,3 --stats min,max --print-header in",
    );
    assert_eq!(stats.text(), "k\ta_min\ta_max\tb_min\tb_max\nx\t1\t1\t2\t2\n");
}

#[test]
fn an_empty_result_still_gets_its_header() {
    assert_eq!(job("", "count --key a --print-header in").text(), "a\tcount\n");
}

#[test]
fn quoted_line_breaks_survive_any_cut() {
    let csv = format!("id,note\n{}", "1,\"a\n2,b\n3,c\"\n".repeat(20));
    assert_eq!(job(&csv, &format!("count --key id {TINY_SPLITS} in")).text(), "1\t20\n");
    let selected = job(&csv, &format!("select --select note {TINY_SPLITS} in"));
    assert_eq!(selected.text(), "a\\n2,b\\n3,c\n".repeat(20));
}

#[test]
fn a_cut_in_quotes_is_no_bad_record_in_whatever_order_splits_are_mapped() {
    // The last split is the largest, so it goes first. It starts inside the quotes.
    let dir = workdir(format!("id,note\n1,\"{}\nb\n{}\"\n", "a".repeat(95), "c".repeat(98)));
    dir.sh("tabmill select id -D fs.local.block.size=100 --threads 1 -o out in").text();
    assert_eq!(dir.parts("out"), [("part-00000".into(), b"1\n".into())]);
}

#[test]
fn select_takes_its_columns_first_or_by_option() {
    for columns in ["to,1", "--select to,1"] {
        let selected = job(TRIPS, &format!("select {columns} --where 'km < 1' in"));
        assert_eq!(selected.text(), "Rome\tOslo\n");
    }
    job(TRIPS, "select in").fails(2, &["COLS INPUT"]);
}

#[test]
fn a_bad_record_in_a_later_split_is_named_by_its_line() {
    let rows = format!("n\n{}x\n", "1\n2\r\n3\r\r".repeat(25));
    job(rows, &format!("stats --value n {TINY_SPLITS} in")).fails(1, &["in, line 102: \"x\""]);
}

#[test]
fn a_name_cannot_break_the_header_line() {
    let selected = job("\"a\tb\",c\n1,2\n", "select 1,2 --header --delimiter , --print-header in");
    assert_eq!(selected.text(), "a\\tb\tc\n1\t2\n");
}

#[test]
fn a_lookup_that_can_be_read_only_once_is_refused() {
    job(TRIPS, "count --key name --lookup /dev/stdin --on to in").fails(2, &["plain file"]);
}

#[test]
fn select_keeps_input_order_and_adds_no_tabs() {
    let rows: String = (0..500).rev().map(|row| format!("{row}\n")).collect();
    let selected =
        job(&rows, &format!("select --format tsv --select 1 --reducers 2 {TINY_SPLITS} in"));
    assert_eq!(selected.text(), rows);
}

#[test]
fn max_bad_bounds_the_whole_job() {
    let rows = format!("n\n{}", "1\n2\n3\n4\n5\n6\n7\nx\n".repeat(10));
    let stats = |limit| {
        format!("tabmill stats --value n --stats sum --max-bad {limit} {TINY_SPLITS} in in")
    };
    let dir = workdir(rows);
    let allowed = dir.sh(&stats(20));
    assert_eq!(allowed.text(), "total\t560\n");
    allowed.fails(0, &["20  tabmill: Bad records skipped"]);

    for output in ["", " --output out"] {
        let refused = dir.sh(&(stats(19) + output));
        refused.fails(1, &["--max-bad 19"]);
        assert_eq!(refused.stdout, b"");
        crate::assert_nothing_is_left(&dir);
    }
    // Moving the output into place would have made the folder above it.
    dir.sh(&(stats(19) + " --output new/out")).fails(1, &["--max-bad 19"]);
    assert!(!dir.path("new").exists());
}

#[test]
fn a_job_that_fails_prints_no_header() {
    let outcome = job("n\nx\n", "stats --value n --print-header in");
    outcome.fails(1, &["in, line 2", "\"x\""]);
    assert_eq!(outcome.stdout, b"");
}

#[test]
fn options_that_would_give_a_wrong_answer_are_refused() {
    job(TRIPS, "wordcount --reducers 0 in").fails(2, &["partial"]);
    job(TRIPS, "count --value km in").fails(2, &["tabmill stats"]);
    job(TRIPS, "stats --value km --by max in").fails(2, &["--top"]);
    job(TRIPS, "stats --value km --combiner in").fails(2, &["--combiner"]);
    job(TRIPS, "regex '(' in").fails(2, &["unclosed group"]);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let dir = workdir(crate::shuffled_lines(20_000));
    let outcome = dir.sh("{ tabmill wordcount in; echo $? >&2; } | head -n 1");
    assert_eq!(outcome.stderr, "0\n");
}

#[test]
fn a_dry_run_needs_no_hadoop_and_fills_in_the_job() {
    let dir = workdir(TRIPS);
    dir.write("city names.csv", "code,name\nOslo,Christiania\n");
    let job = "tabmill count --dry-run --key name,to --lookup 'city names.csv' --on from -conf my.xml -o out in";
    let command = dir.sh(&format!("HADOOP_HOME=/nowhere {job}")).text();
    let expected = [
        "hadoop jar",
        "-conf my.xml",
        "stream.num.map.output.key.fields=2",
        "task map plan-",
        "city names.csv",
    ];
    for part in expected {
        assert!(command.contains(part), "{part} is not in {command}");
    }
    assert!(!command.contains("-combiner"), "{command}");
    assert!(command.contains(r#""trust_order":true"#), "{command}");
    let reordered = dir
        .sh(&format!("HADOOP_HOME=/nowhere {job} -D mapred.output.key.comparator.class=my.Order"));
    assert!(reordered.text().contains(r#""trust_order":false"#));
}

#[test]
fn every_executable_has_a_man_page_and_completions() {
    let dir = Workdir::new();
    dir.tabmill(&["man", "man"]).text();
    dir.tabmill(&["completions", "bash", "--into", "bash"]).text();
    let printed = dir.tabmill(&["completions", "fish"]).text();
    let manifest = include_str!("../../Cargo.toml").split("[[bin]]\nname = \"").skip(1);
    for name in manifest.map(|entry| entry.split('"').next().unwrap()) {
        assert!(dir.read(format!("man/{name}.1")).len() > 300, "{name}");
        assert!(printed.contains(&format!("complete -c {name} ")), "{name}");
        assert!(dir.path(format!("bash/{name}.bash")).exists(), "{name}");
    }
    assert!(dir.path("man/tabmill-stats.1").exists());
}
