//! What a project starts as: a minimal job, or the source of a ready-made task.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::tasks::{self, ReadyTask, Starter};

/// A path inside the project, and what goes there.
pub type File = (PathBuf, String);

#[derive(Clone, Copy)]
pub struct Template {
    /// The executable that the source builds. The project's name takes its place.
    pub task: &'static str,
    /// The task's code, then its test.
    main: &'static str,
    starter: Starter,
}

pub const MINIMAL: Template = Template {
    task: "{name}",
    main: include_str!("templates/minimal.rs"),
    starter: Starter {
        features: &[],
        stages: "-mapper '{name} --map' -reducer '{name} --reduce'",
        sample: tasks::TEXT,
    },
};

/// Reads the name of a ready-made task.
pub fn parser() -> impl TypedValueParser<Value = Template> {
    let names = |task: &ReadyTask| PossibleValue::new(task.name).aliases(task.aliases);
    PossibleValuesParser::new(tasks::ALL.iter().map(names)).try_map(move |name| {
        let found = tasks::ALL.iter().find(|task| names(task).matches(&name, false));
        let copy = |task: &ReadyTask| Template {
            task: task.name,
            main: task.source,
            starter: task.starter,
        };
        found.map(copy).ok_or("no such task")
    })
}

impl Template {
    /// The files of a project called `name`, but for its copy of the crate.
    pub fn files(&self, name: &str) -> Vec<File> {
        let fill = |text: &str| {
            text.replace("{dependencies}", &self.dependencies())
                .replace("{stages}", self.starter.stages)
                .replace("{name}", name)
        };
        let files = [
            ("Cargo.toml", fill(include_str!("templates/Cargo.toml.in"))),
            ("README.md", fill(include_str!("templates/README.md.in"))),
            ("src/main.rs", self.main.replace(self.task, name)),
            ("sample.txt", self.starter.sample.into()),
            ("rustfmt.toml", include_str!("../../rustfmt.toml").into()),
            (".gitignore", "/target\n".into()),
        ];
        files.map(|(path, text)| (path.into(), text)).into()
    }

    fn dependencies(&self) -> String {
        let features = self.starter.features;
        let clap = match features.contains(&"options") {
            true => "clap = { version = \"4.6\", features = [\"derive\"] }\n",
            false => "",
        };
        format!("{clap}tabmill = {{ path = \"vendor/tabmill\", features = {features:?} }}")
    }
}
