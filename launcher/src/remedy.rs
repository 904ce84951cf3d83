//! Why a task's program could not run or was killed, and what to do about it, on either engine.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

/// What a shell exits with when it cannot find a program.
pub const NOT_FOUND: i32 = 127;
/// What a shell exits with after SIGKILL.
pub const KILLED: i32 = 137;

/// The remedy for an exit code to which shells give a meaning.
pub fn for_exit_code(code: i32) -> Option<&'static str> {
    Some(match code {
        126 => "A program could not be executed: is it built for this CPU and system?",
        NOT_FOUND => {
            "A program that the task needs was not found, or the interpreter in its #! line, or a library. \
             Ship your own programs with -files; on a cluster, use tabmill's static bundle."
        }
        KILLED => {
            "The task was killed, most likely for its memory: lower --memory, or on a cluster raise \
             -D mapreduce.map.memory.mb and mapreduce.reduce.memory.mb."
        }
        _ => return None,
    })
}

/// The remedy for a script that was saved with Windows line endings, if `path` is one.
pub fn for_line_endings(path: &Path) -> Option<&'static str> {
    interpreter_line(path)?.ends_with('\r').then_some(
        "has Windows line endings (CRLF), which break its #! line and its commands; convert it with dos2unix",
    )
}

/// What follows `#!` in the first line of a script.
pub fn interpreter_line(path: &Path) -> Option<String> {
    // Opening a pipe could wait for ever.
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let line = BufReader::new(file.take(256)).split(b'\n').next()?.ok()?;
    Some(String::from_utf8_lossy(line.strip_prefix(b"#!")?).into_owned())
}
