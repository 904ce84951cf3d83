//! Runs the `shell-session` blocks of a page, and checks what they print.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Run, Workdir, bin_dir};

/// A file of this repository.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The text of each block of `page` that is marked as `language`.
pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// The commands of a `shell-session` block as a script, and the output that it shows.
fn script_and_output(block: &str) -> (String, String) {
    let (mut script, mut output) = (String::new(), String::new());
    for line in block.split_inclusive('\n') {
        match line.strip_prefix("$ ") {
            Some(command) => script += command,
            None if script.ends_with("\\\n") => script += line,
            None => output += line,
        }
    }
    (script, output)
}

/// A shell in which projects build quickly: unoptimised, and in one folder that lasts between runs.
pub fn shell(dir: &Workdir, script: &str) -> Command {
    let mut shell = dir.command("sh");
    shell.args(["-ec", script]).envs([
        ("CARGO_INCREMENTAL", "0"),
        ("CARGO_PROFILE_DEV_DEBUG", "false"),
        ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16"),
        ("CARGO_PROFILE_RELEASE_LTO", "off"),
        ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"),
    ]);
    shell.env_remove("CARGO_TARGET_DIR");
    shell
}

/// Makes the `target` of `project` the lasting folder `name`.
pub fn share_target(dir: &Workdir, project: &str, name: &str) {
    let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&shared).unwrap();
    symlink(shared, dir.path(project).join("target")).unwrap();
}

/// Follows the guide, in which only the last block needs Hadoop. Returns where it ran.
pub fn follow_guide(on_hadoop: bool) -> Workdir {
    let guide = fs::read_to_string(source("docs/writing-a-task.md")).unwrap();
    let [start, local @ .., hadoop] = &blocks(&guide, "shell-session")[..] else {
        panic!("the guide has lost its commands");
    };
    let dir = Workdir::new();
    check(&dir, "", start);
    share_target(&dir, "lengths", "guide");
    for block in if on_hadoop { std::slice::from_ref(hadoop) } else { local } {
        check(&dir, "cd lengths", block);
    }
    dir
}

/// Runs the example `name` as examples/README.md does. Returns what it said on stderr.
pub fn run_example(name: &str, engine: &str) -> String {
    let examples = bin_dir().join("examples");
    assert!(examples.join(name).exists(), "run all the tests, or `cargo build --examples` first");
    let page = fs::read_to_string(source("examples/README.md")).unwrap();
    let mut blocks = blocks(&page, "shell-session").into_iter();
    let block = blocks.find(|block| block.contains(&format!("$BIN/{name}")));

    let dir = Workdir::new();
    let mut copy = dir.command("cp");
    copy.arg("-R").arg(source("examples/data")).arg(".");
    copy.run().text();
    symlink(examples, dir.path("bin")).unwrap();
    let set_up = format!("BIN=$PWD/bin ENGINE={engine}");
    check(&dir, &set_up, block.unwrap())
}

fn check(dir: &Workdir, set_up: &str, block: &str) -> String {
    let (script, output) = script_and_output(block);
    let script = format!("PATH=${{HADOOP_HOME:+$HADOOP_HOME/bin:}}$PATH\n{set_up}\n{script}");
    let outcome = shell(dir, &script).run();
    assert_eq!(outcome.text(), output, "{script}{}", outcome.stderr);
    outcome.stderr
}
