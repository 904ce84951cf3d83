//! The ready-made tasks, compiled in from the same files that build their executables.

#![expect(dead_code, reason = "each task's file has a `main` of its own")]

#[path = "../mappers/cat.rs"]
mod cat_mapper;
#[path = "../reducers/count.rs"]
mod count_reducer;
#[path = "../reducers/wc.rs"]
mod wc_reducer;
#[path = "../mappers/wordcount.rs"]
mod wordcount_mapper;

use clap::Command;

pub use self::count_reducer::CountReducer;
pub use self::wordcount_mapper::WordcountMapper;

/// The command line of each task's executable.
pub fn command_lines() -> Vec<Command> {
    use tabmill::command_line;
    vec![
        command_line::<WordcountMapper>(),
        command_line::<cat_mapper::CatMapper>(),
        command_line::<CountReducer>(),
        command_line::<wc_reducer::WcReducer>(),
    ]
}
