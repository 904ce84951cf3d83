//! The list of ready-made tasks, compiled in from the same files that build their executables.

#![expect(dead_code, reason = "each task's file has a `main` of its own")]

pub struct ReadyTask {
    /// The name of its executable.
    pub name: &'static str,
    /// What else `tabmill new --from` takes for it.
    pub aliases: &'static [&'static str],
    pub command_line: fn() -> clap::Command,
    /// Its code, then a test of it.
    pub source: &'static str,
    pub starter: Starter,
}

/// What a new project needs besides its code.
#[derive(Clone, Copy)]
pub struct Starter {
    /// The features of the `tabmill` crate.
    pub features: &'static [&'static str],
    /// The README's flags for `tabmill run`, and the input that they suit.
    pub stages: &'static str,
    pub sample: &'static str,
}

pub const TEXT: &str = "to be or not to be\nthat is the question\n";
const SOURCE: &str = "using System;\nusing System.Linq;\nusing static System.Math;\n";
const FLIGHTS: &str = "origin,distance\nJFK,1089\nLGA,762\nJFK,2475\n";
const NUMBERS: &str = "pears\t2\napples\t3\npears\t5\n";

/// Declares each task's module, and its entry in `ALL`.
macro_rules! tasks {
    ($($name:literal $aliases:tt = $module:ident::$task:ident in $file:literal $starter:tt)*) => {
        $(
            #[path = $file]
            mod $module;
            pub use self::$module::$task;
        )*

        pub const ALL: &[ReadyTask] = &[$(ReadyTask {
            name: $name,
            aliases: &$aliases,
            command_line: tabmill::engine::command_line::<$task>,
            source: concat!(
                include_str!($file),
                "\n",
                include_str!(concat!("new/templates/tests/", $name, ".rs"))
            ),
            starter: Starter $starter,
        }),*];
    };
}

tasks! {
    "wordcount-mapper" ["wordcount"] = wordcount_mapper::WordcountMapper in "../mappers/wordcount.rs" {
        features: &["options", "unicode"],
        stages: "-mapper {name} -reducer count-reducer",
        sample: TEXT,
    }
    "regex-mapper" ["regex"] = regex_mapper::RegexMapper in "../mappers/regex.rs" {
        features: &["options", "patterns"],
        stages: "-mapper '{name} t[a-z]+' -reducer count-reducer",
        sample: TEXT,
    }
    "namespace-mapper" ["namespace", "namespaces"] = namespace_mapper::NamespaceMapper in "../mappers/namespace.rs" {
        features: &["options"],
        stages: "-mapper {name} -reducer count-reducer",
        sample: SOURCE,
    }
    "field-mapper" ["field", "select"] = field_mapper::FieldMapper in "../mappers/field.rs" {
        features: &["options", "rows"],
        stages: "-mapper '{name} --header --columns origin,distance --key origin' -reducer count-reducer",
        sample: FLIGHTS,
    }
    "stats-mapper" ["stats"] = stats_mapper::StatsMapper in "../mappers/stats.rs" {
        features: &["options", "stats"],
        stages: "-mapper '{name} --header --columns origin,distance --key origin --value distance' -reducer stats-reducer",
        sample: FLIGHTS,
    }
    "cat-mapper" ["cat"] = cat_mapper::CatMapper in "../mappers/cat.rs" {
        features: &["options"],
        stages: "-mapper {name} -reducer wc-reducer",
        sample: TEXT,
    }
    "count-reducer" ["count"] = count_reducer::CountReducer in "../reducers/count.rs" {
        features: &["options"],
        stages: "-mapper cat-mapper -reducer {name}",
        sample: NUMBERS,
    }
    "stats-reducer" [] = stats_reducer::StatsReducer in "../reducers/stats.rs" {
        features: &["options", "stats"],
        stages: "-mapper cat-mapper -reducer {name}",
        sample: NUMBERS,
    }
    "wc-reducer" ["wc"] = wc_reducer::WcReducer in "../reducers/wc.rs" {
        features: &["options"],
        stages: "-mapper cat-mapper -reducer {name}",
        sample: TEXT,
    }
}
