//! The ready-made tasks, compiled in from the same files that build their executables.

#![expect(dead_code, reason = "each task's file has a `main` of its own")]

#[path = "../mappers/cat.rs"]
mod cat_mapper;
#[path = "../reducers/count.rs"]
mod count_reducer;
#[path = "../mappers/field.rs"]
mod field_mapper;
#[path = "../mappers/namespace.rs"]
mod namespace_mapper;
#[path = "../mappers/regex.rs"]
mod regex_mapper;
#[path = "../mappers/stats.rs"]
mod stats_mapper;
#[path = "../reducers/stats.rs"]
mod stats_reducer;
#[path = "../reducers/wc.rs"]
mod wc_reducer;
#[path = "../mappers/wordcount.rs"]
mod wordcount_mapper;

use clap::Command;
use tabmill::command_line;

pub use self::cat_mapper::CatMapper;
pub use self::count_reducer::CountReducer;
pub use self::field_mapper::FieldMapper;
pub use self::namespace_mapper::NamespaceMapper;
pub use self::regex_mapper::RegexMapper;
pub use self::stats_mapper::StatsMapper;
pub use self::stats_reducer::StatsReducer;
pub use self::wc_reducer::WcReducer;
pub use self::wordcount_mapper::WordcountMapper;

/// The command line of each task's executable.
pub fn command_lines() -> Vec<Command> {
    vec![
        command_line::<WordcountMapper>(),
        command_line::<RegexMapper>(),
        command_line::<NamespaceMapper>(),
        command_line::<FieldMapper>(),
        command_line::<StatsMapper>(),
        command_line::<CatMapper>(),
        command_line::<CountReducer>(),
        command_line::<StatsReducer>(),
        command_line::<WcReducer>(),
    ]
}
