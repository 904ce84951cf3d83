//! Readies a folder for the commands of the guide or of an example, and runs them there.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::page::{self, Example};
use crate::support::{Run, Workdir, bin_dir};

/// Has a shell find Hadoop, and build projects quickly.
pub const PRELUDE: &str = "
PATH=${HADOOP_HOME:+$HADOOP_HOME/bin:}$PATH
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
export CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16 CARGO_PROFILE_RELEASE_OPT_LEVEL=0
unset CARGO_TARGET_DIR
";

/// Makes the `target` of `project` the lasting folder `name`.
pub fn share_target(dir: &Workdir, project: &str, name: &str) {
    let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&shared).unwrap();
    symlink(shared, dir.path(project).join("target")).unwrap();
}

/// Follows the guide: its blocks that need Hadoop, or else the others. Returns where it ran.
pub fn follow_guide(on_hadoop: bool) -> Workdir {
    let guide = page::read(page::GUIDE);
    let mut blocks = page::blocks_in(&guide, "console").into_iter();
    let dir = Workdir::new();
    check(&dir, "", blocks.next().unwrap());
    share_target(&dir, "lengths", "guide");
    for block in blocks.filter(|block| block.contains("--engine hadoop") == on_hadoop) {
        check(&dir, "cd lengths", block);
    }
    dir
}

/// Runs the example `name` as examples/README.md does. Returns what it said on stderr.
pub fn run_example(name: &str, engine: &str) -> String {
    let examples = bin_dir().join("examples");
    assert!(examples.join(name).exists(), "run all the tests, or `cargo build --examples` first");
    let readme = page::read("examples/README.md");
    let mut blocks = page::blocks_in(&readme, "console").into_iter();
    let block = blocks.find(|block| block.contains(&format!("$BIN/{name}")));

    let dir = Workdir::new();
    let mut copy = dir.command("cp");
    copy.arg("-R").arg(page::root().join("examples/data")).arg(".");
    copy.run().text();
    symlink(examples, dir.path("bin")).unwrap();
    check(&dir, &format!("BIN=$PWD/bin ENGINE={engine}"), block.unwrap())
}

fn check(dir: &Workdir, set_up: &str, block: &str) -> String {
    let prelude = format!("{PRELUDE}{set_up}");
    Example::all_of(block).iter().map(|example| example.check(dir, &prelude)).collect()
}
