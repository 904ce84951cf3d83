//! `tabmill query`, `merge` and `describe` on the local engine, through the real command.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod cases;
mod duckdb;
mod generator;
mod limits;
mod memory;
