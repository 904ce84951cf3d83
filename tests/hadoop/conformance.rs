//! `tabmill run` beside real Hadoop: the same flags must give the same files, byte for byte.
//!
//! Hadoop leaves the order of a key's values open, so no job here depends on it.

use std::fmt::Write;

use crate::support::{Run, Workdir, hadoop_home, hadoop_jar};

/// Shorthand for the jobs below. A `$` in a task's own command is within single quotes.
const PRELUDE: &str = r#"
lib=org.apache.hadoop.mapred.lib
by_fields="-D mapreduce.job.output.key.comparator.class=$lib.KeyFieldBasedComparator"
order=mapreduce.partition.keycomparator.options
spread=mapreduce.partition.keypartitioner.options
fields=stream.num.map.output.key.fields
compress=mapreduce.output.fileoutputformat.compress
words="awk -f words.awk"
sum="awk -f sum.awk"
"#;

macro_rules! jobs {
    ($check:ident: $($name:ident: $flags:expr,)*) => {$(
        #[test]
        #[ignore = "needs Hadoop"]
        fn $name() {
            $check($flags);
        }
    )*};
}

jobs! { agree:
    word_count: r#"-input text -mapper "$words" -reducer "$sum""#,
    hash_partitions_take_signed_bytes: r#"-input text,odd -mapper "$words" -reducer "$sum" -numReduceTasks 7"#,
    combiner_over_several_splits:
        r#"-D fs.local.block.size=9000 -input text -mapper "$words" -combiner "$sum" -reducer "$sum" -numReduceTasks 3"#,
    no_reducer_sorts_and_adds_tabs: r#"-input odd -mapper "tr -d '\t'""#,
    reducer_sees_a_tab_before_an_empty_value: r#"-input odd -mapper "cut -f1" -reducer "od -c""#,
    line_endings_and_boms_in_input: "-input odd -mapper 'od -c' -numReduceTasks 0",
    line_endings_in_task_output: r#"-input text -mapper "tr ' e' '\r\n'" -reducer NONE"#,
    splits_at_every_seventh_byte: "-D fs.local.block.size=7 -input odd/ends.txt -mapper cat -numReduceTasks 0",
    map_tasks_are_numbered_by_size:
        "-D fs.local.block.size=12000 -input rows.tsv -input text -mapper 'sh where.sh' -numReduceTasks 0",
    empty_split_keeps_its_output: "-input empty.txt -mapper 'wc -l' -numReduceTasks 0",
    empty_partitions_drop_their_output: "-input odd/bom.txt -mapper cat -reducer 'wc -l' -numReduceTasks 5",
    lazy_output: "-input odd/bom.txt -mapper cat -reducer cat -numReduceTasks 5 -lazyOutput",
    map_output_separator_becomes_a_tab:
        r#"-D stream.map.output.field.separator=, -D $fields=2 -input rows.tsv -mapper "tr '\t' ,"  -reducer sort"#,
    every_separator_at_once:
        r#"-D stream.map.output.field.separator=:: -D stream.reduce.input.field.separator='<>' \
           -D stream.reduce.output.field.separator='>' -D mapreduce.output.textoutputformat.separator=' = ' \
           -input rows.tsv -mapper "sed 's/\t/:::/'" -reducer sort -numReduceTasks 2"#,
    combiner_with_two_key_fields:
        r#"-D $fields=2 -D stream.num.reduce.output.key.fields=2 -D fs.local.block.size=5000 \
           -input rows.tsv -mapper "cut -f1,2" -combiner uniq -reducer uniq -numReduceTasks 2"#,
    a_script_supplies_the_key_of_a_piped_task:
        "-D $fields=2 -input text -mapper 'sh piped.sh' -reducer count-reducer -numReduceTasks 2",
    partition_by_first_field:
        "-D $fields=4 -D $spread=-k1,1 -input rows.tsv -mapper cat -partitioner $lib.KeyFieldBasedPartitioner -numReduceTasks 4",
    partition_by_bytes_and_missing_fields:
        r#"-D $fields=9 -D $spread='-k1.2,1.3 -k 3 -k7,7' -input rows.tsv,odd -mapper cat \
           -partitioner $lib.KeyFieldBasedPartitioner -numReduceTasks 5"#,
    partition_without_options:
        r#"-input odd,text -mapper "$words" -reducer "$sum" -partitioner $lib.KeyFieldBasedPartitioner -numReduceTasks 7"#,
    old_property_names:
        r#"-D $fields=4 -D num.key.fields.for.partition=2 -D map.output.key.field.separator=. -D mapred.reduce.tasks=3 \
           -D mapred.output.key.comparator.class=$lib.KeyFieldBasedComparator -D mapred.text.key.comparator.options=-r \
           -input rows.tsv -mapper "tr '\t' ." -partitioner $lib.KeyFieldBasedPartitioner"#,
    secondary_sort_by_number:
        r#"$by_fields -D $order='-k1,1 -k3,3nr -k4,4n' -D $spread=-k1,1 -D $fields=4 -input rows.tsv -mapper cat -reducer cat \
           -partitioner $lib.KeyFieldBasedPartitioner -numReduceTasks 3"#,
    global_sort_flags_and_open_ranges:
        "$by_fields -D $order='-r -k2.1,2.1n -k1.2' -D $fields=4 -input rows.tsv -mapper cat",
    rn_does_nothing: "$by_fields -D $order=-rn -input rows.tsv -mapper 'cut -f4'",
    key_value_input:
        r#"-D mapreduce.input.keyvaluelinerecordreader.key.value.separator=ex -D stream.map.input.field.separator=@ \
           -input odd -mapper cat -numReduceTasks 0 -inputformat KeyValueTextInputFormat"#,
    n_line_input:
        "-D mapreduce.input.lineinputformat.linespermap=3 -input odd/ends.txt -mapper cat -numReduceTasks 0 -inputformat $lib.NLineInputFormat",
    n_line_input_without_offsets:
        "-D stream.map.input.ignoreKey=true -input odd/bom.txt -mapper 'wc -c' -inputformat $lib.NLineInputFormat",
    text_input_with_offsets:
        "-D stream.map.input.ignoreKey=false -D fs.local.block.size=20 -input odd -mapper cat -reducer sort",
    key_only_reduce_output: "-D stream.reduce.output=keyonlytext -input odd -mapper 'cut -f1' -reducer 'uniq -c'",
    key_only_map_output: "-D stream.map.output=keyonlytext -input odd -mapper cat -numReduceTasks 0",
    key_only_identity_reducer: "-D stream.map.output=keyonlytext -input rows.tsv -mapper cat -numReduceTasks 2",
    key_only_throughout:
        r#"-D stream.map.output=keyonlytext -D stream.reduce.input=KeyOnlyText -D stream.reduce.output=keyonlytext \
           -input rows.tsv -mapper 'cut -f1,2' -combiner uniq -reducer uniq -numReduceTasks 3"#,
    aggregate: "-D fs.local.block.size=5000 -input rows.tsv -mapper 'awk -f aggregate.awk' -reducer aggregate -numReduceTasks 2",
    compressed_input: r#"-input packed -mapper "$words" -reducer "$sum""#,
    bzip2_is_split_at_its_blocks:
        "-D fs.local.block.size=4000 -D stream.map.input.ignoreKey=false -input blocks.bz2 -mapper cksum -numReduceTasks 0",
    bzip2_is_split_at_every_byte: "-D fs.local.block.size=1 -input streams.bz2 -mapper 'od -c' -numReduceTasks 0",
    gzip_output:
        r#"-D $compress=true -D $compress.codec=org.apache.hadoop.io.compress.GzipCodec -input text -mapper "$words" -reducer "$sum" -numReduceTasks 2"#,
    globs_lists_and_repeats: r#"-input '{text/*,odd/[^b]?d*},rows.ts[t-w]' -input rows.tsv -mapper 'wc -l' -reducer cat"#,
    recursive_input: "-D mapreduce.input.fileinputformat.input.dir.recursive=true -input tree -mapper cat",
    ignored_folders:
        "-D mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs=true -input tree -mapper cat",
    shipped_files_and_folders:
        "-files kit/tools,kit/names.txt#lookup -input odd/bom.txt -mapper tools/bin/show -numReduceTasks 0",
    quotes_split_arguments: r#"-input empty.txt -mapper "sh args.sh --sep='a b' '' \"it's\"x \$HOME * a\\ b" -numReduceTasks 0"#,
    task_environment:
        r#"-D our.key='two words' -D our.copy='<${our.key}>' -input odd/bom.txt -mapper 'sh env.sh' -reducer "sh env.sh 'a b'" \
           -cmdenv our_flag=a=b -cmdenv our_empty="#,
    side_files_are_committed: "-input odd/bom.txt -mapper 'sh side.sh' -numReduceTasks 0",
    small_input_may_go_unread: "-input odd/bom.txt -mapper 'echo done'",
    exit_codes_can_be_ignored:
        r#"-D stream.non.zero.exit.is.failure=false -input odd/bom.txt -mapper "sh -c 'cat; exit 3'""#,
}

