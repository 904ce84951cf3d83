//! Typed JSON survives the framing.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tabmill::testing::TestJob;
use tabmill::{Json, Result, json_mapper, mapper, reducer};

use crate::assert_fails;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
struct Note {
    text: String,
    weight: f64,
    id: u64,
}

fn note() -> impl Strategy<Value = Note> {
    let weight = any::<f64>().prop_filter("JSON has no others", |weight| weight.is_finite());
    (r#"[\t\r\n\\"tnN é\x00\u{feff}\u{2028}😀]{0,8}"#, weight, any::<u64>())
        .prop_map(|(text, weight, id)| Note { text, weight, id })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(6), ..Default::default() })]

    #[test]
    fn values_come_back_exactly_as_key_value_and_line(mut notes in prop::collection::vec(note(), 1..5)) {
        let retype = reducer(|key, values, out| {
            let key: Note = key.json()?;
            values.json().try_for_each(|value: Result<Note>| out.pair(Json(&key), Json(value?)))
        });
        let job = TestJob::new()
            .mapper(json_mapper(|note: Note, out| out.pair(Json(&note), Json(&note))))
            .combiner(retype)
            .reducer(reducer(|key, values, out| {
                let key: Note = key.json()?;
                values.json::<Note>().try_for_each(|value| out.line(Json([&key, &value?])))
            }));
        let outcome = job.run(notes.iter().map(|note| serde_json::to_string(note).unwrap())).unwrap();

        let read = |line: &String| serde_json::from_str::<[Note; 2]>(line).unwrap();
        let found: Vec<_> = outcome.lines.iter().map(read).collect();
        notes.sort_by_key(|note| serde_json::to_string(note).unwrap());
        let expected: Vec<_> = notes.into_iter().map(|note| [note.clone(), note]).collect();
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn raw_json_with_line_breaks_stays_one_record() {
    let raw = RawValue::from_string("[\r\n\t\"a\\tb\"]".to_owned()).unwrap();
    let job = TestJob::new().mapper(mapper(|_, out| out.pair(Json(&raw), Json(&raw))));
    assert_eq!(job.run(["x"]).unwrap().lines, ["[   \"a\\tb\"]\t[   \"a\\tb\"]"]);
}

#[test]
fn bad_json_is_located_and_blank_lines_are_skipped() {
    let job = TestJob::new().mapper(json_mapper(|note: Note, out| out.line(note.id)));
    let good = r#"{"text": "", "weight": 1, "id": 7}"#;
    assert_eq!(job.run(["", good, " "]).unwrap().lines, ["7"]);
    assert_fails(job.run([good, "", r#"{"text": 1}"#]), "input, line 3: cannot read");
    assert_fails(job.run([r#"{"text": ""}"#]), "missing field `weight` at column 12");
    assert_fails(job.run([format!("{good} {good}")]), "trailing characters");
}

#[test]
fn a_float_that_json_lacks_is_refused_rather_than_lost() {
    let job = TestJob::new().mapper(mapper(|line, out| {
        let note = Note { text: "null".into(), weight: line.parse()?, id: 1 };
        out.line(Json([None, Some(BTreeMap::from([("k", note)]))]))
    }));
    let written = r#"[null,{"k":{"text":"null","weight":0.5,"id":1}}]"#;
    assert_eq!(job.run(["0.5"]).unwrap().lines, [written]);
    assert_fails(job.run(["NaN"]), "JSON has no NaN");
    assert_fails(job.run(["-inf"]), "JSON has no -inf");
}

#[test]
fn a_value_that_fails_leaves_no_part_of_its_record() {
    let job = TestJob::new().mapper(mapper(|line, out| {
        let refused = out.pair("k", Json(BTreeMap::from([((1, 2), 3)]))).unwrap_err();
        out.pair(line, refused.to_string().contains("key must be a string"))
    }));
    assert_eq!(job.run(["x"]).unwrap().lines, ["x\ttrue"]);
}
