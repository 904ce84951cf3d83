//! Exact statistics that do not depend on row order, split points or how often a combiner ran.
//!
//! A mapper adds rows to [`Summaries`], which write partials. A reducer merges those of each key
//! with a [`Summarizer`] into a [`Summary`], and prints its [`Figures`].

mod bag;
mod column;
mod figures;
mod list;
mod moments;
mod narrow;
mod options;
mod packed;
mod partial;
mod shape;
mod sketch;
pub(crate) mod states;
mod summaries;
mod summarizer;
mod value;

pub use figures::{Figures, Summary};
pub use list::{Stat, StatList};
pub use options::{FigureOptions, StatOptions};
pub use summaries::Summaries;
pub use summarizer::Summarizer;
