//! What a project starts as: a minimal job, an example, or the source of a ready-made task.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::tasks::{self, ReadyTask, Starter};

/// A path inside the project, and what goes there.
pub type ProjectFile = (PathBuf, String);

#[derive(Clone, Copy)]
pub struct Template {
    /// What `--from` calls it.
    pub name: &'static str,
    aliases: &'static [&'static str],
    /// The task's code, then its test.
    main: &'static str,
    starter: Starter,
    kind: TemplateKind,
}

#[derive(Clone, Copy, PartialEq)]
enum TemplateKind {
    /// A task whose code names its executable. The project's name takes that one's place.
    Named,
    Unnamed,
    /// A program that runs its own jobs, and names itself too.
    Driver,
}

const MAP_AND_REDUCE: &str = "-mapper '{name} --map' -reducer '{name} --reduce'";

pub const MINIMAL: Template = Template {
    name: "minimal",
    aliases: &[],
    main: include_str!("templates/minimal.rs"),
    starter: Starter { features: &[], stages: MAP_AND_REDUCE, sample: tasks::TEXT },
    kind: TemplateKind::Unnamed,
};

const SESSIONS: Template = Template {
    name: "sessions",
    main: include_str!("../../examples/sessions.rs"),
    starter: Starter { sample: include_str!("../../examples/data/clicks.tsv"), ..MINIMAL.starter },
    ..MINIMAL
};

const TFIDF: Template = Template {
    name: "tfidf",
    aliases: &["tf-idf"],
    main: include_str!("../../examples/tfidf.rs"),
    starter: Starter {
        sample: include_str!("../../examples/data/documents.tsv"),
        ..MINIMAL.starter
    },
    kind: TemplateKind::Driver,
};

/// Reads the name of a template.
pub fn parser() -> impl TypedValueParser<Value = Template> {
    let all = || tasks::ALL.iter().map(Template::from).chain([SESSIONS, TFIDF]);
    let names = |template: &Template| PossibleValue::new(template.name).aliases(template.aliases);
    PossibleValuesParser::new(all().map(|template| names(&template))).try_map(move |name| {
        all().find(|template| names(template).matches(&name, false)).ok_or("no such template")
    })
}

impl From<&ReadyTask> for Template {
    fn from(&ReadyTask { name, aliases, source, starter, .. }: &ReadyTask) -> Self {
        Self { name, aliases, main: source, starter, kind: TemplateKind::Named }
    }
}

impl Template {
    /// The files of a project called `name`, but for its copies of our crates.
    pub fn files(&self, name: &str) -> Vec<ProjectFile> {
        let running = match self.kind {
            TemplateKind::Driver => include_str!("templates/running-a-driver.md.in"),
            _ => include_str!("templates/running-a-task.md.in"),
        };
        let fill = |text: &str| {
            text.replace("{dependencies}", &self.dependencies())
                .replace("{running}\n", running)
                .replace("{stages}", self.starter.stages)
                .replace("{name}", name)
        };
        let main = match self.kind {
            TemplateKind::Unnamed => self.main.into(),
            _ => self.main.replace(self.name, name),
        };
        let files = [
            ("Cargo.toml", fill(include_str!("templates/Cargo.toml.in"))),
            ("README.md", fill(include_str!("templates/README.md.in"))),
            ("src/main.rs", main),
            ("sample.txt", self.starter.sample.into()),
            ("rustfmt.toml", include_str!("../../rustfmt.toml").into()),
            (".gitignore", "/target\n".into()),
        ];
        files.map(|(path, text)| (path.into(), text)).into()
    }

    fn dependencies(&self) -> String {
        let (features, is_driver) = (self.starter.features, self.kind == TemplateKind::Driver);
        let clap = r#"clap = { version = "4.6", features = ["derive"] }"#;
        let library =
            format!(r#"tabmill = {{ path = "vendor/tabmill", features = {features:?} }}"#);
        let launcher = r#"tabmill-launcher = { path = "vendor/tabmill-launcher" }"#;
        let lines = [
            (is_driver || features.contains(&"options")).then_some(clap),
            Some(&library),
            is_driver.then_some(launcher),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }
}
