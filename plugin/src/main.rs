//! The `collision-guard` binary.

fn main() {}