jobs! { both_fail:
    failing_reducer_of_an_empty_partition: "-input empty.txt -mapper cat -reducer false",
    folder_in_an_input_folder: "-input tree -mapper cat",
    hidden_file_named_outright: "-input text/_skipped -mapper cat",
    key_only_output_after_a_combiner:
        "-D stream.reduce.output=keyonlytext -input odd -mapper cat -combiner cat -reducer cat",
}

fn agree(flags: &str) {
    let dir = fixtures();
    let [hadoop, local] = run_both(&dir, flags);
    hadoop.bytes();
    local.bytes();
    let [expected, actual] = ["hadoop", "local"].map(|folder| contents(&dir, folder));
    assert!(expected.len() > 1, "Hadoop wrote no part file");
    assert_eq!(actual, expected);
}

fn both_fail(flags: &str) {
    for outcome in run_both(&fixtures(), flags) {
        assert!(matches!(outcome.code, Some(1 | 2 | 5)), "{:?}: {}", outcome.code, outcome.stderr);
    }
}

fn run_both(dir: &Workdir, flags: &str) -> [crate::support::Outcome; 2] {
    let streaming = r#""$HADOOP" jar "$JAR" -D mapreduce.client.progressmonitor.pollinterval=50"#;
    [(streaming, "hadoop"), ("tabmill run", "local")].map(|(command, output)| {
        dir.command("sh")
            .args(["-c", &format!("{PRELUDE}{command} {flags} -output {output}")])
            .env("HADOOP", hadoop_home().join("bin/hadoop"))
            .env("JAR", hadoop_jar("tools/lib", "hadoop-streaming"))
            .env("LC_ALL", "C")
            .run()
    })
}

