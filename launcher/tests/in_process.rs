//! Jobs described in Rust, with tasks that run inside the local engine.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use tabmill::Task;
use tabmill_launcher::{Engine, Job, Local, Outcome, Program, Result};
use tempfile::TempDir;

const LOCAL: Local = Local { threads: Some(3), memory: None };

fn embedded(task: impl Task + Clone + Send + Sync + 'static) -> Program {
    Program::tabmill("never-started").in_process(task)
}

fn each_line_once() -> Program {
    embedded(tabmill::mapper(|line, out| out.pair(line, 1)))
}

fn sum() -> Program {
    embedded(tabmill::combiner(|values| values.parse::<i64>().sum::<tabmill::Result<i64>>()))
}

fn write(dir: &TempDir, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = dir.path().join(name);
    fs::write(&path, contents).unwrap();
    path
}

fn print(engine: Local, job: &Job) -> Result<(String, Outcome)> {
    let mut out = Vec::new();
    let outcome = engine.run_with(job, &mut out, &|_| {})?;
    Ok((String::from_utf8(out).unwrap(), outcome))
}

#[test]
fn counts_are_the_same_in_memory_on_disk_and_by_ranges() {
    let dir = TempDir::new().unwrap();
    let keys: Vec<_> = (0..120_000_u64).map(|n| format!("key number {}", n * n % 50_021)).collect();
    let mut counts = BTreeMap::new();
    keys.iter().for_each(|key| *counts.entry(key).or_insert(0) += 1);
    let expected: String = counts.iter().map(|(key, count)| format!("{key}\t{count}\n")).collect();
    let job = Job::new().input(write(&dir, "keys", keys.join("\r\n"))).mapper(each_line_once());

    for (memory, reducer) in [(1 << 30, sum()), (1 << 30, sum().keywise()), (1 << 20, sum())] {
        let engine = Local { memory: Some(memory), ..LOCAL };
        let (printed, outcome) = print(engine, &job.clone().reducer(reducer)).unwrap();
        assert!(printed == expected);
        let spilled = outcome.counters.get("Map-Reduce Framework", "Spilled Records");
        assert_eq!(spilled > 0, memory == 1 << 20);
    }
}

#[test]
fn one_steps_output_is_the_next_steps_input() {
    let dir = TempDir::new().unwrap();
    let count =
        Job::new().input(write(&dir, "in", "b\na\nb\nc\n")).mapper(each_line_once()).reducer(sum());
    let counted = LOCAL.run(&count.reducers(3).output(dir.path().join("new/counts"))).unwrap();

    let by_count = embedded(tabmill::mapper(|line, out| {
        out.pair(tabmill::split::key_value(line, b"\t", 1).1, 1)
    }));
    let histogram = Job::new().input(counted.output.unwrap()).mapper(by_count).reducer(sum());
    assert_eq!(print(LOCAL, &histogram).unwrap().0, "1\t2\n2\t1\n");
}

#[test]
fn splits_at_any_byte_keep_every_line_once_and_in_order() {
    let dir = TempDir::new().unwrap();
    let input = write(&dir, "in", "\u{feff}one\r\n\r\n\u{feff}two\rthree\n\nfour");
    for block in 1..30 {
        let job = Job::new().input(&input).mapper(each_line_once()).reducers(0);
        let (printed, _) =
            print(LOCAL, &job.set("fs.local.block.size", block.to_string())).unwrap();
        assert_eq!(
            printed, "one\t1\n\t1\n\u{feff}two\t1\nthree\t1\n\t1\nfour\t1\n",
            "blocks of {block}"
        );
    }
}

#[test]
fn a_utf16_file_is_never_cut() {
    let dir = TempDir::new().unwrap();
    let text: Vec<u8> = "\u{feff}é\nb\né\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let job = Job::new().input(write(&dir, "in", text)).mapper(each_line_once()).reducer(sum());
    assert_eq!(print(LOCAL, &job.set("fs.local.block.size", "3")).unwrap().0, "b\t1\né\t2\n");
}

#[test]
fn the_first_bad_record_is_the_one_reported() {
    let dir = TempDir::new().unwrap();
    let input =
        write(&dir, "in", format!("{}first\n{}", "1\n".repeat(50_000), "later\n".repeat(50_000)));
    let numbers = embedded(tabmill::mapper(|line, out| out.pair(line.parse::<u8>()?, 1)));
    let job = Job::new().input(input).mapper(numbers).set("fs.local.block.size", "100010");
    for reducers in [0, 1] {
        let message = print(LOCAL, &job.clone().reducers(reducers)).unwrap_err().to_string();
        assert!(message.contains("line 50001") && message.contains("first"), "{message}");
    }
}

#[test]
fn the_schema_is_that_of_the_first_input_with_any_text() {
    let dir = TempDir::new().unwrap();
    write(&dir, "a", "");
    write(&dir, "b.zst", zstd::encode_all(&b"name,age\n"[..], 0).unwrap());
    let settle = |mut job| {
        LOCAL
            .settle(&mut job, &tabmill::rows::RowOptions::default(), &"age".parse().unwrap())
            .unwrap()
    };
    assert_eq!(settle(Job::new().input(dir.path())).unwrap().names().unwrap(), ["name", "age"]);
    assert!(settle(Job::new().input("-")).is_none());
}
