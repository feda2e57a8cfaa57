//! The `paretree` command.

fn main() {}
