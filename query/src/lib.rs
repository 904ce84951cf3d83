//! The plan of a ready-made job: a typed value that is built once, and that any engine can run.
//!
//! ```
//! use tabmill::RowOptions;
//! use tabmill_query::{Counted, Query};
//!
//! let counted = Counted::Rows { rows: RowOptions::default(), key: "origin,2".parse()? };
//! let query = Query::Count { counted, no_combine: false, top: Some(10) };
//! let labels = query.labels(&["origin".into(), "dest".into()]);
//! assert_eq!(labels.names, ["origin", "dest", "count"]);
//! assert_eq!(labels.ranked_by, Some(2));
//! # Ok::<(), &str>(())
//! ```
//!
//! A [`Query`] says what is scanned and what is made of it. A [`QueryPlan`] adds what its tasks must
//! know of the job around them, and travels to other machines as a file.

mod labels;
mod plan;
mod query;

pub use labels::Labels;
pub use plan::QueryPlan;
pub use query::{Counted, Query};
