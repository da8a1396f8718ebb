//! Follows a line of PowerShell.
//!
//! `parser` turns the line into the tree of `syntax`, and `walk` goes through that in running
//! order. PowerShell's own commands are read by `cmdlets`. Any other program, git among them, is
//! read just as it is when bash starts it.
//!
//! No condition is ever decided: each block is taken to run, once. Only a loop over a list that
//! is known runs once for each item.

mod cmdlets;
mod listing;
mod parameters;
mod parser;
mod paths;
mod start_process;
mod syntax;
mod variables;
mod walk;

pub use walk::read_line;
