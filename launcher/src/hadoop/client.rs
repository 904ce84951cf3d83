//! Finds Hadoop's commands and configuration.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fs};

use super::quoting::{UTF8_LOCALE, shell_line};
use crate::error::IoContext;
use crate::{Error, Result};

/// How often a running client is looked in on.
pub const TICK: Duration = Duration::from_millis(100);

/// What to say when `hadoop` exits as a shell does that cannot find a program.
pub const NO_JAVA: &str =
    "the hadoop command could not start (exit code 127); is Java installed, and JAVA_HOME set?";

const SCRIPT_SUFFIX: &str = if cfg!(windows) { ".cmd" } else { "" };

/// Where distributions keep the Streaming jar: below Hadoop's home, beside it, or in a fixed place.
const JAR_FOLDERS: [&str; 8] = [
    "share/hadoop/tools/lib",
    "libexec/share/hadoop/tools/lib",
    ".",
    "../hadoop-mapreduce",
    "lib/hadoop-mapreduce",
    "/usr/lib/hadoop",
    "/usr/lib/hadoop-mapreduce",
    "/usr/hdp/current/hadoop-mapreduce-client",
];

/// An installed Hadoop.
pub struct Client {
    hadoop: PathBuf,
    jar: PathBuf,
    cancel: Arc<AtomicBool>,
}

impl Client {
    pub fn find(
        home: Option<PathBuf>,
        jar: Option<PathBuf>,
        cancel: Arc<AtomicBool>,
    ) -> Result<Self> {
        let name = format!("hadoop{SCRIPT_SUFFIX}");
        let home = home.or_else(|| variable("HADOOP_HOME"));
        let hadoop = match &home {
            Some(home) => Some(home.join("bin").join(&name)).filter(|path| path.is_file()),
            None => which::which(&name).ok(),
        };
        let hadoop = hadoop.ok_or_else(|| {
            let cause = match &home {
                Some(home) => format!("{} has no bin/{name}", home.display()),
                None => "there is no `hadoop` on PATH, and HADOOP_HOME is not set".to_owned(),
            };
            Error::Failed(format!(
                "cannot find Hadoop: {cause}. Set HADOOP_HOME to its folder, or use --engine local, which needs no Hadoop"
            ))
        })?;
        let jar = match jar.or_else(|| variable("HADOOP_STREAMING_JAR")) {
            Some(jar) => {
                fs::metadata(&jar).cannot("use the Streaming jar", jar.display()).map(|_| jar)?
            }
            None => find_jar(&hadoop)?,
        };
        Ok(Self { hadoop, jar, cancel })
    }

    /// The usual names, for a command that is to be run on another machine.
    pub fn assumed(jar: Option<PathBuf>) -> Self {
        Self {
            hadoop: "hadoop".into(),
            jar: jar.unwrap_or("hadoop-streaming.jar".into()),
            cancel: Arc::default(),
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    /// What messages call the `hadoop` command.
    pub fn name(&self) -> impl Display {
        self.hadoop.display()
    }

    /// `jar JAR`.
    pub fn jar_arguments(&self) -> Vec<String> {
        vec!["jar".into(), self.jar.to_string_lossy().into_owned()]
    }

    /// `hadoop jar JAR`, for a shell.
    pub fn jar_line(&self) -> String {
        shell_line([self.name().to_string()].into_iter().chain(self.jar_arguments()))
    }

    /// `hadoop ARGUMENTS`.
    pub fn hadoop(&self, arguments: &[String]) -> Command {
        let mut command = Command::new(&self.hadoop);
        command.args(arguments).stdin(Stdio::null());
        if !arguments.iter().all(|argument| argument.is_ascii()) {
            command.env("LC_ALL", UTF8_LOCALE);
        }
        command
    }

    /// `yarn`.
    pub fn yarn(&self) -> Command {
        let name = format!("yarn{SCRIPT_SUFFIX}");
        let beside = Some(self.hadoop.with_file_name(&name)).filter(|path| path.is_file());
        let mut command = Command::new(beside.unwrap_or(name.into()));
        command.stdin(Stdio::null());
        command
    }

    pub fn configuration_folder(&self) -> Option<PathBuf> {
        let usual = homes(&self.hadoop).map(|home| home.join("etc/hadoop"));
        let folders = variable("HADOOP_CONF_DIR").into_iter().chain(usual);
        folders.chain(["/etc/hadoop/conf".into()]).find(|folder| folder.is_dir())
    }
}

/// The folders above `bin/hadoop`, as it was named and where its links lead.
fn homes(hadoop: &Path) -> impl Iterator<Item = PathBuf> {
    let scripts = [hadoop.to_owned(), hadoop.canonicalize().unwrap_or_default()];
    scripts.into_iter().filter_map(|script| script.ancestors().nth(2).map(Path::to_owned))
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn find_jar(hadoop: &Path) -> Result<PathBuf> {
    let homes = homes(hadoop).chain(variable("HADOOP_MAPRED_HOME"));
    let is_jar = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_extra = ["-sources", "-tests", "-javadoc"].iter().any(|kind| name.contains(kind));
        name.starts_with("hadoop-streaming") && name.ends_with(".jar") && !is_extra
    };
    let jar_in = |folder| {
        fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).filter(is_jar).max()
    };
    let mut folders = homes.flat_map(|home| JAR_FOLDERS.map(|folder| home.join(folder)));
    folders.find_map(jar_in).ok_or_else(|| {
        Error::Failed(format!(
            "cannot find hadoop-streaming.jar near {}; name it with --streaming-jar or HADOOP_STREAMING_JAR",
            hadoop.display()
        ))
    })
}
