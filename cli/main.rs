//! The `tabmill` command.

fn main() {}
