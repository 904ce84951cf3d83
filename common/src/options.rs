//! The ready-made tasks' options. With the feature `options`, a task of your own can flatten them
//! into its command line.

#[cfg(feature = "patterns")]
pub use crate::pattern::options::MatchOptions;
pub use crate::reduce::GroupOptions;
pub use crate::size::parse_size;
pub use crate::tally::CountOptions;
#[cfg(feature = "options")]
pub use crate::task::options::parse_escapes;
pub use crate::terms::TermOptions;
