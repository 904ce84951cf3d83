//! JSON lines.

use crate::refuses;
use crate::rows::{reads, rejects, with_mapper};
use crate::support::Workdir;

#[test]
fn values_and_faults() {
    let nested = |depth: usize| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    reads(&[
        ("--format jsonl --select u.id,n", r#" {"n": 1.50, "u": {"id": "x"}} "#, "x\t1.50\n"),
        (
            "--format jsonl --select a,c.d",
            "{\"a\":null,\"c\":1}\n\n{\"c\":{\"d\":2}}",
            "\\N\t\\N\n\\N\t2\n",
        ),
        (
            "--format jsonl --select a.0,a.1.b,a",
            r#"{"a":[7,{"b":true}]}"#,
            "7\ttrue\t[7,{\"b\":true}]\n",
        ),
        ("--format jsonl --select a", r#"{"\u0061":"\"\/\u00e9\ud83d\ude00"}"#, "\"/é😀\n"),
        ("--format jsonl --select a", r#"{"a":1,"b":{"a":2},"a":3}"#, "3\n"),
        ("--format jsonl --select a.b", r#"{"a.b":1}"#, "1\n"),
        ("--format jsonl", &nested(128), "total\t1\n"),
    ]);
    for broken in [r#"{"a":1"#, r#"{"a":1} x"#, r#"{"a":1,"b":01}"#, r#"{"a":1,}"#, "{'a':1}"] {
        rejects(&[("--format jsonl --key a", &format!("{{}}\n{broken}\n"), "line 2: broken JSON")]);
    }
    rejects(&[
        ("--format jsonl", &nested(129), "line 1…limit of 128…--max-bad"),
        ("--format jsonl --key a", r#"{"a":"\ud83d"}"#, "half a surrogate pair"),
    ]);
}

#[test]
fn a_path_may_be_spelt_in_several_ways() {
    let record = r#"{"host":{"x.org":{"up.time":7}},"ids":[4,[5]],"q[1]":6,"a.b":8,"a":{"c":9}}"#;
    for (path, value) in [
        ("host.x.org.up.time", 7),
        ("host['x.org'].up.time", 7),
        (".ids.0", 4),
        ("ids[0]", 4),
        ("$.ids[1][0]", 5),
        (".ids.[1].0", 5),
        ("q[1]", 6),
        ("a.b", 8),
        ("a.c", 9),
    ] {
        let options = format!("--format jsonl --select \"{path}\"");
        reads(&[(&options, record, &format!("{value}\n"))]);
    }
}

#[test]
fn what_python_writes_for_odd_floats_is_read() {
    let record = r#"{"a":NaN,"b":Infinity,"c":[-Infinity]}"#;
    reads(&[("--format jsonl --select a,b,c.0", record, "\\N\tInfinity\t-Infinity\n")]);
    rejects(&[("--format jsonl --select a", r#"{"a":-Inf}"#, "broken JSON")]);
}

#[test]
fn null_can_be_asked_for() {
    let records = "{\"n\":1,\"a\":null}\n{\"n\":2,\"a\":0}\n{\"n\":3}\n";
    reads(&[
        ("--format jsonl --select n --where 'a = null'", records, "1\n3\n"),
        ("--format jsonl --select n --where 'a != null'", records, "2\n"),
    ]);
}

#[test]
fn a_path_that_no_record_has_is_never_passed_over() {
    let records = "{\"n\":1}\n{\"userId\":2,\"Place\":{\"city\":\"Bern\"},\"line1\":3}\n";
    rejects(&[
        (
            "--format jsonl --key user_id",
            records,
            "no record has `user_id`; did you mean `userId`?",
        ),
        ("--key id", "{\"idx\":1}\n", "did you mean `idx`?"),
        ("--format jsonl --key N", records, "did you mean `n`?"),
        ("--format jsonl --key place.city", records, "did you mean `Place.city`?"),
        ("--format jsonl --where 'Place.ctiy = Bern'", records, "did you mean `Place.city`?"),
    ]);
    let dir = Workdir::new();
    for path in ["m", "line2", "place.zip", "n.0"] {
        let outcome = dir.pipe(&format!("field-mapper --format jsonl --key {path}"), records);
        assert_eq!(outcome.text(), "\\N\t2\n");
        assert_eq!(
            outcome.stderr,
            format!("no record has `{path}`, so it is missing in every row\n")
        );
    }
    reads(&[
        ("--format jsonl --select id", "{\"ID\":1}\n{\"id\":null}\n", "\\N\n\\N\n"),
        ("--format jsonl --select id", "", ""),
    ]);
}

#[test]
fn whole_documents_are_named_as_such() {
    rejects(&[
        ("--format jsonl --key k", r#"[{"k":1},{"k":2}]"#, "line 1…JSON array…jq -c '.[]'"),
        ("--format jsonl --max-bad 9", "[\n{\"k\":1},\n{\"k\":2}\n]\n", "line 1…JSON array"),
        ("--format jsonl --key k", "{\n  \"k\": 1\n}\n", "several lines…jq -c ."),
    ]);
    reads(&[("--format jsonl --select 0.k", r#"[{"k":1},{"k":2}]"#, "1\n")]);
}

#[test]
fn a_bare_value_may_not_be_a_member() {
    let records = "{\"from\":\"to\"}\n{\"from\":\"b\",\"to\":\"b\"}\n";
    let bare = [("--format jsonl --where 'from = to' --max-bad 9", records, "\"to\" is a column")];
    with_mapper(&bare, |cases| refuses(2, cases));
    reads(&[("--format jsonl --where \"from = 'to'\"", records, "total\t1\n")]);
}
