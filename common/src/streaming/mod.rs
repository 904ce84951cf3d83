//! Hadoop Streaming's rules, which tasks, the test harness and the launcher all follow.

pub mod counter;
mod key_cut;
pub mod partition;
pub mod property;
mod settings;
mod sort_by;
pub mod uri;

pub use key_cut::KeyCut;
pub use settings::Settings;
pub use sort_by::{Collation, SortBy};
