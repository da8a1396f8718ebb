//! `/guard` and the command line: one grammar, one renderer.

mod doctor;
mod grammar;
mod status;
mod work;

pub use doctor::{Doctor, Finding};
pub use grammar::*;
pub use status::{ChatStatus, Counts, FileStatus, Status};
pub use work::{Authors, Holding, Losses, LostWork};

/// `text` as Markdown that is drawn letter for letter.
pub fn as_markdown(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("\n{fence}text\n{}\n{fence}", text.trim_end())
}
