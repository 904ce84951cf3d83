//! Hadoop's flags have one dash, which clap cannot read. This spells them so that it can.

use std::ffi::OsString;

use clap::{Arg, Command};

/// The flags of Hadoop that every job takes.
const SHARED_FLAGS: [&str; 6] = ["-conf", "-fs", "-jt", "-libjars", "-files", "-output"];

/// The arguments of this process, for the command that `definition` gives.
pub fn arguments(definition: impl FnOnce() -> Command) -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let is_run = arguments.get(1).is_some_and(|job| job == "run");
    if (is_run || arguments.iter().any(is_shared_flag))
        && let Some(mut job) =
            arguments.get(1).and_then(|job| definition().find_subcommand(job).cloned())
    {
        job.build();
        let words = arguments.split_off(2);
        arguments.extend(if is_run { options_first(words, &job) } else { lengthened(words, &job) });
    }
    arguments
}

/// Turns `-conf` into `--conf`, and so on, except where it is an option's value.
fn lengthened(mut words: Vec<OsString>, job: &Command) -> Vec<OsString> {
    let mut rest = words.iter_mut();
    while let Some(word) = rest.next().filter(|word| *word != "--") {
        if is_shared_flag(word) {
            *word = format!("-{}", word.display()).into();
        }
        if option(word, job).is_some_and(|option| value_follows(word, option)) {
            rest.next();
        }
    }
    words
}

/// Moves the options that clap knows to the front, and puts `--` before Streaming's flags.
fn options_first(words: Vec<OsString>, run: &Command) -> Vec<OsString> {
    let (mut options, mut flags) = (Vec::new(), Vec::new());
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        // `-D` stays among the flags, whose parser knows all of its spellings.
        match option(&word, run).filter(|option| option.get_short() != Some('D')) {
            Some(option) if value_follows(&word, option) => {
                options.push(word);
                options.extend(words.next());
            }
            None if word == "-help" => options.push("--help".into()),
            None if word != "-V" && word != "--version" => flags.push(word),
            _ => options.push(word),
        }
    }
    [options, vec!["--".into()], flags].concat()
}

fn is_shared_flag(word: &OsString) -> bool {
    SHARED_FLAGS.iter().any(|flag| word == flag)
}

/// The option that `word` spells, with or without a value after `=`.
fn option<'a>(word: &OsString, job: &'a Command) -> Option<&'a Arg> {
    let word = word.to_string_lossy();
    let flag = word.split('=').next()?;
    job.get_arguments().find(|option| {
        option.get_short().is_some_and(|short| flag == format!("-{short}"))
            || option.get_long().is_some_and(|long| flag == format!("--{long}"))
    })
}

fn value_follows(word: &OsString, option: &Arg) -> bool {
    option.get_action().takes_values() && !word.as_encoded_bytes().contains(&b'=')
}
