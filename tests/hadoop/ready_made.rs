//! Every ready-made job gives the same result on both engines, with several splits and reducers.

use std::fmt::Write;

use crate::support::{Run, Workdir};

/// Makes Hadoop's local mode, and our engine, cut each of the inputs in several places.
const SMALL_SPLITS: [&str; 2] = ["-D", "fs.local.block.size=12000"];

fn inputs() -> Workdir {
    let (mut text, mut log, mut events) = (String::new(), String::new(), String::new());
    let mut csv = String::from("Objects moved this year\nid;from city;to;km\n");
    for row in 0..900 {
        let city = ["Oslo", "São Paulo", "東京", "it's \"here\"", "", "a\tb", "a"][row % 7];
        let (to, user) = (["OSL", "GRU", "HND"][row % 3], row % 41);
        let km =
            if row % 11 == 0 { "NA".into() } else { format!("{}.{}", row * 37 % 1000, row % 10) };
        writeln!(text, "using System.N{user}; // The {city} word{},{to}", row % 97).unwrap();
        writeln!(csv, "{row};\"{}\";{to};{km}", city.replace('"', "\"\"")).unwrap();
        writeln!(log, "GET /page/{user} {} {km}", 200 + row % 3).unwrap();
        writeln!(events, r#"{{"user":"u{user}","cart":{{"total":{row}.5}}}}"#).unwrap();
    }
    let dir = Workdir::new();
    dir.write("text/a, b.cs", &text);
    dir.write("text/deeper/more.cs", b"using System;\r\n\xff\xfe no \0 final newline");
    dir.write("text/.hidden/skipped.cs", "using Skipped;\n");
    dir.write("trips.csv", &csv);
    dir.write("access.log", log);
    dir.write("events.jsonl", events);
    dir.write("air ports.csv", "code,airport\nOSL,Gardermoen\nGRU,Guarulhos\n");
    dir
}

fn on_hadoop<'a>(job: &[&'a str]) -> Vec<&'a str> {
    [job, &["--engine", "hadoop"]].concat()
}

/// Compares the part files of three reducers.
#[track_caller]
fn same_parts(job: &[&str]) {
    let dir = inputs();
    let job = [job, &SMALL_SPLITS, &["--reducers", "3"]].concat();
    dir.tabmill(&[&job[..], &["--output", "local"]].concat()).text();
    dir.tabmill(&[&on_hadoop(&job)[..], &["--output", "hadoop"]].concat()).text();
    let parts = dir.parts("local");
    assert_eq!(parts.len(), 3);
    assert!(parts.iter().filter(|(_, part)| !part.is_empty()).count() > 1);
    assert_eq!(parts, dir.parts("hadoop"));
}

/// Compares what is printed, which must have this many lines after its header.
#[track_caller]
fn same_print(job: &[&str], lines: usize) {
    let dir = inputs();
    let job = [job, &SMALL_SPLITS, &["--reducers", "3", "--print-header"]].concat();
    let local = dir.tabmill(&job).text();
    assert_eq!(local.lines().count(), 1 + lines, "{local}");
    assert_eq!(local, dir.command("tabmill").args(on_hadoop(&job)).env("LC_ALL", "C").run().text());
}

#[test]
#[ignore = "needs Hadoop"]
fn wordcount() {
    same_parts(&["wordcount", "--lowercase", "--split-on", ",'\"ã", "text"]);
}

#[test]
#[ignore = "needs Hadoop"]
fn wordcount_of_ngrams_per_file() {
    let options =
        ["--ngram", "2", "--per-file", "--stop-words", "air ports.csv", "--split-on", ","];
    same_parts(&[&["wordcount", "text", "trips.csv"], &options[..]].concat());
}

#[test]
#[ignore = "needs Hadoop"]
fn secondary_sort() {
    let mapper = r"sed -E 's|.*/([0-9]+) ([0-9]+) (.*)|\1\t\2\t\3|; s/NA/-0.5/'";
    let job = ["run", "-input", "access.log", "-mapper", mapper, "-reducer", "cat -n"];
    same_parts(&[&job[..], &["--group-by", "1", "--sort-by", "2r,3n"]].concat());
}

#[test]
#[ignore = "needs Hadoop"]
fn wordcount_top() {
    same_print(&["wordcount", "--top", "12", "text/a, b.cs"], 12);
}

#[test]
#[ignore = "needs Hadoop"]
fn regex() {
    let pattern = r#"The (東京|it's "here"|São \w+|a\tb)"#;
    same_print(&["regex", "--group=1", "--encoding=utf-8", pattern, "text"], 4);
}

