//! Hadoop Streaming tasks in Rust.
