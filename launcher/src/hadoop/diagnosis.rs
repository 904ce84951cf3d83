//! Says in plain words why a job did not succeed, starting with what its task said.

use super::client::NO_JAVA;
use super::fs::FileSystem;
use super::log::{ClientReport, Ending};
use super::yarn::Application;
use crate::{Error, Event, Job, Observer, remedy};

/// Hadoop's words for what a shell would say with an exit code.
const LIKE_EXIT_CODES: [(&str, i32); 2] =
    [("error=2,", remedy::NOT_FOUND), ("memory limit", remedy::KILLED)];

/// Remedies, by the words with which Hadoop complains.
const REMEDIES: &[(&str, &str)] = &[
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

pub fn explain(
    job: &Job,
    file_system: &FileSystem<'_>,
    report: &ClientReport,
    application: Option<&Application<'_>>,
    observer: Observer<'_>,
) -> Error {
    let complaints = report.complaints.join("\n");
    let exit_code = report.exit_codes().first().copied();
    let mut lines = vec![match (&report.ending, exit_code) {
        (Ending::Cancelled, _) => return Error::Failed("the job was cancelled".into()),
        (Ending::Shadowed(name), _) => {
            return Error::Failed(format!(
                "Hadoop's local mode would give the tasks ./{name} instead of the shipped file of that name; \
                 run from another folder, or rename the shipped file with PATH#NAME"
            ));
        }
        (Ending::Unknown(status), _) if status.code() == Some(remedy::NOT_FOUND) => {
            format!("{NO_JAVA}\n{complaints}")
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

    let like_code = LIKE_EXIT_CODES.iter().find(|(symptom, _)| complaints.contains(symptom));
    let code = like_code.map(|&(_, code)| code).or(exit_code);
    let task_spoke = report.task_message.as_ref().is_some_and(|message| !message.is_empty());
    lines.extend(code.and_then(remedy::for_exit_code).map(String::from).or_else(|| {
        let (symptom, remedy) =
            REMEDIES.iter().find(|(symptom, _)| complaints.contains(symptom))?;
        (!(task_spoke && *symptom == "Broken pipe")).then(|| format!("{remedy}."))
    }));
    if complaints.contains("Input path does not exist: ") {
        lines.extend(file_system.remedy_for_missing(&job.inputs).map(String::from));
    }

    let mut message = report.task_message.clone().unwrap_or_default();
    if let Some(application) = application.filter(|_| report.ending == Ending::Failed) {
        observer(Event::Status("fetching the tasks' logs"));
        message = application.task_message(report.is_uber).unwrap_or_default();
        lines.push(format!("The tasks' logs: yarn logs -applicationId {}", application.id));
    }
    Error::Task { message, context: lines.join("\n") }
}
