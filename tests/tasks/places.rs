//! Tasks in Hadoop's environment: its settings, its counters, and the places that they refuse.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::Workdir;
use crate::{TASKS, prints, refuses};

/// `task` as the job's `stage`: `map`, `combine` or `reduce`, with `settings` as for `-D`.
fn as_stage(stage: &str, settings: &str, task: &str) -> String {
    let variables = settings.split_whitespace().map(|setting| {
        let (name, value) = setting.split_once('=').unwrap();
        format!("{}='{value}' ", name.replace('.', "_"))
    });
    format!(
        "mapreduce_task_ismap={} mapreduce_job_reduces=1 stream_{stage}_streamprocessor=\"{}\" {} {task}",
        stage != "reduce",
        task.replace('+', "%2B").replace(' ', "+"),
        variables.collect::<String>(),
    )
}

/// Each case is a stage, settings, a task, its input, and what it must print.
#[track_caller]
fn accepted(cases: &[(&str, &str, &str, &str, &str)]) {
    for (stage, settings, task, input, expected) in cases {
        prints(&[(&as_stage(stage, settings, task), input, expected)]);
    }
}

/// Each case is a stage, settings, a task, its input, and its complaint.
#[track_caller]
fn refused(cases: &[(&str, &str, &str, &str, &str)]) {
    for (stage, settings, task, input, message) in cases {
        refuses(1, &[(&as_stage(stage, settings, task), input, message)]);
    }
}

const TWO_KEY_FIELDS: &str = "stream.num.map.output.key.fields=2";
const TWO_REDUCERS: &str = "mapreduce.job.reduces=2";

#[test]
fn a_combiner_must_be_able_to_run_again() {
    let on_reduce_side = "mapreduce.task.ismap=false";
    let wrapped = "stream.combine.streamprocessor=wrapper.sh";
    let partial = "stream.combine.streamprocessor=stats-reducer+--combiner";
    refused(&[
        ("combine", "", "count-reducer --top 1", "", "--top…as a combiner"),
        ("combine", on_reduce_side, "count-reducer --top 1", "", "as a combiner"),
        ("combine", wrapped, "count-reducer --top 1", "", "as a combiner"),
        ("combine", "", "wc-reducer", "", "wc-reducer…as a combiner"),
        ("combine", "", "stats-reducer", "", "as a combiner; add --combiner"),
        ("combine", "", "stats-reducer --top 1", "", "as a combiner"),
    ]);
    accepted(&[
        ("combine", TWO_REDUCERS, "count-reducer", "a\t1\na\t\n", "a\t2\n"),
        ("reduce", partial, "stats-reducer --stats sum", "a\t1\n", "a\t1\n"),
    ]);
}

#[test]
fn an_overall_answer_needs_the_only_reducer() {
    for task in ["count-reducer --top 1", "stats-reducer --top 1", "wc-reducer"] {
        refused(&[("reduce", TWO_REDUCERS, task, "", "one of 2 reducers…mapreduce.job.reduces=1")]);
    }
    accepted(&[
        ("reduce", "", "count-reducer --top 1", "a\t1\nb\t2\n", "b\t2\n"),
        ("reduce", "", "wc-reducer --lines --words", "a b\t\n\t\n", "2\t2\n"),
    ]);
}

#[test]
fn wc_does_not_count_what_hadoop_changed() {
    let comma = "stream.reduce.input.field.separator=,";
    refused(&[
        ("reduce", "", "wc-reducer --bytes", "", "--bytes…hadoop fs -du"),
        ("map", "", "wc-reducer --bytes", "", "--bytes"),
        ("reduce", comma, "wc-reducer", "", "stream.reduce.input.field.separator"),
    ]);
}

#[test]
fn input_must_be_the_files_own_lines() {
    let format = |name| format!("mapred.input.format.class=org.apache.hadoop.mapred.{name}");
    let (by_lines, joined) = (format("lib.NLineInputFormat"), format("lib.CombineTextInputFormat"));
    let keyed = format("TextInputFormat stream.map.input.ignoreKey=false");
    let unkeyed = format("lib.CombineTextInputFormat stream.map.input.ignoreKey=true");
    for task in TASKS.iter().filter(|task| task.contains("mapper")) {
        refused(&[("map", &by_lines, task, "", "byte offset…stream.map.input.ignoreKey=true")]);
    }
    refused(&[
        ("map", &joined, "cat-mapper", "", "byte offset"),
        ("map", &keyed, "cat-mapper", "", "byte offset"),
        ("map", &unkeyed, "field-mapper --header", "", "headers would be read as data"),
        ("map", &unkeyed, "field-mapper --key a", "", "headers would be read as data"),
        ("map", "stream.map.input=typedbytes", "cat-mapper", "", "stream.map.input=text"),
        ("map", "stream.map.output=rawbytes", "cat-mapper", "", "stream.map.output=text"),
        ("reduce", "stream.reduce.input=keyonlytext", "count-reducer", "", "reduce.input=text"),
        ("combine", "stream.reduce.output=keyonlytext", "count-reducer", "", "reduce.output=text"),
    ]);
    accepted(&[
        ("map", &unkeyed, "field-mapper --key 1", "a\n", "a\t1\n"),
        ("combine", &by_lines, "count-reducer", "a\t1\n", "a\t1\n"),
        ("reduce", &by_lines, "count-reducer", "\u{feff}a\t1\n", "\u{feff}a\t1\n"),
    ]);
    let utf16 = as_stage("map", "mapreduce.map.input.file=file:/t", "wordcount-mapper");
    Workdir::new().refuses(1, &[(&utf16, b"\xff\xfea\0\n\0\n", "file:/t…UTF-16…iconv")]);
}

