//! The plan of a ready-made job: a typed value that is built once, and that any engine can run.
//!
//! ```
//! use tabmill::rows::RowOptions;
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
//!
//! The crate `tabmill-sql` turns SQL into a [`Workflow`] by way of the [`algebra`]. Each step of that
//! is one such query.

pub mod algebra;
mod describe;
mod expr;
pub mod formats;
mod labels;
mod plan;
mod query;
mod recipe;
mod recode;
mod relation;
pub mod run;
mod step;
mod stored;
mod table;
mod value;

pub use describe::Description;
pub use labels::Labels;
pub use plan::{QueryPlan, Writing};
pub use query::{Counted, Query};
pub use recipe::Recipe;
pub use recode::{Recoder, ResultFormat};
pub use step::{HeldSide, Setting, Step, StepInput, Workflow};
pub use stored::StoredJob;
pub use table::{Storage, StoredFile, column_types};
pub use value::Type;