/// Each file in an output folder, but for Hadoop's checksums. Compressors differ, so gzip is undone.
fn contents(dir: &Workdir, folder: &str) -> Vec<(String, String)> {
    let names = dir.list(folder).into_iter().filter(|name| !name.ends_with(".crc"));
    let read = |name: String| {
        let path = format!("{folder}/{name}");
        let bytes = match name.ends_with(".gz") {
            true => dir.command("gzip").args(["-dc", &path]).run().bytes(),
            false => dir.read(path),
        };
        (name, bytes.escape_ascii().to_string())
    };
    names.map(read).collect()
}

/// Inputs and scripts. No two files in a folder are of one size, as Hadoop lists them in any order.
fn fixtures() -> Workdir {
    let dir = Workdir::new();
    let mut seed = 1_u32;
    let mut random = |below: usize| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as usize % below
    };
    let syllables = ["the", "a", "é", "Zo", "日本", "😀", "ﬁ", "re", "-", "10"];
    for (name, lines) in [("text/one.txt", 700), ("text/two.txt", 333)] {
        let mut text = String::new();
        for position in 1..=lines * 12 {
            text.push_str(syllables[random(syllables.len())]);
            text.push_str(if position % 12 == 0 { "\n" } else { ["", " "][random(2)] });
        }
        dir.write(name, text);
    }
    let mut rows = String::new();
    for id in 0..600 {
        let (name, year) = (syllables[random(syllables.len())], 1995 + random(12));
        let amount = (random(4000) as f64 - 2000.0) / 8.0;
        writeln!(rows, "x{name}y\t{year}\t{amount}\t{id}").unwrap();
    }
    dir.write("rows.tsv", rows);

    let files: &[(&str, &[u8])] = &[
        ("text/_skipped", b"never read\n"),
        ("text/.hidden", b"never read\n"),
        ("odd/bom.txt", b"\xEF\xBB\xBFfirst\n\xEF\xBB\xBFsecond line\n"),
        ("odd/ends.txt", b"\nlf one\ncrlf 2\r\n\r\ncr three\r\rkey\tvalue\tmore\r\n\tno key\nlong enough to span splits\nopen"),
        ("odd/odd.bin", b"caf\xE9 \xFF\xFE nul\0 nul\0\0 \xE2\x82 \xF0\x9F\x98\n\x80\n"),
        ("odd/utf16.txt", b"\xFF\xFEa\0\r\0\n\0"),
        ("odd/only-bom.txt", b"\xEF\xBB\xBF"),
        ("empty.txt", b""),
        ("tree/top.txt", b"top\n"),
        ("tree/deep/er/low.txt", b"low\n"),
        ("tree/_logs/log.txt", b"never read\n"),
        ("packed/a.deflate", b"\x78\x9C\xAB\xCA\xC9\x4C\xE2\x02\x00\x06\x20\x01\xBC"),
        ("packed/b.unknown", b"plain text\n"),
        ("kit/names.txt", b"shipped\n"),
        ("kit/tools/bin/show", b"#!/bin/sh\ncat - lookup tools/data.txt\n"),
        ("kit/tools/data.txt", b"in a folder\n"),
        ("words.awk", br#"{ n = split($0, w, /[ \t]+/); for (i = 1; i <= n; i++) print w[i] "\t1" }"#),
        ("sum.awk", br#"BEGIN { FS = OFS = "\t" }
            NR > 1 && $1 "" != key { print key, sum; sum = 0 }
            { key = $1 ""; sum += $2 }
            END { if (NR) print key, sum }"#),
        ("aggregate.awk", br#"BEGIN { FS = OFS = "\t" } {
            print "LongValueSum:sum " $1, $4; print "longvaluemax:" $2, -$4; print "LongValueMin:a:b", $2
            print "DoubleValueSum:" $1, $3; print "DoubleValueSum:big" $2, $4 "e5"; print "DoubleValueSum:tiny" NR % 2, "0"
            print "StringValueMax:" $2, $1; print "StringValueMin:" $2, $1
            print "UniqValueCount:" $1, $2; print "ValueHistogram:" $1, $2; print "ValueHistogram:weighted", $2, $4 }"#),
        ("args.sh", br#"printf '<%s>\n' "$@""#),
        ("piped.sh", br"TABMILL_PIPED=1 wordcount-mapper | awk -v OFS='\t' '{ print length($1), $0 }'"),
        ("where.sh", br#"echo "$mapreduce_map_input_file $mapreduce_map_input_start $map_input_length $(wc -l)""#),
        ("side.sh", br#"cat >"${mapreduce_task_output_dir#file:}/side-$mapreduce_task_partition""#),
        ("env.sh", br#"cat; env | grep -E '^(our_|stream_(map|reduce)_|mapred_(input_format_class|task_is_map)|mapreduce_(task_(ismap|partition)|job_reduces|framework_name|map_(memory_mb|input_)))' | sort"#),
    ];
    for (name, bytes) in files {
        dir.write(name, bytes);
    }
    let pack = "gzip <text/one.txt >packed/c.GZ; gzip <odd/bom.txt >>packed/c.GZ
                bzip2 <odd/bom.txt >packed/d.bz2; bzip2 <text/two.txt >>packed/d.bz2
                for _ in $(seq 24); do cat text/one.txt; done | bzip2 -1 >blocks.bz2
                for text in 'a\\nb\\r' '\\nc\\n' 'd\\ne'; do printf $text | bzip2; done >streams.bz2";
    dir.sh(pack).bytes();
    dir
}
