//! Says in plain words why a job did not succeed, starting with what its task said.

use std::thread;
use std::time::{Duration, Instant};

use super::client::Client;
use super::log::{Ending, LINES_KEPT, Report, is_noise};
use crate::{Error, Event, Input, Job, Observer};

/// What Hadoop says when a task exits with a code, which follows.
pub const TASK_EXIT: &str = "subprocess failed with code ";

/// YARN gathers a job's logs some seconds after it ends.
const LOG_PATIENCE: Duration = Duration::from_secs(25);

const NOT_FOUND: &str = "A program that the task needs was not found on the node, or the interpreter or a library \
    that it asks for. Ship your own programs with -files, and use tabmill's static bundle";

const KILLED: &str = "The task was killed, most likely for its memory: lower --memory, or raise \
    -D mapreduce.map.memory.mb and mapreduce.reduce.memory.mb";

/// Remedies, by the words with which Hadoop complains.
const REMEDIES: &[(&str, &str)] = &[
    ("failed with code 127", NOT_FOUND),
    ("error=2,", NOT_FOUND),
    (
        "failed with code 126",
        "The node could not execute a program: is it built for the node's CPU and system?",
    ),
    ("failed with code 137", KILLED),
    ("memory limit", KILLED),
    ("error=7,", "The task's environment is too large: add -D stream.jobconf.truncate.limit=20000"),
    ("Broken pipe", "A task ended before it had read all of its input"),
    ("already exists", "Remove that folder, or choose another"),
    (
        "Not a file: ",
        "To read folders inside folders, add -D mapreduce.input.fileinputformat.input.dir.recursive=true",
    ),
    (
        "Timed out after",
        "A task was silent for too long: have it print reporter:status: lines, or raise -D mapreduce.task.timeout",
    ),
];

pub fn explain(job: &Job, report: &Report, client: &Client, observer: Observer<'_>) -> Error {
    let complaints = report.complaints.join("\n");
    let exit_code = complaints.split_once(TASK_EXIT).and_then(|(_, rest)| rest.lines().next());
    let mut lines = vec![match (&report.ending, exit_code) {
        (Ending::Cancelled, _) => return Error::Failed("the job was cancelled".into()),
        (Ending::Shadowed(name), _) => {
            return Error::Failed(format!(
                "Hadoop's local mode would give the tasks ./{name} instead of the shipped file of that name; \
                 run from another folder, or rename the shipped file with PATH#NAME"
            ));
        }
        (Ending::Unknown(status), _) if status.code() == Some(127) => {
            format!(
                "the hadoop command could not start (exit code 127); is Java installed, and JAVA_HOME set?\n{complaints}"
            )
        }
        (Ending::Unknown(_), _) if report.job_id.is_none() => {
            format!("Hadoop did not start the job: {complaints}")
        }
        (Ending::Unknown(status), _) => {
            format!("the Hadoop client gave up ({status}), and the job may not have:\n{complaints}")
        }
        (_, Some(code)) => format!("a task failed on Hadoop with exit code {code}"),
        (_, None) => format!("the job failed on Hadoop:\n{complaints}"),
    }];

    let remedy = REMEDIES.iter().find(|(symptom, _)| complaints.contains(symptom));
    let task_spoke = report.task_message.as_ref().is_some_and(|message| !message.is_empty());
    lines.extend(
        remedy
            .filter(|(symptom, _)| !(task_spoke && *symptom == "Broken pipe"))
            .map(|(_, remedy)| format!("{remedy}.")),
    );
    let is_here = |input: &Input| match input {
        Input::Path(path) => path.exists(),
        Input::Flag(path) => std::path::Path::new(path).exists(),
        Input::Stdin => false,
    };
    if complaints.contains("Input path does not exist: hdfs:") && job.inputs.iter().any(is_here) {
        lines.push(
            "Hadoop reads its own file system: copy local input there with `hadoop fs -put`."
                .into(),
        );
    }

    let mut message = report.task_message.clone().unwrap_or_default();
    if let Some(application) = report.application().filter(|_| report.ending == Ending::Failed) {
        observer(Event::Status("fetching the tasks' logs"));
        message = fetch_message(&application, client).unwrap_or_default();
        lines.push(format!(
            "The tasks' logs: yarn logs -applicationId {application} -log_files stderr"
        ));
    }
    Error::Task { message, context: lines.join("\n") }
}

fn fetch_message(application: &str, client: &Client) -> Option<String> {
    let arguments =
        format!("logs -applicationId {application} -log_files stderr syslog -size -16384");
    let arguments: Vec<_> = arguments.split(' ').map(String::from).collect();
    let deadline = Instant::now() + LOG_PATIENCE;
    while Instant::now() < deadline && !client.is_cancelled() {
        let output = client.yarn(&arguments).output().ok()?;
        if let Some(message) = failed_tasks_message(&String::from_utf8_lossy(&output.stdout)) {
            return Some(message);
        }
        thread::sleep(Duration::from_secs(1));
    }
    None
}

/// Picks from the output of `yarn logs` the stderr of a container whose task failed.
fn failed_tasks_message(logs: &str) -> Option<String> {
    // Each file comes under a heading of its own, which names its container.
    let files: Vec<_> = logs
        .split("Container: container_")
        .skip(1)
        .filter_map(|section| {
            let (container, _) = section.split_once(' ')?;
            let contents =
                section.split_once("LogContents:\n")?.1.rsplit_once("End of LogType:")?.0;
            let is_job_master = container.ends_with("_000001");
            (!is_job_master).then_some((container, section.contains("LogType:stderr\n"), contents))
        })
        .collect();
    let failed = |container| {
        files.iter().any(|file| file.0 == container && file.2.contains("Exception running child"))
    };
    let (.., stderr) =
        files.iter().find(|&&(container, is_stderr, _)| is_stderr && failed(container))?;
    let lines: Vec<_> = stderr.lines().filter(|line| !is_noise(line)).collect();
    Some(lines[lines.len().saturating_sub(LINES_KEPT)..].join("\n"))
}
