//! Tests of the crate through its public interface.

mod compare;
mod extending;
mod formatting;
mod large;
mod losses;
mod moving;
mod moving_back;
mod nesting;
mod parting;
mod properties;
mod similar;
mod story;
