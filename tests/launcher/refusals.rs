//! Jobs that are turned down before any task runs.

use crate::{assert_nothing_is_left, run, workdir};

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let dir = workdir("a\n");
    let cases = [
        ("-io typedbytes", "-io typedbytes"),
        ("-D stream.map.output=rawbytes", "stream.map.output=rawbytes"),
        ("-D textinputformat.record.delimiter=x", "textinputformat.record.delimiter"),
        ("-D stream.num.reduce.output.fields=2", "stream.num.reduce.output.fields"),
        ("-D mapred.output.key.comparator.class=my.Order", "my.Order"),
        ("-D mapred.output.compress=true -D mapred.output.compression.codec=my.Codec", "my.Codec"),
        ("-D mapred.text.key.partitioner.options=-k1,x", "-k1,x"),
        ("-D stream.num.map.output.key.fields=two", "\"two\""),
        ("-D stream.map.output=keyonlytext -reducer cat", "stream.reduce.input=keyonlytext"),
        ("-D no-value", "NAME=VALUE"),
        ("-inputformat SequenceFileInputFormat", "SequenceFileInputFormat"),
        ("-outputformat my.Format", "my.Format"),
        (
            "-partitioner KeyFieldBasedPartitioner",
            "write org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner",
        ),
        (
            "-D mapred.output.key.comparator.class=KeyFieldBasedComparator",
            "write org.apache.hadoop.mapred.lib.KeyFieldBasedComparator",
        ),
        ("-inputformat NLineInputFormat", "write org.apache.hadoop.mapred.lib.NLineInputFormat"),
        (
            "-D mapred.output.compress=true -D mapred.output.compression.codec=GzipCodec",
            "write org.apache.hadoop.io.compress.GzipCodec",
        ),
        ("-partitioner my.Partitioner", "my.Partitioner"),
        ("-reducer org.apache.hadoop.mapred.lib.LongSumReducer", "LongSumReducer"),
        ("-archives a.zip", "-archives"),
        ("-input s3a://bucket/data", "s3a:"),
        ("-files in,tmp#in", "tmp#in"),
        ("-files 'in#../escape'", "escape"),
        ("-mapper cat", "-mapper is given twice"),
        ("-frobnicate", "-frobnicate"),
    ];
    for (flags, name) in cases {
        run(&dir, &format!("-input in -output out -mapper cat {flags}")).fails(2, &[name]);
        assert_nothing_is_left(&dir);
    }
}

#[test]
fn cluster_tuning_and_own_properties_are_accepted() {
    let flags = "-D mapreduce.job.name=x -D mapreduce.map.memory.mb=2048 -D my.greeting='hi there' \
                 -input in -mapper 'printenv my_greeting'";
    assert_eq!(run(&workdir(""), flags).text(), "hi there\t\n");
}

#[test]
fn what_is_missing_is_named_before_any_task_runs() {
    let dir = workdir("a\n");
    dir.write("script", "cat");
    dir.write("data.lzo", "");
    dir.write("tree/sub/file", "");
    let cases = [
        ("-input 'nothing*'", "nothing*"),
        ("-input tree", "input.dir.recursive=true"),
        ("-input data.lzo", "lzop -dc"),
        ("-files absent.txt", "absent.txt"),
        ("-reducer no-such-program", "cannot find the reducer no-such-program"),
        ("-reducer ./script", "chmod +x"),
    ];
    for (flags, words) in cases {
        run(&dir, &format!("-input in -output out -mapper 'touch ran' {flags}")).fails(1, &[words]);
        assert!(!dir.path("ran").exists());
        assert_nothing_is_left(&dir);
    }
}

#[test]
fn an_output_may_end_with_one_dot_but_not_two() {
    let dir = workdir("a\n");
    run(&dir, "-input in -output new/.. -mapper 'touch ran'").fails(2, &["name a new folder"]);
    assert!(!dir.path("ran").exists());
    run(&dir, "-input in -output new/./ -mapper cat").text();
    assert_eq!(dir.list("new"), ["_SUCCESS", "part-00000"]);
}

#[test]
fn an_output_in_another_file_system_is_not_taken_for_a_folder_here() {
    let dir = workdir("a\n");
    for output in ["hdfs:///out", "hdfs:out", "my-fs://bucket/out"] {
        run(&dir, &format!("-input in -mapper cat -output {output}")).fails(2, &[output]);
        assert_eq!(dir.list("."), ["in", "tmp"]);
    }
}

#[test]
fn an_existing_output_is_left_as_it_is() {
    let dir = workdir("a\n");
    dir.write("out/keep", "precious");
    run(&dir, "-input in -output out -mapper cat").fails(1, &["out already exists"]);
    assert_eq!(dir.list("out"), ["keep"]);
}
