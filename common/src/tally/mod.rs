//! Adding up inside the mapper. A record handed to Hadoop costs hundreds of times what it costs here.
//!
//! [`Groups`] gives each key a number, and an [`Accumulator`] keeps the state under those numbers.
//! [`Counts`], a [`Tally`] of your own [`Aggregate`] and the statistics are all that pair.

mod aggregate;
#[cfg(feature = "rows")]
mod codes;
mod counts;
mod groups;
mod partials;
mod queue;
mod table;
mod words;

pub use aggregate::{Aggregate, Tally};
#[cfg(feature = "rows")]
pub use codes::Codes;
pub use counts::{Count, CountOptions, Counts};
pub(crate) use groups::grow_column;
pub use groups::{Accumulator, Groups};
pub use partials::Partials;
pub use queue::KeyQueue;
pub use table::KeyTable;
pub(crate) use table::reserve;
pub use words::WordCounts;
pub(crate) use words::{WordKeys, WordSet};
