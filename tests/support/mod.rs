//! What the integration tests share: a scratch folder, and the real executables run inside it.

#![allow(dead_code, reason = "each test binary uses its own part")]

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use tempfile::TempDir;

/// The folder of this package's executables.
pub fn bin_dir() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_tabmill")).parent().unwrap()
}

/// One of this package's executables.
pub fn bin(name: &str) -> PathBuf {
    bin_dir().join(format!("{name}{}", env::consts::EXE_SUFFIX))
}

/// The Hadoop to test against.
pub fn hadoop_home() -> PathBuf {
    env::var_os("HADOOP_HOME")
        .expect("HADOOP_HOME is not set: run this test through `scripts/test --hadoop`")
        .into()
}

/// The jar in `share/hadoop/FOLDER` whose name starts with `prefix`.
pub fn hadoop_jar(folder: &str, prefix: &str) -> PathBuf {
    fs::read_dir(hadoop_home().join("share/hadoop").join(folder))
        .unwrap()
        .map(Result::unwrap)
        .find(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .unwrap_or_else(|| panic!("HADOOP_HOME has no {prefix} jar"))
        .path()
}

/// A scratch folder, removed on drop, in which commands run with our executables first on `PATH`.
pub struct Workdir(TempDir);

impl Workdir {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("tabmill-test-").unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        let path = self.path(name);
        fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: impl AsRef<Path>) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(self.path(folder))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned())
            .collect();
        names.sort();
        names
    }

    /// The name and contents of each part file in a job's output folder, in order.
    pub fn parts(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        let names = self.list(folder).into_iter();
        names
            .filter(|name| name.starts_with("part-"))
            .map(|name| (name.clone(), self.read(Path::new(folder).join(name))))
            .collect()
    }

    /// Any program, ours by its bare name.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = [bin_dir().to_owned()].into_iter();
        let path = env::join_paths(folders.chain(env::split_paths(&inherited))).unwrap();
        let mut command = Command::new(program);
        command.current_dir(self.root()).env("PATH", path);
        command
    }

    /// Runs `tabmill` with these arguments.
    pub fn tabmill(&self, arguments: &[&str]) -> Outcome {
        self.command("tabmill").args(arguments).run()
    }

    /// Runs a POSIX shell script.
    pub fn sh(&self, script: &str) -> Outcome {
        self.command("sh").args(["-ec", script]).run()
    }

    /// The `hadoop` command.
    pub fn hadoop(&self) -> Command {
        self.command(hadoop_home().join("bin/hadoop"))
    }

    /// `hadoop jar hadoop-streaming.jar`.
    pub fn streaming(&self) -> Command {
        let mut command = self.hadoop();
        command.arg("jar").arg(hadoop_jar("tools/lib", "hadoop-streaming"));
        command
    }
}

/// Runs a command to its end.
pub trait Run {
    /// Runs it with `input` on stdin, which it need not read.
    fn feed(&mut self, input: impl AsRef<[u8]>) -> Outcome;

    /// Runs it with an empty stdin.
    fn run(&mut self) -> Outcome {
        self.feed("")
    }
}

impl Run for Command {
    fn feed(&mut self, input: impl AsRef<[u8]>) -> Outcome {
        let command = format!("{:?} {:?}", self.get_program(), self.get_args().collect::<Vec<_>>());
        self.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.spawn().unwrap_or_else(|error| panic!("{command}: {error}"));
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        Outcome {
            command,
            code: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

/// How a command ended.
#[must_use = "a test should check how the command ended"]
pub struct Outcome {
    command: String,
    /// The exit code; `None` after a signal.
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Outcome {
    /// Asserts success and returns stdout.
    #[track_caller]
    pub fn bytes(&self) -> Vec<u8> {
        self.assert_code(0);
        self.stdout.clone()
    }

    /// Asserts success and returns stdout as text.
    #[track_caller]
    pub fn text(&self) -> String {
        String::from_utf8(self.bytes()).unwrap()
    }

    /// Asserts the exit code, and that stderr holds each of `needles`.
    #[track_caller]
    pub fn fails(&self, code: i32, needles: &[&str]) {
        self.assert_code(code);
        for needle in needles {
            let Self { command, stderr, .. } = self;
            assert!(stderr.contains(needle), "{command} did not say {needle:?}:\n{stderr}");
        }
    }

    #[track_caller]
    fn assert_code(&self, code: i32) {
        assert_eq!(self.code, Some(code), "{}\n{}", self.command, self.stderr);
    }
}
