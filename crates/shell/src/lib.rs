//! A command line to its effects. Nothing is ever run to find out.

mod effect;

pub use effect::*;
