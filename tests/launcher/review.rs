//! What a job says of its input as a whole, however that is split.

use crate::workdir;

const SPLITS: [&str; 3] =
    ["", "-D fs.local.block.size=40 --threads 3", "-D fs.local.block.size=7 --threads 2"];

#[test]
fn skipped_records_are_told_once_and_may_not_outnumber_the_rest() {
    let dir = workdir(format!("n\n{}{}", "1\n".repeat(30), "x\n".repeat(30)));
    dir.write("more", "n\nx\n");
    for splits in SPLITS {
        let job = format!("tabmill stats -q --value n --stats sum --max-bad 99 {splits} in");
        let half = dir.sh(&job);
        assert_eq!(half.text(), "total\t30\n");
        assert_eq!(half.stderr.lines().count(), 1, "{}", half.stderr);
        half.fails(0, &["skipped 30 bad record(s); the first: in, line 32"]);

        let most = dir.sh(&format!("{job} more"));
        most.fails(1, &["31 of the 61 records would be skipped"]);
        assert_eq!(most.stdout, b"");
    }
}

#[test]
fn a_json_path_is_absent_only_if_no_split_has_it() {
    let dir = workdir(format!("{}{{\"tag\":\"b\",\"Rare\":1}}\n", "{\"TAG\":\"a\"}\n".repeat(20)));
    for splits in SPLITS {
        let count =
            |key| dir.sh(&format!("tabmill count -q --format jsonl --key {key} {splits} in"));
        let found = count("tag");
        assert_eq!((&*found.text(), &*found.stderr), ("\\N\t20\nb\t1\n", ""));
        let slip = count("rare");
        slip.fails(1, &["no record has `rare`; did you mean `Rare`?"]);
        assert_eq!(slip.stdout, b"");
        assert_eq!(count("other").stderr, "no record has `other`, so it is missing in every row\n");
    }
    dir.sh("tabmill select rare --format jsonl -o out in").fails(1, &["`Rare`"]);
    crate::assert_nothing_is_left(&dir);
}

#[test]
fn a_count_of_no_rows_is_zero() {
    let dir = workdir("k\na\nb\n");
    dir.write("empty", "");
    for splits in SPLITS {
        for input in ["--where 'k = z' in", "empty", "tmp", "- <empty"] {
            assert_eq!(dir.sh(&format!("tabmill count {splits} {input}")).text(), "total\t0\n");
        }
    }
}

#[test]
fn a_small_result_points_out_keys_that_are_alike() {
    let dir = workdir("city,n\nBern,1\nbern ,2\nOslo,3\n");
    let outcome = dir.sh("tabmill count --key city in");
    assert_eq!(outcome.text(), "Bern\t1\nOslo\t1\nbern \t1\n");
    outcome.fails(0, &["differ only in case or outer spaces", "\"Bern\" and \"bern \""]);
    for job in ["count --key city,n", "select city", "count -q --key city", "wordcount"] {
        assert!(!dir.sh(&format!("tabmill {job} in")).stderr.contains("differ"), "{job}");
    }
}

#[test]
fn all_tasks_share_one_lookup_table() {
    let dir = workdir(format!("id\n{}", "7\n".repeat(200)));
    let table: String = (0..14_000).map(|n| format!("{n},{}\n", "x".repeat(4000))).collect();
    dir.write("large", format!("id,name\n{table}"));
    // Two copies would not fit.
    let job = "--lookup large --on id --where 'name ~ x' -D fs.local.block.size=20 --threads 4 in";
    assert_eq!(dir.sh(&format!("tabmill count --memory 150M {job}")).text(), "total\t200\n");
    assert_eq!(dir.sh(&format!("tabmill select id --memory 150M {job}")).text(), "7\n".repeat(200));
    dir.sh(&format!("tabmill count --memory 60M {job}")).fails(1, &["raise --memory"]);
}