#[test]
#[ignore = "needs Hadoop"]
fn namespaces() {
    same_parts(&["namespaces", "text"]);
}

#[test]
#[ignore = "needs Hadoop"]
fn count_by_named_columns() {
    same_parts(&["count", "--key", "from city,to", "trips.csv"]);
}

#[test]
#[ignore = "needs Hadoop"]
fn numbered_columns_are_named_by_the_first_file_that_has_any() {
    let dir = inputs();
    dir.sh("mkdir zipped; touch zipped/0; gzip <trips.csv >zipped/1.gz").text();
    let counts = dir.tabmill(&on_hadoop(&["count", "--print-header", "--key", "3", "zipped"]));
    assert_eq!(counts.text(), "to\tcount\nGRU\t300\nHND\t300\nOSL\t300\n");
}

/// Tables that differ in header, delimiter and size. Each of `a`, `b` and `c` sums to 3000.
fn unlike_tables() -> Workdir {
    let dir = Workdir::new();
    dir.write("in/a é,[1].csv", format!("Title\nk,n\n{}", "a,1\n".repeat(3000)));
    dir.write("in/deep/b.csv", format!("n;other;k\r\n{}", "1;;b\r\n".repeat(3000)));
    dir.write("in/small.csv", "other\tk\tn\n0\tc\t3000\n");
    dir.write("sub/.keep", "");
    dir
}

const SUMS: &str = "tabmill stats --key k --value n --stats sum --engine hadoop";

#[test]
#[ignore = "needs Hadoop"]
fn each_file_is_read_by_its_own_header() {
    ["", "--stream"].into_iter().for_each(headers_and_totals_are_found);
}

fn headers_and_totals_are_found(path: &str) {
    let dir = unlike_tables();
    let job = format!("cd sub; LC_ALL=C.UTF-8 {SUMS} {path} -D fs.local.block.size=7000 ../in");
    let outcome = dir.sh(&job);
    assert_eq!(outcome.text(), "a\t3000\nb\t3000\nc\t3000\n");
    assert!(!outcome.stderr.contains("minsize=9223"), "{}", outcome.stderr);

    dir.write("in/deep/b.csv", format!("k,n\n{}Total,3000\n", "b,1\n".repeat(3000)));
    dir.sh(&job).fails(1, &["b.csv", "--footer 1"]);
}

#[test]
#[ignore = "needs Hadoop"]
fn each_file_is_read_by_its_own_header_on_hdfs_and_yarn() {
    crate::assert_cluster_is_up();
    let dir = unlike_tables();
    let put = ["fs", "-put", "in", "unlike"];
    dir.hadoop().args(put).env("LC_ALL", "C.UTF-8").run().text();
    let outcome = dir.sh(&format!("{SUMS} --stream -D mapreduce.job.maps=3 unlike"));
    assert_eq!(outcome.text(), "a\t3000\nb\t3000\nc\t3000\n");
}

#[test]
#[ignore = "needs Hadoop"]
fn splits_may_fall_among_the_titles_and_a_footer_keeps_files_whole() {
    let dir = Workdir::new();
    let table =
        "\u{feff}# note\r\nSales;;\r\n\r\nk; n; x\r\na; 1; y;\r\nk; n; x\r\n\"a\"; 2; z;\r\n";
    dir.write("in/table.csv", format!("{table}\x1a"));
    dir.write("in/iis.log", "#Date: 1\n#Fields: n k\n4 a\n#Date: 2\n8 b\n");
    dir.write("totalled.csv", format!("{table}Total; 3; \r\n"));
    let job = format!("{SUMS} -D fs.local.block.size=8");
    for path in ["", "--stream"] {
        assert_eq!(dir.sh(&format!("{job} {path} in")).text(), "a\t7\nb\t8\n");
    }
    assert_eq!(dir.sh(&format!("{job} --footer 1 totalled.csv")).text(), "a\t3\n");
}

#[test]
#[ignore = "needs Hadoop"]
fn a_table_of_ten_thousand_columns() {
    let row =
        |cell: fn(usize) -> String| (1..=10_000).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let dir = Workdir::new();
    dir.write("in", row(|n| format!("the column number {n}")) + &row(|n| n.to_string()).repeat(20));
    let job = ["stats", "--value", "the column number 9999", "--stats", "sum", "in"];
    let job = [&on_hadoop(&job)[..], &["-D", "fs.local.block.size=400000"]].concat();
    assert_eq!(dir.tabmill(&job).text(), "total\t199980\n");
}