#[test]
fn a_file_argument_cannot_hide_the_jobs_input() {
    let dir = Workdir::new();
    dir.write("side", "a\n");
    let mapper = as_stage("map", "", "cat-mapper side");
    dir.refuses(2, &[(&mapper, "b\n", "\"side\"…-input")]);
    dir.prints(&[(&mapper, "", "a\n"), (&format!("{mapper} -"), "b\n", "a\nb\n")]);
}

#[test]
fn keys_are_cut_as_the_job_says() {
    let both = format!("{TWO_KEY_FIELDS} stream.num.reduce.output.key.fields=2");
    let colons = "stream.reduce.input.field.separator=:: stream.reduce.output.field.separator==";
    let by_first_field = format!(
        "{TWO_KEY_FIELDS} {TWO_REDUCERS} mapred.partitioner.class=KeyFieldBasedPartitioner"
    );
    let pairs = "a\t1\t2\na\t1\t3\n";
    accepted(&[
        ("map", TWO_KEY_FIELDS, "field-mapper --key 1,2", "a,b\n", "a\tb\t1\n"),
        ("map", "mapreduce.job.reduces=0", "field-mapper --key 1,2", "a,b\n", "a\tb\t1\n"),
        ("map", "HIVE_SCRIPT_OPERATOR_ID=1", "field-mapper --key 1,2", "a,b\n", "a\tb\t1\n"),
        ("map", "stream.map.output.field.separator=|", "wordcount-mapper", "a a\n", "a|2\n"),
        ("combine", &both, "count-reducer", pairs, "a\t1\t5\n"),
        ("reduce", TWO_KEY_FIELDS, "count-reducer", pairs, "a\t1\t5\n"),
        ("reduce", colons, "count-reducer", "a:b::2\na:b::\n", "a:b=3\n"),
        ("reduce", &by_first_field, "stats-reducer --key-fields 1 --stats sum", pairs, "a\t2\t5\n"),
    ]);
}

#[test]
fn settings_that_would_cut_a_key_wrongly_are_named() {
    let add_two = "add -D stream.num.map.output.key.fields=2";
    let scattered = format!("{TWO_KEY_FIELDS} {TWO_REDUCERS}");
    let (map_comma, reduce_comma) =
        ("stream.map.output.field.separator=,", "stream.reduce.input.field.separator=,");
    refused(&[
        ("map", "", "field-mapper --key 1,2", "a,b\n", add_two),
        ("map", "", "field-mapper --key 1,2 --value 1", "a,b\n", add_two),
        ("map", "", "stats-mapper --key 1,2 --value 2", "a,1\n", add_two),
        ("map", TWO_KEY_FIELDS, "wordcount-mapper", "a\n", "map.output.key.fields=1"),
        ("map", TWO_KEY_FIELDS, "wordcount-mapper --no-combine", "a\n", "map.output.key.fields=1"),
        ("map", map_comma, "wordcount-mapper", "a,b\n", "map.output.field.separator that no key"),
        ("map", reduce_comma, "wordcount-mapper", "a,b\n", "stream.reduce.input.field.separator"),
        ("combine", TWO_KEY_FIELDS, "count-reducer", "a\tb\t1\n", "reduce.output.key.fields=2"),
        ("reduce", "", "count-reducer --key-fields 2", "", add_two),
        ("reduce", &scattered, "count-reducer --key-fields 1", "", "map.output.key.fields=1"),
    ]);
}

#[test]
fn counters_are_totals_and_only_for_hadoop() {
    let dir = Workdir::new();
    dir.write("names", "k,name\na,A\n");
    let task = "stats-mapper --key name --value v --lookup names --on k --max-bad 2";
    let table = "k,v\na,NA\na,\na,-\nb,1\nbad\nbad\n";
    let reports = |command: &str, prefix: &str| {
        let outcome = dir.pipe(command, table);
        assert!(!outcome.text().is_empty());
        let lines = outcome.stderr.lines();
        lines.filter_map(|line| Some(line.strip_prefix(prefix)?.to_owned())).collect::<Vec<_>>()
    };
    let counters = [
        "counter:tabmill,Bad records skipped,2",
        "counter:tabmill,Missing values,3",
        "counter:tabmill,Rows without a lookup partner,1",
        "counter:tabmill review,records,6",
    ];
    assert_eq!(reports(&as_stage("map", "", task), "reporter:"), counters);
    assert_eq!(reports(&as_stage("map", "stream.stderr.reporter.prefix=@", task), "@"), counters);
    assert_eq!(reports(task, "reporter:"), [""; 0]);
}

#[test]
fn a_quiet_task_keeps_hadoop_from_timing_out() {
    let mut task = Workdir::new().command("count-reducer");
    task.current_dir("/").env("mapreduce_task_ismap", "false").env("mapreduce_task_timeout", "40");
    let mut task = task.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // Its stdin stays open and silent until it has spoken twice.
    let said = BufReader::new(task.stderr.take().unwrap()).lines().take(2);
    assert_eq!(said.map(Result::unwrap).collect::<Vec<_>>(), ["reporter:status:running"; 2]);
    assert!(task.wait().unwrap().success());
}
