//! Reads and writes that go wrong. Each ends in the right answer or in a clear failure.

use std::io::{self, ErrorKind, Read, Write};

use clap::Parser;
use tabmill::engine::Source;
use tabmill::engine::streaming::Settings;
use tabmill::{Result, Task};

use crate::support::Workdir;
use crate::{TASKS, refuses};

/// The tasks themselves, as no real pipe can be told how to misbehave.
#[expect(dead_code, reason = "each file has a `main`")]
#[path = "../.."]
mod sources {
    #[path = "mappers/cat.rs"]
    pub mod cat;
    #[path = "reducers/count.rs"]
    pub mod count;
    #[path = "mappers/field.rs"]
    pub mod field;
    #[path = "mappers/regex.rs"]
    pub mod regex;
    #[path = "reducers/wc.rs"]
    pub mod wc;
    #[path = "mappers/wordcount.rs"]
    pub mod wordcount;
}

/// Passes at most `step` bytes a call, and interrupts every other call.
struct Stuttering<T> {
    inner: T,
    step: usize,
    interrupted: bool,
}

impl<T> Stuttering<T> {
    fn allow(&mut self, wanted: usize) -> io::Result<usize> {
        self.interrupted ^= true;
        if self.interrupted {
            Err(ErrorKind::Interrupted.into())
        } else {
            Ok(wanted.min(self.step))
        }
    }
}

impl<T: Read> Read for Stuttering<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.allow(buffer.len())?;
        self.inner.read(&mut buffer[..count])
    }
}

impl<T: Write> Write for Stuttering<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.allow(bytes.len())?;
        self.inner.write(&bytes[..count])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("the disk died"))
    }
}

fn embedded<T: Task + Parser>(options: &str, input: impl Read, step: usize) -> Result<String> {
    let task = T::parse_from(["task"].into_iter().chain(options.split_whitespace()));
    let source = Source::new("in", Stuttering { inner: input, step, interrupted: false });
    let mut sink = Stuttering { inner: Vec::new(), step, interrupted: false };
    tabmill::engine::embed(task, Settings::default(), source.into(), &mut sink)?;
    Ok(String::from_utf8(sink.inner).unwrap())
}

/// The answer survives short and interrupted calls, and a read that fails anywhere fails the task.
#[track_caller]
fn assert_robust<T: Task + Parser>(options: &str, text: &str, expected: &str) {
    let marked = format!("\u{feff}{text}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [text.as_bytes(), marked.as_bytes(), &utf16] {
        for step in [1, 2, 3, 7] {
            assert_eq!(embedded::<T>(options, input, step).unwrap(), expected, "{step}: {input:?}");
        }
        for end in 0..=input.len() {
            let error = embedded::<T>(options, input[..end].chain(Broken), 5).unwrap_err();
            assert_eq!(error.to_string(), "in: cannot read: the disk died");
        }
    }
}

#[test]
fn short_interrupted_and_failed_calls() {
    use sources::{cat, count, field, regex, wc, wordcount};

    let text = "aé—b\r\n\r\nc d\re";
    assert_robust::<cat::CatMapper>("", text, "aé—b\n\nc d\ne\n");
    assert_robust::<wc::WcReducer>("--lines --words", text, "4\t4\n");
    assert_robust::<regex::RegexMapper>("--no-combine .$", text, "b\t1\nd\t1\ne\t1\n");
    let words = "aé\t1\nb\t1\nc\t1\nd\t1\ne\t1\n";
    assert_robust::<wordcount::WordcountMapper>("--no-combine --split-on —", text, words);
    assert_robust::<count::CountReducer>("", "a\t10\r\na\t5\r\nab", "a\t15\nab\t1\n");

    let table = "title\r\nk;v\r\n\"a\r\n\"\"b\";1\r\nc;2";
    assert_robust::<field::FieldMapper>("--select v,k", table, "1\ta\\n\"b\n2\tc\n");
    let json = "{\"a\":\"é\"}\r\n{\"a\":2}";
    assert_robust::<field::FieldMapper>("--format jsonl --select a", json, "é\n2\n");
}

const LINE: &str = "using A;\t1\n";

#[test]
fn a_file_that_cannot_be_read_fails_the_task() {
    for task in TASKS {
        refuses(
            1,
            &[
                (&format!("{task} - absent"), LINE, "absent: cannot open: No such file"),
                (&format!("{task} ."), "", ".: cannot read: Is a directory"),
                (&format!("{task} <."), "", "stdin: cannot read"),
            ],
        );
    }
}

#[test]
fn output_that_cannot_be_written_fails_the_task() {
    for task in TASKS {
        refuses(1, &[(&format!("{task} 1</dev/null"), LINE, "cannot write the output")]);
        if cfg!(target_os = "linux") {
            refuses(1, &[(&format!("{task} >/dev/full"), LINE, "cannot write…No space left")]);
        }
    }
}

#[test]
fn a_closed_pipe_is_quiet_in_a_shell_and_a_failure_in_hadoop() {
    let dir = Workdir::new();
    dir.write("in", LINE);
    // The FIFO's only reader has gone before the task starts.
    let close_stdout = "rm -f pipe; mkfifo pipe; true <pipe & exec >pipe; wait";
    for task in TASKS {
        dir.prints(&[(&format!("{close_stdout}; {task} <in"), "", "")]);
        let in_hadoop = format!("{close_stdout}; mapreduce_task_ismap=false {task} <in");
        dir.refuses(1, &[(&in_hadoop, "", "cannot write the output: Broken pipe")]);
    }
}