#[test]
#[ignore = "needs Hadoop"]
fn a_dry_run_prints_a_script_that_can_be_run_again() {
    let dir = inputs();
    let job = ["count", "--key", "airport", "--lookup", "air ports.csv", "--on", "to", "--where"];
    let job = [&job[..], &["from city != it's \"here\"", "trips.csv"], &SMALL_SPLITS].concat();
    dir.write("job.sh", dir.tabmill(&[&job[..], &["--dry-run", "-o", "out"]].concat()).text());
    for _ in 0..2 {
        dir.sh("rm -rf out; sh job.sh").text();
        assert_eq!(dir.read("out/part-00000"), dir.tabmill(&job).bytes());
    }
}

#[test]
#[ignore = "needs Hadoop"]
fn count_rows() {
    same_print(&["count", "--where", "km > 500", "trips.csv"], 1);
}

#[test]
#[ignore = "needs Hadoop"]
fn stats_by_two_columns() {
    let stats = "count,sum,mean,stddev,median,distinct,missing,approx-p90";
    same_print(
        &["stats", "--key", "from city,to", "--value", "km,id", "--stats", stats, "trips.csv"],
        21,
    );
}

#[test]
#[ignore = "needs Hadoop"]
fn stats_in_total() {
    same_print(&["stats", "--value", "km", "--stats", "sum", "trips.csv"], 1);
}

#[test]
#[ignore = "needs Hadoop"]
fn stats_ranked_through_a_lookup() {
    let lookup = ["--lookup", "air ports.csv", "--on", "to", "--key", "airport"];
    same_print(
        &[&["stats", "--value", "km", "--top", "2", "--by", "mean", "trips.csv"], &lookup[..]]
            .concat(),
        2,
    );
}

#[test]
#[ignore = "needs Hadoop"]
fn stats_of_a_log() {
    let pattern = r"^GET \S+ (?<status>\d+) (?<size>\S+)$";
    same_parts(&[
        "stats",
        "--pattern",
        pattern,
        "--key",
        "status",
        "--value",
        "size",
        "access.log",
    ]);
}

#[test]
#[ignore = "needs Hadoop"]
fn stats_of_json_lines() {
    same_parts(&[
        "stats",
        "--format",
        "jsonl",
        "--key",
        "user",
        "--value",
        "cart.total",
        "events.jsonl",
    ]);
}

#[test]
#[ignore = "needs Hadoop"]
fn select() {
    same_print(&["select", "--select", "from city", "trips.csv"], 900);
}

#[test]
#[ignore = "needs Hadoop"]
fn select_from_nested_folders() {
    same_print(&["select", "--format", "words", "--select", "2", "text", "access.log"], 1802);
}

#[test]
#[ignore = "needs Hadoop"]
fn select_into_part_files() {
    let dir = inputs();
    let job = [&["select", "--select", "km,from city", "trips.csv"], &SMALL_SPLITS[..]].concat();
    dir.tabmill(&[&on_hadoop(&job)[..], &["--output", "out"]].concat()).text();
    let parts = dir.parts("out");
    assert!(parts.len() > 1);
    let sorted = |text: Vec<u8>| {
        let mut lines: Vec<_> = text.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
        lines.sort();
        lines
    };
    let written = parts.into_iter().flat_map(|(_, part)| part).collect();
    assert_eq!(sorted(written), sorted(dir.tabmill(&job).bytes()));
}

#[test]
#[ignore = "needs Hadoop"]
fn stats_on_hdfs_and_yarn() {
    crate::assert_cluster_is_up();
    let dir = inputs();
    dir.write("trips/_schema", "not a header\n");
    dir.write("trips/0.csv", "");
    dir.write("trips/1.csv", dir.read("trips.csv"));
    dir.hadoop().args(["fs", "-put", "trips", "trips"]).run().text();
    let mut job = vec![
        "stats",
        "--key",
        "from city,airport",
        "--value",
        "km",
        "--stats",
        "mean,median",
        "trips",
    ];
    job.extend([
        "--lookup",
        "air ports.csv",
        "--on",
        "to",
        "--where",
        "from city != 東京",
        "--reducers",
        "2",
    ]);

    let local = dir.tabmill(&job).text();
    assert_eq!(local.lines().count(), 15);
    assert_eq!(local, dir.tabmill(&on_hadoop(&job)).text());
    let left = dir.hadoop().args(["fs", "-ls", "/tmp"]).run().text();
    assert!(!left.contains("tabmill-"), "{left}");
}
