//! What a person can type, and what they get to read back.
//!
//! The guard takes commands in two places: `/guard` in a chat, and `collision-guard` in a shell.
//! This crate parses both and formats the reports, so that the two always agree. It does not carry
//! a command out, and it reads neither the ledger nor the repository.

mod doctor;
mod grammar;
mod restore;
mod status;
mod who;

pub use doctor::{Doctor, PastDecision};
pub use grammar::*;
pub use restore::{Losses, LostWork};
pub use status::{ChatStatus, Counts, FileStatus, Status, Work};
pub use who::{AuthorChat, Authors, Deletion, Holding};

/// Wraps `text` in a Markdown code block, so that a chat shows it exactly as it is.
pub fn as_markdown(text: &str) -> String {
    // The fence must be longer than any run of backticks in the text, or that run would close it.
    let longest_backtick_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(usize::max(3, longest_backtick_run + 1));
    format!("\n{fence}text\n{}\n{fence}", text.trim_end())
}
