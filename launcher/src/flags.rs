//! Reads Hadoop Streaming's command line.

use crate::{Error, Job, JobInput, Result};

impl Job {
    /// Reads the arguments that would follow `hadoop jar hadoop-streaming.jar`.
    ///
    /// Flags take one dash or two, in any order. What Hadoop would drop without a word is an
    /// error here (a `-D` with no `=`) or is kept (a second `-files`).
    ///
    /// ```
    /// # use tabmill_launcher::Job;
    /// let job = Job::from_flags(["-input", "logs", "-mapper", "cut -f2", "-numReduceTasks", "3"])?;
    /// assert_eq!(job.reducer_count()?, 3);
    /// # Ok::<(), tabmill_launcher::Error>(())
    /// ```
    pub fn from_flags(args: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let mut job = Self::new();
        let mut args = args.into_iter().map(Into::<String>::into).peekable();
        while let Some(arg) = args.next() {
            let (name, mut attached) = split_flag(&arg)?;
            let mut value = || {
                let value = attached.take().map(str::to_owned).or_else(|| args.next());
                value.ok_or_else(|| Error::Usage(format!("-{name} needs a value")))
            };
            match name {
                "input" | "file" => {
                    // These take every word up to the next flag, so a shell's glob works.
                    let first = value()?;
                    let more = std::iter::from_fn(|| args.next_if(|arg| !arg.starts_with('-')));
                    let values = std::iter::once(first).chain(more);
                    match name {
                        "input" => job.inputs.extend(values.map(input)),
                        _ => job.files.extend(values),
                    }
                }
                "output" => once(name, &mut job.output, value()?)?,
                "mapper" => once(name, &mut job.mapper, value()?)?,
                "combiner" => once(name, &mut job.combiner, value()?)?,
                "reducer" => once(name, &mut job.reducer, value()?)?,
                "inputformat" => once(name, &mut job.input_format, class(name, value()?)?)?,
                "partitioner" => once(name, &mut job.partitioner, class(name, value()?)?)?,
                "numReduceTasks" => once(name, &mut job.reducers, count(&value()?)?)?,
                "D" | "jobconf" => job.settings.extend([assignment(name, &value()?)?]),
                "cmdenv" => job.env.extend([assignment(name, &value()?)?]),
                "files" => job.files.extend(value()?.split(',').map(str::to_owned)),
                "conf" | "fs" | "jt" | "libjars" | "archives" | "tokenCacheFile" => {
                    job.generic_args.extend([format!("-{name}"), value()?]);
                }
                "outputformat" | "inputreader" | "io" | "mapdebug" | "reducedebug"
                | "cacheFile" | "cacheArchive" | "dfs" | "additionalconfspec" => {
                    job.streaming_args.extend([format!("-{name}"), value()?]);
                }
                "lazyOutput" | "background" | "verbose" | "debug" | "info"
                    if attached.is_none() =>
                {
                    job.streaming_args.push(format!("-{name}"));
                }
                _ => return Err(Error::Usage(format!("Hadoop Streaming has no flag {arg}"))),
            }
        }
        if job.inputs.is_empty() {
            return Err(Error::Usage("the job needs an -input".to_owned()));
        }
        Ok(job)
    }
}

/// The name of a flag, and the value in `--name=value` or `-Dvalue`.
fn split_flag(arg: &str) -> Result<(&str, Option<&str>)> {
    let Some(flag) = arg.strip_prefix("--").or_else(|| arg.strip_prefix('-')) else {
        return Err(Error::Usage(format!(
            "{arg:?} follows no flag; put quotes around a command that has arguments"
        )));
    };
    Ok(match (flag.strip_prefix('D'), flag.split_once('=')) {
        (Some(setting), _) if !setting.is_empty() => ("D", Some(setting.trim_start_matches('='))),
        (_, Some((name, value))) => (name, Some(value)),
        _ => (flag, None),
    })
}

fn input(value: String) -> JobInput {
    match value.as_str() {
        "-" => JobInput::Stdin,
        _ => JobInput::Flag(value),
    }
}

fn once<T>(name: &str, slot: &mut Option<T>, value: impl Into<T>) -> Result<()> {
    match slot.replace(value.into()) {
        Some(_) => Err(Error::Usage(format!("-{name} is given twice"))),
        None => Ok(()),
    }
}

/// Hadoop looks for a class that is named without its package, but not where these are.
fn class(flag: &str, class: String) -> Result<String> {
    match class.trim_prefix("org.apache.hadoop.mapreduce.lib.partition.") {
        name @ ("KeyFieldBasedPartitioner" | "HashPartitioner" | "NLineInputFormat") => {
            Err(Error::Usage(format!(
                "Streaming knows -{flag} {class} by another name; write org.apache.hadoop.mapred.lib.{name}"
            )))
        }
        _ => Ok(class),
    }
}

fn count(text: &str) -> Result<usize> {
    let complaint = format!("-numReduceTasks needs a whole number, not {text:?}");
    text.parse().map_err(|_| Error::Usage(complaint))
}

fn assignment(flag: &str, text: &str) -> Result<(String, String)> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err(Error::Usage(format!("-{flag} needs NAME=VALUE, not {text:?}"))),
    }
}
