//! Exact statistics that do not depend on row order, split points or how often a combiner ran.
//!
//! A mapper keeps a [`Summary`] per key in [`Summaries`]. A reducer merges them with a
//! [`Summarizer`], and prints their [`Figures`].

mod column;
mod figures;
mod list;
mod moments;
mod options;
mod partial;
mod sketch;
mod summaries;
mod summarizer;
mod summary;
mod table;

pub use figures::Figures;
pub use list::{Stat, StatList};
pub use options::{FigureOptions, StatOptions};
pub use summaries::Summaries;
pub use summarizer::Summarizer;
pub use summary::Summary;
