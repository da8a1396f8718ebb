//! A command line to its effects. Nothing is ever run to find out.

mod effect;
mod quote;

pub use effect::*;
pub use quote::quote;
