//! docs/cookbook.md on Hadoop. tests/docs runs the same commands on the local engine, against the
//! same output.

use crate::page::{self, Example};

const PRELUDE: &str = r#"
PATH=$HADOOP_HOME/bin:$PATH
tabmill() { command tabmill "$@" --engine hadoop; }
"#;

fn check(is_wanted: impl Fn(&Example) -> bool) {
    crate::support::hadoop_home();
    let mut examples = page::examples(&page::root().join("docs/cookbook.md"));
    examples.retain(is_wanted);
    assert!(!examples.is_empty());
    let dir = page::workdir();
    for example in examples {
        example.check(&dir, PRELUDE);
    }
}

#[test]
#[ignore = "needs Hadoop"]
fn jobs_print_the_same_on_hadoop() {
    check(|example| example.command.starts_with("tabmill ") && !example.needs_hadoop());
}

#[test]
#[ignore = "needs Hadoop"]
fn commands_for_hadoop() {
    check(Example::needs_hadoop);
}
