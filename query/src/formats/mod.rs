//! The formats that only `tabmill` reads. Each is one more source of rows for every job.

pub mod parquet;
