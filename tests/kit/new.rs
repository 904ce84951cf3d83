//! `tabmill new`, and the projects that it makes.

use std::fs;

use crate::page;
use crate::projects::{PRELUDE, share_target};
use crate::support::Workdir;

/// The name and the source of every ready-made task.
fn ready_made() -> Vec<(String, String)> {
    let mut tasks = Vec::new();
    for role in ["mapper", "reducer"] {
        for entry in fs::read_dir(page::root().join(format!("{role}s"))).unwrap() {
            let path = entry.unwrap().path();
            if let Some(stem) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".rs") {
                tasks.push((format!("{stem}-{role}"), fs::read_to_string(&path).unwrap()));
            }
        }
    }
    tasks
}

fn read(dir: &Workdir, path: &str) -> String {
    String::from_utf8(dir.read(path)).unwrap()
}

#[test]
fn every_template_passes_its_test_and_runs_as_its_readme_says() {
    let dir = Workdir::new();
    // All are made before any is built, so that Cargo takes their copies of the crate for one.
    dir.tabmill(&["new", "minimal"]).text();
    let mut projects = vec![("minimal".to_owned(), None)];
    for example in ["sessions", "tfidf"] {
        dir.tabmill(&["new", &format!("my-{example}"), "--from", example]).text();
        projects.push((format!("my-{example}"), None));
    }
    for (task, code) in ready_made() {
        let name = format!("my-{task}");
        dir.tabmill(&["new", &name, "--from", &task]).text();
        let main = read(&dir, &format!("{name}/src/main.rs"));
        assert!(main.starts_with(&code.replace(&task, &name)), "{main}");
        projects.push((name, Some(task)));
    }

    for (name, task) in projects {
        share_target(&dir, &name, "templates");
        let run = |script: &str| dir.sh(&format!("{PRELUDE}cd {name}\n{script}"));
        let readme = read(&dir, &format!("{name}/README.md"));
        let [test, local, _hadoop] = page::blocks_in(&readme, "sh")[..] else {
            panic!("{readme}");
        };
        let tested = run(test);
        assert!(tested.text().contains("ok. 1 passed"), "{name}");
        assert!(!tested.stderr.contains("warning"), "{}", tested.stderr);

        // The debug build shares its dependencies with the test.
        let local = local.replace(" --release", "").replace("release", "debug");
        let printed = run(&local).text();
        assert!(!printed.is_empty(), "{name}");
        if let Some(task) = task {
            let (_, job) = local.split_once('\n').unwrap();
            let original = job.replace(&format!("-files target/debug/{name}"), "");
            assert_eq!(printed, run(&original.replace(&name, &task)).text());
        }
    }
}

#[test]
fn a_project_builds_inside_another_workspace_with_the_pinned_crates() {
    let dir = Workdir::new();
    dir.write("Cargo.toml", "[workspace]\n");
    dir.tabmill(&["new", "inner"]).text();
    let tree = "cd inner; cargo tree --edges normal,build --prefix none";
    let crates = dir.sh(tree).text();
    let pinned = page::read("Cargo.lock");
    for line in crates.lines().skip(1) {
        let (name, version) = line.split_once(" v").unwrap();
        let version = version.split(' ').next().unwrap();
        let entry = format!("name = {name:?}\nversion = {version:?}");
        assert!(pinned.contains(&entry), "{line} is not pinned");
        assert!(!["clap", "regex-automata", "serde_json", "syn"].contains(&name));
    }
    assert_eq!(dir.sh("find inner/vendor -name twins -o -name '*.log'").text(), "");
}

#[test]
fn short_names_choose_a_task() {
    let dir = Workdir::new();
    for (short, task) in
        [("wordcount", "WordcountMapper"), ("stats", "StatsMapper"), ("count", "CountReducer")]
    {
        dir.tabmill(&["new", short, "--from", short]).text();
        assert!(read(&dir, &format!("{short}/src/main.rs")).contains(task));
    }
}

#[test]
fn bad_names_and_existing_folders_are_refused() {
    let dir = Workdir::new();
    let long = "a".repeat(65);
    for name in ["", ".", "a/b", "9lives", "a b", "a\"b", "é", "tabmill", "deps", &long] {
        dir.tabmill(&["new", name]).fails(2, &["<NAME>"]);
    }
    dir.tabmill(&["new", "mine", "--from", "nothing"])
        .fails(2, &["wordcount-mapper", "wc-reducer"]);
    assert_eq!(dir.list("."), [""; 0]);

    dir.write("mine/notes", "kept");
    dir.tabmill(&["new", "mine"]).fails(1, &["mine already exists"]);
    assert_eq!(dir.list("mine"), ["notes"]);
}
