//! What tabmill's launcher, query engine and command are built from. A task needs none of it, and
//! it changes freely.

#[cfg(feature = "stats")]
mod access;

#[cfg(feature = "stats")]
pub use self::access::*;
pub use crate::budget::{Budget, Hold};
pub use crate::error::with_exit_code;
pub use crate::input::{Binary, Encoding, Peeked, RecordBuffer, Source, lines_of_files};
pub use crate::job::{Report, add_to_hadoops_counter};
pub use crate::output::{Recode, escape, limit_memory};
pub use crate::simd::prefetch;
#[cfg(any(test, fuzzing))]
pub use crate::simd::testing::on_every_level;
pub use crate::size::DEFAULT_MEMORY;
#[cfg(feature = "source")]
pub use crate::source::{CrateFiles, FILES};
#[cfg(feature = "stats")]
pub use crate::stats::states::States;
pub use crate::tally::{Accumulator, Groups, KeyQueue, KeyTable};
#[cfg(feature = "options")]
pub use crate::task::options::command_line;
pub use crate::task::{Map, embed, run_into};
pub use crate::text::{ABSENT, are_equal, padded};
#[cfg(feature = "rows")]
pub use crate::{
    number::{LARGEST_SCALE, NumberColumn, POWERS_OF_TEN, QUOTIENT_DIGITS},
    rows::batch::Escapes,
    rows::hint::{Comparator, Hint},
    rows::names::nearest_name,
    rows::paths::FolderFilter,
    rows::review::{Review, SKIPPED_RECORDS},
    rows::schema::{MONTHS, Schema, Schemas},
    tally::Codes,
};

/// How a format that stores typed columns, such as Parquet, reaches a task.
#[cfg(feature = "rows")]
pub mod columnar {
    pub use crate::columnar::*;
}

/// Hadoop's rules for cutting a task's command into arguments.
pub mod command {
    pub use crate::command::*;
}

/// How partial results travel from mappers to reducers.
pub mod exchange {
    pub use crate::exchange::*;
    pub use crate::task::Wiring;
}

/// Sorting records by the bytes of their keys, in memory and beyond it.
pub mod sort {
    pub use crate::sort::*;
}

/// Hadoop Streaming's property names, key cut and partitioners.
pub mod streaming {
    pub use crate::streaming::*;
}
