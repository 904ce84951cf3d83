//! What a project starts as: a minimal job, or the source of a ready-made task.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::File;

pub struct Template {
    /// The executable that the source builds. The project's name takes its place.
    pub task: &'static str,
    aliases: &'static [&'static str],
    /// The task's code, then its test.
    main: &'static str,
    /// The features of the `tabmill` crate that it needs.
    features: &'static [&'static str],
    /// The README's flags for `tabmill run`, and the input that they suit.
    stages: &'static str,
    sample: &'static str,
}

/// A ready-made task's file, followed by a test of it.
macro_rules! with_test {
    ($source:literal, $test:literal) => {
        concat!(
            include_str!(concat!("../../", $source)),
            "\n",
            include_str!(concat!("templates/tests/", $test))
        )
    };
}

const TEXT: &str = "to be or not to be\nthat is the question\n";
const FLIGHTS: &str = "origin,distance\nJFK,1089\nLGA,762\nJFK,2475\n";
const NUMBERS: &str = "pears\t2\napples\t3\npears\t5\n";

pub static MINIMAL: Template = Template {
    task: "{name}",
    aliases: &[],
    main: include_str!("templates/minimal.rs"),
    features: &[],
    stages: "-mapper '{name} --map' -reducer '{name} --reduce'",
    sample: TEXT,
};

static READY_MADE: [Template; 9] = [
    Template {
        task: "wordcount-mapper",
        aliases: &["wordcount"],
        main: with_test!("mappers/wordcount.rs", "wordcount-mapper.rs"),
        features: &["options", "unicode"],
        stages: "-mapper {name} -reducer count-reducer",
        sample: TEXT,
    },
    Template {
        task: "regex-mapper",
        aliases: &["regex"],
        main: with_test!("mappers/regex.rs", "regex-mapper.rs"),
        features: &["options", "patterns"],
        stages: "-mapper '{name} t[a-z]+' -reducer count-reducer",
        sample: TEXT,
    },
    Template {
        task: "namespace-mapper",
        aliases: &["namespace", "namespaces"],
        main: with_test!("mappers/namespace.rs", "namespace-mapper.rs"),
        features: &["options"],
        stages: "-mapper {name} -reducer count-reducer",
        sample: "using System;\nusing System.Linq;\nusing static System.Math;\n",
    },
    Template {
        task: "field-mapper",
        aliases: &["field", "select"],
        main: with_test!("mappers/field.rs", "field-mapper.rs"),
        features: &["options", "rows"],
        stages: "-mapper '{name} --header --columns origin,distance --key origin' -reducer count-reducer",
        sample: FLIGHTS,
    },
    Template {
        task: "stats-mapper",
        aliases: &["stats"],
        main: with_test!("mappers/stats.rs", "stats-mapper.rs"),
        features: &["options", "stats"],
        stages: "-mapper '{name} --header --columns origin,distance --key origin --value distance' -reducer stats-reducer",
        sample: FLIGHTS,
    },
    Template {
        task: "cat-mapper",
        aliases: &["cat"],
        main: with_test!("mappers/cat.rs", "cat-mapper.rs"),
        features: &["options"],
        stages: "-mapper {name} -reducer wc-reducer",
        sample: TEXT,
    },
    Template {
        task: "count-reducer",
        aliases: &["count"],
        main: with_test!("reducers/count.rs", "count-reducer.rs"),
        features: &["options"],
        stages: "-mapper cat-mapper -reducer {name}",
        sample: NUMBERS,
    },
    Template {
        task: "stats-reducer",
        aliases: &[],
        main: with_test!("reducers/stats.rs", "stats-reducer.rs"),
        features: &["options", "stats"],
        stages: "-mapper cat-mapper -reducer {name}",
        sample: NUMBERS,
    },
    Template {
        task: "wc-reducer",
        aliases: &["wc"],
        main: with_test!("reducers/wc.rs", "wc-reducer.rs"),
        features: &["options"],
        stages: "-mapper cat-mapper -reducer {name}",
        sample: TEXT,
    },
];

/// Reads the name of a ready-made task.
pub fn parser() -> impl TypedValueParser<Value = &'static Template> {
    let names = |template: &Template| PossibleValue::new(template.task).aliases(template.aliases);
    PossibleValuesParser::new(READY_MADE.iter().map(names)).try_map(move |name| {
        let mut templates = READY_MADE.iter();
        templates.find(|template| names(template).matches(&name, false)).ok_or("no such task")
    })
}

impl Template {
    /// The files of a project called `name`, but for its copy of the crate.
    pub fn files(&self, name: &str) -> Vec<File> {
        let fill = |text: &str| {
            text.replace("{dependencies}", &self.dependencies())
                .replace("{stages}", self.stages)
                .replace("{name}", name)
        };
        let files = [
            ("Cargo.toml", fill(include_str!("templates/Cargo.toml.in"))),
            ("README.md", fill(include_str!("templates/README.md.in"))),
            ("src/main.rs", self.main.replace(self.task, name)),
            ("sample.txt", self.sample.into()),
            ("rustfmt.toml", include_str!("../../rustfmt.toml").into()),
            (".gitignore", "/target\n".into()),
        ];
        files.map(|(path, text)| (path.into(), text.into())).into()
    }

    fn dependencies(&self) -> String {
        let features = self.features;
        let clap = match features.contains(&"options") {
            true => "clap = { version = \"4.6\", features = [\"derive\"] }\n",
            false => "",
        };
        format!("{clap}tabmill = {{ path = \"vendor/tabmill\", features = {features:?} }}")
    }
}
