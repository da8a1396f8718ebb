//! The project's chores, one module a verb.

fn main() {}
