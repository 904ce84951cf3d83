//! Reads what `yarn logs` prints.

use std::collections::{BTreeMap, VecDeque};

use super::log::{LINES_KEPT, is_noise};

#[derive(Default)]
struct Container {
    /// The last lines that Hadoop did not write itself.
    stderr: VecDeque<String>,
    ran_failed_task: bool,
}

/// The end of the stderr of a container whose task failed, once the logs hold one.
pub fn failed_tasks_message(lines: impl Iterator<Item = String>, is_uber: bool) -> Option<String> {
    let mut containers = BTreeMap::<String, Container>::new();
    let (mut id, mut file, mut in_contents) = (String::new(), String::new(), false);
    let mut follows_java_heading = false;
    for line in lines {
        if !in_contents {
            if let Some(rest) = line.strip_prefix("Container: ") {
                id = rest.split(' ').next().unwrap_or_default().to_owned();
            } else if let Some(name) = line.strip_prefix("LogType:") {
                file = name.to_owned();
            }
            // Hadoop 2.7 has the space.
            in_contents = matches!(line.as_str(), "LogContents:" | "Log Contents:");
            continue;
        }
        // The mark follows at once if the file's last line has no end.
        let (text, _) = line.split_once("End of LogType:").unwrap_or((&line, ""));
        in_contents = text.len() == line.len();
        let container = containers.entry(id.clone()).or_default();
        if file == "stderr" {
            let is_java_logging = is_java_heading(text) || follows_java_heading;
            follows_java_heading = is_java_heading(text);
            if !is_java_logging && !is_noise(text) {
                container.stderr.push_back(text.to_owned());
                container.stderr.drain(..container.stderr.len().saturating_sub(LINES_KEPT));
            }
        } else if file == "syslog" {
            container.ran_failed_task |= text.contains("Exception running child");
        }
    }
    let (_, failed) = containers.into_iter().find(|(id, container)| {
        let is_master = id.ends_with("_000001");
        if is_master { is_uber } else { container.ran_failed_task }
    })?;
    Some(Vec::from(failed.stderr).join("\n"))
}

/// A master's web server logs to stderr, each message under a line with its time and its class.
fn is_java_heading(line: &str) -> bool {
    [" com.google.inject.", " com.sun.jersey.", " org.glassfish.jersey."]
        .iter()
        .any(|package| line.contains(package))
        && !line.starts_with(['\t', ' '])
        && !line.starts_with("INFO: ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(logs: &str, is_uber: bool) -> Option<String> {
        failed_tasks_message(logs.lines().map(String::from), is_uber)
    }

    /// The recordings are of real jobs, less most of Hadoop's own log lines.
    #[test]
    fn finds_the_message_in_the_logs_of_each_release() {
        for (logs, is_uber, expected) in [
            (include_str!("recorded/plain-2.7.log"), false, "firstsecond süß é"),
            (include_str!("recorded/plain-2.10.log"), false, "firstsecond süß é"),
            (include_str!("recorded/plain-3.4.log"), false, "first words\nthe moon is full"),
            (include_str!("recorded/uber-3.4.log"), true, "first words\nthe moon is full"),
        ] {
            assert_eq!(message(logs, is_uber).as_deref(), Some(expected));
        }
    }

    #[test]
    fn waits_while_only_the_masters_logs_have_been_gathered() {
        let logs = include_str!("recorded/plain-3.4.log");
        assert_eq!(message(&logs[..logs.find("_000002 on ").unwrap()], false), None);
    }
}
