//! The ready-made tasks' options. With the feature `options`, a task of your own can flatten them
//! into its command line.

#[cfg(feature = "patterns")]
pub use crate::pattern::options::MatchOptions;
pub use crate::reduce::GroupOptions;
pub use crate::size::parse_size;
pub use crate::tally::CountOptions;
pub use crate::terms::TermOptions;
#[cfg(feature = "options")]
pub use crate::text::parse_escapes;
