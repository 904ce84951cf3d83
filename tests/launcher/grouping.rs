//! `--group-by` and `--sort-by`.

use crate::{run, workdir};

const CLICKS: &str =
    "bo\t10\tb\nann\t9\tx\nann\t-1.5\nann\t10\ta\nann\t10\tz\t2\nann\t10\tz\t1\ncy\t1\t\n";

#[test]
fn a_reducer_gets_each_group_in_order_and_each_line_as_it_was_written() {
    let dir = workdir(CLICKS);
    let sorted =
        "ann\t-1.5\nann\t9\tx\nann\t10\tz\t1\nann\t10\tz\t2\nann\t10\ta\nbo\t10\tb\ncy\t1\t\n";
    for more in ["-reducer cat", "-reducer cat --group-by 1 --reducers 5", "--reducers 2"] {
        assert_eq!(
            run(&dir, &format!("-input in -mapper cat --sort-by 2n,3r {more}")).text(),
            sorted
        );
    }
}

#[test]
fn a_group_goes_to_one_reducer() {
    let dir = workdir((0..200).map(|n| format!("{}\t{}\t{n}\n", n % 2, n % 5)).collect::<String>());
    let job = "-input in -mapper cat --group-by 2 --reducers 4";
    let totals = run(&dir, &format!("{job} -combiner count-reducer -reducer count-reducer")).text();
    assert_eq!(totals.lines().count(), 10);
    assert!(totals.starts_with("0\t0\t1900\n0\t1\t2020\n"), "{totals}");
    assert_eq!(run(&dir, &format!("{job} --sort-by 3nr -reducer count-reducer")).text(), totals);
}

#[test]
fn what_would_undo_the_order_is_refused() {
    let dir = workdir(CLICKS);
    for (flags, remedy) in [
        ("--sort-by 2x", "as in 2n,3r"),
        ("--sort-by 0", "from 1 up"),
        ("--group-by 2 --sort-by 2n", "the first to sort by is 3"),
        ("--sort-by 2 -combiner cat", "leave out -combiner"),
        ("--sort-by 2 -reducer NONE", "give it a reducer"),
        ("--sort-by 2 -partitioner a.B", "leave out -partitioner"),
        ("--sort-by 2 -D stream.map.output.field.separator=,", "tabs between fields"),
        ("--sort-by 2 -D mapred.text.key.comparator.options=-r", "leave out that -D"),
    ] {
        run(&dir, &format!("-input in -mapper cat {flags}")).fails(2, &[remedy]);
    }
    let flags = "-input in -mapper cat --group-by 2 --sort-by 3 --reducers 2";
    run(&dir, &format!("{flags} -reducer 'count-reducer --key-fields 1'"))
        .fails(1, &["use --group-by 1"]);
}
