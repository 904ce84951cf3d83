//! `count-reducer`, `wc-reducer`, and the grouping that all reducers share.

use crate::{prints, refuses, sorted_pairs};

#[test]
fn count() {
    prints(&[
        ("count-reducer", "a\t2\na\t3\nab\t1\n", "a\t5\nab\t1\n"),
        ("count-reducer", "\na\na\t\na\t2\nb", "\t1\na\t4\nb\t1\n"),
        ("count-reducer", "a\t+2\na\t010\na\t 4 \na\t-20\n", "a\t-4\n"),
        ("count-reducer --key-fields 2", "a\tx\t1\na\tx\t2\na\ty\n", "a\tx\t3\na\ty\t1\n"),
        ("count-reducer --top 3", "d\t2\nc\t10\nb\t2\na\t1\ne\t2\n", "c\t10\nb\t2\nd\t2\n"),
        ("count-reducer --top 9", "a\t-1\nb\n", "b\t1\na\t-1\n"),
        ("count-reducer --top 0", "a\n", ""),
    ]);
    refuses(
        1,
        &[
            ("count-reducer", "a\t1\na\t1.5\n", "stdin, line 2…\"1.5\"…stats-reducer"),
            ("count-reducer", "a\tx\t1\n", "line 1…--key-fields"),
        ],
    );
}

#[test]
fn totals_never_wrap() {
    let twice = |number: &str| format!("a\t{number}\na\t{number}\n");
    prints(&[
        ("count-reducer", "a\t9223372036854775807\na\t1\n", "a\t9223372036854775808\n"),
        ("count-reducer", &twice("18446744073709551615"), "a\t36893488147419103230\n"),
        ("count-reducer", &twice("-9223372036854775808"), "a\t-18446744073709551616\n"),
        ("count-reducer", &twice("999999999999999999").repeat(10), "a\t19999999999999999980\n"),
    ]);
    refuses(1, &[("count-reducer", &twice(&"9".repeat(38)), "line 2…limit of 38 digits")]);
}

#[test]
fn keys_may_come_in_any_order_but_not_come_back() {
    prints(&[
        ("count-reducer", "b\nb\nC\na\n10\n9\n", "b\t2\nC\t1\na\t1\n10\t1\n9\t1\n"),
        ("count-reducer --trust-order", "a\nb\na\n", "a\t1\nb\t1\na\t1\n"),
    ]);
    refuses(
        1,
        &[
            ("count-reducer", "a\nb\na\n", "line 3…\"a\" comes back…LC_ALL=C sort"),
            ("count-reducer", "b\nc\na\nd\nc\n", "line 5…\"c\" comes back"),
            ("count-reducer", "\na\n\n", "line 3…\"\" comes back"),
            ("count-reducer --top 1", "a\nb\na\n", "comes back"),
            ("count-reducer --key-fields 2", "a\tx\t1\na\ty\t1\na\tx\t1\n", "comes back"),
            ("stats-reducer", "a\t1\nb\t1\na\t1\n", "line 3…comes back"),
            ("printf 'a\\nb\\n' >part; count-reducer part part", "", "part, line 1…comes back"),
        ],
    );
}

#[test]
fn keys_may_be_sorted_as_hive_and_spark_sort() {
    let lines = |keys: &[String]| keys.iter().map(|key| format!("{key}\t1\n")).collect::<String>();
    let null = || vec![r"\N".to_owned()];
    let signed: Vec<_> = (-2000..2000).map(|n| n.to_string()).collect();
    let floats: Vec<_> = (-2000..2000).map(|n| format!("{:E}", f64::from(n) / 8.0)).collect();
    let words: Vec<_> = (0..2000).map(|n| format!("A{n:04}")).chain(["z".into()]).collect();
    for mut keys in [signed, floats, words] {
        for _ in ["ascending", "descending"] {
            for sorted in [[null(), keys.clone()].concat(), [keys.clone(), null()].concat()] {
                prints(&[("count-reducer --memory 4K", &lines(&sorted), &lines(&sorted))]);
            }
            keys.reverse();
        }
    }
    let seconds = || null().into_iter().chain((-40..40).rev().map(|n| n.to_string()));
    let pairs: Vec<_> =
        (-40..40).flat_map(|a| seconds().map(move |b| format!("{a}\t{b}"))).collect();
    prints(&[("count-reducer --key-fields 2 --memory 4K", &lines(&pairs), &lines(&pairs))]);
    refuses(
        1,
        &[
            ("count-reducer", "\\N\n-1\n5\n\\N\n", "line 4…comes back"),
            ("count-reducer", "1\n\\N\n1\n", "line 3…comes back"),
            ("count-reducer", "1\n1.0\n1\n", "line 3…comes back"),
        ],
    );
    let hive = "HIVE_SCRIPT_OPERATOR_ID=SCR_1 mapreduce_job_reduces=-1";
    prints(&[(&format!("{hive} count-reducer --top 1"), "a\t2\nb\t3\n", "b\t3\n")]);
    let second = format!("{hive} mapreduce_task_partition=1 count-reducer --top 1");
    refuses(1, &[(&second, "a\t2\n", "must see every record")]);
}

#[test]
fn only_unsorted_keys_need_memory() {
    let sorted = sorted_pairs(5000);
    let reversed: String = sorted.split_inclusive('\n').rev().collect();
    let by_number: String = (0..5000).map(|n| format!("{n}\t1\n")).collect();
    let (late, early) = (format!("{sorted}a\t1\n"), format!("x0000000\t1\n{sorted}"));
    prints(&[
        ("count-reducer --memory 4K", &sorted, &sorted),
        ("count-reducer --memory 4K", &reversed, &reversed),
        ("count-reducer --memory 4K", &by_number, &by_number),
        ("count-reducer --memory 4K --trust-order", &early, &early),
        ("count-reducer", &late, &late),
    ]);
    for input in [late, early] {
        refuses(1, &[("count-reducer --memory 4K", &input, "--memory…--trust-order")]);
    }
}

#[test]
fn wc() {
    let text = "one two\r\n\n three\tfour\x0cfive é";
    prints(&[
        ("wc-reducer", text, "6\n"),
        ("wc-reducer --lines", text, "3\n"),
        ("wc-reducer --bytes", text, "29\n"),
        ("wc-reducer --bytes --words --lines", text, "3\t6\t29\n"),
        ("wc-reducer --lines --words --bytes", "", "0\t0\t0\n"),
        ("wc-reducer --words --bytes", "\u{feff} a", "1\t5\n"),
    ]);
}
