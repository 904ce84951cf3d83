//! What a job says of its input as a whole comes from Hadoop's counters too.

use crate::support::{Outcome, Workdir};

fn on_hadoop(dir: &Workdir, job: &str) -> Outcome {
    dir.sh(&format!("tabmill {job} --engine hadoop -q -D fs.local.block.size=60"))
}

#[test]
#[ignore = "needs Hadoop"]
fn a_count_of_no_rows_is_zero() {
    let dir = Workdir::new();
    dir.write("in", "k\na\n");
    dir.write("empty", "");
    dir.write("no files/_SUCCESS", "");
    for input in ["'no files'", "empty", "--where 'k = z' in"] {
        assert_eq!(on_hadoop(&dir, &format!("count {input}")).text(), "total\t0\n", "{input}");
    }
}

#[test]
#[ignore = "needs Hadoop"]
fn max_bad_bounds_the_whole_job() {
    let dir = Workdir::new();
    dir.write("in", format!("n\n{}", "1\n2\nx\n".repeat(20)));
    let stats = |limit| format!("stats --value n --stats sum --max-bad {limit} in");
    let allowed = on_hadoop(&dir, &stats(20));
    assert_eq!(allowed.text(), "total\t60\n");
    assert_eq!(allowed.stderr.matches("skipped").count(), 1, "{}", allowed.stderr);
    allowed.fails(0, &["skipped 20 bad record(s)"]);
    on_hadoop(&dir, &(stats(19) + " -o out")).fails(1, &["20 bad records", "--max-bad 19"]);
    assert!(!dir.path("out").exists());
}

#[test]
#[ignore = "needs Hadoop"]
fn a_json_path_is_absent_only_if_no_split_has_it() {
    let dir = Workdir::new();
    dir.write("in", format!("{}{{\"tag\":\"b\",\"Rare\":1}}\n", "{\"TAG\":\"a\"}\n".repeat(9)));
    let found = on_hadoop(&dir, "count --key tag,other in");
    assert_eq!(found.text(), "\\N\t\\N\t9\nb\t\\N\t1\n");
    found.fails(0, &["no record has `other`"]);
    let slip = on_hadoop(&dir, "count --key rare in");
    slip.fails(1, &["no record has `rare`; did you mean `Rare`?"]);
    assert_eq!(slip.stdout, b"");
}
