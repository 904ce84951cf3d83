//! Ready-made jobs give one result whether or not their work fits in memory.

use super::workdir;

/// Keys in a cycle so long that a mapper stops adding up, and takes it up again.
fn rows() -> String {
    let row = |n: u64| format!("k{},{}.{:02},{}\n", n * 7919 % 140_009, n % 1013, n % 89, n % 3);
    (0..200_000).map(row).collect()
}

#[test]
fn counts_statistics_and_rankings_spill() {
    let dir = workdir(rows());
    let jobs = [
        ("count --key 1", "field-mapper --key 1", "count-reducer"),
        ("stats --key 1 --value 2,3", "stats-mapper --key 1 --value 2,3", "stats-reducer"),
        (
            "stats --key 3 --value 2 --stats median,stddev,distinct",
            "stats-mapper --key 3 --value 2 --stats median,stddev,distinct",
            "stats-reducer",
        ),
        (
            "stats --key 1 --value 2 --stats mean --top 100000 --by max",
            "stats-mapper --key 1 --value 2 --stats mean",
            "stats-reducer --top 100000 --by max",
        ),
    ];
    for (job, mapper, reducer) in jobs {
        let piped = dir.sh(&format!("{mapper} in | LC_ALL=C sort | {reducer}")).text();
        for (memory, spills) in [("1G --threads 1", false), ("2M", true)] {
            let outcome = dir.sh(&format!("TMPDIR=$PWD/tmp tabmill {job} --memory {memory} in"));
            assert!(outcome.text() == piped, "{job} in {memory}");
            assert_eq!(outcome.stderr.contains("Spilled Records"), spills, "{}", outcome.stderr);
        }
    }
    assert_eq!(dir.list("tmp"), [""; 0]);
}
